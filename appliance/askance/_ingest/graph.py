"""The third pass of `add`: what each passage names and states."""

from askance._extract.aliases import DocumentNames
from askance._extract.passage import VERSION, facts_of, read_passage
from askance._models.manifest import Manifest
from askance._models.pack import Pack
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
    known: DocumentNames | None = None
    while ids := growth.next_passages(_BATCH):
        listener(Progress(task=_TASK, done=done, total=total))
        chunks, extractor, graphs = store.documents.chunks(ids), pack.extractor, []
        found = facts_of([chunk.text[chunk.body :] for chunk in chunks], extractor)
        for chunk, facts in zip(chunks, found, strict=True):
            if not known or known.document != chunk.document:
                known = DocumentNames(chunk.document, is_general=not extractor or extractor.is_general)
                for kind, mentions in growth.read_so_far(chunk.document):
                    known.learn(kind, mentions)
            graphs.append(known.resolve(chunk, read_passage(chunk, facts, known)))
        growth.put(graphs, through=ids[-1])
        done += len(ids)
    if total:
        listener(Progress(task=_TASK, done=total, total=total))
