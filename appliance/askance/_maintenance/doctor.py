"""What needs attention in a library and its pack. `doctor` also mends what is derived from documents."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from askance._egress.policy_file import read_policy
from askance._errors import SetupError, in_one_line
from askance._eval.in_force import in_force
from askance._ingest.freshness import state_of
from askance._ingest.graph import graph_maker, graph_pending
from askance._ingest.vectors import embed_pending
from askance._maintenance.catch_up import MOST_GRAPHED, NO_INDEX, UNREAD, unfinished, ungraphed
from askance._models.manifest import Role
from askance._models.pack import Pack
from askance._models.placed import Placement
from askance._runtime.cgroup import lacks_memory_controller
from askance._runtime.memory import MB
from askance._store.journal import Journal
from askance._store.library import Library, Store
from askance._store.shares import share_warning
from askance._values import Check, Listener, Status

_NO_CAP = (
    "The kernel has no memory cgroup, so a cap such as systemd's MemoryMax does nothing. "
    "Boot it with cgroup_enable=memory, or set ASKANCE_MEMORY."
)

_LOST_VECTORS = "Some passages have lost their vectors. Run `askance doctor` to embed them again."
_OTHER_EXTRACTOR = "The graph was made by another extractor. Run `askance add` to build it with this pack."


@dataclass(frozen=True)
class Doctor:
    library: Library
    journal: Journal
    pack: Callable[[], Pack]
    listener: Listener

    def checks(self) -> Iterator[Check]:
        placements: dict[Role, Placement] = {}
        yield (pack := _check("pack", lambda: placements.update(self.pack().placements())))
        if pack.state != "failed":
            yield from device_checks(self.pack(), placements)
        yield (database := _check("database", self._database))
        if database.state != "failed" and self.library.exists:
            yield _check("keywords", self._keywords)
            if pack.state != "failed":
                yield (vectors := _check("vectors", self._vectors))
                if vectors.state != "failed":  # else this is not the library's pack
                    yield _check("graph", self._graph)
            yield _check("index", self._index)
            yield _check("removed text", self._removed_text)
        if pack.state != "failed":
            yield _check("calibration", self._calibration)
        yield _check("journal", self.journal.check)
        if (file := read_policy(self.library.folder)).exists:
            yield Check(
                part="policy", state="failed" if file.fault else "ok", detail=file.fault and file.why_closed
            )

    def _database(self) -> None:
        with self.library.reading() as store:
            if fault := store.health.fault():
                raise SetupError(
                    f"{self.library.folder} is damaged: {fault}.\n"
                    "Restore it from a copy, or move it away and add the documents again."
                )

    def _keywords(self) -> str | None:
        if not self.library.is_writable:  # SQLite's own check counts as a write
            with self.library.reading() as store:
                if store.health.has_keywords_for_all():
                    return None
        with self.library.writing() as store:
            return "They were rebuilt from the passages." if store.health.mend_keywords() else None

    def _vectors(self) -> str | None:
        pack = self.pack()
        fingerprint = pack.manifest.models["embed"].fingerprint
        with self.library.reading() as store:
            if (maker := store.vectors.embedder()) and maker.fingerprint != fingerprint:
                raise SetupError(
                    f"They were made by another embedder ({maker.name}).\n"
                    "Use the pack that has it, or run `askance add` with this one to embed them again."
                )
            damaged = store.vectors.damaged(len(pack.embedder.question("probe")))
            if not (count := len(damaged) + store.vectors.missing(fingerprint)):
                return None

        def mend(store: Store) -> None:
            store.vectors.drop(damaged)
            embed_pending(store, pack, self.listener)

        return self._mended(mend, f"{count:,} were missing or damaged, and were made again.")

    def _graph(self) -> str | None:
        pack = self.pack()
        with self.library.reading() as store:
            if not (count := store.graph_growth.missing(graph_maker(pack.manifest))):
                return None
        report = f"{count:,} passages were missing from it or read by another extractor, and were read."
        return self._mended(lambda store: graph_pending(store, pack, self.listener), report)

    def _index(self) -> str | None:
        with self.library.reading() as store:
            if store.index.is_sound():
                return None
        return self._mended(
            lambda store: store.index.refresh(), "It was missing or damaged, and was rebuilt."
        )

    def _removed_text(self) -> str | None:
        with self.library.reading() as store:
            is_overdue = store.traces.are_urgent()
        if is_overdue:
            return self._mended(Store.sweep, "What an unfinished removal had left was erased.")
        self.library.erase_old_text()  # which is upkeep, and mends no fault
        return None

    def _calibration(self) -> None:
        for problem in in_force(self.library.folder, self.pack().manifest).problems:
            raise SetupError(problem)

    def _mended(self, mend: Callable[[Store], None], report: str) -> str:
        with self.library.writing() as store:
            mend(store)
        return report


def _check(part: str, examine: Callable[[], str | None]) -> Check:
    """`examine` says what it mended, if anything, and raises for what it cannot."""
    try:
        mended = examine()
    except SetupError as error:
        return Check(part=part, state="failed", detail=in_one_line(error))
    return Check(part=part, state="mended" if mended else "ok", detail=mended)


def device_checks(pack: Pack, placements: Mapping[Role, Placement]) -> Iterator[Check]:
    """A model that has fallen back to the CPU works, so that is said and is no failure."""
    threads, budget = pack.host.threads, pack.host.sessions.budget
    memory = f"a memory budget of {budget // MB:,} MB" if budget else "no memory budget"
    summary = f"{threads} thread{'' if threads == 1 else 's'}, {memory}."
    notes = summary, pack.choice.complaint, _NO_CAP if lacks_memory_controller() else None
    yield Check(part="device", state="ok", detail=" ".join(filter(None, notes)))
    for role, placement in placements.items():
        why = f", as {placement.why}" if placement.why else ""
        yield Check(part=f"{role} model", state="ok", detail=f"Runs on {placement.where}{why}.")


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
        problems.append(in_one_line(error))
    problems += filter(None, [share_warning(library.folder)])
    file, sent = read_policy(library.folder), 0
    problems += [f"{file.why_closed} Nothing leaves until it is mended."] if file.fault else []
    try:
        sent = journal.spent()
        problems += filter(None, [journal.loss()])
    except SetupError as error:
        problems.append(in_one_line(error))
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
