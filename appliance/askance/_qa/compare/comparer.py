"""A comparison of two things: each is searched for and read alone, and then the values are compared."""

import math
import re
from dataclasses import dataclass, replace

from askance._dialogue.comparisons import Comparison
from askance._models.calibration import Calibration
from askance._qa.ambiguity.contest import Contest
from askance._qa.attempt import Judged
from askance._qa.compare.rulings import Ruling, Side, is_sole_value, ruling_on
from askance._qa.outcomes import Outcomes
from askance._qa.pipeline import Inquiry
from askance._qa.question import as_question
from askance._qa.retrieve import Retrieved
from askance._text.claims import is_stated, terms_of
from askance._text.identifiers import identifiers, identifiers_and_parts
from askance._text.terms import stems
from askance._values import Abstention, Answer

_EVEN = 0.5  # a guess that nothing proves is given no more
_QUALIFIER = re.compile(r" \(.*\)|, .*")  # the "(1952 film)" of a title, or the province after a town
_VALUES = ("value", "cell", "named cell")


@dataclass(frozen=True)
class Comparer:
    inquiry: Inquiry
    calibration: Calibration
    threshold: float

    def outcome(self, comparison: Comparison, outcomes: Outcomes) -> Answer | Abstention | None:
        """None if there is nothing to compare."""
        trace = self.inquiry.trace
        trace.report("compare", "two things are compared, so each is asked about", comparison.questions)
        read = [self._side(comparison, at) for at in (0, 1)]
        sides, judged = [side for side, _ in read], [each for _, each in read if each]
        if not judged or not (ruling := ruling_on(comparison, *sides)):
            trace.report("compare", "nothing was found to compare")
            return None
        confidence = min(math.prod(side.confidence for side in sides), _EVEN if ruling.doubt else 1)
        trace.report(
            "compare",
            f"{ruling.result}, with a confidence of {confidence:.2f}",
            [f"{side.confidence:.2f}  {side.thing}: {side.value or 'not found'}" for side in sides],
        )
        if reason := self._doubt(ruling, sides, confidence):
            return outcomes.unsure_comparison(reason, ruling.result, confidence, judged)
        return outcomes.comparison(_worded(comparison, ruling, sides), ruling.result, confidence, judged)

    def _side(self, comparison: Comparison, at: int) -> tuple[Side, Judged | None]:
        side = Side(comparison.things[at], comparison.questions[at])
        found = self.inquiry.find(as_question(side.question))
        judged, is_contested = self._judged(found)
        if judged and not comparison.role and not judged.is_sure:
            judged = self._in_its_own_document(side.thing, found, judged)
        if not judged:
            return side, None
        draft = judged.attempt.drafts[0]
        chunk = draft.candidate.chunk
        # A value that comes as a sentence stood in a negated clause.
        is_whole = comparison.test in ("both", "which") or draft.form in _VALUES
        side = replace(
            side,
            value=draft.text if is_whole else draft.guess,
            quote=" ".join(each.quote for each in draft.citations if each.quote in chunk.text),
            passage=chunk.with_context,
        )
        cited = (f"{each.title} {each.section or ''} {each.quote}" for each in draft.citations)
        if is_contested or not is_whole or not _names(side.thing, " ".join([side.passage, *cited])):
            return side, judged
        # Asked when a film's director was born, the reader gladly takes the film's own year.
        is_nested = comparison.role and not side.question.startswith(f"What is the {comparison.role} of")
        if is_nested and len(draft.citations) < 2:
            return side, judged
        confidence = judged.confidence if is_sole_value(comparison, side) else judged.verdict.confidences[0]
        return replace(side, confidence=confidence), judged

    def _judged(self, found: Retrieved) -> tuple[Judged | None, bool]:
        """Also whether the documents give several values, as two revisions of a manual may."""
        contest = Contest(self.inquiry, self.calibration, self.threshold)
        rivals = contest.rivals_in(found).as_named_in(found.question.text)
        sure = [member.judged for member in rivals.members if member.judged.is_sure]
        if sure and (rivals.are_agreed or rivals.split):
            return sure[0], not rivals.are_agreed
        judged = self.inquiry.decide(found, self.calibration, self.threshold)
        return judged, bool(judged and rivals.rules_out(judged.draft))

    def _in_its_own_document(self, thing: str, found: Retrieved, doubted: Judged) -> Judged:
        """A doubtful value from elsewhere gives way to one from a document that is titled as the thing."""
        titles = {candidate.chunk.title for candidate in found.judged}
        own = {title for title in titles if stems(title) == stems(thing)}
        own = own or {title for title in titles if _bare(title) == _bare(thing)}
        if not own or doubted.draft.candidate.chunk.title in own:
            return doubted
        narrowed = replace(found, candidates=[c for c in found.judged if c.chunk.title in own])
        return self.inquiry.decide(narrowed, self.calibration, self.threshold) or doubted

    def _doubt(self, ruling: Ruling, sides: list[Side], confidence: float) -> str | None:
        weakest = min(sides, key=lambda side: side.confidence)
        if weakest.confidence < _EVEN and confidence < self.threshold:
            return f'The comparison needs an answer to "{weakest.question}", and none is sure.'
        if ruling.doubt or confidence >= self.threshold:
            return ruling.doubt
        surest = math.floor(100 * confidence) / 100
        return f"Both values must be right, which has a confidence of {surest:.2f}: too little for this risk."


def is_made_in(text: str, comparison: Comparison) -> bool:
    """Whether the text has both things and what is asked of them, as "A is quieter than B" has."""
    are_named = all(_names(thing, text) for thing in comparison.things)
    return are_named and is_stated(terms_of(comparison.predicate), text)


def _names(thing: str, text: str) -> bool:
    if codes := {code.key for code in identifiers(thing)}:
        return codes <= {code.key for code in identifiers_and_parts(text)}
    return _bare(thing) <= stems(text)


def _bare(name: str) -> frozenset[str]:
    return stems(_QUALIFIER.sub("", name))


def _worded(comparison: Comparison, ruling: Ruling, sides: list[Side]) -> str:
    role = f"{comparison.role} of " if comparison.role else ""
    values = "; ".join(f"{role}{side.thing.removeprefix('the ')}: {side.value}" for side in sides)
    result = ruling.result.title() if ruling.result in ("yes", "no", "neither") else ruling.result
    if comparison.test in ("both", "which"):
        return "\n".join([result, *(f"{side.thing.removeprefix('the ')}: {side.value}" for side in sides)])
    return f"{result} ({values})"
