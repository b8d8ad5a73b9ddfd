"""The first pass of `add`: text and keywords. Questions work as soon as it has begun."""

import hashlib
import json
import re
import stat
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from askance import _formats
from askance._errors import InputError
from askance._formats import jsonl
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.ocr_notes import has_ocr
from askance._formats.records import with_records_as_rows
from askance._ingest import chunk
from askance._ingest.walk import file_path, is_excluded, is_gone, walk
from askance._ingest.worker import Worker
from askance._models.manifest import TOKENIZER
from askance._models.pack import Pack
from askance._places import StrPath
from askance._store.documents import Documents, Entry
from askance._store.journal import Journal
from askance._store.library import Store
from askance._values import AddReport, Listener, Problem, Progress

# Raise this whenever a file format changes its output, and `add` reads files anew.
READERS_VERSION = 2
LARGEST_FILE = 512 * 2**20
DEFAULT_LABEL = "private"
UPLOADS = ".uploads"  # a folder in the library

_BATCH = 100  # lines of a collection; what an interruption can lose
_LABEL = re.compile(r"\w[\w.:-]{0,63}")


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

    @classmethod
    def checked(cls, label: str | None, exclude: Iterable[str], password: str | None) -> "Wishes":
        if label is not None and not _LABEL.fullmatch(label):
            raise InputError(
                f"{label!r} cannot be a label.\nUse one word of up to 64 characters, such as public."
            )
        if password and password.encode(errors="replace").decode() != password:
            raise InputError("The password is not valid Unicode.\nType it in a UTF-8 terminal.")
        return cls(
            label=label, exclude=[exclude] if isinstance(exclude, str) else list(exclude), password=password
        )


