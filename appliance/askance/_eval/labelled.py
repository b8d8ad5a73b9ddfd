"""A user's file of questions with their answers, as CSV or JSON Lines."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import UNSET, UnsetType

from askance._errors import InputError
from askance._formats import delimited, jsonl
from askance._formats.blocks import UnreadableError
from askance._formats.decode import decode
from askance._qa.question import Question, parse_question
from askance._text.clean import clean
from askance._values import Turn

LARGEST_FILE = 32 * 2**20

_Texts = list[str | int | float] | str | int | float | None


@dataclass(frozen=True)
class Labelled:
    question: Question
    answers: tuple[str, ...]  # none, if the documents do not answer it
    within: tuple[str, ...] = ()
    history: tuple[Turn, ...] = ()


class _Row(msgspec.Struct):
    question: str
    answers: _Texts | UnsetType = UNSET
    answer: _Texts | UnsetType = UNSET
    within: _Texts = None
    context: _Texts = None


def read_labelled(path: Path) -> list[Labelled]:
    """A question that stands twice counts once, with all its answers."""
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE:
            raise UnreadableError(f"it must be a file of up to {LARGEST_FILE // 2**20} MB; check the path")
        rows = list((_json_rows if jsonl.is_collection(path) else _csv_rows)(path))
    except (OSError, UnreadableError) as error:
        raise InputError(f"Cannot read questions from {path}: {error}.") from error
    merged: dict[tuple[Question, tuple[str, ...]], tuple[str, ...]] = {}
    for place, row in rows:
        try:
            key = parse_question(row.question), _texts(row.within) or _texts(row.context)
        except InputError as error:
            raise InputError(f"{place} of {path}: {error}") from error
        merged[key] = merged.get(key, ()) + _texts(row.answers) + _texts(row.answer)
    if not any(merged.values()):
        raise InputError(f"{path} has no question with an answer.\nGive each a `question` and an `answer`.")
    return [Labelled(question, answers, within) for (question, within), answers in merged.items()]


def _json_rows(path: Path) -> Iterator[tuple[str, _Row]]:
    remedy = 'write {"question": "…", "answers": ["…"]}, with [] where the documents do not say'
    for number, line in enumerate(jsonl.read_lines(path, path.read_bytes(), largest=LARGEST_FILE)[0], 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=_Row)
        except (msgspec.MsgspecError, RecursionError) as error:
            raise UnreadableError(f"line {number}: {error}; {remedy}") from error
        if row.answers is UNSET and row.answer is UNSET:
            raise UnreadableError(f"line {number} has no `answers`; {remedy}")
        yield f"Line {number}", row


def _csv_rows(path: Path) -> Iterator[tuple[str, _Row]]:
    text = clean(decode(path.read_bytes())[0])
    rows = [(n, row) for n, row in enumerate(delimited.read_rows(text)[0], 1) if any(row)]
    headers = ([cell.strip().lower() for cell in row] for _, row in rows)
    start, header = next(((at, names) for at, names in enumerate(headers) if "question" in names), (0, []))
    if not any(name.startswith("answer") for name in header):
        raise UnreadableError("it has no header of `question` and `answer`; add one, or name a .jsonl file")
    for number, row in rows[start + 1 :]:
        if any(row[len(header) :]):
            raise UnreadableError(f"row {number} has more cells than the header; put its text in quotes")
        cells = list(zip(header, row + [""] * len(header), strict=False))
        yield (
            f"Row {number}",
            _Row(
                question=dict(cells)["question"],
                answers=[cell for name, cell in cells if name.startswith("answer")],
                within=[cell for name, cell in cells if name == "within"],
            ),
        )


def _texts(value: _Texts | UnsetType) -> tuple[str, ...]:
    values = value if isinstance(value, list) else [] if value is None or value is UNSET else [value]
    return tuple(text for each in values if (text := str(each).strip()))
