"""Answer or abstain: a pure function of the signals and the calibration."""

from collections.abc import Sequence
from dataclasses import dataclass

from askance._ask.candidate import sigmoid
from askance._ask.cells import other_subject
from askance._ask.draft import Draft
from askance._ask.read import Reading
from askance._ask.retrieve import Retrieved
from askance._language.terms import stems
from askance._models.manifest import Calibration

LEAST_CONFIDENCE = 0.4

_HARDLY_RELEVANT = 0.1
_WIDEST_LEAD = 10

Signals = dict[str, float]


@dataclass(frozen=True)
class Verdict:
    confidence: float
    objection: str | None  # why not to answer, in plain words


def judge(found: Retrieved, readings: Sequence[Reading], draft: Draft, calibration: Calibration) -> Verdict:
    # The exact checks overrule the models, which barely tell XR-200 from XR-300.
    if miss := draft.candidate.near_miss or found.candidates[0].near_miss:
        return Verdict(0.0, f"The closest passages are about {miss.found}, not {miss.asked}.")
    if other := other_subject(draft.candidate.chunk, found.question.text):
        return Verdict(0.0, f"The closest table row is about something else: {other}.")

    is_evidence = sigmoid(calibration.passage(passage_signals(found, draft)))
    confidence = (
        sigmoid(calibration.span(span_signals(found, readings, draft))) if draft.is_read else is_evidence
    )
    if confidence >= LEAST_CONFIDENCE:
        return Verdict(confidence, None)
    if is_evidence < _HARDLY_RELEVANT:
        return Verdict(confidence, "Nothing in the documents seems to be about this.")
    return Verdict(confidence, "Some passages are close, but none clearly holds the answer.")


def passage_signals(found: Retrieved, draft: Draft) -> Signals:
    candidate, quote = draft.candidate, draft.citations[0].quote
    # A passage that says the very same is no rival.
    rivals = [
        other.merit for other in found.judged if other is not candidate and quote not in other.chunk.text
    ]
    return {
        "reranker": candidate.logit or 0,
        "coverage": found.wording.coverage(candidate.chunk.with_context),
        "phrasing": found.wording.phrasing(candidate.chunk.with_context),
        "lead": min(candidate.merit - max(rivals), _WIDEST_LEAD) if rivals else 0,
        "is_alone": float(not rivals),
    }


def span_signals(found: Retrieved, readings: Sequence[Reading], draft: Draft) -> Signals:
    best, *others = readings
    return passage_signals(found, draft) | {
        "margin": best.margin,
        "share": best.share,
        "agreement": max((_overlap(best.text, other.text) for other in others), default=0),
        "is_sentence": float(draft.form == "sentence"),
    }


def _overlap(one: str, other: str) -> float:
    return len(stems(one) & stems(other)) / max(len(stems(one) | stems(other)), 1)
