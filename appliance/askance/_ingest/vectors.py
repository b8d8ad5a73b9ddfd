"""The second pass of `add`: a vector for each passage that lacks one, then the index over them."""

from askance._models.pack import Pack
from askance._runtime.workers import one_ahead
from askance._store.library import Store
from askance._values import Listener, Notice, Progress

_BATCH = 32  # what an interruption can lose


def embed_pending(store: Store, pack: Pack, listener: Listener) -> None:
    model = pack.manifest.models["embed"]
    if not store.vectors.are_from(model.fingerprint):
        if previous := store.vectors.embedder():
            listener(
                Notice(text=f"The vectors were made by another embedder ({previous.name}): re-embedding.")
            )
        store.vectors.start_over(model.fingerprint, model.card.source)
    if store.traces.exist():
        store.vectors.drop_orphans()

    if pending := store.vectors.pending():
        twins = store.vectors.twins()
        _embed([id_ for id_ in pending if id_ not in twins], store, pack, listener)
        store.vectors.lend(twins)
    store.vectors.mark_complete()
    store.index.refresh()


def _embed(pending: list[int], store: Store, pack: Pack, listener: Listener) -> None:
    def report(done: int) -> None:
        if pending:
            listener(Progress(task="Embedding passages", done=min(done, len(pending)), total=len(pending)))

    report(0)
    batches = (store.documents.chunks(pending[at : at + _BATCH]) for at in range(0, len(pending), _BATCH))
    begun = ((chunks, pack.embedder.stream([chunk.with_context for chunk in chunks])) for chunks in batches)
    for number, (chunks, vectors) in enumerate(one_ahead(begun), 1):
        store.vectors.put([chunk.digest for chunk in chunks], list(vectors))
        report(number * _BATCH)