class TextPass:
    def __init__(
        self, store: Store, journal: Journal, pack: Pack, wishes: Wishes, listener: Listener
    ) -> None:
        self._store, self._documents, self._journal = store, store.documents, journal
        self._pack = pack
        self._wishes = wishes
        self._worker = Worker(wishes.password)
        self._listener = listener
        self._counts: Counter[str] = Counter()
        self._skipped: list[Problem] = []
        self._warnings: list[Problem] = []
        self._seen: set[str] = set()

    def run(self, paths: Sequence[Path], library: Path) -> AddReport:
        folders = [path for path in paths if path.is_dir()]
        exclude = self._wishes.exclude
        found = dict.fromkeys(
            item
            for path in paths
            if path in folders or not is_excluded(path, path.parent, exclude)
            for item in (walk(path, library, exclude) if path in folders else [path])
        )
        self._add_all(found)
        self._remove_gone(files_held(self._documents, folders, library))
        return self._report()

    def _add_all(self, found: Collection[Path | Problem]) -> None:
        with closing(self._worker):
            for done, item in enumerate(found):
                self._listener(Progress(task="Reading files", done=done, total=len(found)))
                if isinstance(item, Problem):
                    self._skipped.append(item)
                else:
                    self._add_file(item)
        if found:
            self._listener(Progress(task="Reading files", done=len(found), total=len(found)))

    def _remove_gone(self, held: Mapping[str, str]) -> None:
        if gone := [id_ for id_, file in held.items() if is_gone(file)]:
            self._store.vectors.lend(self._store.vectors.twins())  # it may only have been renamed
            self._remove(gone)

    def _report(self) -> AddReport:
        return AddReport(
            added=self._counts["added"],
            updated=self._counts["updated"],
            unchanged=self._counts["unchanged"],
            removed=self._counts["removed"],
            skipped=tuple(self._skipped),
            warnings=tuple(self._warnings),
        )

    def _add_file(self, path: Path) -> None:
        name = str(path).encode(errors="replace").decode()
        try:
            if name != str(path):
                raise UnreadableError("its name is not valid Unicode; rename it")
            if jsonl.is_collection(path):
                self._add_collection(path, _read(path))
            else:
                data = _read(path)
                self._add(name, path, self._file_stamp(path, data), lambda: self._worker.parse(path, data))
        except UnreadableError as error:
            kept = " (the version added earlier is kept)" if self._documents.under(Path(name)) else ""
            self._skipped.append(Problem(path=name, reason=f"{error}{kept}"))

    def _add_collection(self, path: Path, data: bytes) -> None:
        lines, warnings = jsonl.read_lines(path, data, largest=LARGEST_FILE)
        self._warn(str(path), warnings)
        faults: list[str] = []
        for done in range(0, len(lines), _BATCH):
            batch = lines[done : done + _BATCH]
            with self._documents.together():
                faults += self._add_lines(batch, done + 1, path)
            if len(lines) > _BATCH:
                self._listener(
                    Progress(task=f"Reading {path.name}", done=done + len(batch), total=len(lines))
                )
        self._skipped += [Problem(path=str(path), reason=fault) for fault in _first_few(faults)]
        if not faults:  # else a missing document may only be a damaged line
            self._remove([id_ for id_ in self._documents.under(path) if id_ not in self._seen])

    def _add_lines(self, lines: Sequence[str], first_number: int, path: Path) -> list[str]:
        faults = []
        for number, line in enumerate(lines, first_number):
            try:
                if line.strip():
                    self._add_record(jsonl.parse_record(line), path)
            except UnreadableError as error:
                faults.append(f"line {number}: {error}")
        return faults

    def _add_record(self, record: jsonl.Record, path: Path) -> None:
        content = json.dumps([record.title, record.text]).encode()
        self._add(record.id, path, self._stamp(content), record.parse)

    def _add(self, id_: str, path: Path, stamp: str, parse: Callable[[], Parsed]) -> None:
        if id_ in self._seen:
            raise UnreadableError(f"the id {id_!r} was used before; give each document its own")
        before = self._documents.entry(id_)
        label = self._label(before, stamp)
        entry = Entry(id=id_, file=str(path), label=label, stamp=stamp)
        if before and before.stamp == entry.stamp:
            if before != entry:
                self._documents.amend(entry)
            self._counts["unchanged" if before.label == label else "updated"] += 1
        else:
            self._put(entry, parse())
            self._counts["updated" if before else "added"] += 1
            if before and before.file != entry.file:
                self._warn(entry.file, [f"it replaces {id_!r} of {before.file}"])
        self._seen.add(id_)

    def _label(self, before: Entry | None, stamp: str) -> str:
        return self._wishes.label or (before.label if before else DEFAULT_LABEL)

    def _put(self, entry: Entry, parsed: Parsed) -> None:
        embedder, title = self._pack.embedder, parsed.title or ""
        chunker = chunk.Chunker(embedder.token_offsets, embedder.room)
        text, chunks = chunker.split(title, with_records_as_rows(parsed.blocks))
        labelled = (replace(each, page_label=parsed.page_labels.get(each.page or 0)) for each in chunks)
        self._documents.put(entry, title, text, labelled)
        self._warn(entry.file, parsed.warnings)

    def _warn(self, path: str, reasons: Sequence[str]) -> None:
        self._warnings += [Problem(path=path, reason=reason) for reason in reasons]

    def _stamp(self, content: bytes, reader: str = "") -> str:
        """Changes whenever reading this content again would give other passages."""
        embedder = self._pack.manifest.models["embed"]
        reading = f"{chunk.VERSION} {embedder.files[TOKENIZER]} {embedder.card.token_limit}{reader}\n"
        return hashlib.sha256(reading.encode() + content).hexdigest()

    def _file_stamp(self, path: Path, data: bytes) -> str:
        """A PDF is read again once OCR is installed, but keeps what OCR read if that goes away."""
        if path.suffix.lower() == ".pdf":
            with_ocr, known = self._stamp(data, f" {READERS_VERSION} ocr"), self._documents.entry(str(path))
            if has_ocr() or (known and known.stamp == with_ocr):
                return with_ocr
        return self._stamp(data, f" {READERS_VERSION}")

    def _remove(self, ids: Sequence[str]) -> None:
        self._journal.forget(ids, self._store.keywords)
        self._documents.delete(ids)
        self._counts["removed"] += len(ids)


def _first_few(faults: list[str], most: int = 20) -> list[str]:
    more = [f"{len(faults) - most} more lines were skipped; mend these and add it again"]
    return faults if len(faults) <= most else faults[:most] + more


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # reading a pipe would wait for ever
            raise UnreadableError("it is not a regular file; save its text to one")
        if not jsonl.is_collection(path):
            _formats.check_type(path)
        if status.st_size > LARGEST_FILE:
            raise UnreadableError(f"it is larger than {LARGEST_FILE // 2**20} MB; split it")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}; check its path and permissions") from error
