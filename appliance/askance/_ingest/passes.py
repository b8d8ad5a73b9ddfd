"""What follows the pass over the texts."""

from askance._ingest.graph import graph_pending
from askance._ingest.vectors import embed_pending
from askance._models.pack import Pack
from askance._store.library import StillInUseError, Store
from askance._values import Listener, Notice


def finish_indexing(store: Store, pack: Pack, listener: Listener) -> None:
    embed_pending(store, pack, listener)
    try:
        if store.documents.have_left_traces():
            store.sweep()
    except StillInUseError as error:
        listener(Notice(text=str(error).replace("\n", " ")))
    graph_pending(store, pack, listener)
