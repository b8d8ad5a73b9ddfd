#!/usr/bin/env python3
"""Writes the sufficiency critic's training pairs, for `askance forge train --role critique`.

A pair is a question and a quote, labelled true if the quote holds a gold answer. The hard
negatives are what askance itself would quote once the gold passage is taken away.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from _datasets import FIELDS, Row, training_questions, write_rows
from _invented import Inventor

from askance import Appliance
from askance._ask.question import parse_question
from askance._ask.read import chosen_to_read
from askance._ask.verify import as_evidence
from askance._chunk import Chunk, StoredChunk
from askance._language.sentences import sentences, sentences_around
from askance._quality.scoring import is_right
from askance._values import ignore

_SHELVES = 22

Quote = tuple[StoredChunk, str]


def quotes(box: Appliance, question: str, within: Sequence[str]) -> tuple[list[Quote], list[Quote]]:
    """What the reader points at, and everything quotable in the best passages, the likeliest first."""
    with box._inquiry(within, ignore) as inquiry:
        found = inquiry.find(parse_question(question))
        readings = inquiry.read(found, chosen_to_read(found.candidates))
    pointed = [
        (
            chunk,
            sentences_around(chunk.text, reading.span).of(chunk.text)
            if chunk.kind == "prose"
            else chunk.text,
        )
        for reading in readings
        for chunk in [reading.candidate.chunk]
    ]
    every = [(c.chunk, text) for c in found.candidates[:3] for text in _quotable(c.chunk)]
    return pointed, sorted(every, key=lambda quote: -found.wording.coverage(f"{quote[0].context} {quote[1]}"))


def _quotable(chunk: Chunk) -> list[str]:
    statements = [sentence.of(chunk.text) for sentence in sentences(chunk.text) if sentence.end > chunk.body]
    return statements if chunk.kind == "prose" else [chunk.text]


def labelled(source: str, question: str, answers: Sequence[str], given: Sequence[Quote]) -> list[Row]:
    def holds(quote: str) -> bool:
        return is_right(quote, answers) or any(answer in quote for answer in answers)

    return [
        {"a": question, "b": as_evidence(chunk, quote), "label": holds(quote), "source": source}
        for chunk, quote in dict.fromkeys(given)
    ]


def some(rows: Sequence[Row], *, true: int, false: int) -> list[Row]:
    return [row for row in rows if row["label"]][:true] + [row for row in rows if not row["label"]][:false]


def from_field(box: Appliance, folder: Path) -> Iterator[Row]:
    box.add(folder / "corpus.jsonl.gz")
    ids = [document.id for document in box.documents()]
    for row in training_questions(folder, "training"):
        question, answers = row["question"], row["answers"]
        pointed, every = quotes(box, question, row.get("context") or row["evidence"])
        yield from some(labelled(folder.name, question, answers, pointed + every), true=1, false=1)
        if not row.get("context"):
            pointed, _ = quotes(box, question, [id_ for id_ in ids if id_ not in row["evidence"]])
            yield from some(labelled(folder.name, question, answers, pointed), true=1, false=2)


def from_invented(libraries: Path) -> Iterator[Row]:
    inventor = Inventor("training", seed=1)
    for number in range(_SHELVES):
        shelf = inventor.shelf()
        with Appliance.open(libraries / f"critic-{number}") as box:
            box.add(shelf.write(libraries / f"critic-{number}-files"))
            for asked in shelf.questions:
                pointed, every = quotes(box, asked.question, ())
                rows = labelled("invented", asked.question, asked.answers, pointed[:1] + every)
                yield from some(rows, true=1, false=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder with {', '.join(FIELDS)}")
    parser.add_argument("libraries", type=Path, help="a folder to keep their libraries in")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    rows: list[Row] = []
    for name in FIELDS:
        with Appliance.open(arguments.libraries / name) as box:
            rows += from_field(box, arguments.data / name)
    write_rows(arguments.output, [*rows, *from_invented(arguments.libraries)])


if __name__ == "__main__":
    main()
