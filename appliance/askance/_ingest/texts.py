"""The first pass of `add`: text and keywords. Questions work as soon as it has begun."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from askance._errors import InputError
from askance._formats import is_text_type, jsonl
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.ocr_notes import has_ocr
from askance._ingest.content import LARGEST_FILE, Stamps, chunked, read_file, record_content
from askance._ingest.freshness import folders_seen, sighting, state_of
from askance._ingest.labelling import Labeller
from askance._ingest.removed import Removed
from askance._ingest.survey import Survey, why_kept
from askance._ingest.walk import file_path, is_excluded, is_gone, walk
from askance._ingest.worker import Worker
from askance._label_rules import DEFAULT_LABEL, checked_label
from askance._models.pack import Pack
from askance._places import StrPath
from askance._store.documents import Documents, Entry
from askance._store.library import Store
from askance._values import AddReport, Listener, Problem, Progress

UPLOADS = ".uploads"  # a folder in the library

_STAYS_OUT = "what was removed stays out, until this file is added by name"
_BATCH = 100  # lines of a collection; what an interruption can lose


def existing_paths(paths: Sequence[StrPath]) -> list[Path]:
    """Refuses a call in which nothing exists. Among others, a missing path is only skipped."""
    if any(not str(path) or "\0" in str(path) for path in paths):
        raise InputError("A path is empty or is not a possible name.\nName files or folders.")
    found = [file_path(path) for path in paths]
    if found and all(is_gone(str(path)) for path in found):
        raise InputError(f"There is no file or folder {found[0]}.\nCheck the path.")
    return found


def files_held(documents: Documents, paths: Iterable[Path], library: Path) -> dict[str, str]:
    """The file of each document from these paths. Not uploads, whose files are deleted once they are read."""
    uploads = documents.under(library / UPLOADS)
    return {id_: file for path in paths for id_, file in documents.under(path).items() if id_ not in uploads}


@dataclass(frozen=True, kw_only=True)
class Wishes:
    label: str | None
    exclude: Sequence[str]
    password: str | None = field(repr=False)
    encoding: str | None = None
    replace: bool = False

    @classmethod
    def checked(
        cls,
        label: str | None,
        exclude: Iterable[str],
        password: str | None,
        *,
        encoding: str | None = None,
        replace: bool = False,
    ) -> "Wishes":
        if password and password.encode(errors="replace").decode() != password:
            raise InputError("The password is not valid Unicode.\nType it in a UTF-8 terminal.")
        try:
            b" ".decode(encoding or "ascii", errors="ignore")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"There is no encoding {encoding!r}.\nName one such as utf-8, cp1252 or shift_jis."
            ) from error
        return cls(
            label=None if label is None else checked_label(label),
            exclude=[exclude] if isinstance(exclude, str) else list(exclude),
            password=password,
            encoding=encoding,
            replace=replace,
        )


class TextPass:
    def __init__(self, store: Store, library: Path, pack: Pack, wishes: Wishes, listener: Listener) -> None:
        self._store, self._documents, self._library = store, store.documents, library
        self._pack, self._stamps = pack, Stamps(pack)
        self._wishes, self._labeller = wishes, Labeller(store)
        self._worker = Worker(wishes.password)
        self._listener = listener
        self._counts: Counter[str] = Counter()
        self._skipped: list[Problem] = []
        self._warnings: list[Problem] = []
        self._seen: set[str] = set()
        self._outdated = {entry.id for entry in store.documents.rereadable()}
        self._arrived: set[str] = set()  # the stamps of what this pass has stored

    def run(self, paths: Sequence[Path]) -> AddReport:
        """For `add`, which names these paths."""
        folders = [path for path in paths if path.is_dir()]
        exclude = self._wishes.exclude
        named = [path for path in paths if path in folders or not is_excluded(path, path.parent, exclude)]
        found = dict.fromkeys(
            item
            for path in named
            for item in (walk(path, self._library, exclude) if path in folders else [path])
        )
        files = {item for item in found if isinstance(item, Path)}
        for path in sorted(filter(_can_be_stored, named)):
            self._labeller.name(path, self._wishes.label, files)
        self._read([item for item in found if isinstance(item, Path) or Path(item.path) not in files], named)
        held = files_held(self._documents, folders, self._library).values()
        seen = folders_seen(self._documents.files())
        absences = Survey(folders, self._library, seen).absences(set(map(Path, held)))
        self._remove_gone(absences.deleted)
        for folder in sorted(filter(self._documents.under, absences.missing)):
            self._warn(str(folder), [why_kept(folder)])
        return self._report()

    def _read(self, found: Collection[Path | Problem], named: Sequence[Path]) -> None:
        files = {item for item in found if isinstance(item, Path) and _can_be_stored(item)}
        self._removed = Removed(self._store, named)
        self._labeller.follow_the_policy(files)
        self._labeller.follow_folders(files)
        self._add_all(found)

    def _add_all(self, found: Collection[Path | Problem]) -> None:
        with closing(self._worker), self._store.file_by_file():
            for done, item in enumerate(found):
                self._listener(Progress(task="Reading files", done=done, total=len(found)))
                if isinstance(item, Problem):
                    self._skipped.append(item)
                else:
                    self._add_file(item)
        if found:
            self._listener(Progress(task="Reading files", done=len(found), total=len(found)))

    def _remove_gone(self, deleted: Iterable[Path]) -> None:
        """Also those, wherever they were, that this pass has found in another place."""
        held = files_held(self._documents, [*deleted, *self._moved()], self._library)
        if gone := [id_ for id_, file in held.items() if is_gone(file)]:
            self._store.vectors.lend(self._store.vectors.twins())  # it may only have been renamed
            self._remove(gone)
        for old, new in self._labeller.moves.items():
            if not self._documents.entry(old):
                self._store.places.follow(old, new)
                self._store.editions.follow(old, new)

    def _moved(self) -> list[Path]:
        """Files that have come again unchanged, and folders that are gone and most of whose files have."""
        olds = filter(None, map(self._documents.entry, self._labeller.moves))
        files = {entry.file for entry in olds if entry.stamp in self._arrived and state_of(entry) == "gone"}
        folders = {folder for file in files for folder in Path(file).parents if is_gone(str(folder))}
        own = {folder: set(self._documents.under(folder).values()) for folder in folders}
        whole = [folder for folder in folders if 2 * len(own[folder] & files) >= len(own[folder])]
        return [*(Path(file) for file in files if file in self._labeller.moves), *whole]

    def _report(self) -> AddReport:
        return AddReport(
            added=self._counts["added"],
            updated=self._counts["updated"],
            unchanged=self._counts["unchanged"],
            removed=self._counts["removed"],
            skipped=tuple(self._skipped),
            warnings=(*dict.fromkeys(self._warnings), *self._labeller.warnings),
        )

    def _add_file(self, path: Path) -> None:
        name = str(path).encode(errors="replace").decode()
        try:
            if not _can_be_stored(path):
                raise UnreadableError("its name is not valid Unicode; rename it")
            data = read_file(path)
            seen = "" if path.is_relative_to(self._library / UPLOADS) else sighting(path, data)
            entry = Entry(id=name, file=name, label=DEFAULT_LABEL, stamp="", seen=seen)
            if jsonl.is_collection(path):
                self._add_collection(entry, data)
            else:
                self._add_document(entry, data)
        except UnreadableError as error:
            kept = " (the version added earlier is kept)" if self._documents.under(Path(name)) else ""
            self._skipped.append(Problem(path=name, reason=f"{error}{kept}"))

    def _add_document(self, entry: Entry, data: bytes) -> None:
        path, encoding, before = Path(entry.file), self._wishes.encoding, self._documents.entry(entry.id)
        entry = replace(entry, stamp=self._stamps.of_file(path, data, before))
        is_outdated = bool(encoding and is_text_type(path)) or entry.id in self._outdated
        had_ocr = self._stamps.ever_given(data).get(before.stamp) if before and is_outdated else None
        is_outdated &= not had_ocr or has_ocr()  # else what OCR read would be lost
        self._add(entry, lambda: self._worker.parse(path, data, encoding), is_outdated=is_outdated)
        if is_outdated and had_ocr is not None:
            self._store.places.note_reread(entry.id)

    def _add_collection(self, whole: Entry, data: bytes) -> None:
        path = Path(whole.file)
        lines, warnings = jsonl.read_lines(path, data, largest=LARGEST_FILE, encoding=self._wishes.encoding)
        self._warn(whole.file, warnings)
        former_files = cache(lambda: self._former_files(lines))
        faults: list[str] = []
        for done in range(0, len(lines), _BATCH):
            batch = lines[done : done + _BATCH]
            with self._documents.together():
                for number, line in enumerate(batch, done + 1):
                    try:
                        if line.strip():
                            self._add_record(jsonl.parse_record(line), whole, former_files)
                    except UnreadableError as error:
                        faults.append(f"line {number}: {error}")
            if len(lines) > _BATCH:
                self._listener(
                    Progress(task=f"Reading {path.name}", done=done + len(batch), total=len(lines))
                )
        self._skipped += [Problem(path=whole.file, reason=fault) for fault in _first_few(faults)]
        if not faults:  # else a missing document may only be a damaged line
            self._remove([id_ for id_ in self._documents.under(path) if id_ not in self._seen])

    def _add_record(self, record: jsonl.Record, whole: Entry, former_files: Callable[[], set[str]]) -> None:
        entry = replace(whole, id=record.id, stamp=self._stamps.of(record_content(record)))
        self._add(entry, record.parse, former_files)

    def _former_files(self, lines: Iterable[str]) -> set[str]:
        """Those that are gone and had one of these very rows, so that this is the same file, moved."""
        files = set()
        for line in lines:
            with suppress(UnreadableError):
                before = self._documents.entry((record := jsonl.parse_record(line)).id)
                if before and before.stamp == self._stamps.of(record_content(record)):
                    files.add(before.file)
        return set(filter(is_gone, files))

    def _add(
        self,
        entry: Entry,
        parse: Callable[[], Parsed],
        former_files: Callable[[], set[str]] = set,
        *,
        is_outdated: bool = False,
    ) -> None:
        """One that `is_outdated` is read again even if it has not changed."""
        if entry.id in self._seen:
            raise UnreadableError(f"the id {entry.id!r} was used before; give each document its own")
        before = self._documents.entry(entry.id)
        if not (before and before.stamp == entry.stamp) and self._removed.has_the_text_of(entry):
            self._warn(entry.file, [_STAYS_OUT])
            self._remove([before.id] if before and before.file == entry.file else [])
            return
        is_from_elsewhere = before is not None and before.file != entry.file
        if before and is_from_elsewhere and before.file not in former_files():
            if not self._wishes.replace:
                raise UnreadableError(
                    f"the id {entry.id!r} belongs to {before.file}; give it another, or add with --replace"
                )
            self._warn(entry.file, [f"it replaces {entry.id!r} of {before.file}"])
        if before and before.stamp == entry.stamp and not is_outdated:
            label = before.label
            if is_from_elsewhere:
                label = self._labeller.label_for(entry, self._documents.text(entry.id), None)
            if before != (entry := replace(entry, label=label)):
                self._documents.amend(entry)
            is_relabelled = before.label != label or entry.id in self._labeller.relabelled
            self._counts["updated" if is_relabelled else "unchanged"] += 1
        else:
            self._put(entry, parse(), before)
        self._seen.add(entry.id)

    def _put(self, entry: Entry, parsed: Parsed, before: Entry | None) -> None:
        text, chunks = chunked(parsed, self._pack)
        if not before and self._removed.has_the_place_of(entry) and not self._labeller.has_moved(entry, text):
            self._removed.remember(entry, text)
            self._warn(entry.file, [_STAYS_OUT])
            return
        with self._documents.together():
            label = self._labeller.label_for(
                entry, text, before if before and before.file == entry.file else None
            )
            if before:
                self._labeller.overwrite(before, text)
            self._documents.put(replace(entry, label=label), parsed.title or "", text, chunks)
        self._counts["updated" if before else "added"] += 1
        self._arrived.add(entry.stamp)
        self._warn(entry.file, parsed.warnings)

    def _warn(self, path: str, reasons: Sequence[str]) -> None:
        self._warnings += [Problem(path=path, reason=reason) for reason in reasons]

    def _remove(self, ids: Sequence[str]) -> None:
        """The journal keeps what was sent of them: only `remove` erases that."""
        if ids:
            with self._documents.together():
                self._labeller.depart(entries := list(filter(None, map(self._documents.entry, ids))))
                self._documents.delete(ids, have_moved=all(each.stamp in self._arrived for each in entries))
        self._counts["removed"] += len(ids)


def _can_be_stored(path: Path) -> bool:
    return str(path).encode(errors="replace").decode() == str(path)


def _first_few(faults: list[str], most: int = 20) -> list[str]:
    more = [f"{len(faults) - most} more lines were skipped; mend these and add it again"]
    return faults if len(faults) <= most else faults[:most] + more
