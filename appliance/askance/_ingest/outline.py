"""A document's text and tree, and the runs of blocks that no passage may reach beyond."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from askance._chunk import Node, Span
from askance._formats.blocks import Block
from askance._formats.terms import with_terms_marked
from askance._formats.tree import grow, with_contents_marked
from askance._text.sentences import leads_in, sentences

LONGEST_HEADING = 240  # characters of one heading or lead-in that are repeated as context


@dataclass(frozen=True)
class Run:
    """`blocks` are positions in the document, and `headings` the headings and terms above them."""

    blocks: range
    headings: tuple[str, ...]


class Outline:
    def __init__(self, blocks: Sequence[Block]) -> None:
        marked = with_terms_marked(with_contents_marked(blocks))
        # A page of nothing but links must still be found.
        self.blocks = marked if any(block.kind != "menu" for block in marked) else blocks
        self._tree = grow(self.blocks)
        self.text, self.places = _lay_out(self.blocks)
        self._ends = list(range(1, len(blocks) + 1))
        for at, (_, parent) in reversed(list(enumerate(self._tree))):
            if parent is not None:
                self._ends[parent] = max(self._ends[parent], self._ends[at])

    def runs(self) -> Iterator[Run]:
        """A section, a term with its definition, or a row, as far as it is on one page."""
        owners: list[int | None] = []
        for at, (kind, parent) in enumerate(self._tree):
            owners.append(at if kind in ("heading", "term") else None if parent is None else owners[parent])
        has_text = any(block.kind != "menu" for block in self.blocks)

        def key(at: int) -> tuple[object, ...]:
            block = self.blocks[at]
            return owners[at], block.page, block.caption, block.kind == "row" and at + 1, block.kind == "menu"

        for _, group in groupby(range(len(self.blocks)), key):
            first, *others = group
            is_menu = self.blocks[first].kind == "menu" and has_text
            if not is_menu and (others or not self._lives_on_as_context(first)):
                yield Run(range(first, first + 1 + len(others)), self._headings(first))

    def branch(self, at: int, within: range) -> range:
        """A block and its descendants."""
        return range(at, min(self._ends[at], within.stop))

    def node(self, at: int, chunk: Span) -> Node:
        start, end = self.places[at]
        span = Span(max(start, chunk.start) - chunk.start, min(end, chunk.end) - chunk.start)
        return Node(at, self._tree[at].parent, self._tree[at].kind, span)

    def lead_in(self, at: int) -> str:
        """The sentence that governs a block, for a passage that begins without it."""
        parent = self._tree[at].parent
        if parent is None or self._tree[parent].kind in ("heading", "term"):
            return ""
        text = self.blocks[parent].text[-LONGEST_HEADING:]
        last = sentences(text)[-1].of(text)
        return last if leads_in(last) else ""

    def _headings(self, at: int) -> tuple[str, ...]:
        path, above = [caption] if (caption := self.blocks[at].caption) else [], at
        while True:
            kind, parent = self._tree[above]
            path += [self.blocks[above].text.replace("\n", ", ")] if kind in ("heading", "term") else []
            if parent is None:
                return tuple(reversed(path))
            above = parent

    def _lives_on_as_context(self, at: int) -> bool:
        """A heading with only a table, terms or subsections under it is no passage by itself."""
        block = self.blocks[at]
        has_more = any(self.blocks[each].kind != "menu" for each in range(at + 1, self._ends[at]))
        return block.kind == "heading" and len(block.text) <= LONGEST_HEADING and has_more


def _lay_out(blocks: Sequence[Block]) -> tuple[str, list[Span]]:
    parts, places, end = [], [], 0
    for previous, block in zip([None, *blocks], blocks, strict=False):
        is_tight = previous and previous.kind == block.kind and block.kind in ("item", "row", "menu")
        gap = "" if previous is None else "\n" if is_tight else "\n\n"
        parts += [gap, block.text]
        places.append(Span(end + len(gap), end + len(gap) + len(block.text)))
        end = places[-1].end
    return "".join(parts), places
