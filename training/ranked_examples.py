#!/usr/bin/env python3
"""Writes examples from the pack's own ranking: the judge's, and those on which the selector is tuned."""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fetch import SOURCES
from public_data import Row, write_rows
from questions import Asked, Folders, opened, synthetic_sources
from selector_examples import main_chunk, passage_of, with_stray_turn
from structure import opposite, with_structure

from askance import Appliance
from askance._qa.candidate import Candidate
from askance._qa.judge import as_read
from askance._qa.question import as_question
from askance._qa.request import Request
from askance._qa.rerank import rerank, scored
from askance._qa.retrieve import retrieve
from askance._qa.units import Unit
from askance._text.terms import stems

# Questions; of our own sources, all.
_MOST = {"doc2dial": 1000, "cuad": 700, "epqa": 360, "squad2": 1200, "nq": 650, "covidqa": 310}
# Our questions avoid the text's words. Without some that share them, the judge distrusts a plain match.
_MOST["squadshifts"] = 450
_FROM_STRUCTURE = 15
_DEPTH = 4
_CLEAR_LEAD = 4  # in score; a wrong passage that is further behind teaches little
_KEPT_OF_EASY = 0.5
_LIKE_IT = 0.8  # of a right answer's words; a sentence with so many may well be right too


@dataclass(frozen=True)
class Group:
    """A question's answering passage, if it has one, and the wrong ones that the selector likes best."""

    asked: Asked
    question: str
    right: list[Candidate]
    wrong: list[Candidate]
    is_easy: bool

    @property
    def marked(self) -> set[Unit]:
        return {unit for units in self.asked.marked for unit in units}


def group_of(asked: Asked, box: Appliance) -> Group:
    question, holders = as_question(asked.question, asked.history), list(map(main_chunk, asked.marked))
    with box._core.state(Request(question, asked.within)) as state:
        state = rerank(retrieve(state.asking(question.text, question.last_turn)), _DEPTH)
        found = [c for c in state.reranked if c.chunk in holders][:1]
        right = found or scored(state, [Candidate.unsearched(chunk) for chunk in holders[:1]])
    touched = {unit.chunk for units in asked.marked for unit in units}
    wrong = [c for c in state.reranked if c.chunk not in touched and not _repeats(c, asked)]
    close = [c for c in wrong if c.score > (right or wrong)[0].score - _CLEAR_LEAD]
    is_easy = bool(wrong) and not close
    return Group(asked, question.with_last_turn, right, close[:2] or wrong[:1], is_easy)


def _repeats(candidate: Candidate, asked: Asked) -> bool:
    """A passage is no wrong one if it has an accepted answer. With another figure, it is a near miss."""
    likeliest = stems(" ".join(unit.text for unit in list(candidate.unit_logits)[:2]))
    for answer in asked.answers + asked.also_right:
        lacking = stems(answer) - likeliest
        is_like = len(lacking) < (1 - _LIKE_IT) * len(stems(answer)) and all(map(str.isalpha, lacking))
        if is_like or answer in candidate.chunk.text:
            return True
    return False


def for_selector(group: Group, rng: random.Random) -> Iterator[Row]:
    """It keeps its own relevance."""
    if group.is_easy and group.asked.source in SOURCES and rng.random() > _KEPT_OF_EASY:
        return
    relevance = {c.chunk.with_context: c.relevance for c in group.right + group.wrong}
    passages = [passage_of(c.chunk, group.marked, rng) for c in group.right + group.wrong]
    yield {
        "question": group.question,
        "passages": [{**each, "relevance": relevance.get(each["text"])} for each in passages],
        "source": group.asked.source,
    }


def for_judge(group: Group, rng: random.Random) -> Iterator[Row]:
    """It seldom meets a passage that is far behind, but a question that is the opposite of one may come."""
    wrong = [] if group.is_easy and rng.random() > _KEPT_OF_EASY else group.wrong
    passages = [_as_judged(candidate, group.marked) for candidate in group.right + wrong]
    yield {"question": group.question, "passages": passages, "source": group.asked.source}
    if group.right and (flipped := opposite(replace(group.asked, answers=(passages[0]["text"],)))):
        yield {"question": flipped, "passages": [_as_judged(group.right[0], set())], "source": "opposites"}


def _as_judged(candidate: Candidate, marked: set[Unit]) -> Row:
    ranked = list(candidate.unit_logits)
    needed = [unit for unit in ranked if unit in marked and unit.node.kind not in ("term", "heading")][:1]
    text, spans = as_read(candidate.chunk, needed + ranked)
    return {"text": text, "units": [(*span, unit in marked) for unit, span in spans.items()]}


def groups_of(asked: Sequence[Asked], box: Appliance, rng: random.Random) -> Iterator[Group]:
    groups = (group_of(replace(one, history=with_stray_turn(one, asked, rng)), box) for one in asked)
    return (group for group in groups if group.right or group.wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "documents", "libraries", "selector", "judge"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pack", default="standard")
    parser.add_argument("--sources", nargs="+", help="by default all that may train")
    parser.add_argument("--most", type=int, help="questions from each source")
    args = parser.parse_args()
    folders = Folders(args.data, args.documents, args.libraries)
    selector_rows, judge_rows = list[Row](), list[Row]()
    ours = [name for name, source in SOURCES.items() if source["use"] in ("selector", "judge", "by document")]
    for source in args.sources or (*ours, *_MOST, *synthetic_sources("judge", folders)):
        rng = random.Random(source)
        with opened(source, folders, args.pack) as (box, every), box._library.reading() as store:
            asked = [each for each in every if each.use != "development"][: args.most or _MOST.get(source)]
            for group in groups_of(with_structure(asked, store, rng, _FROM_STRUCTURE), box, rng):
                selector_rows += for_selector(group, rng)
                judge_rows += for_judge(group, rng)
        print(source, len(asked), "questions", file=sys.stderr, flush=True)
    write_rows(args.selector, selector_rows)
    write_rows(args.judge, judge_rows)


if __name__ == "__main__":
    main()
