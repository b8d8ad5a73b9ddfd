"""Questions with their tables, and which plans give their answers."""

import csv
import gzip
import io
import json
import math
import random
import re
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askance._formats import delimited
from askance._ingest.chunk import Chunker
from askance._tables.candidates import NONE, Candidates
from askance._tables.plans import Operation, Result
from askance._tables.table import Table, tables_in, words_of
from askance._text.terms import stems

TRAINING = Path(__file__).resolve().parent.parent

_HELD_OUT = {"wtq": 12, "tatqa": 15, "records": 12, "reports": 12}  # percent of the tables
_POINTED_AT = {"records": 0.25, "reports": 0.6}
_FIGURE = re.compile(r"[-−($€£ ]*\d[\d,]*\.?\d*[)% ]*")


@dataclass(frozen=True)
class Example:
    """It has no `answers` if its table does not answer it. `operands` are those of a known derivation."""

    source: str
    question: str
    title: str
    text: str
    answers: tuple[str, ...]
    is_held_out: bool
    is_pointed_at: bool = False
    operands: frozenset[float] = frozenset()

    @property
    def table(self) -> Table | None:
        return _table(self.title, self.text)


def gather(data: Path) -> list[Example]:
    chance = random.Random(0)
    public = [*_public(data, "wtq"), *_public(data, "tatqa")]
    written = [*_written("records"), *_written("reports")]
    examples = [
        replace(each, is_pointed_at=True, title=each.title * (chance.random() < 0.3))
        if chance.random() < 0.7
        else each
        for each in public
    ]
    examples += [replace(each, is_pointed_at=chance.random() < _POINTED_AT[each.source]) for each in written]
    examples += [lacking for each in examples if (lacking := _without_its_answer(each, chance))]
    return examples + list(_astray(public, written, chance))


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in gzip.open(path)]


def _is_held_out(source: str, name: str) -> bool:
    return zlib.crc32(name.encode()) % 100 < _HELD_OUT[source]


def _public(data: Path, source: str) -> Iterator[Example]:
    corpus = {row["id"]: row for row in _rows(data / source / "corpus-train.jsonl.gz")}
    for row in _rows(data / source / "questions-train.jsonl.gz"):
        table = corpus[row["context"][0]]
        answers = tuple(row.get("items") or row["answers"][:1])
        derivation = row.get("derivation", "") if row["type"] == "arithmetic" else ""
        operands = frozenset(map(_size, re.findall(r"\d[\d,]*\.?\d*", derivation)))
        is_held_out = _is_held_out(source, table["id"])
        yield Example(
            source, row["question"], table["title"], table["text"], answers, is_held_out, operands=operands
        )


def _written(source: str) -> Iterator[Example]:
    for path in sorted((TRAINING / "tables" / "written" / source).glob("*.toml")):
        file = tomllib.loads(path.read_text())
        for question, *answers in file["questions"]:
            yield Example(
                source,
                question,
                file["title"],
                file["table"],
                tuple(answers),
                _is_held_out(source, path.stem),
            )


