"""The gate's verdict on the attempts, as an outcome: answer, ask which thing is meant, or abstain."""

import math
from collections.abc import Iterable
from dataclasses import replace

from askance._qa import outcomes
from askance._qa.ambiguity.resolve import ask_about_description, ask_among_namesakes, resolve
from askance._qa.ambiguity.rivals import Rivals
from askance._qa.confidence import is_of_two, standing
from askance._qa.extract import Attempt
from askance._qa.narrow import Form
from askance._qa.risk import lowest_risk
from askance._qa.select import with_neighbours
from askance._qa.state import State
from askance._values import Outcome

_FORMS: dict[Form, str] = {
    "value": "a value",
    "cell": "a cell",
    "named cell": "the cell under the header that was asked for",
    "sentence": "its sentence",
    "statement": "the chosen text",
}


def decide(state: State, attempts: Iterable[Attempt], rivals: Rivals) -> Outcome:
    if not (best := _first_sure(attempts)):
        is_empty = not state.store.documents.count()
        empty = "The library is empty. Add documents with `askance add PATH`."
        return outcomes.abstention(state, empty if is_empty else "No passage has anything to quote for this.")
    _report(best)
    # The far end of a hop rightly lacks the question's names, unless a sibling that has them answers.
    is_a_hop = is_of_two(best.options) and not rivals.sure
    if best.is_sure and (is_a_hop or not rivals.rules_out(best.draft)):
        all_agree = len(rivals.members) > 1 and rivals.are_agreed
        return (not all_agree and ask_among_namesakes(state, best)) or outcomes.answer(state, best)
    # Siblings that agree, or that the question rules out, may be all that the gate doubted.
    if outcome := resolve(state, rivals):
        return outcome
    if best.is_sure:
        reason = "The closest answer is about something other than what the question names."
        return replace(outcomes.abstention(state, reason, best), confidence=0.0)
    if outcome := ask_about_description(state, best):
        return outcome
    closest = with_neighbours(best.evidence, best.runners_up, best.state.question, state.store.documents)
    state.trace.opened((unit.chunk for unit in closest.units), "read")
    return outcomes.abstention(state, _why_unsure(best), best, closest)


def _first_sure(attempts: Iterable[Attempt]) -> Attempt | None:
    """Or else the surest."""
    doubted = []
    for attempt in attempts:
        if attempt.pack_verdict.chosen is not None:
            return attempt
        doubted.append(attempt)
    return max(doubted, key=lambda each: standing(each.options, each.pack_verdict), default=None)


def _report(attempt: Attempt) -> None:
    threshold = attempt.state.threshold
    decision = f"answer with {_FORMS[attempt.draft.form]}" if attempt.is_sure else "not sure"
    needed = (
        "no confidence is enough for this risk" if math.isinf(threshold) else f"{threshold:.2f} is needed"
    )
    rated = zip(attempt.drafts, attempt.verdict.confidences, strict=True)
    details = [f"{_FORMS[draft.form]}: confidence {value:.2f}" for draft, value in rated]
    attempt.state.trace.report("gate", f"{decision}; {needed}", details)


def _why_unsure(attempt: Attempt) -> str:
    state, risk, needed = attempt.state, attempt.state.request.risk, attempt.state.threshold
    surest = math.floor(100 * attempt.confidence) / 100  # so that it never rounds up to what is needed
    if objection := attempt.options[0].objection:
        return objection
    if math.isinf(needed):
        lowest = lowest_risk(state.calibration)
        return f"The calibration cannot vouch for a risk of {risk:g}, only for {lowest:g} or more."
    if surest >= 0.5:
        return f"The best answer has a confidence of {surest:.2f}, and a risk of {risk:g} needs {needed:.2f}."
    if is_of_two(attempt.options):
        return "The answer may take two passages, but they do not clearly give it."
    return "No passage that was found clearly holds the answer."
