"""The public outcomes, from what the stages found."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, chain, takewhile
from typing import Literal, TypedDict, TypeVar

from askance._chunk import SECTION_SEPARATOR, StoredChunk
from askance._dialogue.prompts import Prompt
from askance._qa.candidate import Candidate
from askance._qa.confidence import sigmoid
from askance._qa.extract import Attempt
from askance._qa.select import Evidence
from askance._qa.state import State
from askance._values import Abstention, Answer, Citation, Clarification, Excerpt, Outcome, Passage

AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)

PASSAGES_SHOWN = 5

_WORTH_READING, _POSSIBLE = -9, 0.08  # a passage's relevance, and a confidence
_SCORE_CENTRE, _SCORE_SPREAD = 5, 4


class _Shared(TypedDict):
    question: str
    guess: str | None
    confidence: float | None
    passages: tuple[Passage, ...]
    ms: float


def answer(state: State, attempt: Attempt) -> Answer:
    state.trace.opened(attempt.draft.chunks, "cited")
    return Answer(answer=attempt.draft.text, citations=attempt.draft.citations, **_shared(state, attempt))


def answers(state: State, labelled: Sequence[tuple[str, Outcome | None]]) -> Answer:
    """Each after its option, and only as sure as the least sure. At least one must be an answer."""
    given = [each for _, each in labelled if isinstance(each, Answer)]
    texts = [(label, each.answer if isinstance(each, Answer) else "not known") for label, each in labelled]
    text = "\n".join(f"{label}:\n{text}" if "\n" in text else f"{label}: {text}" for label, text in texts)
    return replace(
        composed(state, text, tuple(dict.fromkeys(chain.from_iterable(each.citations for each in given)))),
        guess=given[0].guess,
        confidence=min(each.confidence or 0 for each in given),
        passages=tuple(each.passages[0] for each in given)[:PASSAGES_SHOWN],
    )


def composed(state: State, text: str, citations: tuple[Citation, ...], reason: str | None = None) -> Answer:
    """The gate did not choose it, so it has no confidence of its own."""
    return Answer(answer=text, citations=citations, reason=reason, **_shared(state, None))


def abstention(
    state: State, reason: str, attempt: Attempt | None = None, closest: Evidence | None = None
) -> Abstention:
    excerpt = _excerpt(closest or attempt.evidence, attempt) if attempt else None
    return Abstention(reason=reason, excerpt=excerpt, **_shared(state, attempt))


def clarification(state: State, prompt: Prompt, reason: str, attempt: Attempt | None = None) -> Clarification:
    stage: Literal["before", "after"] = "after" if state.trace.openings else "before"
    return Clarification(
        stage=stage, prompt=prompt.text, options=prompt.options, reason=reason, **_shared(state, attempt)
    )


def noted(outcome: AnyOutcome, note: str) -> AnyOutcome:
    return replace(outcome, reason=f"{outcome.reason} {note}" if outcome.reason else note)


def as_passages(candidates: Sequence[Candidate]) -> tuple[Passage, ...]:
    return tuple(map(as_passage, (each.chunk for each in candidates), _scores(candidates)))


def as_passage(chunk: StoredChunk, score: float = 1) -> Passage:
    return Passage(
        document=chunk.document,
        title=chunk.title,
        page=chunk.page,
        page_label=chunk.page_label,
        section=chunk.section,
        text=chunk.text,
        score=round(score, 4),
    )


def _shared(state: State, attempt: Attempt | None) -> _Shared:
    state.trace.deciding = attempt
    return _Shared(
        question=state.asked,
        guess=attempt.draft.guess if attempt else None,
        confidence=round(attempt.verdict.confidence, 4) if attempt else None,
        passages=as_passages((attempt.state if attempt else state).candidates[:PASSAGES_SHOWN]),
        ms=state.trace.ms,
    )


def _excerpt(evidence: Evidence, attempt: Attempt) -> Excerpt | None:
    if (evidence.candidate.relevance or 0) < _WORTH_READING and attempt.confidence < _POSSIBLE:
        return None
    quoted = [unit.chunk for unit in evidence.units]
    chunk = evidence.candidate.chunk if evidence.candidate.chunk in quoted else quoted[0]
    paths = [(each.section or "").split(SECTION_SEPARATOR) for each in quoted]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*paths, strict=False))
    return Excerpt(
        document=chunk.document,
        title=chunk.title,
        page=chunk.page,
        page_label=chunk.page_label,
        section=SECTION_SEPARATOR.join(name for name, *_ in shared) or None,
        text=evidence.text,
    )


def _scores(candidates: Sequence[Candidate]) -> list[float]:
    """They never rise down the list: what was not ranked scores below all that was."""
    scores: list[float] = []
    lowest = 1.0
    for candidate in candidates:
        score = sigmoid((candidate.score - _SCORE_CENTRE) / _SCORE_SPREAD)
        if candidate.hop_chance is not None:
            score = candidate.hop_chance * scores[0]
        elif candidate.relevance is None:
            score *= lowest
        else:
            lowest = score
        scores.append(score)
    # A hop is worth at least what it has overtaken.
    return list(accumulate(reversed(scores), max))[::-1]
