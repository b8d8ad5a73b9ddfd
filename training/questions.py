"""Every labelled question, ours and the public sets' training ones, with the units that answer it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from fetch import SOURCES
from labels import Piece, digest, letters, locate, read_labels, read_second_looks
from public_data import chance, rows_of, write_rows

from askance import Appliance, Turn
from askance._eval.scoring import is_right
from askance._qa.units import Unit, units_of
from askance._store.library import Store
from askance._text.terms import stems

Use = Literal["selector", "judge", "development"]

# How many documents of each public set are used. In nq and covidqa a question is put to all of them.
PUBLIC = {"doc2dial": 177, "cuad": 130, "epqa": 472, "doqa": 450, "squadshifts": 350, "squad2": 600}
OPEN = ("nq", "covidqa")
TWO_HOP = {"hotpotqa": 100, "2wiki": 60}  # questions, whose evidence makes the library

_LONGEST_DOCUMENT = 6000  # words
_DISTRACTORS = 0.03
_ROLES: tuple[Literal["user", "assistant"], ...] = ("user", "assistant")
_SHARES: tuple[tuple[Use, float], ...] = (("selector", 0.64), ("judge", 0.76), ("development", 1))


@dataclass(frozen=True)
class Asked:
    """Each of `marked` is a whole answer. `answers` are the same as texts, or a public set's own."""

    source: str
    use: Use
    question: str
    document: str | None
    within: tuple[str, ...]
    marked: list[list[Unit]]
    answers: tuple[str, ...]
    history: tuple[Turn, ...] = ()
    kind: str = ""
    also_right: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return digest(f"{self.question} {Path(self.document or '').name}")

    def is_answered_by(self, text: str) -> bool:
        return is_right(text, self.answers + self.also_right)


@dataclass(frozen=True)
class Folders:
    data: Path
    documents: Path
    libraries: Path


def use_of(document: str) -> Use:
    """The verifier learnt from the first two fifths by this same rule, so they never calibrate."""
    return next(use for use, share in _SHARES if chance(f"use {document}") < share)


def synthetic_sources(use: Use, folders: Folders) -> list[str]:
    """The invented libraries that training/synthetic_libraries.py writes."""
    return sorted(f"synthetic/{each.name}" for each in (folders.documents / "synthetic").glob(f"{use}-*"))


@contextmanager
def opened(source: str, folders: Folders, pack: str) -> Iterator[tuple[Appliance, list[Asked]]]:
    if source.startswith("synthetic/"):
        documents, read = folders.documents / source / "documents", _invented
    elif source in SOURCES:
        documents, read = folders.documents / source, _ours
    else:
        documents, read = _corpus(source, folders), _public
    with Appliance.open(folders.libraries / source, pack=pack) as box:
        box.add(documents)
        with box._library.reading() as store:
            asked = list(_with_second_looks(read(source, folders, store), store))
        yield box, sorted(asked, key=lambda each: chance(f"{each.question} {each.document}"))


def _corpus(source: str, folders: Folders) -> Path:
    folder = folders.data / source
    rows = rows_of(
        next(p for name in ("corpus-train", "corpus") if (p := folder / f"{name}.jsonl.gz").exists())
    )
    questions = rows_of(folder / "questions-train.jsonl.gz")
    if source in PUBLIC:
        asked = {name for row in questions for name in row["context"]}
        rows = [row for row in rows if row["id"] in asked and len(row["text"].split()) < _LONGEST_DOCUMENT]
        rows = sorted(rows, key=lambda row: chance(row["id"]))[: PUBLIC[source]]
    elif source in TWO_HOP:
        needed = {name for row in questions for name in row["evidence"]}
        rows = [row for row in rows if row["id"] in needed or chance(row["id"]) < _DISTRACTORS]
    folders.libraries.mkdir(parents=True, exist_ok=True)
    path = folders.libraries / f"{source}.jsonl"
    write_rows(path, rows)
    return path


def _with_second_looks(every: Iterator[Asked], store: Store) -> Iterator[Asked]:
    """Labels are incomplete, so apparent errors were judged again, and those found right are accepted too."""
    layout = cache(lambda name: Layout(store, name, letters))
    names = {Path(document.id).name: document.id for document in store.documents.all()}
    for asked in every:
        for label in read_second_looks().get(asked.key, ()):
            if name := names.get(label.document):
                places = [locate(piece, layout(name).text) for piece in label.answers[0]]
                units = layout(name).units_at(list(filter(None, places)))
                asked = replace(asked, also_right=(*asked.also_right, "\n".join(unit.text for unit in units)))
        yield asked