def _without_its_answer(example: Example, chance: random.Random) -> Example | None:
    """The table less the column that answers, or less the row that the question names."""
    if len(example.answers) != 1 or chance.random() > 0.3 or example.answers[0] in map(str, range(30)):
        return None
    rows = list(csv.reader(io.StringIO(example.text)))
    places = [
        (r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell == example.answers[0]
    ]
    if len(places) != 1 or not places[0][0]:
        return None
    (row, column), asked = places[0], stems(example.question)
    elsewhere = stems(" ".join(" ".join(each) for each in rows[:row] + rows[row + 1 :]))
    if column and chance.random() < 0.4:
        rows = [each[:column] + each[column + 1 :] for each in rows]
    elif asked & stems(" ".join(rows[row])) - elsewhere:
        del rows[row]
    else:
        return None
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return replace(example, source=f"{example.source}, cut", text=text.getvalue(), answers=())


def _astray(
    public: Sequence[Example], written: Sequence[Example], chance: random.Random
) -> Iterator[Example]:
    """Questions about prose or about other tables, each put to a table that shares words with it."""
    labels = (path.read_text().splitlines() for path in sorted((TRAINING / "labels").glob("*.jsonl")))
    of_prose = {row["question"] for lines in labels for row in map(json.loads, lines) if "question" in row}
    questions = [(question, "") for question in sorted(of_prose)]
    questions += [(each.question, each.source) for each in chance.sample([*public, *written], 1200)]
    tables = list({each.text: each for each in (*chance.sample(public, 150), *written)}.values())
    words = [stems(f"{each.title} {each.text}") for each in tables]
    for question, source in questions:
        is_a_report = source in ("tatqa", "reports")  # another report may well answer it
        fitting = [
            at for at, each in enumerate(tables) if not is_a_report or each.source in ("wtq", "records")
        ]
        best = max(
            chance.sample(fitting, 12 if source else 100), key=lambda at: len(stems(question) & words[at])
        )
        is_pointed_at = not source and chance.random() < 0.3
        yield replace(
            tables[best], source="astray", question=question, answers=(), is_pointed_at=is_pointed_at
        )


@lru_cache(maxsize=4096)
def _table(title: str, text: str) -> Table | None:
    chunker = Chunker(lambda text: [word.span() for word in re.finditer(r"\S+", text)], room=256)
    _, chunks = chunker.split(title, delimited.parse(text).blocks)
    return max((table for _, table in tables_in(chunks)), key=len, default=None)


def right_plans(example: Example, candidates: Candidates) -> NDArray[np.bool_]:
    right = np.zeros(len(candidates.rows), bool)
    if not example.answers:
        return right
    has_it = [
        any(_is_the_item(value, example.answers[0]) for value in view.table.columns[at].values)
        for view, at in candidates.columns
    ]
    operations, _, _, columns, _ = candidates.rows.T
    computes = (operations >= Operation.DIFFERENCE) | (
        (operations > Operation.LIST) & (operations <= Operation.MEAN)
    )
    is_a_number = len(example.answers) == 1 and bool(
        re.match(r"\W*\d[\d,.]*\W*(?:[a-z]+)?$", example.answers[0])
    )
    worth_running = np.where(computes, is_a_number, np.array(has_it)[columns] & (columns != NONE))
    for at in np.flatnonzero(worth_running).tolist():
        _, plan = candidates.plan(at)
        result = plan.run()
        right[at] = is_right(result, example)
        if right[at] and example.operands:
            used = np.abs(plan.column.numbers[result.rows]).tolist() if plan.column else [math.nan]
            right[at] = example.operands >= set(used) - {0}
        if right[at] and plan.operation in (Operation.CHANGE, Operation.PERCENT_CHANGE, Operation.DIFFERENCE):
            right[at] = (result.number or 0) * (-1 if example.answers[0][0] in "-−" else 1) >= 0
    return right


def is_right(result: Result, example: Example) -> bool:
    """Sizes are compared, since a fall is given with its sign or without."""
    if not example.answers or result.is_empty:
        return False
    if result.number is not None:
        figure = re.fullmatch(r"\W*(\d[\d,]*\.?\d*)\W*[a-z]*", example.answers[0])
        return bool(
            figure and len(example.answers) == 1 and abs(abs(result.number) - _size(figure[1])) < 0.0051
        )
    return len(result.cells) == len(set(example.answers)) and all(
        any(_is_the_item(cell, item) for cell in result.cells) for item in example.answers
    )


def _size(figure: str) -> float:
    return float(re.sub(r"[^\d.]", "", figure).rstrip("."))


@lru_cache(maxsize=2**16)
def _is_the_item(cell: str, item: str) -> bool:
    """A cell may say a little more: a whole date for its year, a name with its country."""
    if _FIGURE.fullmatch(cell) and _FIGURE.fullmatch(item):
        return _size(cell) == _size(item)
    words, wanted = words_of(cell), words_of(item)
    if _FIGURE.fullmatch(item) and not re.fullmatch(r"(?:19|20)\d\d", item):
        figures = [word for word in words if word[0].isdigit()]
        return figures == [word for word in wanted if word[0].isdigit()] and len(words) <= 3
    return cell == item or (
        bool(wanted)
        and f" {' '.join(wanted)} " in f" {' '.join(words)} "
        and len(words) <= 6 + 2 * len(wanted)
    )
