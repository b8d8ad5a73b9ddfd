"""Cuts a document into passages that follow its tree and fit the embedder."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from askance._chunk import SECTION_SEPARATOR, Cell, Chunk, Span
from askance._formats.blocks import Block
from askance._ingest.outline import LONGEST_HEADING, Outline, Run
from askance._text.sentences import sentences, trimmed

# Raise this whenever the same blocks give other chunks. `add` reads files anew, and calibrations go stale.
VERSION = 2

_LONGEST_PASSAGE = 256  # tokens; more blurs a vector and slows every question
_LONGEST_TOKEN = 20  # characters

TokenOffsets = Callable[[str], list[tuple[int, int]]]
_Sized = tuple[Span, int]  # a span and its number of tokens


@dataclass(frozen=True)
class Chunker:
    token_offsets: TokenOffsets
    room: int

    def split(self, title: str, blocks: Sequence[Block]) -> tuple[str, list[Chunk]]:
        """The document's text, and chunks that between them hold all of it but its menus."""
        outline = Outline(blocks)
        return outline.text, [chunk for run in outline.runs() for chunk in self._chunks(outline, run, title)]

    def _chunks(self, outline: Outline, run: Run, title: str) -> Iterator[Chunk]:
        starts = [outline.places[at].start for at in run.blocks]
        opener, section = outline.blocks[run.blocks[0]], _path(run.headings, title)
        limit = min(self.room, _LONGEST_PASSAGE)
        lead_in = max(map(outline.lead_in, run.blocks), key=len)
        budget = max(limit - len(self._starts(f"{title} {section} {lead_in}")), limit // 2)
        for span in self._pack(outline, run.blocks, budget):
            held = run.blocks[bisect_right(starts, span.start) - 1 : bisect_left(starts, span.end)]
            # A chunk that opens with its heading does not need it twice.
            opens = opener.kind in ("heading", "term") and span.start == starts[0]
            above = _path(run.headings[:-1], title) if opens else section
            shown_title = "" if opens and title == opener.text else title[:LONGEST_HEADING]
            is_list = sum(outline.blocks[at].kind == "item" for at in held) > 1
            lead_in = outline.lead_in(held[0])
            if lead_in and len(self._starts(f"{title} {section} {lead_in} {span.of(outline.text)}")) > limit:
                lead_in = ""
            yield Chunk(
                text=span.of(outline.text),
                context="\n".join(filter(None, (shown_title, above, lead_in))),
                section=section or None,
                page=opener.page,
                kind="row" if opener.kind == "row" else "list" if is_list else "prose",
                body=min(len(opener.text), span.end - span.start)
                if opens and opener.kind == "heading"
                else 0,
                nodes=tuple(outline.node(at, span) for at in held),
                cells=tuple(_cells_within(opener.cells, starts[0], span)),
            )

    def _pack(self, outline: Outline, blocks: range, budget: int) -> list[Span]:
        """Whole branches where they fit, else whole paragraphs, else whole sentences, else whole words."""
        pieces = {at: self._pieces(outline.text, outline.places[at], budget) for at in blocks}
        parts: list[_Sized] = []
        at = blocks.start
        while at < blocks.stop:
            branch = [piece for each in outline.branch(at, blocks) for piece in pieces[each]]
            fits = sum(size for _, size in branch) <= budget and outline.blocks[at].kind != "heading"
            parts += _merge(branch, budget, enough=budget) if fits else pieces[at]
            at = outline.branch(at, blocks).stop if fits else at + 1
        if outline.blocks[blocks.start].kind in ("heading", "term") and len(pieces[blocks.start]) == 1:
            parts[:2] = _merge(parts[:2], 2 * budget if parts[0][1] < budget / 4 else budget, enough=budget)
        return [span for span, _ in _merge(parts, budget, enough=budget)]

    def _pieces(self, text: str, paragraph: Span, budget: int) -> list[_Sized]:
        starts = [paragraph.start + start for start in self._starts(paragraph.of(text))]
        if len(starts) <= budget:
            return [(paragraph, len(starts))]
        pieces = [
            piece
            for start, end in sentences(paragraph.of(text))
            for piece in _cut(text, Span(paragraph.start + start, paragraph.start + end), starts, budget)
        ]
        # Even parts, so that a paragraph just over the limit leaves no scrap.
        return _merge(pieces, budget, enough=len(starts) / math.ceil(len(starts) / budget))

    def _starts(self, text: str) -> list[int]:
        """A hex dump can be one unknown token here and thousands to the reader, so length counts too."""
        starts = [start for start, _ in self.token_offsets(text)]
        return [
            at
            for start, end in pairwise([*starts, len(text)])
            for at in range(start, max(end, start + 1), _LONGEST_TOKEN)
        ]


def _path(headings: Sequence[str], title: str) -> str:
    return SECTION_SEPARATOR.join(heading[:LONGEST_HEADING] for heading in headings if heading != title)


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
    for header, (start, end), column in cells:
        if (value := Span(max(start + shift, 0), min(end + shift, length))).start < value.end:
            yield Cell(header, value, column)
