"""Dates as values that can be put in order. A heuristic over the ways that English writes them."""

import re

from askance._text.measures import Measure
from askance._text.word_classes import MONTHS

_MONTHS = [month[:3] for month in MONTHS]
_MONTH = rf"(?:{'|'.join(map(str.title, _MONTHS))})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_NTH = r"(?:st|nd|rd|th)"
_DATE = re.compile(
    r"(?<![\w.,/])(?<![A-Za-z]-)(?:"
    r"(?P<iso>\d{4})-(?P<iso_month>0[1-9]|1[0-2])-(?P<iso_day>[0-3]\d)"
    rf"|(?P<century>\d\d?){_NTH}[ -]century"
    r"|(?P<decade>\d{3}0)['’]?s"
    rf"|(?:(?P<day>[0-3]?\d){_NTH}? (?:of )?)?(?P<month>{_MONTH})"
    rf"(?: (?P<day_after>[0-3]?\d){_NTH}?)?,? (?:of )?(?P<year>\d{{3,4}})"
    # Whether 03/04/2020 is in March or April cannot be told, so only its year counts.
    r"|(?:\d\d?[./]\d\d?[./])?(?P<bare>1\d{3}|20\d\d|\d{1,4}(?= (?:BCE?|AD|CE)\b)|(?<=AD )\d{1,4})"
    r")(?P<era> BCE?)?(?!\w|[.,]\d)"
)
_MONTH_DAYS = 31  # only the order of dates matters, so every month is as long as the longest
YEAR_DAYS = 12 * _MONTH_DAYS


def dates_in(text: str) -> list[Measure]:
    """Each as the range of days that it could mean."""
    return [_days(said) for said in _DATE.finditer(text)]


def _days(said: re.Match[str]) -> Measure:
    if said["century"]:
        year, years = 100 * (int(said["century"]) - 1), 100
    else:
        year = int(said["iso"] or said["decade"] or said["year"] or said["bare"])
        years = 1 if not said["decade"] else 10 if year % 100 else 100
    start, length = YEAR_DAYS * (-year - years + 1 if said["era"] else year), YEAR_DAYS * years
    if month := _MONTHS.index(said["month"][:3].lower()) + 1 if said["month"] else said["iso_month"]:
        start, length = start + _MONTH_DAYS * (int(month) - 1), _MONTH_DAYS
    if day := said["day"] or said["day_after"] or said["iso_day"]:
        start, length = start + min(max(int(day), 1), _MONTH_DAYS) - 1, 1
    return Measure(start, start + length - 1, "date")
