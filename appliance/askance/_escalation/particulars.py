"""What a rewording must leave as it is: figures, units, codes, names and links. Found by heuristics."""

import re

from askance._chunk import Span
from askance._text.identifiers import identifiers_and_parts
from askance._text.quantities import with_unit
from askance._text.terms import stems, words

_NUMBER = re.compile(r"(?<![\w.,])(?<![^\W\d]-)\d+(?:[.,]\d+)*")
_NAME = re.compile(r"\b[A-Z][^\W\d]+(?: [A-Z][^\W\d]+)*")
_WITHIN_A_SENTENCE = re.compile(r"(?<=[\w,;] )")
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_REST = r"""[^\s<>"'()\[\]]"""
_SCHEME = r"""\b[a-z][a-z0-9+.-]{0,30}://|\b(?:mailto|javascript|data|tel):|(?<=[(<"'=])//"""
_HOST = r"(?<![\w.+@-])(?:[\w.+-]+@)?(?:[\w-]+\.)+(?:[^\W\d_]{2,}|(?<=\d\.)\d+(?=[:/]))\b"
_LINK = re.compile(rf"(?:{_SCHEME}){_REST}+|{_HOST}(?:[:/?#]{_REST}*)?|(?<=\]\(){_REST}+", re.IGNORECASE)


def particulars(text: str) -> set[str]:
    """Codes, names, numbers, and their units, which a column's header may hold."""
    found = {key for _, key in codes(text)}
    found |= stems(" ".join(span.of(text) for span in names(text)))
    for span, value in figures(text):
        found |= {value, *stems(text[span.end : with_unit(text, span).end])}
    return found


def counts_in_words(text: str) -> set[str]:
    """As `particulars` gives them when they are in digits."""
    return {f"={_COUNTS.index(word)}" for word in words(text) if word in _COUNTS}


def figures(text: str) -> list[tuple[Span, str]]:
    """Each with its value, as a key."""
    found = []
    for number in _NUMBER.finditer(text):
        is_negative = re.search(r"(?<![\w.])[-−]\Z", text[max(0, number.start() - 2) : number.start()])
        found.append((Span(*number.span()), f"={'-' if is_negative else ''}{number[0].replace(',', '')}"))
    return found


def codes(text: str) -> list[tuple[Span, str]]:
    return [(each.span, f"#{each.key}") for each in identifiers_and_parts(text) if each.family]


def names(text: str, *, at_the_start: bool = False) -> list[Span]:
    """Runs of capitalised words. The first word of a sentence counts only if names may be `at_the_start`."""
    found = []
    for name in _NAME.finditer(text):
        is_first = not (at_the_start or _WITHIN_A_SENTENCE.match(text, name.start()))
        start = name.start() + (len(name[0].partition(" ")[0]) + 1 if is_first else 0)
        if start < name.end() and stems(text[start : name.end()]):
            found.append(Span(start, name.end()))
    return found


def links(text: str) -> set[str]:
    """Whatever could be followed or typed as one: a URL, a bare host, an email address."""
    return {link.rstrip(".,;:!?*_`") for link in _LINK.findall(text)}
