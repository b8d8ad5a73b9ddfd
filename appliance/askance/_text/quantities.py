"""A number's unit, sign and bound, by a list of common units."""

import re

from askance._chunk import Cell, Chunk, Span

_SYMBOL = (
    r"[nµμumcdhkKMGT]?(?:m|g|l|L|s|A|V|W|Wh|Ah|VA|Hz|Pa|N|N[·.]?m|J|F|Ω|B|b|bit|bps|bar|mol|M|Sv|Gy)[²³23]?"
    r"|[KMGT]iB|°\s?[CF]?|[%‰$€£¥]|[A-Z]{3}|K|t|h|hrs?|mins?|secs?|ft|lbs?|lbf|oz|psi|rpm|ppm|dBA?|hp|mph|kcal|IU|[ap]\.?m\.?"
)
_NAME = (
    r"(?:(?:nano|micro|milli|centi|kilo|mega|giga)?(?:second|met(?:re|er)|gram|lit(?:re|er)|watt|volt|amp(?:ere)?|byte)"
    r"|minute|hour|day|night|week|month|year|degree|inch|mile|knot|tonne|ton|pound|ounce|gallon|ohm"
    r"|dollar|euro|cent|percent|per cent|cycle|turn|time|dose|tablet)(?:e?s)?|feet|foot"
)
_UNIT = rf"(?:{_SYMBOL}|(?:[a-z]+(?:ing|ess|ar|ive|are|ic) )?(?:{_NAME}))(?:(?:/| per )\w+)*(?!\w)"
_NUMBER = re.compile(r"\W{0,2}\d")
# A power, a fraction, or a name with a script: cut anywhere, it is another value.
_COMPOUND = re.compile(
    r"(?:\d[\d.,]* ?[×x·] ?(?=10\D))?[\w.]*[^\W⁰¹²³⁴-⁹]"
    r"(?:[⁰¹²³⁴-⁹⁺⁻₀-₉]+\w*|\^[-−]?\w+(?:\.\d+)?|\^\([^()]*\))"
    r"|(?:\b\d{1,3} )?\b\d+/\d+\b|(?:\d+ ?)?[¼-¾⅐-⅞]"
)
_UNIT_AFTER = re.compile(rf"(?: (?:thousand|million|billion)\b)?(?:[^\S\n]?{_UNIT})?")
_SIGN_BEFORE = re.compile(r"(?:[$€£¥±<>≤≥] ?|(?<![\w.])[-−–+])\Z")
_BOUND_BEFORE = re.compile(
    r"\b(?:up to|at (?:least|most)|(?:no )?(?:more|less|fewer) than|above|below|within|every) \Z",
    re.IGNORECASE,
)
_UNIT_IN_HEADER = re.compile(rf"(?:[(\[]|\bin |, )({_UNIT})[)\]]?\Z")


def with_unit(text: str, span: Span) -> Span:
    """Widens a span that starts or ends with a number, so that "below −10 °C" is never given as "10"."""
    start, end = span
    for figure in _COMPOUND.finditer(text, max(0, start - 24), end + 24):
        if Span(*figure.span()).overlaps(span):
            start, end = min(start, figure.start()), max(end, figure.end())
    if text[start].isdigit() and (sign := _SIGN_BEFORE.search(text, max(0, start - 2), start)):
        start = sign.start()
    if _NUMBER.match(text, start) and (bound := _BOUND_BEFORE.search(text, max(0, start - 16), start)):
        start = bound.start()
    if " and " in span.of(text) and text.endswith("between ", 0, start):
        start -= len("between ")
    if text[end - 1].isnumeric() and (unit := _UNIT_AFTER.match(text, end)):
        end = unit.end()
    return Span(start, end)


def unit_of_column(header: str) -> str | None:
    """The `Nm` of `Torque (Nm)`."""
    unit = _UNIT_IN_HEADER.search(header)
    return unit[1] if unit else None


def cell_text(row: Chunk, cell: Cell) -> str:
    value, unit = cell.value.of(row.text), unit_of_column(cell.header)
    return f"{value} {unit}" if unit and value[-1].isdigit() else value.removesuffix(".")
