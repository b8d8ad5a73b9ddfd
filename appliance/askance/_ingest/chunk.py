"""Cuts a document into passages that follow its structure and fit the embedder."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from askance._chunk import SECTION_SEPARATOR, Cell, Chunk, Span
from askance._formats.blocks import Block
from askance._ingest.outline import Run, outline
from askance._language.sentences import sentences, trimmed

# Raise this whenever the same blocks give other chunks. `add` reads files anew, and calibrations go stale.
VERSION = 1

_LONGEST_PASSAGE = 256  # tokens; more blurs a vector and slows every question
_LONGEST_HEADING = 240  # characters of one heading that are repeated as context
_LONGEST_TOKEN = 20  # characters

TokenOffsets = Callable[[str], list[tuple[int, int]]]
_Sized = tuple[Span, int]  # a span and its number of tokens


@dataclass(frozen=True)
class Chunker:
    token_offsets: TokenOffsets
    room: int

    def split(self, title: str, blocks: Sequence[Block]) -> tuple[str, list[Chunk]]:
        """The document's text, and chunks that between them hold all of it."""
        text, places = _lay_out(blocks)
        runs = list(outline(blocks))
        chunks: list[Chunk] = []
        for run, following in zip(runs, [*runs[1:], None], strict=False):
            if not _lives_on_as_context(run, following, blocks):
                chunks += self._chunks(run, title, text, [(blocks[at], places[at]) for at in run.blocks])
        return text, chunks

    def _chunks(self, run: Run, title: str, text: str, placed: list[tuple[Block, Span]]) -> Iterator[Chunk]:
        opener, opener_place = placed[0]
        has_heading = opener.kind == "heading"
        section = _path(run.headings, title)
        context = _context(title, section)
        # A chunk that opens with its heading does not need it twice.
        first_context = (
            _context(title, _path(run.headings[:-1], title), opener.text) if has_heading else context
        )
        limit = min(self.room, _LONGEST_PASSAGE)
        budget = max(limit - len(self.token_offsets(context)), limit // 2)
        for page, on_page in groupby(placed, lambda pair: pair[0].page):
            paragraphs = [place for _, place in on_page]
            if has_heading and paragraphs[0] == opener_place and len(paragraphs) > 1:
                paragraphs[:2] = [Span(opener_place.start, paragraphs[1].end)]
            for span in self._pack(text, paragraphs, budget):
                opens = has_heading and span.start == opener_place.start
                yield Chunk(
                    text=span.of(text),
                    context=first_context if opens else context,
                    section=section or None,
                    page=page,
                    kind=run.kind,
                    body=min(len(opener.text), span.end - span.start) if opens else 0,
                    unit=run.blocks.start if run.kind == "list" else None,
                    cells=tuple(_cells_within(opener.cells, opener_place.start, span)),
                )

    def _pack(self, text: str, paragraphs: list[Span], budget: int) -> list[Span]:
        """Whole paragraphs where they fit, else whole sentences, else whole words."""
        parts: list[_Sized] = []
        for paragraph in paragraphs:
            starts = self._token_starts(text, paragraph)
            if len(starts) <= budget:
                parts.append((paragraph, len(starts)))
                continue
            pieces = [
                piece
                for start, end in sentences(paragraph.of(text))
                for piece in _cut(text, Span(paragraph.start + start, paragraph.start + end), starts, budget)
            ]
            # Even parts, so that a paragraph just over the limit leaves no scrap.
            parts += _merge(pieces, budget, enough=len(starts) / math.ceil(len(starts) / budget))
        return [span for span, _ in _merge(parts, budget, enough=budget)]

    def _token_starts(self, text: str, span: Span) -> list[int]:
        """A hex dump can be one unknown token here and thousands to the reader, so length counts too."""
        starts = [span.start + start for start, _ in self.token_offsets(span.of(text))]
        return [
            at
            for start, end in pairwise([*starts, span.end])
            for at in range(start, max(end, start + 1), _LONGEST_TOKEN)
        ]


def _lay_out(blocks: Sequence[Block]) -> tuple[str, list[Span]]:
    parts, places, end = [], [], 0
    for previous, block in zip([None, *blocks], blocks, strict=False):
        is_tight = previous and previous.kind == block.kind and block.kind in ("item", "row")
        gap = "" if previous is None else "\n" if is_tight else "\n\n"
        parts += [gap, block.text]
        places.append(Span(end + len(gap), end + len(gap) + len(block.text)))
        end = places[-1].end
    return "".join(parts), places


def _lives_on_as_context(run: Run, following: Run | None, blocks: Sequence[Block]) -> bool:
    """A heading with only a table or subsections under it is no passage by itself."""
    first = blocks[run.blocks.start]
    if (
        following is None
        or len(run.blocks) > 1
        or first.kind != "heading"
        or len(first.text) > _LONGEST_HEADING
    ):
        return False
    is_subsection = len(following.headings) > len(run.headings) and following.headings[:-1] == run.headings
    return is_subsection or following.kind == "row"


def _path(headings: Sequence[str], title: str) -> str:
    return SECTION_SEPARATOR.join(heading[:_LONGEST_HEADING] for heading in headings if heading != title)


def _context(title: str, section: str, already_shown: str | None = None) -> str:
    return "\n".join(part for part in (title != already_shown and title[:_LONGEST_HEADING], section) if part)


def _cut(text: str, sentence: Span, token_starts: list[int], budget: int) -> Iterator[_Sized]:
    first, stop = bisect_left(token_starts, sentence.start), bisect_left(token_starts, sentence.end)
    start = sentence.start
    while stop - first > budget:
        latest = range(first + budget, first + budget // 2, -1)
        cut = next((at for at in latest if text[token_starts[at] - 1].isspace()), first + budget)
        if (piece := trimmed(text, Span(start, token_starts[cut]))).start < piece.end:
            yield piece, cut - first
        first, start = cut, token_starts[cut]
    yield trimmed(text, Span(start, sentence.end)), stop - first


def _merge(parts: list[_Sized], budget: int, *, enough: float) -> list[_Sized]:
    merged: list[_Sized] = []
    for span, size in parts:
        if merged and merged[-1][1] < enough and merged[-1][1] + size <= budget:
            merged[-1] = Span(merged[-1][0].start, span.end), merged[-1][1] + size
        else:
            merged.append((span, size))
    return merged


def _cells_within(cells: Sequence[Cell], row_start: int, chunk: Span) -> Iterator[Cell]:
    shift, length = row_start - chunk.start, chunk.end - chunk.start
    for header, (start, end) in cells:
        if (value := Span(max(start + shift, 0), min(end + shift, length))).start < value.end:
            yield Cell(header, value)
