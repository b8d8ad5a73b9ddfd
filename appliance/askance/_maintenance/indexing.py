"""The passes of `add` that follow the texts. They begin again when a removal has come between."""

from collections.abc import Callable
from contextlib import suppress

from askance._eval.marks import Marks
from askance._ingest.graph import graph_pending
from askance._ingest.reread import reread
from askance._ingest.vectors import embed_pending
from askance._models.pack import Pack
from askance._runtime.cancellation import checking
from askance._store.library import StillInUseError, Store
from askance._values import Listener, Notice


class _OvertakenError(Exception):
    """Passages that were in hand have been removed."""


def index_pending(store: Store, pack: Pack, marks: Marks, listener: Listener) -> None:
    reread(store, pack, listener)
    _until_undisturbed(store, lambda: embed_pending(store, pack, listener))
    try:
        if store.documents.have_left_traces():
            marks.sweep()
            store.sweep()
    except StillInUseError as error:
        listener(Notice(text=str(error).replace("\n", " ")))
    _until_undisturbed(store, lambda: graph_pending(store, pack, listener))


def _until_undisturbed(store: Store, work: Callable[[], None]) -> None:
    """Each pass goes on from what it has stored, so little is done twice."""

    def check() -> None:
        if len(store.documents.removed_meanwhile) > known:
            raise _OvertakenError

    while True:
        known = len(store.documents.removed_meanwhile)
        with suppress(_OvertakenError), checking(check):
            return work()
