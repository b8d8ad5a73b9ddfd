"""Amounts as values that can be put in order. Heuristics over English numbers and a list of units."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from askance._chunk import Span
from askance._text.terms import stems
from askance._text.word_classes import CARDINALS

Order = Literal["less", "equal", "more"]

_DAY, _YEAR = 86_400, 31_557_600
_PREFIXES = {"µ": 1e-6, "μ": 1e-6, "m": 1e-3, "c": 0.01, "h": 100, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
_PREFIX_NAMES = {"milli": 1e-3, "centi": 0.01, "kilo": 1e3, "mega": 1e6, "giga": 1e9}
_TAKE_PREFIXES = "m g l L s W Wh V A Ah Hz Pa bar N Nm J B metre meter gram litre liter second watt volt byte"
# Tons and gallons are left out, since each has two sizes.
_SIZES: dict[str, dict[str, float]] = {
    "length": {"m metre meter": 1, "in inch inches": 0.0254, "ft foot feet": 0.3048, "mi mile": 1609.344},
    "area": {"m2 m²": 1, "km2 km²": 1e6, "ha hectare": 1e4, "acre": 4046.856},
    "volume": {"l L litre liter": 1, "m3 m³": 1000},
    "mass": {"g gram": 1, "t tonne": 1e6, "lb lbs pound": 453.59237, "oz ounce": 28.349523},
    "time": {"s sec second": 1, "min minute": 60, "h hr hour": 3600, "day": _DAY, "week": 7 * _DAY}
    | {"month": _YEAR / 12, "year": _YEAR},
    "length/time": {"mph": 0.44704, "knot": 0.514444},
    "pressure": {"Pa": 1, "bar": 1e5, "psi": 6894.757},
    "power": {"W watt": 1, "hp horsepower": 745.7},
    "energy": {"J": 1, "Wh": 3600},
    "force": {"N": 1},
    "torque": {"Nm N·m": 1},
    "voltage": {"V volt": 1},
    "current": {"A amp ampere": 1},
    "charge": {"Ah": 1},
    "frequency": {"Hz": 1},
    "data": {"B byte": 1, "KB": 1e3, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30},
    "share": {"% percent": 1},
    "dollars": {"$ USD dollar": 1},
    "euros": {"€ EUR euro": 1},
    "sterling": {"£ GBP": 1},
}
_UNITS = {
    name: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
_UNITS |= {
    prefix + name: (_UNITS[name][0], _UNITS[name][1] * factor)
    for name in _TAKE_PREFIXES.split()
    for prefix, factor in (_PREFIX_NAMES if len(name) > 3 else _PREFIXES).items()
}

_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_GROUPS = "solo duo trio quartet quintet sextet septet octet"
_WORDS = {word: at for at, word in enumerate((*CARDINALS, *_TEENS.split()))}
_WORDS |= {"single": 1, "twice": 2, "dozen": 12}
_WORDS |= {word: 10 * at for at, word in enumerate(_TENS.split(), 2)}
_WORDS |= {word: at for at, word in enumerate(_GROUPS.split(), 1)}
_POWERS = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SPELT = "|".join(sorted(_WORDS, key=len, reverse=True))
_NUMBER = (
    r"(?:[-−]?(?:[1-9]\d{0,2}(?:[,\s]\d{3})+(?!\d)(?:\.\d+)?|\d{1,15}(?:[.,]\d+)?)(?![\d/:]|[.,]\d|st|nd|rd|th)"
    rf"|(?ai:(?:{_SPELT})(?:[- ](?:{_SPELT}))?)\b)(?: (?:{'|'.join(_POWERS)})\b)*"
)
_AMOUNT = re.compile(
    r"(?:(?P<bound>(?i:over|more than|at least|above|under|less than|fewer than|below)) )?"
    r"(?:(?P<about>(?i:about|around|approximately|roughly|nearly|almost|some)) )?"
    rf"(?<![\w.,/:-])(?P<money>[$€£¥])? ?(?P<low>{_NUMBER})(?:(?: ?[-–] ?| to | or )(?P<high>{_NUMBER}))?"
    rf"(?:[ -]?(?P<unit>(?!(?:and|to|or)\b|{_NUMBER})"
    r"(?:square |sq |cubic |[a-z]+ing (?=hours?|days?)|° ?)?(?:[^\W\d]|[%€$£])[\w·]*"
    r"(?:(?:/| per | an? )\w+)*))?"
)
_PERIODS = {"hourly": "1 hour", "daily": "1 day", "weekly": "1 week", "fortnightly": "2 weeks"}
_PERIODS |= {"monthly": "1 month", "quarterly": "3 months", "yearly": "1 year", "annually": "1 year"}
_ROUGHLY = 0.05
_ROUNDING = 0.01  # 41 kg and 90 lb are as likely one weight as two


@dataclass(frozen=True)
class Measure:
    """The value lies from `low` to `high`. Only those of one dimension can be compared."""

    low: float
    high: float
    dimension: str
    unit: str = ""


def order_of(one: Measure, other: Measure) -> Order | None:
    """None for unlike dimensions, and for ranges that overlap."""
    if one.dimension != other.dimension:
        return None
    if all(math.isclose(one.low, end) for end in (one.high, other.low, other.high)):
        return "equal"
    return "less" if _is_below(one, other) else "more" if _is_below(other, one) else None


def _is_below(one: Measure, other: Measure) -> bool:
    slack = 0 if one.unit == other.unit else _ROUNDING
    return one.high < other.low and not math.isclose(one.high, other.low, rel_tol=slack)


def amount_in(text: str, question: str = "") -> Measure | None:
    """What the question counts is no unit. Several amounts give the range that holds them all."""
    outside = re.sub(r"\([^()]*\)?", "", text)
    found = list(_amounts(outside, question)) or list(_amounts(text, question))
    if not found:
        return None
    (whole, end), *others = found
    for part, part_end in others:
        if part.dimension != whole.dimension:
            continue
        is_compound = part.unit != whole.unit and not re.search(r"[,;/]|\bor\b", outside[end:part_end])
        if is_compound and part.high < whole.low:  # 5 ft 11 in
            whole = replace(whole, low=whole.low + part.low, high=whole.high + part.high)
        else:
            whole = replace(whole, low=min(whole.low, part.low), high=max(whole.high, part.high))
    return whole


def figures_in(text: str) -> Iterator[tuple[Span, Measure]]:
    """Each bare figure, without a bound before it. What it counts is no unit, and "one" alone no figure."""
    for said in _AMOUNT.finditer(text):
        start = said.start("money" if said["money"] else "low")
        is_known = _has_known_unit(said) or (said["unit"] and text[said.start("unit") - 1].isdigit())
        if text[start - 1 : start] == "(" and text[start - 2 : start - 1].isalpha():  # "sshd(8)"
            continue
        span = Span(start, said.end() if is_known else said.end("high" if said["high"] else "low"))
        if is_known or span.of(text).lower() not in ("one", "single"):
            yield from ((span, measure) for measure, _ in _amounts(span.of(text), ""))


def _has_known_unit(said: re.Match[str]) -> bool:
    unit = (said["unit"] or "").split("/")[0].split(" per ")[0]
    return bool(unit) and (unit[0] == "°" or _unit(unit)[0].rpartition(" ")[2] in _SIZES)


def interval_in(text: str) -> Measure | None:
    """The time or distance between two occasions, which "twice a year" does not give in so many words."""
    if said := re.search(rf"(?<![\w-])(?<!twice )(?:{'|'.join(_PERIODS)})\b", text.lower()):
        return amount_in(_PERIODS[said[0]])
    said = re.search(r"\b(?:[Ee]very|[Ee]ach|[Aa]fter) (.+)", text)
    return (amount_in(said[1]) or amount_in(f"1 {said[1]}")) if said else None


def _amounts(text: str, question: str) -> Iterator[tuple[Measure, int]]:
    for said in _AMOUNT.finditer(text):
        unit = said["money"] or said["unit"] or ""
        if said["money"] and (per := re.match(r" ?(?:per |an? |/)(\w+)", text[said.end("low") :])):
            unit += f"/{per[1]}"
        dimension, size = _unit(unit)
        if dimension == unit.removesuffix("s") and _is_counted(text[said.end("low") :], question):
            dimension = unit = ""
        low, high = _number(said["low"]), _number(said["high"] or said["low"])
        if said["high"] and (power := _POWERS.get(said["high"].rpartition(" ")[2])) and low < power:
            low *= power  # 2 to 3 million
        low, high = sorted((low, high))
        if said["money"] and said["unit"] in ("k", "m", "M", "bn"):
            size *= {"k": 1e3, "bn": 1e9}.get(said["unit"], 1e6)
        if said["about"]:
            low, high = low - abs(low) * _ROUGHLY, high + abs(high) * _ROUGHLY
        if bound := (said["bound"] or "").lower():
            low, high = (low, math.inf) if bound[0] in "oma" else (-math.inf, high)
        if dimension == "°F":
            dimension, low, high = "°C", (low - 32) / 1.8, (high - 32) / 1.8
        yield Measure(low * size, high * size, dimension, unit), said.end()


def _is_counted(after: str, question: str) -> bool:
    return after.startswith("-piece") or bool(stems(" ".join(after.split()[:4])) & stems(question))


def _unit(written: str) -> tuple[str, float]:
    """An unknown unit is a dimension of its own."""
    above, *below = re.split("/| per | an? ", written.replace("° ", "°"))
    power, _, name = above.rpartition(" ")
    singular = name.removesuffix("s") if len(name) > 2 else name
    dimension, size = _UNITS.get(name) or _UNITS.get(singular) or (singular, 1)
    if power.endswith("ing"):  # an operating hour is not an hour of the clock
        dimension = f"{power} {dimension}"
    elif power and dimension == "length":
        dimension, size = ("volume", 1000 * size**3) if power == "cubic" else ("area", size**2)
    for divisor, divisor_size in map(_unit, below):
        dimension, size = f"{dimension}/{divisor}", size / divisor_size
    return dimension, size


def _number(written: str) -> float:
    digits = re.match(r"[-−]?\d[\d\s.,]*", written)
    words = re.findall("[a-z]+", written.lower())
    if digits:
        plain = re.sub(r"\s", "", digits[0]).replace("−", "-")
        is_grouped = re.fullmatch(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", plain)
        value = float(plain.replace(",", "" if is_grouped else "."))
    else:
        value = _WORDS[words.pop(0)]
    for word in words:
        value = value * _POWERS[word] if word in _POWERS else value + _WORDS[word]
    return value
