"""Part numbers, codes and quantities, which a model trained on prose passes over or cuts in two."""

import re
from collections.abc import Iterator, Sequence

from askance._chunk import Span
from askance._kg.extract.reading import NOT_THINGS, Name, overlaid
from askance._text.identifiers import OPTION, identifiers
from askance._text.phrases import YEAR
from askance._text.quantities import with_unit

_NUMBER = re.compile(r"(?<![\w.,/-])(?:[$€£¥] ?|[-−±])?\d++(?:[.,]\d++)*+")
_DECADE = re.compile(r"\d*0s")
_THREE_CAPITALS = re.compile(
    r"(?<![A-Za-z])(?!EUR|USD|GBP|CHF|JPY|CNY|INR|[CA][AU]D|RPM|PSI|V[AD]C)[A-Z]{3}\Z"
)
_WORDY = re.compile(r"[a-z]{4}|\A(?:mid|top|pre|sub|non)-|\A[AI] ")  # "under-21", "mid-1990s", "A 6 kg"

_LONGEST_CODE = 40


def codes(text: str) -> list[Span]:
    found = (each.span for each in identifiers(text) if each.family)
    return [span for span in found if _is_code(span.of(text))]


def options(text: str) -> list[Span]:
    """Those of a command, such as `-f` and `--format`."""
    return [Span(*found.span()) for found in OPTION.finditer(text)]


def with_figures(text: str, names: Sequence[Name]) -> list[Name]:
    """A figure replaces the names that are pieces of it, and yields to one that it is a piece of."""
    amounts = [Name.at(text, span, "quantity") for span in _quantities(text)]
    figures = overlaid(amounts, [Name.at(text, span, "code") for span in codes(text)])
    return overlaid(names, [each for each in figures if not any(_holds(name, each) for name in names)])


def _holds(name: Name, figure: Name) -> bool:
    outer, inner = name.place, figure.place
    is_around = outer != inner and outer.start <= inner.start and inner.end <= outer.end
    return is_around and (name.type not in NOT_THINGS or figure.type == "quantity")


def _is_code(token: str) -> bool:
    is_dated = " " in token and YEAR.search(token)  # "NBA 2002"
    return len(token) <= _LONGEST_CODE and not is_dated and ("_" in token or not _WORDY.search(token))


def _quantities(text: str) -> Iterator[Span]:
    done = 0
    for number in _NUMBER.finditer(text):
        span = Span(number.start(), with_unit(text, Span(*number.span())).end)
        has_unit = span.end > number.end() or number[0][0] in "$€£¥"
        is_something_else = _DECADE.fullmatch(span.of(text)) or _THREE_CAPITALS.search(span.of(text))
        if has_unit and not is_something_else and span.start >= done:
            done = span.end
            yield span
