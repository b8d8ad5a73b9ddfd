"""A column's cells as numbers or dates. The column as a whole decides how each is written."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from askance._text.measures import amount_in
from askance._text.word_classes import MONTHS

# An "ambiguous" column holds numbers or dates that can be read in two ways, so nothing is computed over it.
Kind = Literal["text", "number", "year", "date", "duration", "version", "ambiguous"]

CURRENCIES = {"$": "dollar", "usd": "dollar", "€": "euro", "eur": "euro", "£": "pound", "gbp": "pound"}
CURRENCIES |= {"¥": "yen", "￥": "yen", "jpy": "yen", "rmb": "yuan", "cny": "yuan", "chf": "franc"}

_TYPED_SHARE = 0.6  # of the filled cells
_MOST_DIGITS = 30
_BLANK = re.compile(r"[$€£¥\s%]*(?:[-–—−?]*|n/?a|nil|null|nan)[\s%]*", re.IGNORECASE)
_NUMBER = re.compile(
    r"(?P<before>(?:[-−–+(~≈#=$€£¥￥]|[A-Z]{1,2}\$|(?:USD|EUR|GBP|CHF|JPY)| )*)"
    r"(?P<digits>\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\.\d+)"
    r"(?P<close> ?%? ?\))?(?: ?(?P<scale>thousand|million|billion)\b)?"
    r"(?:st\b|nd\b|rd\b|th\b| ?(?P<unit>[%$€£¥]|°? ?[^\W\d][\w/·]*))?"
)
_RUNS_ON = re.compile(r"[/:×x]\d| ?[-–] ?\d| \d+/\d| to [-+]?\d")  # a fraction, a size, a score or a range
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9}
_MARKS = {
    ".": re.compile(r"(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?"),
}
_MONTH = rf"(?P<month>{'|'.join(f'{name[:3]}(?:{name[3:]})?' for name in MONTHS)}|sept)\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?!\d)(?:st|nd|rd|th)?(?:[-–]\d\d?\b)?"
_DATES = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<year>[12]\d{3})[-/.](?P<month>0\d|1[0-2]|\d(?=[-/.]))(?:[-/.](?P<day>[0-3]?\d)|\Z)(?!\d)",
        rf"\b{_DAY}[ .-]+(?:of )?{_MONTH}(?:,?[ -]+(?P<year>\d{{4}}|(?<=-)\d\d\b))?",
        rf"\b{_MONTH}(?:[ -]{_DAY})?(?:,?[ -]+(?P<year>\d{{4}})|(?<=\d))",
    )
]
_ALL_DIGITS = re.compile(r"([0-3]?\d)([-/.])([0-3]?\d)\2(\d{4}|\d\d)(?![\d.])")
_DURATION = re.compile(
    r"\+?(?:(\d{1,6}):)?(\d{1,6}):([0-5]\d(?:\.\d+)?)(?![\d:])(?! ?[ap]\.?m)", re.IGNORECASE
)
_YEAR = re.compile(r"(1[5-9]\d\d|20\d\d)(?![\d.,]\d|\d)")
_VERSION = re.compile(r"[vV]?(\d{1,4})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?(?![\d.])")
_HEADS_VERSIONS = re.compile(r"\b(?:version|release|firmware|revision)", re.IGNORECASE)


class Typed(NamedTuple):
    """A date is the number 20240131, with zeros for what it leaves out. What cannot be read is NaN."""

    kind: Kind
    numbers: list[float]
    unit: str = ""


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def typed(header: str, cells: Sequence[str]) -> Typed:
    """`cells` are the column's distinct values."""
    enough = max(1, _TYPED_SHARE * sum(not is_blank(cell) for cell in cells))
    for read in (_dates, _durations, _versions, _years, _numbers):
        column = read(header, cells)
        if sum(not math.isnan(number) for number in column.numbers) >= enough:
            return column
    return Typed("text", [math.nan] * len(cells))


def date_in(text: str) -> tuple[float, range] | None:
    """The first date that names its month or begins with its year, and where it stands."""
    for form in _DATES:
        if said := form.search(text):
            month = said["month"].lower()
            number = int(month) if month.isdigit() else [name[:3] for name in MONTHS].index(month[:3]) + 1
            if number:
                return _date(said["year"] or "0", number, int(said["day"] or 0)), range(*said.span())
    return None


def _date(year: str, month: int, day: int) -> float:
    century = 0 if len(year) != 2 else 1900 if int(year) > 68 else 2000  # as POSIX has it
    return (century + int(year)) * 10_000 + month * 100 + day


