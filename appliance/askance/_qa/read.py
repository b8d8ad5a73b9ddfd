"""The reader's best span in each of the best passages."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from askance._chunk import Span
from askance._models.read import Reader, TokenScores
from askance._qa.candidate import Candidate
from askance._qa.present import Region, present
from askance._qa.wording import Wording
from askance._text.quantities import with_unit
from askance._text.sentences import trimmed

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
    sentence_lead: float  # the log-odds that the answer is in its sentence, and not elsewhere in the passage

    @property
    def merit(self) -> float:
        return self.candidate.merit + _MARGIN_WEIGHT * self.margin

    @property
    def text(self) -> str:
        return self.span.of(self.candidate.chunk.text)

    def of(self, candidate: Candidate) -> "Reading":
        """The same span, now that more is known of its passage."""
        return replace(self, candidate=candidate)


def read(question: str, wording: Wording, chosen: list[Candidate], reader: Reader) -> list[Reading]:
    """Best first."""
    shown = [present(question, wording, candidate.chunk) for candidate in chosen]
    scores = reader.read([(presentation.question, presentation.text) for presentation in shown])
    readings = []
    for candidate, presentation, token_scores in zip(chosen, shown, scores, strict=True):
        readings += _best(question, wording, _likeliest(candidate, presentation.regions, token_scores))
    return sorted(readings, key=lambda reading: -reading.merit)


def read_together(question: str, wording: Wording, chosen: list[Candidate], reader: Reader) -> list[Reading]:
    """The same, but the reader sees the passages as one text."""
    shown = [present(question, wording, candidate.chunk) for candidate in chosen]
    (scores,) = reader.read([(shown[0].question, " ".join(presentation.text for presentation in shown))])
    readings, start = [], 0
    for candidate, presentation in zip(chosen, shown, strict=True):
        regions = [replace(region, shift=region.shift + start) for region in presentation.regions]
        readings += _best(question, wording, _likeliest(candidate, regions, scores))
        start += len(presentation.text) + 1
    return sorted(readings, key=lambda reading: -reading.margin)


def _best(question: str, wording: Wording, likeliest: Iterator[Reading]) -> list[Reading]:
    """One at most. Repeating the question is no answer to it, unless it offers a choice."""
    echoes = []
    for reading in likeliest:
        if wording.echo(reading.text) < 1 or " or " in question:
            return [reading]
        echoes.append(reading)
    return echoes[:1]


def _likeliest(candidate: Candidate, regions: list[Region], scores: TokenScores) -> Iterator[Reading]:
    starts, ends = np.array(scores.offsets).reshape(-1, 2).T
    region_of = np.full(len(starts), -1)
    for number, region in enumerate(regions):
        start, end = region.span
        region_of[(ends > start + region.shift) & (starts < end + region.shift)] = number

    first = np.repeat(np.flatnonzero(region_of >= 0), _LONGEST_SPAN)
    last = first + np.arange(len(first)) % _LONGEST_SPAN
    in_one_region = region_of[first] == np.pad(region_of, (0, _LONGEST_SPAN), constant_values=-1)[last]
    first, last = first[in_one_region], last[in_one_region]
    margins = scores.starts[first] + scores.ends[last]
    shares = np.exp(margins - np.logaddexp.reduce(margins))
    for best in np.argsort(-margins)[:_SPANS_TRIED]:
        region, is_inside = regions[region_of[first[best]]], region_of[first] == region_of[first[best]]
        start, end = int(starts[first[best]]) - region.shift, int(ends[last[best]]) - region.shift
        span = _tidied(candidate.chunk.text, Span(max(start, region.span.start), min(end, region.span.end)))
        if span.start < span.end:
            yield Reading(
                candidate=candidate,
                span=with_unit(candidate.chunk.text, span),
                margin=float(margins[best]),
                share=float(shares[best]),
                sentence_lead=math.log((shares[is_inside].sum() + 1e-9) / (shares[~is_inside].sum() + 1e-9)),
            )


def _tidied(text: str, span: Span) -> Span:
    """With whole words, its bracket closed, and no punctuation at its end."""
    start, end = trimmed(text, span)
    for word in _WORD.finditer(text, max(0, start - 40), end + 40):
        if Span(*word.span()).overlaps(Span(start, end)):
            start, end = min(start, word.start()), max(end, word.end())
    if text.count("(", start, end) > text.count(")", start, end) and text.startswith(")", end):
        end += 1
    return trimmed(text, Span(start, start + len(text[start:end].rstrip(".,;:"))))
