"""The date and time parts of a spreadsheet's format codes."""

import re
from datetime import date, datetime, time, timedelta

DateValue = date | time | timedelta

_EPOCH = datetime(1899, 12, 30)
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_NAMES = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "y": "%y", "am/pm": "%p"}


def standard_date(value: DateValue) -> str:
    """ISO 8601, without the parts that are zero."""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    moment = _moment(value, is_rounded=True)
    clock = f"{moment:%H:%M:%S}".removesuffix(":00")
    if isinstance(value, time):
        return clock
    return f"{moment.date()} {clock}".removesuffix(" 00:00")


def shown_date(value: DateValue, tokens: list[str], at: int) -> str | None:
    """What one of a format's tokens shows, or None if it is not part of a date."""
    codes = [token.lower() for token in tokens]
    code = codes[at]
    moment = _moment(value, is_rounded=not any(other.startswith(".0") for other in codes))
    if elapsed := _ELAPSED.fullmatch(code):
        return str(int((moment - _EPOCH).total_seconds() // _SECONDS[code[1]])).zfill(len(elapsed[1]))
    if code in _NAMES:
        return moment.strftime(_NAMES[code])
    if code == "a/p":
        return "AP"[moment.hour // 12]
    if code == "mmmmm":
        return f"{moment:%B}"[0]
    if code.startswith(".0"):
        return f".{moment:%f}"[: len(code)]
    if code in ("e", "g", "b"):
        raise ValueError("a year of another calendar")
    numbers = {
        "y": moment.year,
        "m": moment.minute if _means_minutes(codes, at) else moment.month,
        "d": moment.day,
        "h": (moment.hour % 12 or 12) if {"am/pm", "a/p"} & set(codes) else moment.hour,
        "s": moment.second,
    }
    return str(numbers[code[0]]).zfill(min(len(code), 2)) if code[0] in numbers else None


def _means_minutes(codes: list[str], at: int) -> bool:
    """An `m` is the month, except after hours or before seconds."""
    units = [code[1] if _ELAPSED.fullmatch(code) else code[0] for code in codes]
    before, after = ([unit for unit in side if unit in "ymdhs"] for side in (units[:at], units[at + 1 :]))
    return before[-1:] == ["h"] or after[:1] == ["s"]


def _moment(value: DateValue, *, is_rounded: bool) -> datetime:
    if isinstance(value, timedelta):
        if value < timedelta():
            raise ValueError("a negative time")
        moment = _EPOCH + value
    elif isinstance(value, time):
        moment = datetime.combine(_EPOCH, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return moment + timedelta(seconds=0.5) if is_rounded else moment
