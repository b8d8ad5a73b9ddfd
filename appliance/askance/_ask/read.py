"""The reader's likeliest spans in the best passages."""

import re
from dataclasses import dataclass

import numpy as np

from askance._ask.candidate import Candidate
from askance._ask.near_miss import near_miss
from askance._chunk import Span
from askance._language.sentences import sentences, trimmed
from askance._language.terms import STOP_WORDS
from askance._models.read import Reader, TokenScores

_DEPTH = 3
_HOPELESS = 6  # a passage this far behind the best in merit is not read
_LONGEST_SPAN = 50  # tokens
_SPANS_PER_PASSAGE = 12
_WORD = re.compile(r"\w+(?:(?:(?<=\d)[.,:](?=\d)|-)\w+)*")  # 49,31 and E-047 are never cut in two


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One possible answer: a span of a candidate's text."""

    candidate: Candidate
    span: Span
    margin: float  # its logit over that of "no answer here"
    share: float  # its probability among the spans of this passage

    @property
    def text(self) -> str:
        return self.span.of(self.candidate.chunk.text)


def read(question: str, candidates: list[Candidate], reader: Reader) -> list[Reading]:
    chosen = [
        candidate for candidate in candidates[:_DEPTH] if candidate.merit > candidates[0].merit - _HOPELESS
    ]
    texts = [candidate.chunk.with_context for candidate in chosen]
    scores = reader.read([(_as_written(question, text), text) for text in texts])
    return [reading for pair in zip(chosen, scores, strict=True) for reading in _readings(question, *pair)]


def _as_written(question: str, text: str) -> str:
    """The reader learnt from proper sentences, so a lower-case question borrows the text's capitals."""
    if question.islower():
        forms = {
            word.lower(): word for word in sorted(re.findall(r"\w+", text)) if word.lower() not in STOP_WORDS
        }
        question = re.sub(r"\w+", lambda word: forms.get(word[0], word[0]), question)
    return question[0].upper() + question[1:].rstrip("?. ") + "?"


def _readings(question: str, candidate: Candidate, scores: TokenScores) -> list[Reading]:
    text = candidate.chunk.text
    shift = len(candidate.chunk.with_context) - len(text)
    starts, ends = (np.array(scores.offsets).reshape(-1, 2) - shift).T
    allowed = np.zeros(len(starts), dtype=bool)
    for sentence in _sentences_in_play(question, text):
        allowed |= (ends > sentence.start) & (starts < sentence.end)

    length = np.arange(len(starts))[None, :] - np.arange(len(starts))[:, None]
    barred_so_far = np.cumsum(~allowed)
    unbroken = allowed[:, None] & (barred_so_far[:, None] == barred_so_far[None, :])
    first, last = np.nonzero(unbroken & (length >= 0) & (length < _LONGEST_SPAN))
    margins = scores.starts[first] + scores.ends[last]
    total = np.logaddexp.reduce(margins)

    readings: dict[Span, Reading] = {}
    for best in np.argsort(-margins)[: 3 * _SPANS_PER_PASSAGE]:
        span = _whole_words(text, Span(max(int(starts[first[best]]), 0), int(ends[last[best]])))
        if span.start < span.end and span not in readings:
            share = float(np.exp(margins[best] - total))
            readings[span] = Reading(candidate=candidate, span=span, margin=float(margins[best]), share=share)
    return list(readings.values())[:_SPANS_PER_PASSAGE]


def _sentences_in_play(question: str, text: str) -> list[Span]:
    """In a list of codes, the lines about other codes are out."""
    every = sentences(text)
    return [sentence for sentence in every if not near_miss(question, sentence.of(text))] or every


def _whole_words(text: str, span: Span) -> Span:
    start, end = trimmed(text, span)
    for word in _WORD.finditer(text, max(0, start - 40), end + 40):
        if word[0].isascii() and Span(*word.span()).overlaps(Span(start, end)):
            start, end = min(start, word.start()), max(end, word.end())
    return trimmed(text, Span(start, start + len(text[start:end].rstrip(".,;:"))))
