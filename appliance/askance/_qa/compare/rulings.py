"""What two values say to a comparison: a pure function, and heuristics throughout."""

import re
from dataclasses import dataclass

from askance._dialogue.comparisons import Comparison
from askance._text.claims import (
    common_phrase,
    echoed,
    is_negative,
    is_stated,
    items_of,
    stance_on,
    terms_of,
)
from askance._text.countries import countries_in
from askance._text.dates import YEAR_DAYS, dates_in
from askance._text.identifiers import identifiers
from askance._text.measures import Measure, amount_in, interval_in, order_of

_NO_ORDER = "The two values are in unlike units, or too close or too rough to put in order."
_NOT_STATED = "The documents do not say so of each in so many words, and silence is not a no."
_BOTH_FIT = "The documents say so of both."
_STRAY = 0.3  # a number that is read with less confidence is mostly of something else
_LIFE = re.compile(r"\([^()]*[-–—][^()]*\)")


@dataclass(frozen=True)
class Side:
    """What was read about one thing: the `value`, in its `quote`, in its `passage`."""

    thing: str
    question: str
    value: str = ""
    quote: str = ""
    passage: str = ""
    confidence: float = 0


@dataclass(frozen=True)
class Ruling:
    """With a `doubt`, the `result` is only a guess, however sure the two values are."""

    result: str
    doubt: str | None = None


def ruling_on(comparison: Comparison, one: Side, other: Side) -> Ruling | None:
    """None if the sides give nothing to go on."""
    if comparison.test in ("more", "less"):
        return _ordered(comparison, one, other)
    if comparison.test in ("both", "which"):
        return _claimed(comparison, one, other)
    if comparison.test == "shared":
        return _shared(comparison, one, other)
    is_same, doubt = _are_same(comparison, one, other)
    return Ruling(_yes_or_no(is_same == (comparison.test == "same")), doubt)


def is_sole_value(comparison: Comparison, side: Side) -> bool:
    """Whether the quote has no other such value, so that the value is right if the quote is."""
    if comparison.scale == "amount":
        amount = amount_in(side.value, side.question)
        return amount is not None and amount == amount_in(side.quote, side.question)
    if comparison.scale == "country":
        return len(countries := countries_in(side.quote)) == 1 and countries == countries_in(side.value)
    is_dated = comparison.scale in ("date", "last date")
    return is_dated and len(dates := dates_in(side.quote)) == 1 and dates == dates_in(side.value)


def _ordered(comparison: Comparison, one: Side, other: Side) -> Ruling:
    first, second = (_measure(comparison, side, side.value) for side in (one, other))
    order = order_of(first, second) if first and second else None
    if order == "equal":
        return Ruling("no" if comparison.is_yes_no else "neither")
    doubt = None if order else _NO_ORDER if first and second else "A value to compare is missing for one."
    if not order:
        first = first or _likely_measure(comparison, one)
        second = second or _likely_measure(comparison, other)
        if first and second and first.dimension == second.dimension and first != second:
            order = "more" if _middle(first) > _middle(second) else "less"
    is_first = order == comparison.test if order else one.confidence >= other.confidence
    winner = _yes_or_no(is_first) if comparison.is_yes_no else _name(one if is_first else other)
    return Ruling(winner, doubt)


def _measure(comparison: Comparison, side: Side, text: str) -> Measure | None:
    if comparison.scale == "amount":
        return amount_in(text, side.question) if side.confidence >= _STRAY else None
    if comparison.scale == "interval":
        return interval_in(text)
    if comparison.scale == "lifespan":
        life = next((dates for each in _LIFE.findall(side.quote) if len(dates := dates_in(each)) == 2), None)
        return (life and Measure(life[1].low - life[0].high, life[1].high - life[0].low, "days")) or None
    dates = dates_in(text)
    return dates[-1 if comparison.scale == "last date" else 0] if dates else None


def _likely_measure(comparison: Comparison, side: Side) -> Measure | None:
    """Good for a guess: a date nearby, or the length of a list."""
    if comparison.scale != "amount":
        return _measure(comparison, side, side.quote) or _measure(comparison, side, side.passage)
    count = len(items_of(side.value)) if side.question.startswith("How many") else 0
    return Measure(count, count, "") if count > 1 else None


