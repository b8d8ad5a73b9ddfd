"""The reader's best span in each of the best passages."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from askance._chunk import Chunk, Span, StoredChunk
from askance._models.read import TokenScores
from askance._qa.candidate import Candidate
from askance._qa.cells import open_cells
from askance._qa.question import Wording
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._text.near_miss import near_miss
from askance._text.quantities import with_unit
from askance._text.sentences import sentences, statements, trimmed
from askance._text.terms import STOP_WORDS

_LONGEST_SPAN = 50  # tokens
_SPANS_TRIED = 20
_WORD = re.compile(r"\w+(?:(?:(?<=\d)[.,:](?=\d)|-(?=\d))\w+)*", re.ASCII)  # 49,31 and E-047 stay whole
_LONGEST_SUBJECT = 80


@dataclass(frozen=True, kw_only=True)
class Reading:
    """One possible answer: a span of a candidate's text."""

    candidate: Candidate
    span: Span
    margin: float  # its logit over that of "no answer here"
    share: float  # its probability among the spans of this passage
    sentence_lead: float  # the log-odds that the answer is in its sentence, and not elsewhere in the passage

    @property
    def score(self) -> float:
        return self.candidate.score + SETTINGS.margin_weight * self.margin

    @property
    def text(self) -> str:
        return self.span.of(self.candidate.chunk.text)


@dataclass(frozen=True)
class Region:
    """A part of the chunk's text that an answer may lie in, and how far it has moved in the presentation."""

    span: Span
    shift: int


@dataclass(frozen=True)
class Presentation:
    question: str
    text: str
    regions: list[Region]


def read(state: State, candidates: Sequence[Candidate], words: float = math.inf) -> list[Reading]:
    """The best span of each, best first. Of a passage, the likeliest sentences are read, up to `words`."""
    question, wording = state.question.text, state.wording
    seen = state.once(("read", question, words), dict[StoredChunk, list[Reading]])
    unread = [candidate for candidate in candidates if candidate.chunk not in seen]
    shown = [_present(question, wording, candidate, words) for candidate in unread]
    scores = state.pack.reader.read([(presentation.question, presentation.text) for presentation in shown])
    for candidate, presentation, token_scores in zip(unread, shown, scores, strict=True):
        seen[candidate.chunk] = _best(
            question, wording, _likeliest(candidate, presentation.regions, token_scores)
        )
    state.trace.opened((candidate.chunk for candidate in unread), "read")
    readings = [replace(reading, candidate=each) for each in candidates for reading in seen[each.chunk]]
    return sorted(readings, key=lambda reading: -reading.score)


def read_together(state: State, chosen: Sequence[Candidate]) -> list[Reading]:
    """The same, but the reader sees the passages as one text."""
    question, wording = state.question.text, state.wording
    state.trace.opened((candidate.chunk for candidate in chosen), "read")
    shown = [_present(question, wording, candidate, math.inf) for candidate in chosen]
    (scores,) = state.pack.reader.read(
        [(shown[0].question, " ".join(presentation.text for presentation in shown))]
    )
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


def _present(question: str, wording: Wording, candidate: Candidate, words: float) -> Presentation:
    """As the reader sees them. It learnt from plain, well-formed sentences."""
    chunk, parts = candidate.chunk, _likely_parts(candidate, words)
    shown = " ".join(part.of(chunk.text) for part in parts)
    # Titles distract the reader, so it sees them only if they supply part of the question.
    needs_context = wording.coverage(f"{chunk.context} {shown}") > wording.coverage(shown)
    lead = f"{chunk.context}\n" if needs_context else ""
    text, regions = _row(lead, chunk, wording) if chunk.cells else _prose(lead, chunk, parts, question)
    return Presentation(_as_written(question, text), text, regions)


def _likely_parts(candidate: Candidate, words: float) -> list[Span]:
    """The reader is the costliest model, so it is spared the sentences that the selector likes least."""
    text = candidate.chunk.text
    if not candidate.selection or candidate.chunk.cells:
        return [Span(0, len(text))]
    logits = candidate.unit_logits.items()

    def liking(sentence: Span) -> float:
        return max((logit for unit, logit in logits if unit.span.overlaps(sentence)), default=-math.inf)

    ranked = sorted(sentences(text), key=liking, reverse=True)
    before = accumulate((len(sentence.of(text).split()) for sentence in ranked), initial=0)
    parts: list[Span] = []
    for start, end in sorted(s for s, count in zip(ranked, before, strict=False) if count < words):
        is_next = parts and not text[parts[-1].end : start].strip()
        parts.append(Span(parts.pop().start if is_next else start, end))
    return parts


def _prose(lead: str, chunk: Chunk, parts: Sequence[Span], question: str) -> tuple[str, list[Region]]:
    """An answer lies within one sentence, and not in one about another code or model than was asked about."""
    text, every = lead, list[Region]()
    for part in parts:
        every += [Region(s, len(text) - part.start) for s in statements(chunk.text) if s.overlaps(part)]
        text += f"{part.of(chunk.text)} "
    in_play = [region for region in every if not near_miss(question, region.span.of(chunk.text))]
    return text.rstrip(), in_play or every


def _row(lead: str, row: Chunk, wording: Wording) -> tuple[str, list[Region]]:
    """A sentence for each cell, such as "The shelf of Drive belt is C1"."""
    wanted = open_cells(row, wording) or list(row.cells)
    given = [cell for cell in row.cells if cell not in wanted] or [row.cells[0]]
    subject = ", ".join(cell.value.of(row.text) for cell in given)[:_LONGEST_SUBJECT]
    text, regions = lead, []
    for cell in row.cells:
        if cell.header == subject:
            text += f"{subject} means "
        elif cell.header:
            text += (
                f"The {cell.header.lower()} is "
                if cell in given
                else f"The {cell.header.lower()} of {subject} is "
            )
        regions += [Region(cell.value, len(text) - cell.value.start)] if cell in wanted else []
        text += f"{cell.value.of(row.text)}. "
    return text.rstrip(), regions


def _as_written(question: str, text: str) -> str:
    """A question typed in lower case borrows the text's capitals."""
    if question.islower():
        words = sorted(re.findall(r"\w+", text))  # lower case sorts last, and so wins where both occur
        forms = {word.lower(): word for word in words if word.lower() not in STOP_WORDS}
        question = re.sub(r"\w+", lambda word: forms.get(word[0], word[0]), question)
    return question[0].upper() + question[1:].rstrip("?. ") + "?"
