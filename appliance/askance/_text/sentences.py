"""Sentence boundaries, in linear time. The formats unwrap lines, so a line end is always one."""

import re

from askance._chunk import Span
from askance._text.terms import remembered
from askance._text.word_classes import FUNCTION_WORDS

_NOTE_MARK = r"(?:[⁰¹²³⁴-⁹]{1,3}|\[\d{1,3}\])?"
_BOUNDARY = re.compile(
    rf"\n|[。！？]+|(?<![.!?])(?!\.{{5}})[.!?]++[\"'”’)\]]*+{_NOTE_MARK}(?=[^\S\n]++[\"'“‘(\[]?[^\W_a-z])"
)
_ABBREVIATION = re.compile(
    r"(?:(?:^|[\s(.])(?:[A-Z]|[Ee]\.g|[Ii]\.e|[ap]\.m)|\b(?i:al|approx|art|ca|cf|ch|co|corp|dr|eq|figs?|inc|jr|ltd|max|min"
    r"|mrs?|ms|mt|nos?|pp?|prof|ref|rev|sec|sr|st|vol|vs?))\Z"
)
_DATE = re.compile(r"\b(?:Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)\. \d")
_UNIT = re.compile(r"\d (?![NSEW])[A-Z]\Z")  # but 100 W. Main Street goes on
_MAY_END = re.compile(r"[\w,] (?![Ee]\.g|[Ii]\.e|cf|vs?\Z)\S+\Z")
_NEXT_WORD = re.compile(r"\. +([A-Z][a-z]*)[ ,]")
_ITEM_NUMBER = re.compile(r"\s*(?:(?:[Ss]tep )?\d{1,3}(?:\.\d+)*|[a-z]|[ivx]{2,4})")
NEGATION = re.compile(
    r"\b(?:not(?! only)|no(?!\. ?\d| \w+ than)|never|cannot|none|neither|nor|without|avoid)\b|n['’]t\b",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below|these)\b", re.IGNORECASE)
_LOOK_BACK = 12


def sentences(text: str) -> list[Span]:
    """Spans, without outer white space, that together hold every other character of the text."""
    return list(_sentences(text))


@remembered
def _sentences(text: str) -> tuple[Span, ...]:
    spans, start = [], 0
    for boundary in _BOUNDARY.finditer(text):
        if boundary[0] != "." or not _is_inside_sentence(text, start, boundary.start()):
            spans.append(trimmed(text, Span(start, boundary.end())))
            start = boundary.end()
    spans.append(trimmed(text, Span(start, len(text))))
    return tuple(span for span in spans if span.start < span.end)


def statements(text: str) -> list[Span]:
    """The sentences that ask nothing, and so could be an answer. All of them, if each is a question."""
    every = sentences(text)
    return [s for s in every if text[s.end - 1] != "?"] or every


def leads_in(sentence: str) -> bool:
    """Whether the list or code after it depends on it: it does not end, or it points ahead."""
    return (
        not sentence.rstrip("\"'”’)").endswith((".", "!", "。")) or _POINTS_AHEAD.search(sentence) is not None
    )


def sentences_around(text: str, span: Span) -> Span:
    """The span, widened to whole sentences."""
    touched = [span, *(sentence for sentence in sentences(text) if sentence.overlaps(span))]
    return Span(min(part.start for part in touched), max(part.end for part in touched))


def trimmed(text: str, span: Span) -> Span:
    inner = span.of(text).lstrip()
    start = span.end - len(inner)
    return Span(start, start + len(inner.rstrip()))


def _is_inside_sentence(text: str, start: int, stop: int) -> bool:
    if stop - start <= _LOOK_BACK and _ITEM_NUMBER.fullmatch(text, start, stop):
        return True
    before = text[max(start, stop - _LOOK_BACK) : stop]
    if _DATE.search(text, max(start, stop - len("Sept")), stop + len(". 1")):
        return True
    if not _ABBREVIATION.search(before) or _UNIT.search(before):
        return False
    # No name goes on with a word such as "The" or "Never".
    following = _NEXT_WORD.match(text, stop)
    return not (following and following[1].lower() in FUNCTION_WORDS and _MAY_END.search(before))