def _middle(measure: Measure) -> float:
    ends = [end for end in (measure.low, measure.high) if abs(end) != float("inf")]
    return sum(ends) / max(len(ends), 1)


def _are_same(comparison: Comparison, one: Side, other: Side) -> tuple[bool, str | None]:
    """Names that differ may still mean one thing, so only countries, codes and numbers prove a difference."""
    if comparison.scale == "country":
        first, second = (set(countries_in(side.value)) for side in (one, other))
        if len(first) == len(second) == 1:
            return first == second, None
        first, second = (set(_likely_countries(side)) for side in (one, other))
        if first or second:
            return bool(first & second), "The documents do not give just one country for each."
    if comparison.scale == "date" and (dates := dates_in(one.value)[:1] + dates_in(other.value)[:1])[1:]:
        is_exact = all(date.high - date.low < YEAR_DAYS for date in dates)
        return len({date.low // YEAR_DAYS for date in dates}) == 1, None if is_exact else _NO_ORDER
    codes = [{code.key for code in identifiers(side.value) if code.family} for side in (one, other)]
    if all(len(each) == 1 for each in codes):
        return codes[0] == codes[1], None
    numbered = [side for side in (one, other) if comparison.scale == "amount" or side.value[:1].isdigit()]
    amounts = [amount_in(side.value, side.question) for side in numbered]
    if amounts[1:] and amounts[0] and amounts[1] and (order := order_of(amounts[0], amounts[1])):
        return order == "equal", None
    if terms_of(one.value) and terms_of(one.value) == terms_of(other.value):
        return True, None
    is_shared = _is_mentioned(one.value, other.quote) or _is_mentioned(other.value, one.quote)
    return is_shared, "The two values are worded differently, which does not prove that they differ."


def _is_mentioned(value: str, quote: str) -> bool:
    return any(is_stated(terms_of(item), quote) for item in items_of(value))


def _likely_countries(side: Side) -> list[str]:
    return countries_in(side.value) or countries_in(side.quote)[:1] or countries_in(side.passage)[:1]


def _claimed(comparison: Comparison, one: Side, other: Side) -> Ruling:
    claim, sides = comparison.predicate, (one, other)
    stances = [stance_on(claim, side.quote) for side in sides]
    echoes = [echoed(terms_of(claim), side.passage) for side in sides]
    if comparison.test == "both":
        if False in stances or all(stances):
            return Ruling(_yes_or_no(all(stances)))
        # Words that neither passage has are taken for the asker's own way of putting it.
        return Ruling(_yes_or_no(echoes[0] == echoes[1]), _NOT_STATED)
    if set(stances) == {True, False}:
        return Ruling(_name(one if stances[0] else other))
    first, second = (
        (stance is not False, len(echo), side.confidence)
        for stance, echo, side in zip(stances, echoes, sides, strict=True)
    )
    is_first = (first >= second) != is_negative(claim)
    return Ruling(_name(one if is_first else other), _BOTH_FIT if all(stances) else _NOT_STATED)


def _shared(comparison: Comparison, one: Side, other: Side) -> Ruling | None:
    doubt = "The two values are not quite the same."
    if comparison.scale == "country":
        if not set(_likely_countries(one)) & set(_likely_countries(other)):
            return None
        is_exact = len(countries := countries_in(one.value)) == 1 and countries == countries_in(other.value)
        return Ruling(one.value, None if is_exact else doubt)
    asked = terms_of(f"{one.question} {other.question}")
    theirs = [terms_of(item) for item in items_of(other.value)]
    if both := [item for item in items_of(one.value) if terms_of(item) - asked and terms_of(item) in theirs]:
        return Ruling(", ".join(both))
    texts = [(one.value, other.value), (one.value, other.quote), (other.value, one.quote)]
    texts += [(one.quote, other.quote), (one.passage, other.passage)]
    phrases = (common_phrase(first, second, asked) for first, second in texts)
    return next((Ruling(phrase, doubt) for phrase in phrases if phrase), None)


def _name(side: Side) -> str:
    return side.thing.removeprefix("the ")


def _yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"
