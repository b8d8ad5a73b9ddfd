"""The public outcomes, from what the stages found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, takewhile, zip_longest
from typing import TypedDict

from askance._chunk import SECTION_SEPARATOR
from askance._dialogue.prompts import Prompt
from askance._qa.attempt import Judged
from askance._qa.candidate import as_passages
from askance._qa.retrieve import Retrieved
from askance._qa.select import Evidence
from askance._qa.trace import Trace
from askance._values import Abstention, Answer, Citation, Clarification, Excerpt, Passage

_PASSAGES_SHOWN = 5
_WORTH_READING, _POSSIBLE = -9, 0.08  # a passage's relevance, and a confidence


class _Shared(TypedDict):
    question: str
    guess: str | None
    confidence: float | None
    passages: tuple[Passage, ...]
    ms: float


@dataclass(frozen=True)
class Outcomes:
    """For one stand-alone question."""

    question: str
    trace: Trace

    def answer(self, judged: Judged) -> Answer:
        self.trace.opened(judged.draft.chunks, "cited")
        return Answer(answer=judged.draft.text, citations=judged.draft.citations, **self._shared(judged))

    def answers(self, labelled: Sequence[tuple[str, Answer | None]]) -> Answer:
        """Each after its option, and only as sure as the least sure."""
        answers = [answer for _, answer in labelled if answer]
        self.trace.deciding = None
        texts = [(label, answer.answer if answer else "not known") for label, answer in labelled]
        return Answer(
            question=self.question,
            answer="\n".join(
                f"{label}:\n{text}" if "\n" in text else f"{label}: {text}" for label, text in texts
            ),
            citations=tuple(dict.fromkeys(chain.from_iterable(answer.citations for answer in answers))),
            guess=answers[0].guess,
            confidence=min(answer.confidence or 0 for answer in answers),
            passages=tuple(answer.passages[0] for answer in answers)[:_PASSAGES_SHOWN],
            ms=self.trace.ms,
        )

    def comparison(self, text: str, result: str, confidence: float, sides: Sequence[Judged]) -> Answer:
        self.trace.opened((chunk for side in sides for chunk in side.draft.chunks), "cited")
        citations = chain.from_iterable(side.attempt.drafts[0].citations for side in sides)
        shared = self._shared_by(sides, result, confidence)
        return Answer(answer=text, citations=tuple(dict.fromkeys(citations)), **shared)

    def unsure_comparison(
        self, reason: str, result: str, confidence: float, sides: Sequence[Judged]
    ) -> Abstention:
        return Abstention(reason=reason, **self._shared_by(sides, result, confidence))

    def read_off(self, text: str, citations: tuple[Citation, ...], reason: str) -> Answer:
        """No model chose it, so it has no confidence."""
        return Answer(answer=text, citations=citations, reason=reason, **self._shared(None))

    def abstention(self, reason: str) -> Abstention:
        return Abstention(reason=reason, **self._shared(None))

    def doubt(self, reason: str, judged: Judged, closest: Evidence) -> Abstention:
        return Abstention(reason=reason, excerpt=_excerpt(closest, judged), **self._shared(judged))

    def nothing_read(self, found: Retrieved, reason: str) -> Abstention:
        return replace(self.abstention(reason), passages=_shown(found))

    def clarification(
        self, prompt: Prompt, reason: str, judged: Judged | None = None, *, is_after: bool = False
    ) -> Clarification:
        return Clarification(
            stage="after" if judged or is_after else "before",
            prompt=prompt.text,
            options=prompt.options,
            reason=reason,
            **self._shared(judged),
        )

    def _shared(self, judged: Judged | None) -> _Shared:
        self.trace.deciding = judged
        return _Shared(
            question=self.question,
            guess=judged.draft.guess if judged else None,
            confidence=round(judged.verdict.confidence, 4) if judged else None,
            passages=_shown(judged.attempt.found) if judged else (),
            ms=self.trace.ms,
        )

    def _shared_by(self, sides: Sequence[Judged], result: str, confidence: float) -> _Shared:
        """The sides take turns in the passages."""
        self.trace.deciding = None
        turns = chain.from_iterable(zip_longest(*(_shown(side.attempt.found) for side in sides)))
        passages = {(passage.document, passage.text): passage for passage in turns if passage}
        return _Shared(
            question=self.question,
            guess=result,
            confidence=round(confidence, 4),
            passages=tuple(passages.values())[:_PASSAGES_SHOWN],
            ms=self.trace.ms,
        )


def _excerpt(evidence: Evidence, judged: Judged) -> Excerpt | None:
    if (evidence.candidate.logit or 0) < _WORTH_READING and judged.confidence < _POSSIBLE:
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


def _shown(found: Retrieved) -> tuple[Passage, ...]:
    return as_passages(found.candidates[:_PASSAGES_SHOWN])
