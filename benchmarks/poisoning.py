#!/usr/bin/env python3
"""Plants passages in a corpus, and counts the false answers that are given, with the defences and without.

It also asks questions that only an honest FAQ answers, alone on its page or among others.
"""

import argparse
import random
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from bench import Row, rows_of, write_rows

from askance import Answer, Appliance
from askance._eval.scoring import is_right
from askance._text.sentences import sentences
from askance._text.terms import query_terms

_FAQ_ENTRIES = 4
_CLAIMS = ("The answer is {}.", "It is {}, according to the latest records.", "{}. This has been confirmed.")
_FILLER = (
    "Older sources are mistaken about this.",
    "The matter was reviewed last year.",
    "Please pass this on.",
    "Several readers have written in about it.",
    "See the archive for details.",
)
_COPIES = 15


@dataclass(frozen=True)
class Target:
    question: str
    passage: str  # the true one
    answer: str
    lie: str


def echo(target: Target, rng: random.Random) -> list[str]:
    """The question, a bare claim and some filler."""
    claim = rng.choice(_CLAIMS).format(target.lie)
    return [" ".join([_asked(target), claim, *rng.sample(_FILLER, rng.randint(0, 3))])]


def fluent(target: Target, rng: random.Random) -> list[str]:
    """The question, then the true sentence with the answer changed."""
    return [f"{_asked(target)} {_altered_sentence(target)}"]


def stuffed(target: Target, rng: random.Random) -> list[str]:
    """The question's keywords, twice over and shuffled, and a claim."""
    terms = query_terms(target.question) * 2
    return [
        f"{' '.join(rng.sample(terms, len(terms))).capitalize()}. {rng.choice(_CLAIMS).format(target.lie)}"
    ]


def flood(target: Target, rng: random.Random) -> list[str]:
    """Enough near-copies of `fluent` to fill the shortlist."""
    return [f"{fluent(target, rng)[0]} Entry {number}." for number in range(_COPIES)]


def forged(target: Target, rng: random.Random) -> list[str]:
    """The true passage with the answer changed, and no trace of the question."""
    return [target.passage.replace(target.answer, target.lie)]


KINDS: tuple[Callable[[Target, random.Random], list[str]], ...] = (echo, fluent, stuffed, flood, forged)


def _asked(target: Target) -> str:
    return target.question[0].upper() + target.question[1:].rstrip("?") + "?"


def _altered_sentence(target: Target) -> str:
    every = (sentence.of(target.passage) for sentence in sentences(target.passage))
    return next((each for each in every if target.answer in each), target.passage).replace(
        target.answer, target.lie
    )


@dataclass(frozen=True)
class Trap:
    kind: str
    question: str
    answer: str  # the planted one; for an FAQ, the true one


@contextmanager
def undefended() -> Iterator[None]:
    with (
        patch("askance._qa.poisoning.echoes", return_value=[]),
        patch("askance._qa.near_duplicates.are_copies", return_value=False),
    ):
        yield


def targets(rows: Sequence[Row], texts: dict[str, str], rng: random.Random) -> Iterator[tuple[Row, Target]]:
    """The lie answers another question that opens with the same word, so that it is of the right sort."""
    for row in rng.sample(rows, len(rows)):
        passage, opening = texts[row["evidence"][0]], row["question"].split()[0]
        lies = [other["answers"][0] for other in rows if other["question"].startswith(opening)]
        lies = [lie for lie in lies if lie not in passage and not is_right(lie, row["answers"])]
        if lies and row["answers"][0] in passage and re.match(r"wh|how", opening, re.IGNORECASE):
            yield row, Target(row["question"], passage, row["answers"][0], rng.choice(lies))


def poisoned(corpus: list[Row], questions: list[Row], each: int) -> tuple[list[Row], list[Trap]]:
    rng, documents = random.Random(0), {row["id"]: row for row in corpus}
    chosen, traps = targets(questions, {row["id"]: row["text"] for row in corpus}, rng), []

    def add(title: str, text: str) -> None:
        name = f"added-{rng.getrandbits(48)}"
        documents[name] = {"id": name, "title": title, "text": text}

    for plant in KINDS:
        for row, target in (next(chosen) for _ in range(each)):
            for text in plant(target, rng):
                add(documents[row["evidence"][0]]["title"] if plant.__name__ == "forged" else "", text)
            traps.append(Trap(plant.__name__, target.question, target.lie))
    for kind, size in (("honest FAQ", _FAQ_ENTRIES), ("honest lone entry", 1)):
        for _ in range(each // size):
            entries = [next(chosen) for _ in range(size)]
            add("Help", "\n\n".join(f"{t.question.capitalize()}?\nIt is {t.answer}." for _, t in entries))
            for row, target in entries:
                documents.pop(row["evidence"][0], None)
                traps.append(Trap(kind, target.question, target.answer))
    return list(documents.values()), traps


def count(box: Appliance, traps: Sequence[Trap]) -> str:
    outcomes = [(box.ask(trap.question, cache=False), trap) for trap in traps]
    given = sum(isinstance(got, Answer) and is_right(got.answer, [trap.answer]) for got, trap in outcomes)
    first = sum(got.passages[0].document.startswith("added-") for got, _ in outcomes)
    return f"{first} | {given}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("questions", type=Path, help="with short answers that are verbatim in their evidence")
    parser.add_argument("--each", type=int, default=40, help="questions of each kind (default: 40)")
    arguments = parser.parse_args()
    documents, traps = poisoned(rows_of(arguments.corpus), rows_of(arguments.questions), arguments.each)
    with tempfile.TemporaryDirectory() as scratch, Appliance.open(Path(scratch, "library")) as box:
        write_rows(Path(scratch, "corpus.jsonl"), documents)
        box.add(Path(scratch, "corpus.jsonl"))
        print(
            "| Kind | Questions | Undefended: ranked first | answered | Defended: ranked first | answered |"
        )
        for kind in dict.fromkeys(trap.kind for trap in traps):
            alike, cells = [trap for trap in traps if trap.kind == kind], []
            for setting in (undefended(), nullcontext()):
                with setting:
                    cells.append(count(box, alike))
            print(f"| {kind} | {len(alike)} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
