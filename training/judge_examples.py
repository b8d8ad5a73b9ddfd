#!/usr/bin/env python3
"""Writes the judge's examples: the answers that the selector offers, right and wrong."""

import argparse
import json
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgspec
from fetch import SOURCES
from public_data import Row, chance
from questions import Asked, Folders, opened, synthetic_sources
from second_looks import Doubt, doubt_about
from structure import opposite, with_structure

from askance import Appliance
from askance._qa.confidence import sigmoid
from askance._qa.judge import as_asked, as_read
from askance._qa.question import Question, as_question
from askance._qa.request import Request
from askance._qa.rerank import rerank
from askance._qa.retrieve import retrieve
from askance._qa.select import Evidence, evidence_in
from askance._qa.state import State
from askance._qa.units import units_of
from askance._store.documents import Documents
from askance._text.terms import stems

# Questions; of other sources, all.
_MOST = {"doc2dial": 600, "cuad": 450, "epqa": 500, "doqa": 200, "squad2": 450, "nq": 400, "covidqa": 120}
_FROM_STRUCTURE = 15
_DEPTH, _OFFERED = 5, 3
_LIKE_IT = 0.7  # of a right answer's words; a text with so many may well be right too


@contextmanager
def ranked(asked: Asked, box: Appliance) -> Iterator[State]:
    question = as_question(asked.question, asked.history)
    with box._core.state(Request(question, asked.within)) as state:
        yield rerank(retrieve(state.asking(question.text, question.last_turn)), _DEPTH)


def offered(asked: Asked, state: State) -> list[Evidence]:
    """The first few and, if none is right, a better cut of the right passage."""
    question, found, documents = state.question, state.reranked, state.store.documents
    answers = [evidence_in(each, question, documents) for each in found[:_OFFERED]]
    if not any(asked.is_answered_by(each.text) for each in answers):
        marked = [unit for units in asked.marked for unit in units if unit.node.kind != "term"]
        mended = (
            evidence_in(each, question, documents, unit.span)
            for each in found
            for unit in marked
            if unit.chunk == each.chunk
        )
        answers += [each for each in mended if asked.is_answered_by(each.text)][:1]
    if len(found) < _OFFERED and answers:
        answers += _other_cut(answers[0], asked, question, documents)
    return answers


def _other_cut(first: Evidence, asked: Asked, question: Question, documents: Documents) -> list[Evidence]:
    """Where there is no other passage to go wrong in: the likeliest unit that does not answer."""
    candidate, marked = first.candidate, {unit for units in asked.marked for unit in units}
    assert candidate.selection, "the selector has seen it"
    logits = dict(zip(units_of(candidate.chunk), candidate.selection.units, strict=True))
    others = [unit for unit in logits if unit not in marked and unit.node.kind != "heading"]
    if not (others and marked):
        return []
    return [evidence_in(candidate, question, documents, max(others, key=logits.__getitem__).span)]


def examples_of(asked: Asked, answers: Sequence[Evidence]) -> Iterator[Row]:
    """One right answer and the likeliest wrong one, and for some questions a second."""
    right = [each for each in answers if asked.is_answered_by(each.text)][:1]
    touched = {unit for units in asked.marked for unit in units if unit.node.kind != "term"}
    wrong = [e for e in answers if not asked.is_answered_by(e.text) and touched.isdisjoint(e.units)]
    wrong = [each for each in wrong if not any(_is_like(each.text, text) for text in asked.answers)]
    has_second = not asked.answers or (asked.source in SOURCES and chance(asked.question) < 0.5)
    question = as_asked(as_question(asked.question, asked.history))
    for each in right + wrong[: 1 + has_second]:
        yield {"a": question, "b": as_read(each), "label": each in right, "source": asked.source}
    if right and (flipped := opposite(replace(asked, answers=(right[0].text,)))):
        yield {"a": flipped, "b": as_read(right[0]), "label": False, "source": "opposites"}


def _is_like(text: str, answer: str) -> bool:
    """With another figure it is a near miss, which is just what the judge must learn."""
    wanted = stems(answer)
    lacking = wanted - stems(text)
    return len(lacking) < (1 - _LIKE_IT) * len(wanted) and all(map(str.isalpha, lacking))


def chosen(source: str, every: Sequence[Asked]) -> list[Asked]:
    """First those that the selector did not learn from, where its mistakes are the real ones."""
    usable = [each for use in ("judge", "selector") for each in every if each.use == use]
    return usable[: _MOST.get(source)]


def examples_from(
    source: str, folders: Folders, pack: str, most: int | None, doubts: list[Doubt]
) -> Iterator[Row]:
    with opened(source, folders, pack) as (box, every), box._library.reading() as store:
        asked = with_structure(chosen(source, every), store, random.Random(source), _FROM_STRUCTURE)
        for each in islice(asked, most):
            with ranked(each, box) as state:
                answers = offered(each, state)
            yield from examples_of(each, answers)
            wrong = (answer for answer in answers[:2] if not each.is_answered_by(answer.text))
            doubts += (doubt_about(each, answer, _chance(answer), store) for answer in wrong)


def sources(folders: Folders) -> list[str]:
    ours = [name for name, source in SOURCES.items() if source["use"] in ("selector", "judge", "by document")]
    return [*ours, *_MOST, *synthetic_sources("judge", folders)]


def _chance(answer: Evidence) -> float:
    return sigmoid(answer.candidate.selection.answers) if answer.candidate.selection else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "documents", "libraries", "output"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pack", default="standard", help="one with the selector")
    parser.add_argument("--doubts", type=Path, help="where to write the apparent errors, for a second look")
    parser.add_argument("--sources", nargs="+", help="by default all that may train the judge")
    parser.add_argument("--most", type=int, help="questions from each source")
    args = parser.parse_args()
    folders, rows, doubts = Folders(args.data, args.documents, args.libraries), list[Row](), list[Doubt]()
    for source in args.sources or sources(folders):
        print(f"Asking {source}", file=sys.stderr, flush=True)
        rows += examples_from(source, folders, args.pack, args.most, doubts)
    args.output.write_text("".join(json.dumps(row) + "\n" for row in rows))
    if args.doubts:
        args.doubts.write_bytes(msgspec.json.Encoder().encode_lines(doubts))


if __name__ == "__main__":
    main()
