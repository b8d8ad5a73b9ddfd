"""Shows a spreadsheet's value as its format code says: 0.125 under `0.0%` is 12.5%."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

# These two of Excel's built-in formats follow the regional settings of whoever opens the file.
_REGIONAL_DATE_IDS = (14, 22)
_REGIONAL_DATE = re.compile(r"\[\$-(?:F[48]00|x-sys)", re.IGNORECASE)
_FOREIGN_LOCALE = re.compile(r"\[\$[^\]-]*-(?![\da-f]*09\]|en\b|x-|[12]\])", re.IGNORECASE)
_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|(?<=s)\.0+|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[[<>=]")
_DIGITS = ("0", "#", "?")

_DateValue = date | time | timedelta

_EPOCH = datetime(1899, 12, 30)
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_NAMES = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yy": "%y", "y": "%y", "am/pm": "%p"}


@dataclass
class Display:
    """Shows the values of one workbook, and gathers a warning for each thing that it had to assume."""

    _assumptions: dict[str, None] = field(default_factory=dict)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._assumptions)

    def assume(self, warning: str) -> None:
        self._assumptions[warning] = None

    def show(self, value: object, code: str = "General", format_id: int = 0) -> str:
        if isinstance(value, bool):
            return str(value).upper()
        if not isinstance(value, int | float | date | time | timedelta):
            return "" if value is None else str(value)
        try:
            text = self._formatted(value, code, format_id)
        except (ValueError, ArithmeticError):
            self.assume(f"values in the format {code} are given as they are stored; check them in the sheet")
            return _general(value) if isinstance(value, int | float) else _standard_date(value)
        if _FOREIGN_LOCALE.search(code):
            self.assume(
                "it has formats for another language, which were read with a decimal point, commas between "
                "thousands and English months; save it as CSV to keep its own"
            )
        return " ".join(text.split())

    def _formatted(self, value: float | _DateValue, code: str, format_id: int) -> str:
        if isinstance(value, int | float):
            return _number(value, _sections(code))
        if format_id in _REGIONAL_DATE_IDS or _REGIONAL_DATE.search(code):
            self.assume(
                "some dates follow the regional settings of whoever opens it, and were read as "
                "year-month-day; give them a fixed format to have another"
            )
            return _standard_date(value.date() if format_id == 14 and hasattr(value, "date") else value)
        if code == "General":
            return _standard_date(value)
        tokens = _sections(code)[0]
        return "".join(_shown_date(value, tokens, at) or _literal(token) for at, token in enumerate(tokens))


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[list[str]]:
    """The tokens for positive numbers, then any for negative ones, zero and text."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # a currency sign, then a locale
    if token[0] in "[*":  # a colour, or filling
        return ""
    return " " if token[0] == "_" else token.removeprefix("\\") if token[0] != '"' else token[1:-1]


def _general(value: float) -> str:
    """Excel keeps 15 digits, so 0.1 + 0.2 is 0.3."""
    exact = Decimal(f"{value:.15g}")
    return f"{exact:f}" if abs(exact.adjusted()) < 20 else f"{exact:E}"


def _number(value: float, sections: list[list[str]]) -> str:
    if any(_CONDITION.match(token) for section in sections for token in section):
        raise ValueError("a conditional format")
    at = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    tokens, sign = sections[at], "-" if value < 0 and not at else ""
    if not any(token in _DIGITS for token in tokens):
        if any(token[0].lower() in "ymdhs" for token in tokens):
            raise ValueError("a number that is no date")
        parts = (_general(abs(value)) if t.lower() in ("general", "@") else _literal(t) for t in tokens)
        return sign + "".join(parts)
    if "/" in tokens and "?" in tokens:
        return sign + _fraction(abs(value), "".join(tokens))
    with localcontext(prec=400, rounding=ROUND_HALF_UP):
        text = _decimal(Decimal(f"{abs(value):.15g}") * 100 ** tokens.count("%"), tokens)
    return sign + text if re.search("[1-9]", text) else text


def _fraction(value: float, code: str) -> str:
    if not (form := re.fullmatch(r"([#0]+\\? )?\?+/(\?+|[1-9]\d*)", code)):
        raise ValueError("a fraction among other text")
    if form[2].isdecimal():
        below = int(form[2])
    else:
        below = Fraction(value).limit_denominator(10 ** len(form[2]) - 1).denominator
    whole, above = divmod(round(value * below), below) if form[1] else (0, round(value * below))
    return f"{whole or ''} {above}/{below}".strip() if above else str(whole)


def _decimal(value: Decimal, tokens: list[str]) -> str:
    mark = next((at for at, token in enumerate(tokens) if token.lower() in ("e+", "e-")), len(tokens))
    point = tokens.index(".") if "." in tokens[:mark] else mark
    whole, fraction = tokens[:point], tokens[point + 1 : mark]
    pattern = "".join(token for token in tokens[:mark] if token in (*_DIGITS, ","))
    value /= 1000 ** (len(pattern) - len(pattern.rstrip(",")))  # a comma after the digits counts in thousands
    places = sum(token in _DIGITS for token in fraction)
    exponent = ""
    if mark < len(tokens):
        step = max(sum(token in _DIGITS for token in whole), 1)
        power = Decimal(f"{value:.{places + step - 1}e}").adjusted() // step * step if value else 0
        value = value.scaleb(-power)
        sign = "-" if power < 0 else tokens[mark][1].strip("-")
        exponent = f"E{sign}{_whole_part(str(abs(power)), tokens[mark + 1 :], is_grouped=False)}"
    before, _, after = f"{value:.{places}f}".partition(".")
    text = _whole_part(before.lstrip("0"), whole, is_grouped="," in pattern.strip(","))
    return text + _fractional_part(after.rstrip("0"), fraction) + exponent


def _whole_part(digits: str, tokens: list[str], *, is_grouped: bool) -> str:
    """Fills the places from the right. The first takes whatever is left over."""
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    parts = ["" if token in (*_DIGITS, ",") else _literal(token) for token in tokens]
    digits = digits.zfill(len("".join(tokens[at] for at in places).lstrip("#?")))
    if not places:
        return "".join(parts) + digits
    if is_grouped:
        digits = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", digits)
    for at in [] if is_grouped else reversed(places[1:]):
        digits, parts[at] = digits[:-1], digits[-1:]
    parts[places[0]] = digits
    return "".join(parts)


def _fractional_part(digits: str, tokens: list[str]) -> str:
    digits = digits.ljust(tokens.count("0"), "0")
    remaining = iter(digits)
    parts = (next(remaining, "") if token in _DIGITS else _literal(token) for token in tokens if token != ",")
    return ("." if digits else "") + "".join(parts)


def _standard_date(value: _DateValue) -> str:
    """ISO 8601, without the parts that are zero."""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    moment = _moment(value, is_rounded=True)
    clock = f"{moment:%H:%M:%S}".removesuffix(":00")
    if isinstance(value, time):
        return clock
    return f"{moment.date()} {clock}".removesuffix(" 00:00")


def _shown_date(value: _DateValue, tokens: list[str], at: int) -> str | None:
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


def _moment(value: _DateValue, *, is_rounded: bool) -> datetime:
    if isinstance(value, timedelta):
        if value < timedelta():
            raise ValueError("a negative time")
        moment = _EPOCH + value
    elif isinstance(value, time):
        moment = datetime.combine(_EPOCH, value)
    else:
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return moment + timedelta(seconds=0.5) if is_rounded else moment
