"""Finishes indexing: all of it after `add`, and before a question a little of what was left undone."""

from collections.abc import Callable
from contextlib import suppress

from askance._errors import SetupError, in_one_line
from askance._eval.marks import Marks
from askance._ingest.graph import graph_maker, graph_pending
from askance._ingest.reread import reread
from askance._ingest.vectors import embed_pending
from askance._models.pack import Pack
from askance._runtime.cancellation import checking
from askance._store.library import Library, StillInUseError, Store
from askance._values import Listener, Notice

NO_INDEX = "The vector index is missing or damaged, which slows searches. Run `askance doctor` to rebuild it."
UNREAD = "An older askance read these documents. Run `askance add`, with no path, for better answers."
UNFINISHED = "Indexing is unfinished, so evidence may have been missed, and the stated risk is not claimed."

# What a question will wait for.
_MOST_EMBEDDED, _MOST_INDEXED = 500, 20_000
MOST_GRAPHED = 200


class _OvertakenError(Exception):
    """Passages that were in hand have been removed."""


def index_pending(store: Store, pack: Pack, marks: Marks, listener: Listener) -> None:
    """The passes of `add` that follow the texts. They begin again when a removal has come between."""
    reread(store, pack, listener)
    _until_undisturbed(store, lambda: embed_pending(store, pack, listener))
    if store.traces.exist():
        marks.sweep()
    try:
        if store.traces.are_urgent():
            store.sweep()
    except StillInUseError as error:
        listener(Notice(text=in_one_line(error)))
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


def catch_up(library: Library, pack: Pack, listener: Listener) -> bool:
    """Says whether every passage now has its vector and is in the graph."""
    _catch_up_files(library, pack, listener)
    with library.reading() as store:
        is_embedded = store.vectors.are_complete(_embedder_of(pack)) and store.index.is_sound()
        is_graphed = not store.graph_growth.missing()
    is_embedded = is_embedded or _catch_up_vectors(library, pack, listener)
    is_graphed = is_graphed or catch_up_graph(library, lambda: pack, listener)
    if pack.host.accelerator:  # only loading shows what it refuses, and that should be said now
        pack.load(*pack.question_roles)
    pack.announce(listener)
    return is_embedded and is_graphed


def catch_up_graph(library: Library, pack: Callable[[], Pack], listener: Listener) -> bool:
    """A whole graph from another extractor serves as it is, until the next `add`."""
    with library.reading() as store:
        if not (unread := store.graph_growth.missing()):
            return True
        is_little = store.graph_growth.missing(graph_maker(pack().manifest)) <= MOST_GRAPHED
    if is_little:
        with suppress(SetupError), library.writing(wait=False) as store:
            graph_pending(store, pack(), listener)
            return True
    listener(Notice(text=ungraphed(unread)))
    return False


def _catch_up_files(library: Library, pack: Pack, listener: Listener) -> None:
    with library.reading() as store:
        waiting = store.documents.rereadable_passages(MOST_GRAPHED + 1)
        is_its_pack = waiting and store.vectors.are_from(_embedder_of(pack))
    if waiting > MOST_GRAPHED:
        listener(Notice(text=UNREAD))
    elif is_its_pack:
        with suppress(SetupError), library.writing(wait=False) as store:
            reread(store, pack, listener)
            embed_pending(store, pack, listener)
            store.sweep()


def _catch_up_vectors(library: Library, pack: Pack, listener: Listener) -> bool:
    fingerprint = _embedder_of(pack)
    with library.reading() as store:
        pending = 0 if store.vectors.are_complete(fingerprint) else store.vectors.missing(fingerprint)
        if not pending and store.index.is_sound():
            return True
        is_little = pending <= _MOST_EMBEDDED and (pending > 0 or store.vectors.count() <= _MOST_INDEXED)
    if is_little:
        # Busy or read-only: the question must not wait for it.
        with suppress(SetupError), library.writing(wait=False) as store:
            embed_pending(store, pack, listener)
            return True
    listener(Notice(text=unfinished(pending) if pending else NO_INDEX))
    return not pending


def _embedder_of(pack: Pack) -> str:
    return pack.manifest.models["embed"].fingerprint


def unfinished(pending: int) -> str:
    return (
        f"{pending:,} passages have no vector from this pack, so only keywords find them. "
        "Run `askance add` with this pack to embed them."
    )


def ungraphed(unread: int) -> str:
    return (
        f"{unread:,} passages are not in the graph, so no hop reaches them. "
        "Run `askance add`, with no path, to build it."
    )
