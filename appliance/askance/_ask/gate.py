"""Answer or abstain: a pure function of the signals and the calibration."""

from collections.abc import Sequence
from dataclasses import dataclass

from askance._ask.candidate import Candidate, sigmoid
from askance._ask.cells import is_another_row
from askance._ask.choose import Signals
from askance._ask.draft import Draft
from askance._ask.near_miss import near_miss
from askance._ask.question import Question
from askance._ask.wording import Wording
from askance._models.manifest import Calibration

LEAST_CONFIDENCE = 0.5  # an answer is given when it is likelier right than wrong


@dataclass(frozen=True)
class Verdict:
    confidence: float
    objection: str | None  # why not to answer, in plain words


def passage_signals(wording: Wording, candidate: Candidate, candidates: Sequence[Candidate]) -> Signals:
    rivals = [other.merit for other in candidates if other.logit is not None and other is not candidate]
    return {
        "reranker": candidate.logit or 0,
        "coverage": wording.coverage(candidate.chunk.with_context),
        "phrasing": wording.phrasing(candidate.chunk.with_context),
        "lead": min(candidate.merit - max(rivals), 10) if rivals else 0,
        "is_alone": float(not rivals),
    }


def answer_signals(wording: Wording, draft: Draft, candidates: Sequence[Candidate]) -> Signals:
    signals = passage_signals(wording, draft.candidate, candidates)
    return signals | (
        draft.option.signals | {"is_sentence": float(draft.form == "sentence")} if draft.option else {}
    )


def judge(
    question: Question,
    wording: Wording,
    draft: Draft,
    candidates: Sequence[Candidate],
    calibration: Calibration,
) -> Verdict:
    if objection := _mismatch(question, wording, draft, candidates):
        return Verdict(0.0, objection)
    model = calibration.span if draft.option else calibration.passage
    confidence = sigmoid(model(answer_signals(wording, draft, candidates)))
    if confidence >= LEAST_CONFIDENCE:
        return Verdict(confidence, None)
    if sigmoid(calibration.passage(passage_signals(wording, candidates[0], candidates))) < LEAST_CONFIDENCE:
        return Verdict(confidence, "Nothing in the documents seems to be about this.")
    return Verdict(confidence, "Some passages are close, but none clearly holds the answer.")


def _mismatch(
    question: Question, wording: Wording, draft: Draft, candidates: Sequence[Candidate]
) -> str | None:
    """Exact checks, which overrule the models."""
    chunk = draft.candidate.chunk
    for candidate in (draft.candidate, *(c for c in candidates if c.near_miss and c.logit is not None)):
        if miss := near_miss(question.text, candidate.chunk.with_context):
            asked, found = miss
            if candidate is draft.candidate or not any(asked in c.chunk.with_context for c in candidates):
                return f"The closest passages are about {found}, not {asked}."
    if chunk.kind == "row" and is_another_row(chunk, wording):
        return "The closest table row matches only part of the question."
    return None
