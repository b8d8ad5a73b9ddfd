#!/usr/bin/env python3
"""Writes examples on which the trained selector and judge are tuned: above all, those that they get wrong."""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fetch import SOURCES
from judge_examples import examples_of, offered, ranked
from public_data import Row, write_rows
from questions import Asked, Folders, opened
from selector_examples import main_chunk, passage_of, with_stray_turn
from structure import with_structure

from askance import Appliance
from askance._qa.state import State

# Questions; of our own sources, all.
_MOST = {"doc2dial": 1000, "cuad": 450, "epqa": 360, "squad2": 700, "nq": 500, "covidqa": 310}
_FROM_STRUCTURE = 15
_CLEAR_LEAD = 5  # in score; a wrong passage that is further behind teaches little
_KEPT_OF_EASY = 0.5


def for_selector(asked: Asked, state: State, rng: random.Random) -> Iterator[Row]:
    """The answering passage, and those that the selector likes best beside it. It keeps its own relevance."""
    marked, found = {unit for units in asked.marked for unit in units}, state.reranked
    right = [c for c in found if c.chunk in map(main_chunk, asked.marked)][:1]
    touched = {unit.chunk for unit in marked}
    wrong = [c for c in found if c.chunk not in touched and not _repeats(c.chunk.text, asked)]
    close = [c for c in wrong if not right or c.score > right[0].score - _CLEAR_LEAD]
    if right and wrong and not close and asked.source in SOURCES and rng.random() > _KEPT_OF_EASY:
        return
    chunks = [c.chunk for c in right] or [main_chunk(units) for units in asked.marked[:1]]
    chunks += [c.chunk for c in close[: 1 + bool(marked)] or wrong[:1]]
    relevance = {c.chunk.with_context: c.relevance for c in found}
    passages = [passage_of(chunk, marked, rng) for chunk in chunks]
    yield {
        "question": state.question.with_last_turn,
        "passages": [{**each, "relevance": relevance.get(each["text"])} for each in passages],
        "source": asked.source,
    }


def _repeats(text: str, asked: Asked) -> bool:
    """A passage that has an accepted answer word for word is no wrong one."""
    return any(answer in text for answer in asked.answers + asked.also_right)


def examples_from(
    asked: Sequence[Asked], box: Appliance, rng: random.Random
) -> Iterator[tuple[list[Row], list[Row]]]:
    for each in (replace(one, history=with_stray_turn(one, asked, rng)) for one in asked):
        with ranked(each, box) as state:
            yield list(for_selector(each, state, rng)), list(examples_of(each, offered(each, state)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "documents", "libraries", "selector", "judge"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pack", default="standard")
    parser.add_argument("--sources", nargs="+", help="by default all that may train")
    parser.add_argument("--most", type=int, help="questions from each source")
    args = parser.parse_args()
    folders, rng = Folders(args.data, args.documents, args.libraries), random.Random(0)
    ours = [name for name, source in SOURCES.items() if source["use"] in ("selector", "judge", "by document")]
    rows: list[tuple[list[Row], list[Row]]] = []
    for source in args.sources or (*ours, *_MOST):
        with opened(source, folders, args.pack) as (box, every), box._library.reading() as store:
            asked = [each for each in every if each.use != "development"][: args.most or _MOST.get(source)]
            rows += examples_from(with_structure(asked, store, rng, _FROM_STRUCTURE), box, rng)
        print(source, len(asked), "questions", file=sys.stderr, flush=True)
    write_rows(args.selector, [row for some, _ in rows for row in some])
    write_rows(args.judge, [row for _, some in rows for row in some])


if __name__ == "__main__":
    main()
