"""What a library holds, and what needs attention."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from askance._egress.policy_file import read_policy
from askance._errors import SetupError
from askance._eval.in_force import in_force
from askance._ingest.freshness import state_of
from askance._ingest.graph import graph_maker
from askance._maintenance.catch_up import MOST_GRAPHED, NO_INDEX, UNREAD, unfinished, ungraphed
from askance._models.pack import Pack
from askance._store.journal import Journal
from askance._store.library import Library
from askance._store.shares import share_warning
from askance._values import Status

_LOST_VECTORS = "Some passages have lost their vectors. Run `askance doctor` to embed them again."
_OTHER_EXTRACTOR = "The graph was made by another extractor. Run `askance add` to build it with this pack."


def status_of(library: Library, journal: Journal, pack_folder: Path, pack: Callable[[], Pack]) -> Status:
    library.require_sound()
    problems: list[str] = []
    fingerprint = calibration = graphing = None
    try:
        manifest = pack().manifest
        fingerprint, graphing = manifest.models["embed"].fingerprint, graph_maker(manifest)
        deciding = in_force(library.folder, manifest)
        calibration, problems = deciding.description, list(deciding.problems)
    except SetupError as error:
        problems.append(str(error).replace("\n", " "))
    problems += filter(None, [share_warning(library.folder)])
    file, sent = read_policy(library.folder), 0
    problems += [f"{file.why_closed} Nothing leaves until it is mended."] if file.fault else []
    try:
        sent = journal.spent()
        problems += filter(None, [journal.loss()])
    except SetupError as error:
        problems.append(str(error).replace("\n", " "))
    with library.reading() as store:
        hits, saved = store.cache.savings()
        maker = store.vectors.embedder()
        pending = store.vectors.missing(fingerprint or (maker.fingerprint if maker else ""))
        if pending:
            is_lost = store.vectors.are_complete(fingerprint or "")  # `add` looks only past its last pass
            problems.append(_LOST_VECTORS if is_lost else unfinished(pending))
        elif not store.index.is_sound():
            problems.append(NO_INDEX)
        problems += [UNREAD] if store.documents.rereadable_passages(MOST_GRAPHED + 1) > MOST_GRAPHED else []
        unread, graph_pending = store.graph_growth.missing(), store.graph_growth.missing(graphing)
        if unread and graph_pending > MOST_GRAPHED:  # fewer need no attention: the next question sees to them
            problems.append(ungraphed(unread))
        elif graph_pending and not unread and not pending:
            problems.append(_OTHER_EXTRACTOR)
        states = Counter(map(state_of, store.documents.files()))
        return Status(
            library=str(library.folder),
            pack=str(pack_folder),
            documents=store.documents.count(),
            passages=store.documents.passage_count(),
            pending=pending,
            embedder=maker.name if maker else None,
            problems=tuple(problems),
            calibration=calibration,
            graph_pending=graph_pending,
            policy=file.mode,
            tokens_sent=sent,
            cache_hits=hits,
            tokens_saved=saved,
            files_changed=states["changed"],
            files_gone=states["gone"],
        )