def _invented(source: str, folders: Folders, store: Store) -> Iterator[Asked]:
    """Of the units that hold an answer, the one with most of the question's words is marked."""
    chunks = (chunk for each in store.documents.ids() for chunk in store.documents.chunks_of(each))
    units = {unit: stems(f"{chunk.context} {unit.text}") for chunk in chunks for unit in units_of(chunk)}
    use: Use = "judge" if "judge" in source else "development"
    for row in map(json.loads, (folders.documents / source / "questions.jsonl").read_text().splitlines()):
        answers, asked = tuple(row["answers"]), stems(row["question"])
        holders = (unit for unit in units if use == "judge" and is_right(unit.text, answers))
        best = sorted(holders, key=lambda unit: -len(asked & units[unit]))[:1]
        if best or not answers or use == "development":
            yield Asked("invented", use, row["question"], None, (), [best] if best else [], answers)


def _ours(source: str, folders: Folders, store: Store) -> Iterator[Asked]:
    """A label whose text is no longer in its document is left out."""
    layout = cache(lambda name: Layout(store, name, letters))
    for label in read_labels(source):
        name = str(folders.documents / source / label.document)
        if not store.documents.entry(name):
            continue
        places = [[locate(piece, layout(name).text) for piece in pieces] for pieces in label.answers]
        marked = [units for each in places if (units := layout(name).units_at(list(filter(None, each))))]
        if marked or not places:
            use = SOURCES[source]["use"]
            yield Asked(
                source=source,
                use=use_of(Path(name).stem) if use == "by document" else use,
                question=label.question,
                document=name,
                within=(name,) if SOURCES[source].get("within") or not marked else (),
                marked=marked,
                answers=tuple("\n".join(unit.text for unit in units) for units in marked),
                history=tuple(Turn(role=r, text=t) for r, t in zip(_ROLES, label.history, strict=False)),
                kind=label.kind,
            )


def _public(source: str, folders: Folders, store: Store) -> Iterator[Asked]:
    layout = cache(lambda name: Layout(store, name, _letters_and_digits))
    for row in rows_of(folders.data / source / "questions-train.jsonl.gz"):
        name = (row.get("context") or row["evidence"] or [""])[0]
        if not store.documents.entry(name):
            continue
        marked = [units for answer in row["answers"] if (units := layout(name).units_with(answer))]
        if marked or not row["answers"] or source in TWO_HOP:
            yield Asked(
                source=source,
                use="development" if source in TWO_HOP else use_of(name),
                question=" ".join(row["question"].split()),
                document=name,
                within=tuple(row.get("context", ())),
                marked=marked,
                answers=(*row["answers"], *row.get("partial_answers", ())),
                history=tuple(Turn(**turn) for turn in row.get("history", ())),
            )


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


@dataclass
class Layout:
    """A document with only the characters that `keep` leaves, and where each unit lies in that."""

    store: Store
    document: str
    keep: Callable[[str], str]
    text: str = ""
    _units: list[tuple[Unit, range]] = field(default_factory=list)

    def __post_init__(self) -> None:
        whole, done, offset = self.store.documents.text(self.document), 0, 0
        self.text = self.keep(whole)
        for chunk in self.store.documents.chunks_of(self.document):
            start = whole.index(chunk.text, done)
            for unit in units_of(chunk):
                offset += len(self.keep(whole[done : start + unit.span.start]))
                self._units.append((unit, range(offset, offset := offset + len(self.keep(unit.text)))))
                done = start + unit.span.end

    def units_at(self, places: Sequence[range]) -> list[Unit]:
        """Those that hold a good part of a place, or are a good part of one."""
        return [
            unit
            for unit, own in self._units
            if any(
                (shared := min(own.stop, place.stop) - max(own.start, place.start)) > 0
                and 3 * shared >= min(len(own), len(place))
                for place in places
            )
        ]

    def pieces_of(self, units: Sequence[Unit]) -> list[Piece]:
        places = (own for unit, own in self._units if own and unit in units)
        return [Piece(own.start, len(own), digest(self.text[own.start : own.stop])) for own in places]

    def units_with(self, answer: str) -> list[Unit]:
        wanted = self.keep(answer)
        start = self.text.find(wanted) if wanted else -1
        return self.units_at([range(start, start + len(wanted))]) if start >= 0 else []
