"""The third pass of `add`: what each passage names and states."""

from askance._kg.extract.aliases import DocumentNames
from askance._kg.extract.passage import VERSION, facts_of, read_passage, shown_to_model
from askance._models.manifest import Manifest
from askance._models.pack import Pack
from askance._runtime.workers import one_ahead
from askance._store.library import Store
from askance._values import Listener, Notice, Progress

_BATCH = 64  # what an interruption can lose
_TASK = "Building the graph"


def graph_maker(manifest: Manifest) -> str:
    """Changes whenever the same passages would give another graph."""
    model = manifest.models.get("extract")
    return f"{model.fingerprint if model else 'heuristics'} {VERSION}"


def graph_pending(store: Store, pack: Pack, listener: Listener) -> None:
    growth, maker = store.graph_growth, graph_maker(pack.manifest)
    if (previous := growth.maker()) != maker:
        if previous:
            listener(Notice(text="The graph was made by another extractor: building it again."))
        growth.start_over(maker)
    total, done = growth.missing(), 0
    if total:
        listener(Progress(task=_TASK, done=0, total=total))
    known: DocumentNames | None = None
    batches = map(store.documents.chunks, growth.unread(_BATCH))
    begun = ((chunks, facts_of(list(map(shown_to_model, chunks)), pack.extractor)) for chunks in batches)
    for chunks, found in one_ahead(begun):
        extractor, graphs = pack.extractor, []
        for chunk, facts in zip(chunks, found, strict=True):
            if not known or known.document != chunk.document:
                known = DocumentNames(chunk.document, is_general=not extractor or extractor.is_general)
                for kind, mentions in growth.read_so_far(chunk.document):
                    known.learn(kind, mentions)
            graphs.append(known.resolve(chunk, read_passage(chunk, facts, known)))
        growth.put(graphs, through=chunks[-1].id)
        done += len(chunks)
        listener(Progress(task=_TASK, done=done, total=total))
