"""The reader's best span in each of the best passages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askance._ask.candidate import Candidate
from askance._ask.near_miss import near_miss
from askance._ask.wording import Wording
from askance._chunk import Chunk, Span
from askance._language.sentences import sentences, trimmed
from askance._language.terms import STOP_WORDS
from askance._models.read import Reader, TokenScores

_DEPTH = 3
_HOPELESS = 6  # a passage this far behind the best in merit is not read
_MARGIN_WEIGHT = 0.65  # beside the passage's merit; tuned on training questions from three fields
_LONGEST_SPAN = 50  # tokens
_SPANS_TRIED = 20
_WORD = re.compile(r"\w+(?:(?:(?<=\d)[.,:](?=\d)|-(?=\d))\w+)*", re.ASCII)  # 49,31 and E-047 stay whole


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


def read(question: str, wording: Wording, candidates: list[Candidate], reader: Reader) -> list[Reading]:
    """Best first."""
    chosen = [c for c in candidates[:_DEPTH] if c.merit > candidates[0].merit - _HOPELESS]
    texts = [_shown(candidate.chunk, wording) for candidate in chosen]
    scores = reader.read([(_as_written(question, text), text) for text in texts])
    readings = []
    for candidate, text, token_scores in zip(chosen, texts, scores, strict=True):
        spans = list(_likeliest(question, candidate, len(text) - len(candidate.chunk.text), token_scores))
        # Repeating the question is no answer to it, unless it offers a choice.
        fresh = [span for span in spans if wording.echo(span.text) < 1 or " or " in question]
        readings += (fresh or spans)[:1]
    return sorted(readings, key=lambda reading: -reading.candidate.merit - _MARGIN_WEIGHT * reading.margin)


def _shown(chunk: Chunk, wording: Wording) -> str:
    """Titles distract the reader, so it sees them only if they supply part of the question."""
    return (
        chunk.with_context
        if wording.coverage(chunk.with_context) > wording.coverage(chunk.text)
        else chunk.text
    )


def _as_written(question: str, text: str) -> str:
    """The reader learnt from proper sentences, so a lower-case question borrows the text's capitals."""
    if question.islower():
        words = sorted(re.findall(r"\w+", text))  # lower case sorts last, and so wins where both occur
        forms = {word.lower(): word for word in words if word.lower() not in STOP_WORDS}
        question = re.sub(r"\w+", lambda word: forms.get(word[0], word[0]), question)
    return question[0].upper() + question[1:].rstrip("?. ") + "?"


def _likeliest(
    question: str, candidate: Candidate, text_start: int, scores: TokenScores
) -> Iterator[Reading]:
    text = candidate.chunk.text
    starts, ends = (np.array(scores.offsets).reshape(-1, 2) - text_start).T
    allowed = np.zeros(len(starts), dtype=bool)
    for sentence in _sentences_in_play(question, text):
        allowed |= (ends > sentence.start) & (starts < sentence.end)

    length = np.arange(len(starts))[None, :] - np.arange(len(starts))[:, None]
    barred_so_far = np.cumsum(~allowed)
    unbroken = allowed[:, None] & (barred_so_far[:, None] == barred_so_far[None, :])
    first, last = np.nonzero(unbroken & (length >= 0) & (length < _LONGEST_SPAN))
    margins = scores.starts[first] + scores.ends[last]
    shares = np.exp(margins - np.logaddexp.reduce(margins))
    for best in np.argsort(-margins)[:_SPANS_TRIED]:
        span = _whole_words(text, Span(max(int(starts[first[best]]), 0), int(ends[last[best]])))
        if span.start < span.end:
            yield Reading(
                candidate=candidate, span=span, margin=float(margins[best]), share=float(shares[best])
            )


def _sentences_in_play(question: str, text: str) -> list[Span]:
    """In a list of codes, the lines about other codes are out."""
    every = sentences(text)
    return [sentence for sentence in every if not near_miss(question, sentence.of(text))] or every


def _whole_words(text: str, span: Span) -> Span:
    start, end = trimmed(text, span)
    for word in _WORD.finditer(text, max(0, start - 40), end + 40):
        if Span(*word.span()).overlaps(Span(start, end)):
            start, end = min(start, word.start()), max(end, word.end())
    return trimmed(text, Span(start, start + len(text[start:end].rstrip(".,;:"))))
