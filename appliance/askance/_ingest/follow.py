"""Keeps a library in step with watched folders, and reads nothing outside them."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from askance._ingest.survey import Signature, Survey
from askance._ingest.texts import TextPass, Wishes, files_held
from askance._models.pack import Pack
from askance._store.library import Library, Store
from askance._values import AddReport, Listener, Problem


@dataclass
class Follower:
    """A label in the `wishes` is for new files.

    `finish` runs the passes that follow the texts.
    """

    library: Library
    pack: Pack
    survey: Survey
    wishes: Wishes
    finish: Callable[[Listener], object]
    missing: frozenset[Path] = frozenset()
    skipped: tuple[Problem, ...] = ()
    _read: dict[Path | Problem, Signature | None] = field(default_factory=dict)
    _is_finished: bool = False  # an earlier run may have been interrupted

    def follow(self, listener: Listener, again: Collection[Path] = ()) -> AddReport | None:
        """None if nothing has changed. What is in `again` is read even if it looks the same."""
        with self.library.reading() as store:
            held = self._held(store)
        # Before the walk, so that a file which is being renamed is never seen to go without being found.
        absences = self.survey.absences(held)
        self.missing = absences.missing
        found = dict(self.survey.files(absences.missing, self.wishes.exclude))
        changed = [item for item in found if self._is_new(item, found[item], again)]
        report = None
        if changed or absences.deleted or not self._is_finished:
            self._is_finished = False
            with self.library.writing() as store:
                texts = _WatchedPass(store, self.library.folder, self.pack, self.wishes, listener)
                texts.read(changed, self.survey, again)
                # A second look, since a share may have gone in the middle of the first.
                deleted = absences.deleted & self.survey.absences(self._held(store)).deleted
                report = texts.end(deleted)
            self.finish(listener)
            self._is_finished = True
        as_before = set(map(_path_of, found)) - set(map(_path_of, changed))
        earlier = tuple(problem for problem in self.skipped if problem.path in as_before)
        self._read, self.skipped = found, earlier + (report.skipped if report else ())
        return report

    def _is_new(self, item: Path | Problem, signature: Signature | None, again: Collection[Path]) -> bool:
        is_named = any(Path(_path_of(item)).is_relative_to(path) for path in again)
        return is_named or item not in self._read or self._read[item] != signature

    def _held(self, store: Store) -> set[Path]:
        return set(map(Path, files_held(store.documents, self.survey.roots, self.library.folder).values()))


class _WatchedPass(TextPass):
    def read(self, found: Collection[Path | Problem], survey: Survey, named: Collection[Path]) -> None:
        self._survey = survey
        for root in survey.roots:
            self._labeller.watch(root, self._wishes.label)
        self._read(found, list(named))

    def end(self, deleted: Iterable[Path]) -> AddReport:
        self._remove_gone(deleted)
        return self._report()

    def _add_file(self, path: Path) -> None:
        if self._survey.may_read(path):
            super()._add_file(path)
        else:
            reason = "it links to a file outside the watched folders; copy that file here"
            self._skipped.append(Problem(path=str(path), reason=reason))


def _path_of(item: Path | Problem) -> str:
    return item.path if isinstance(item, Problem) else str(item)
