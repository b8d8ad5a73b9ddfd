"""One possible answer, before and after the gate."""

from collections.abc import Sequence
from dataclasses import dataclass

from askance._qa.confidence import Option, Verdict
from askance._qa.draft import Draft
from askance._qa.retrieve import Retrieved
from askance._qa.select import Evidence


@dataclass(frozen=True)
class Attempt:
    """One possible answer: its wordings, shortest first, and what the gate is told of each."""

    found: Retrieved
    drafts: list[Draft]
    options: list[Option]
    evidence: Evidence  # whole, however it is worded
    margin: float  # the reader's, against no answer
    runners_up: Sequence[Evidence] = ()  # of other passages, best first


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
