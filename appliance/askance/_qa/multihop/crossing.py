"""When one passage is not enough: the attempts that take two, and what they say of one that took one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from askance._qa.attempt import Attempt
from askance._qa.multihop.chain import Chain
from askance._qa.multihop.hops import hops_from
from askance._qa.multihop.jointly import joint_attempt
from askance._qa.multihop.stepwise import FirstStep, first_step, gap_in, stepwise_attempt
from askance._qa.retrieve import Retrieved
from askance._qa.stages import Stages
from askance._text.likeness import ALIKE, likeness

_HOPS = 2
_WORTH_READING, _NEEDED = 0.15, 0.6  # a hop's chance


@dataclass
class Crossing:
    stages: Stages
    found: Retrieved

    def attempts(self) -> Iterator[Attempt]:
        stepwise = stepwise_attempt(self.stages, self.found, self._step) if self._step else None
        if stepwise:
            yield stepwise
        for chain in self._chains:
            if self._step and self._step.rules_out(chain):
                continue
            if joint := joint_attempt(self.stages, self.found, chain, stepwise):
                yield joint

    def _objection_to(self, attempt: Attempt) -> str | None:
        """To "Who founded the firm that makes it?", the reader and the judge will happily give the firm."""
        draft = attempt.drafts[0]
        if not gap_in(draft.candidate.chunk, draft.quote, self.found.question.text):
            return None
        step = self._step
        if step and step.is_plain and likeness(step.end.name, draft.guess) >= ALIKE:
            return f"The question is about {step.end.name}, and no passage clearly says what it asks."
        if any(chain.chance >= _NEEDED for chain in self._chains):
            return "The answer seems to take two passages, and they do not clearly give it."
        return None

    def checked(self, attempt: Attempt) -> Attempt:
        objection = self._objection_to(attempt)
        options = [replace(option, objection=option.objection or objection) for option in attempt.options]
        return replace(attempt, options=options)

    @cached_property
    def _chains(self) -> list[Chain]:
        hops = hops_from(self.found, self.stages, _HOPS, _WORTH_READING)
        chains = (Chain.over(hop, self.found.question.text) for hop in hops)
        return sorted(filter(None, chains), key=lambda chain: -chain.chance)

    @cached_property
    def _step(self) -> FirstStep | None:
        return first_step(self.stages, self.found, self._chains)