def _dates(_: str, cells: Sequence[str]) -> Typed:
    digits = [
        said if said and min(int(said[1]), int(said[3])) <= 12 else None
        for said in map(_ALL_DIGITS.match, cells)
    ]
    may_be_day_first = all(int(said[3]) <= 12 for said in digits if said)
    may_be_month_first = all(int(said[1]) <= 12 and said[2] != "." for said in digits if said)
    numbers = []
    for cell, said in zip(cells, digits, strict=True):
        if said and (said[2] != "." or len(said[4]) == 4):
            day, month = (said[1], said[3]) if may_be_day_first else (said[3], said[1])
            numbers.append(_date(said[4], int(month), int(day)))
        else:
            date = date_in(cell[:40])
            numbers.append(date[0] if date and date[1].start <= len("Wednesday, ") else math.nan)
    is_clear = may_be_day_first != may_be_month_first or all(said[1] == said[3] for said in digits if said)
    return Typed("date" if is_clear else "ambiguous", numbers)


def _durations(_: str, cells: Sequence[str]) -> Typed:
    found = map(_DURATION.match, cells)
    seconds = [3600 * int(m[1] or 0) + 60 * int(m[2]) + float(m[3]) if m else math.nan for m in found]
    return Typed("duration", seconds)


def _versions(header: str, cells: Sequence[str]) -> Typed:
    """So that 3.10 follows 3.9."""
    found = [_VERSION.match(cell) for cell in cells]
    if not any(said and (said[3] or (said[2] and _HEADS_VERSIONS.search(header))) for said in found):
        return Typed("version", [])
    if all(len(part) == 3 for said in found if said for part in said.groups()[1:] if part):  # 1.250.000
        return Typed("version", [])
    numbers = [1e6 * int(m[1]) + 1e3 * int(m[2] or 0) + int(m[3] or 0) if m else math.nan for m in found]
    return Typed("version", numbers)


def _years(header: str, cells: Sequence[str]) -> Typed:
    found = [_YEAR.match(cell) for cell in cells]
    are_round = all(said[1].endswith("0") for said in found if said) and "year" not in header.lower()
    if are_round or any(not said and cell[:1].isdigit() for cell, said in zip(cells, found, strict=True)):
        return Typed("year", [])
    return Typed("year", [float(said[1]) if said else math.nan for said in found])


def _numbers(_: str, cells: Sequence[str]) -> Typed:
    found = [_number_in(cell) for cell in cells]
    digits = [re.sub(r"[^\d.,]", "", said["digits"]) if said else "" for said in found]
    mark = _decimal_mark([each for each in digits if each])
    units = [_unit(said) if said else "" for said in found]
    (usual, _count), *_rest = Counter(filter(None, units)).most_common(1) or [("", 0)]
    factors = {unit: _factor(unit, usual) for unit in set(units)}
    numbers = []
    for said, plain, unit in zip(found, digits, units, strict=True):
        if not said or (mark and not _MARKS[mark].fullmatch(plain)):
            numbers.append(math.nan)
            continue
        size = float(re.sub(rf"[^\d{mark or ''}]", "", plain).replace(",", "."))
        is_negative = re.search("[-−–]", said["before"]) or ("(" in said["before"] and said["close"])
        numbers.append((-size if is_negative else size) * _SCALES.get(said["scale"], 1) * factors[unit])
    return Typed("number" if mark else "ambiguous", numbers, usual)


def _number_in(cell: str) -> re.Match[str] | None:
    said = _NUMBER.match(cell)
    if not said or len(said["digits"]) > _MOST_DIGITS or _RUNS_ON.match(cell, said.end()):
        return None
    digits = re.sub(r"[^\d.,]", "", said["digits"])
    return said if any(form.fullmatch(digits) for form in _MARKS.values()) else None


def _decimal_mark(digits: Sequence[str]) -> str | None:
    """None if both are used, or if 1.250 stands beside 980 and nothing shows which is more."""
    point, comma = (sum(not _MARKS[other].fullmatch(each) for each in digits) for other in ",.")
    if point or comma:
        return None if min(point, comma) > max(point, comma) / 4 else "." if point > comma else ","
    return None if len({"." in each for each in digits}) > 1 else "."


def _unit(said: re.Match[str]) -> str:
    money = re.sub(r"[-−–+(~≈#= ]", "", said["before"])
    return money or said["unit"] or "%" * ("%" in (said["close"] or ""))


def _factor(unit: str, usual: str) -> float:
    """Grams among kilograms are converted, and euros among dollars cannot be read. Other words are notes."""
    if unit in ("", usual):
        return 1
    if unit.lower() in CURRENCIES and usual.lower() in CURRENCIES:
        return 1 if CURRENCIES[unit.lower()] == CURRENCIES[usual.lower()] else math.nan
    one, other = amount_in(f"1 {unit}"), amount_in(f"1 {usual}")
    return one.low / other.low if one and other and one.dimension == other.dimension else 1
