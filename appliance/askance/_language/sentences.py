"""Sentence boundaries, in linear time. The formats unwrap lines, so a line end is always one."""

import re

from askance._chunk import Span
from askance._language.memo import remembered

_BOUNDARY = re.compile(r"\n|[。！？]+|(?<![.!?])[.!?]++[\"'”’)\]]*+(?=[^\S\n]++[\"'“‘(\[]?[^\W_a-z])")
_ABBREVIATION = re.compile(
    r"(?:(?:^|[\s(.])(?:[A-Z]|e\.g|i\.e)|\b(?i:al|approx|art|ca|cf|ch|co|corp|dr|eq|figs?|inc|jr|ltd|max|min"
    r"|mrs?|ms|mt|nos?|pp?|prof|ref|rev|sec|sr|st|vol|vs?))\Z"
)
_ITEM_NUMBER = re.compile(r"\s*(?:[Ss]tep )?\d{1,3}(?:\.\d+)*")
_RHETORICAL = "Did you know that "
_LOOK_BACK = 12
_LONGEST_EXCERPT = 50  # words
_TOKEN = re.compile(r"\S+")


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
    return [s for s in every if text[s.end - 1] != "?" or text.startswith(_RHETORICAL, s.start)] or every


def sentences_around(text: str, span: Span) -> Span:
    """The span, widened to whole sentences."""
    touched = [span, *(sentence for sentence in sentences(text) if sentence.overlaps(span))]
    return Span(min(part.start for part in touched), max(part.end for part in touched))


def excerpt(text: str, whole: Span, core: Span) -> Span:
    """`whole`, or if that is too long to take in, the clauses around `core` that fit."""
    tokens = [Span(*token.span()) for token in _TOKEN.finditer(text, *whole)]
    inside = [at for at, token in enumerate(tokens) if token.overlaps(core)]
    if len(tokens) <= _LONGEST_EXCERPT or not inside:
        return whole
    room = max(_LONGEST_EXCERPT, len(inside))
    first = max(0, min(inside[0] - (room - len(inside)) // 2, len(tokens) - room))
    last = first + room - 1
    ends = [-1, *(at for at, token in enumerate(tokens) if text[token.end - 1] in ",;:."), len(tokens) - 1]
    first = min((end + 1 for end in ends if first <= end + 1 <= inside[0]), default=first)
    last = max((end for end in ends if inside[-1] <= end <= last), default=last)
    return Span(tokens[first].start, max(core.end, tokens[last].end - (text[tokens[last].end - 1] in ",;:")))


def trimmed(text: str, span: Span) -> Span:
    inner = span.of(text).lstrip()
    start = span.end - len(inner)
    return Span(start, start + len(inner.rstrip()))


def _is_inside_sentence(text: str, start: int, stop: int) -> bool:
    if stop - start <= _LOOK_BACK and _ITEM_NUMBER.fullmatch(text, start, stop):
        return True
    return _ABBREVIATION.search(text[max(start, stop - _LOOK_BACK) : stop]) is not None
