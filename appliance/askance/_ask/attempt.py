"""One possible answer, before and after the gate."""

from dataclasses import dataclass

from askance._ask.draft import Draft
from askance._ask.gate import Option, Verdict
from askance._ask.retrieve import Retrieved


@dataclass(frozen=True)
class Attempt:
    """One possible answer: its wordings, shortest first, and what the gate is told of each."""

    found: Retrieved
    drafts: list[Draft]
    options: list[Option]


@dataclass(frozen=True)
class Judged:
    attempt: Attempt
    verdict: Verdict

    @property
    def is_sure(self) -> bool:
        return self.verdict.chosen is not None

    @property
    def confidence(self) -> float:
        """Of its surest wording."""
        return max(self.verdict.confidences)

    @property
    def draft(self) -> Draft:
        return self.attempt.drafts[self.verdict.chosen or 0]
