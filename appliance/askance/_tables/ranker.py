"""The likeliest plan for a question and a table, and what the gate needs to know of it."""

import math
import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from askance._models.calibration import TableCalibration
from askance._runtime.session import Session
from askance._tables.candidates import Candidates, View
from askance._tables.features import features_of
from askance._tables.links import Vocabulary, Wording
from askance._tables.plans import MOST_LISTED, Operation, Plan, Result
from askance._tables.table import Table, currencies_in, words_of

GRAPH, WORDS, CALIBRATION = (
    Path(__file__).parent / "model" / name for name in ("ranker.onnx", "words.npz", "calibration.json")
)

_MOST_RUN = 24  # plans
_UNLIKELY = 0.002
_NEARLY = 0.8  # the likeness of two spellings


@dataclass(frozen=True)
class Reading:
    """A plan that has been run, with the `chance` of all the plans that agree with it.

    Where the row is clearer than the column, it may give a second column of that row as well.
    """

    table: Table
    view: View
    plan: Plan
    result: Result
    chance: float
    also: "Reading | None" = None

    @property
    def rows(self) -> list[int]:
        """Of the table as it stands."""
        view, plan = self.view, self.plan
        if not view.is_across:
            return [int(row) for row in self.result.rows]
        turned = dict(zip(map(id, view.table.columns[1:]), view.source_rows, strict=True))
        tested = (view.table.columns[condition.column] for condition in plan.filter.conditions)
        used = [turned[id(column)] for column in (plan.column, plan.key, *tested) if id(column) in turned]
        return list(dict.fromkeys(used)) or view.source_rows[:1]

    @property
    def looked_up(self) -> int | None:
        """The row, if it only looks up one cell."""
        is_a_lookup = self.plan.operation == Operation.LIST and len(self.result.rows) == 1
        return self.rows[0] if is_a_lookup else None

    @property
    def namesakes(self) -> int:
        """How many values the question's words fit as well as the one looked up, as "filter" does."""
        own, *others = self.plan.filter.conditions
        if self.looked_up is None or others or own.test != "is" or not (own.links and own.links[0].rest):
            return 1
        alike = (each.links[0] for each in self.view.named if (each.test, each.column) == ("is", own.column))
        return max(1, sum((link.words, link.share) == (own.words, own.links[0].share) for link in alike))


@dataclass(frozen=True)
class Ranking:
    """`readings` give different results, the likeliest first. Their chances suppose that one is right."""

    readings: list[Reading]
    some: float  # the chance that one is
    unfound: frozenset[str]  # the question's words that are nowhere in the table, nor used as a number
    is_pointed_at: bool

    def chance_of_row(self, row: int) -> float:
        return sum(each.chance for each in self.readings if each.looked_up == row)

    @property
    def options(self) -> list[Reading]:
        """What might be answered, shortest first."""
        best, *others = self.readings
        for other in others[:1] if best.looked_up is not None and best.result.cells else ():
            if other.looked_up == best.looked_up and other.result.cells and best.table.is_of_records:
                return [best, replace(best, chance=best.chance + other.chance, also=other)]
        return [best]

    def features(self, option: Reading) -> dict[str, float]:
        plan, result = option.plan, option.result
        rivals = self.readings[2 if option.also else 1 :]
        features = {
            "chance": _log_odds(option.chance * self.some),
            "agreed": _log_odds(option.chance),
            "some_plan": _log_odds(self.some),
            "rival": rivals[0].chance if rivals else 0,
            "is_lookup": option.looked_up is not None,
            "is_two_cells": option.also is not None,
            "is_list": len(result.cells) > 1,
            "is_count": plan.operation in (Operation.COUNT, Operation.COUNT_DISTINCT),
            "is_by_order": Operation.FIRST <= plan.operation <= Operation.PREVIOUS,
            "is_across": option.view.is_across,
            "is_unfiltered": plan.filter.conditions[0].test == "any",
            "leaves_out": result.left_out is not None and len(result.left_out) > 0,
            "unfound": math.log1p(len(self.unfound)),
            "unfound_unpointed": math.log1p(len(self.unfound)) * (not self.is_pointed_at),
            "is_pointed_at": self.is_pointed_at,
        }
        return {name: float(value) for name, value in features.items()}


@cache
def calibration() -> TableCalibration:
    return msgspec.json.decode(CALIBRATION.read_bytes(), type=TableCalibration)


@cache
def _model() -> tuple[Vocabulary, Session]:
    with np.load(WORDS) as stored:
        words, vectors = stored["words"].tobytes().decode().split(), stored["vectors"]
    return Vocabulary(words, vectors), Session(GRAPH)


def rank(question: str, table: Table, *, is_pointed_at: bool) -> Ranking:
    vocabulary, session = _model()
    candidates = Candidates(table, Wording(_respelt(question, table, vocabulary), vocabulary))
    (logits,) = session.run_whole(features_of(candidates, is_pointed_at=is_pointed_at))
    if asked := currencies_in(question):
        given = (candidates.column(at).currencies for at in range(len(candidates.columns)))
        is_in_another = np.array([*(bool(each) and asked.isdisjoint(each) for each in given), False])
        logits[:-1][is_in_another[candidates.rows[:, 3:]].any(axis=1)] = -np.inf
    chances = np.exp(logits[:-1] - np.logaddexp.reduce(logits[:-1]))
    by_result: dict[object, Reading] = {}
    for at in np.argsort(-chances)[:_MOST_RUN].tolist():
        if by_result and chances[at] < _UNLIKELY:
            break
        view, plan = candidates.plan(at)
        result = plan.run()
        first = by_result.get(gist := _gist(result), Reading(table, view, plan, result, 0))
        by_result[gist] = replace(first, chance=first.chance + float(chances[at]))
    readings = sorted(by_result.values(), key=lambda each: -each.chance)
    some = 1 - math.exp(logits[-1] - np.logaddexp.reduce(logits))
    return Ranking(readings, some, _unfound(candidates, readings[0].plan), is_pointed_at)


def _respelt(question: str, table: Table, vocabulary: Vocabulary) -> str:
    """A word that nobody knows is taken for a header's word that it nearly is."""
    headers = [word for column in table.columns for word in words_of(column.header)]

    def meant(found: re.Match[str]) -> str:
        if vocabulary.ids([word := found[0]])[0] or any(f" {word}" in each.index for each in table.columns):
            return word
        return next(iter(get_close_matches(word, headers, 1, _NEARLY)), word)

    return re.sub(r"\b[a-z]{5,24}\b", meant, question)


def _gist(result: Result) -> object:
    """Plans agree if they give the same cells, or the same figure but for its sign."""
    if result.number is not None:
        return f"{abs(result.number):.10g}"
    if len(result.cells) > MOST_LISTED:
        return len(result.cells), result.cells[0]
    return " | ".join(sorted(" ".join(words_of(cell)) or cell for cell in result.cells))


def _unfound(candidates: Candidates, plan: Plan) -> frozenset[str]:
    wording, down = candidates.wording, candidates.views[0]
    context = wording.found_among(words_of(down.table.context))
    used = [condition.words for condition in plan.filter.conditions]
    found = int(np.bitwise_or.reduce([context, *down.header_bits, *down.in_cells, *used]))
    return frozenset(word for at, word in enumerate(wording.words) if (wording.content & ~found) >> at & 1)


def _log_odds(chance: float) -> float:
    return math.log((chance + 1e-3) / (1 - min(chance, 1) + 1e-3))
