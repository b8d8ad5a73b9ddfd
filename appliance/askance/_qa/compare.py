"""A comparison of two things: an ordinary question about each, and heuristics that compare the answers."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, groupby, zip_longest
from operator import itemgetter
from typing import NamedTuple

from askance._dialogue.comparisons import Comparison, comparison_in
from askance._qa import outcomes
from askance._qa.state import Answerer, State
from askance._tables.cells import typed
from askance._text.countries import countries_in
from askance._text.dates import YEAR_DAYS, dates_in
from askance._text.identifiers import identifiers, identifiers_and_parts
from askance._text.measures import Measure, amount_in, interval_in, order_of
from askance._text.sentences import NEGATION
from askance._text.terms import roots, stems
from askance._values import Abstention, Answer, Citation, Clarification, Outcome, Passage

_EVEN = 0.5  # a guess that nothing proves is given no more
_QUALIFIER = re.compile(r" \(.*\)|, .*")  # the "(1952 film)" of a title, or the province after a town
_HEDGE = re.compile(r"\b(?:only|if|unless|except|unlike|whether|instead|than|optional)\b", re.IGNORECASE)
_OF_ANOTHER_THING = re.compile(r"\b(?:that|which|who|whose|by|about|with|without)\b(?! \d)")
_FILLERS = "type kind sort form known considered located situated based"
_NO_ORDER = "The two values are missing, in unlike units, or too close or too rough to put in order."
_NOT_STATED = "The documents do not say so of each in so many words, and silence is not a no."
_NOT_THE_SAME = "The two values are worded differently, which does not prove that they differ."


@dataclass(frozen=True)
class Side:
    """What was read about one thing: the `value`, in its `quote`, in its `passage`."""

    thing: str
    question: str
    value: str = ""
    quote: str = ""
    passage: str = ""
    confidence: float = 0
    citations: tuple[Citation, ...] = ()
    passages: tuple[Passage, ...] = ()


class Result(NamedTuple):
    """With a `doubt`, the `text` is only a guess, however sure the two values are."""

    text: str
    doubt: str | None = None


def compare(state: State, answer: Answerer) -> Outcome | None:
    """None for any other question. A comparison names its things, so it is never asked back."""
    if not (comparison := comparison_in(state.asked)):
        return None
    state.trace.report("compare", "two things are compared, so each is asked about", comparison.questions)
    sides = [_side(state, answer, comparison, at) for at in (0, 1)]
    if not any(side.quote for side in sides) or not (result := compared(comparison, *sides)):
        state.trace.report("compare", "nothing was found to compare")
        return answer(replace(state, may_ask=False))
    confidence = min(math.prod(side.confidence for side in sides), _EVEN if result.doubt else 1)
    details = [f"{side.confidence:.2f}  {side.thing}: {side.value or 'not found'}" for side in sides]
    state.trace.report("compare", f"{result.text}, with a confidence of {confidence:.2f}", details)

    turns = chain.from_iterable(zip_longest(*(side.passages for side in sides)))
    passages = tuple({(each.document, each.text): each for each in turns if each}.values())
    doubt = _doubt(result, sides, confidence, state.threshold)
    # A document may make the comparison itself, and give no values.
    if doubt and any(_is_made_in(each.text, comparison) for each in passages):
        quoted = answer(replace(state, may_ask=False))
        if isinstance(quoted, Answer) and _is_made_in(quoted.citations[0].quote, comparison):
            return quoted
    citations = tuple(dict.fromkeys(each for side in sides for each in side.citations))
    outcome: Answer | Abstention = (
        outcomes.abstention(state, doubt)
        if doubt
        else outcomes.composed(state, _worded(comparison, result, sides), citations)
    )
    return replace(
        outcome,
        guess=result.text,
        confidence=round(confidence, 4),
        passages=passages[: outcomes.PASSAGES_SHOWN],
    )


def compared(comparison: Comparison, one: Side, other: Side) -> Result | None:
    """None if the sides give nothing to go on."""
    if comparison.test in ("more", "less"):
        return _ordered(comparison, one, other)
    if comparison.test in ("both", "which"):
        return _claimed(comparison, one, other)
    if comparison.test == "shared":
        return _shared(one, other)
    is_same, doubt = _are_same(comparison, one, other)
    return Result(_yes_or_no(is_same == (comparison.test == "same")), doubt)


def stance_on(claim: str, sentence: str) -> bool | None:
    """Whether the sentence plainly affirms or plainly denies the claim. None for anything less."""
    # "A moth that feeds on orchids" is no orchid.
    turns = (turn.start() for turn in _OF_ANOTHER_THING.finditer(sentence) if turn[0] not in claim.split())
    terms = _terms(claim)
    if (
        not terms
        or NEGATION.search(claim)
        or _HEDGE.search(sentence)
        or not terms <= _terms(sentence[: next(turns, None)])
    ):
        return None
    if not (negation := NEGATION.search(sentence)):
        return True
    denied = _terms(re.split(r"[,;:.]\s", sentence[negation.end() :])[0])
    return False if denied and denied <= terms else None


def _side(state: State, answer: Answerer, comparison: Comparison, at: int) -> Side:
    thing, question = comparison.things[at], comparison.questions[at]
    outcome = answer(replace(state.asking(question), is_compared=True, may_ask=True))
    if isinstance(outcome, Answer) and outcome.working:
        name, row = thing.removeprefix("the "), outcome.citations[0].quote
        fits = comparison.test not in ("both", "which") and _names(thing, f"{outcome.working} {row}")
        confidence = (outcome.confidence or 0) * fits
        return Side(name, question, outcome.answer, row, row, confidence, outcome.citations, outcome.passages)
    if not (attempt := state.trace.deciding):
        return Side(thing.removeprefix("the "), question)
    draft, chunk = attempt.drafts[0], attempt.drafts[0].candidate.chunk
    # A value that comes as a sentence stood in a negated clause, or has a condition.
    is_whole = comparison.test in ("both", "which") or draft.form in ("value", "cell", "named cell")
    value = draft.text if is_whole else draft.guess
    quote = " ".join(each.quote for each in draft.citations if each.quote in chunk.text)
    cited = (f"{each.title} {each.section or ''} {each.quote}" for each in draft.citations)
    # Asked when a film's director was born, the reader gladly takes the film's own year.
    is_nested = comparison.role and not question.startswith(f"What is the {comparison.role} of")
    is_usable = (
        is_whole
        and outcome.confidence
        and not isinstance(outcome, Clarification)  # as when two revisions of a manual differ
        and _names(thing, " ".join([chunk.with_context, *cited]))
        and not (is_nested and len(draft.citations) < 2)
    )
    # If the quote has no other such value, the value is right if the quote is.
    own = _values(comparison, question, value)
    is_sole = len(own) == 1 and own == _values(comparison, question, quote)
    confidence = (attempt.confidence if is_sole else attempt.verdict.confidences[0]) if is_usable else 0
    name = thing.removeprefix("the ")
    return Side(
        name, question, value, quote, chunk.with_context, confidence, draft.citations, outcome.passages
    )


def _values(comparison: Comparison, question: str, text: str) -> list[Measure] | list[str]:
    return countries_in(text) if comparison.scale == "country" else _measures(comparison, question, text)


def _measures(comparison: Comparison, question: str, text: str) -> list[Measure]:
    if comparison.scale == "date":
        return dates_in(text)[:: -1 if question.endswith(" die?") else 1]  # a life is given as two dates
    found = interval_in(text) if comparison.scale == "interval" else amount_in(text, question)
    return [found] if found else []


def _ordered(comparison: Comparison, one: Side, other: Side) -> Result:
    first, second = (_measures(comparison, side.question, side.value) for side in (one, other))
    order = order_of(first[0], second[0]) if first and second else None
    kind, (ours, theirs), _ = typed("", [one.value, other.value])  # 1.250 kg may be more than 980 kg
    is_reversed = kind == "number" and (
        ours > theirs if order == "less" else order == "more" and ours < theirs
    )
    if kind == "ambiguous" or (is_reversed and "." in one.value + other.value):
        order = None
    if order == "equal":
        return Result("no" if comparison.is_yes_no else "neither")
    is_first = order == comparison.test if order else one.confidence >= other.confidence
    if not order:  # rough values, or a date nearby, are good for a guess
        first, second = (
            [
                each
                for text in (s.value, s.quote, s.passage)[: 3 if comparison.scale == "date" else 1]
                for each in _measures(comparison, s.question, text)
            ]
            for s in (one, other)
        )
        is_first = (
            (first[0].low <= second[0].low) == (comparison.test == "less") if first and second else is_first
        )
    winner = _yes_or_no(is_first) if comparison.is_yes_no else (one if is_first else other).thing
    return Result(winner, None if order else _NO_ORDER)


def _are_same(comparison: Comparison, one: Side, other: Side) -> tuple[bool, str | None]:
    """Names that differ may still mean one thing, so only countries, codes and numbers prove a difference."""
    sides = (one, other)
    if comparison.scale == "country":
        ours, theirs = (set(countries_in(side.value)) for side in sides)
        if len(ours) == len(theirs) == 1:
            return ours == theirs, None
        ours, theirs = (
            set(countries_in(s.value) or countries_in(f"{s.quote} {s.passage}")[:1]) for s in sides
        )
        return bool(ours & theirs), "The documents do not give just one country for each."
    codes = [{code.key for code in identifiers(side.value) if code.family} for side in sides]
    if all(len(each) == 1 for each in codes):
        return codes[0] == codes[1], None
    first, second = (_measures(comparison, side.question, side.value)[:1] for side in sides)
    if first and second and comparison.scale == "date":
        is_exact = all(date.high - date.low < YEAR_DAYS for date in (*first, *second))
        return first[0].low // YEAR_DAYS == second[0].low // YEAR_DAYS, None if is_exact else _NO_ORDER
    if first and second and all(s.value[0].isdigit() for s in sides) and (order := order_of(*first, *second)):
        return order == "equal", None
    if stems(one.value) and stems(one.value) == stems(other.value):
        return True, None
    return stems(one.value) <= stems(other.quote) or stems(other.value) <= stems(one.quote), _NOT_THE_SAME


def _claimed(comparison: Comparison, one: Side, other: Side) -> Result:
    claim = comparison.predicate
    stances = [stance_on(claim, side.quote) for side in (one, other)]
    echoes = [_terms(claim, roots) & _terms(side.passage, roots) for side in (one, other)]
    if comparison.test == "both":
        if False in stances or all(stances):
            return Result(_yes_or_no(all(stances)))
        # Words that neither passage has are taken for the asker's own way of putting it.
        return Result(_yes_or_no(echoes[0] == echoes[1]), _NOT_STATED)
    if set(stances) == {True, False}:
        return Result((one if stances[0] else other).thing)
    is_first = (len(echoes[0]), one.confidence) >= (len(echoes[1]), other.confidence)
    return Result(
        (one if is_first else other).thing, "The documents say so of both." if all(stances) else _NOT_STATED
    )


def _shared(one: Side, other: Side) -> Result | None:
    asked = stems(f"{one.question} {other.question}")
    ours, theirs = (re.split(r",? and |[,;] ", side.value) for side in (one, other))
    if both := [item for item in ours if stems(item) - asked and stems(item) in map(stems, theirs)]:
        return Result(", ".join(both))
    # Failing that, the longest run of words that the other has too is good for a guess.
    texts = [
        (one.value, other.value),
        (one.value, other.quote),
        (other.value, one.quote),
        (one.quote, other.quote),
    ]
    for text, known in texts:
        common = stems(known) - asked - {"born"}
        marked = [
            (word, word.isalpha() and bool(stems(word) & common)) for word in re.findall(r"\w+|\S", text)
        ]
        if runs := [
            [word for word, _ in run] for is_common, run in groupby(marked, itemgetter(1)) if is_common
        ]:
            best = max(runs, key=lambda run: (not countries_in(run[-1]), len(run)))
            return Result(" ".join(best), "The two values are not quite the same.")
    return None


def _terms(text: str, cut: Callable[[str], frozenset[str]] = stems) -> frozenset[str]:
    """Those that carry its meaning, with one for a country however it is named."""
    countries = countries_in(text)
    plain = " ".join(word for word in text.split() if not countries_in(word))
    return (cut(plain) - cut(" ".join([_FILLERS, *countries]))).union(countries)


def _doubt(result: Result, sides: list[Side], confidence: float, threshold: float) -> str | None:
    weakest = min(sides, key=lambda side: side.confidence)
    if weakest.confidence < _EVEN and confidence < threshold:
        return f'The comparison needs an answer to "{weakest.question}", and none is sure.'
    if result.doubt or confidence >= threshold:
        return result.doubt
    surest = math.floor(100 * confidence) / 100
    return f"Both values must be right, which has a confidence of {surest:.2f}: too little for this risk."


def _is_made_in(text: str, comparison: Comparison) -> bool:
    """Whether the text has both things and what is asked of them, as "A is quieter than B" has."""
    return all(_names(thing, text) for thing in comparison.things) and stems(comparison.predicate) <= stems(
        text
    )


def _names(thing: str, text: str) -> bool:
    if codes := {code.key for code in identifiers(thing)}:
        return codes <= {code.key for code in identifiers_and_parts(text)}
    return stems(_QUALIFIER.sub("", thing)) <= stems(text)


def _worded(comparison: Comparison, result: Result, sides: list[Side]) -> str:
    role = f"{comparison.role} of " if comparison.role else ""
    text = result.text.title() if result.text in ("yes", "no", "neither") else result.text
    values = [f"{role}{side.thing}: {side.value}" for side in sides]
    return (
        "\n".join([text, *values])
        if comparison.test in ("both", "which")
        else f"{text} ({'; '.join(values)})"
    )


def _yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"
