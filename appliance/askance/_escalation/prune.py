"""Cuts the best passages down to the sentences that are likely to matter (after HiFi-RAG)."""

import math

from askance._escalation.picks import Pick, picks_in, trusted
from askance._models.calibration import Linear
from askance._qa.candidate import Candidate
from askance._qa.confidence import sigmoid
from askance._qa.pipeline import Inquiry
from askance._qa.read import Reading
from askance._qa.retrieve import Retrieved
from askance._qa.select import evidence_in
from askance._qa.wording import Wording

# The log-odds that a sentence holds the answer, fitted on training questions of nq and covidqa.
_HOLDS_THE_ANSWER = Linear(
    bias=-2.32,
    weights={
        "passage_lead": 0.56,
        "reading_lead": 0.21,
        "has_span": 1.96,
        "is_beside_span": 0.64,
        "span_is_elsewhere": -0.33,
        "coverage": 0.6,
        "length": 0.27,
    },
)
_HOPELESS, _FARTHEST_READING, _SUREST_SENTENCE = 9, -15, 6
_WORTH_A_CHARACTER = 0.025 / 150  # in probability
_LARGEST_SHARE, _ALWAYS_ROOM = 0.36, 300  # of the five best passages; characters


def pruned(found: Retrieved, inquiry: Inquiry) -> list[Pick]:
    """The likeliest first."""
    if not (candidates := trusted(found, behind=_HOPELESS)):
        return []
    if found.question.kind == "how" and candidates[0].chunk.kind == "list":  # a procedure keeps its warnings
        steps = evidence_in(candidates[0], found.question, inquiry.store.documents)
        return [Pick(unit.chunk, unit.span) for unit in steps.units]
    readings = {reading.candidate.chunk.id: reading for reading in inquiry.read(found, candidates)}
    best_reading = max((reading.merit for reading in readings.values()), default=0)
    chances: dict[Pick, float] = {}
    for candidate in candidates:
        reading = readings.get(candidate.chunk.id)
        leads = {
            "passage_lead": candidate.merit - candidates[0].merit,
            "reading_lead": max(reading.merit - best_reading if reading else -math.inf, _FARTHEST_READING),
        }
        for pick, signals in _of_sentences(candidate, reading, found.wording).items():
            chances[pick] = sigmoid(_HOLDS_THE_ANSWER({**leads, **signals}))

    room = max(_ALWAYS_ROOM, _LARGEST_SHARE * sum(len(c.chunk.text) for c in found.candidates[:5]))
    kept: list[Pick] = []
    for pick in sorted(chances, key=lambda pick: -chances[pick]):
        if not kept or len(pick.text) <= min(room, chances[pick] / _WORTH_A_CHARACTER):
            kept.append(pick)
            room -= len(pick.text)
    return kept


def _of_sentences(
    candidate: Candidate, reading: Reading | None, wording: Wording
) -> dict[Pick, dict[str, float]]:
    picks = picks_in(candidate.chunk)
    marked = next(
        (at for at, pick in enumerate(picks) if reading and pick.span.overlaps(reading.span)), math.inf
    )
    sureness = min(reading.sentence_lead, _SUREST_SENTENCE) if reading else 0
    return {
        pick: {
            "has_span": at == marked,
            "is_beside_span": abs(at - marked) == 1,
            "span_is_elsewhere": sureness * (at != marked),
            "coverage": wording.coverage(pick.text),
            "length": math.log(len(pick.text)),
        }
        for at, pick in enumerate(picks)
    }
