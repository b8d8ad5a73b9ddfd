"""A PDF has only positioned lines. Heuristics here find its headings, paragraphs, lists and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from askance._formats.blocks import ITEM_MARKER, RECORD, WARNING, Block, heading
from askance._formats.pdf_lines import SOFT_HYPHEN, Line
from askance._formats.pdf_tables import continues_table, table_at
from askance._formats.tables import table_blocks

_BROKEN_WORD = re.compile(rf"\b(\w*){SOFT_HYPHEN} ?(\w*)")
_HEADING_SIZE = 1.12  # times the body's
_LONGEST_HEADING = 160
_PARAGRAPH_GAP = 1.25  # times the usual distance between lines
_RUNNING_SHARE = 0.4  # of the pages
_MARGIN_LINES = 2  # that a running header or footer may take


def layout_blocks(pages: list[list[Line]]) -> list[Block]:
    layout = _Layout(pages)
    return [
        replace(block, page=number) for number, page in enumerate(pages, 1) for block in layout.blocks(page)
    ]


class _Layout:
    """What is usual in this document, against which its lines are judged."""

    def __init__(self, pages: list[list[Line]]) -> None:
        lines = [line for page in pages for line in page]
        places = Counter(line.place for line in lines)
        self._running = {
            place for place, count in places.items() if count >= max(3, _RUNNING_SHARE * len(pages))
        }
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._body_size = sizes.most_common(1)[0][0]
        self._sizes = sorted(sizes, reverse=True)
        wrapped = [
            round(line.ems_below(above), 1) for above, line in pairwise(lines) if line.text[0].islower()
        ]
        leadings = Counter(gap for gap in wrapped if 0.8 < gap < 2.5)
        self._leading = leadings.most_common(1)[0][0] if leadings else 1.3
        self._words = {word for line in lines for word in re.findall(r"\w+(?:-\w+)?", line.text.lower())}
        self._opening = lines[0]
        self._header: Line | None = None  # of the table that the previous page ended in

    def blocks(self, page: list[Line]) -> Iterator[Block]:
        carried, self._header = self._header, None
        prose: list[Line] = []
        at = 0
        while at < len(page):
            if not (table := table_at(page, at)):
                prose.append(page[at])
                at += 1
                continue
            yield from self._prose(prose)
            header, rows = page[at], table.rows
            if carried and at <= _MARGIN_LINES and continues_table(carried, header):
                header, rows = carried, [[segment.text for segment in carried.segments], *rows]
            is_marked = header.is_bold and not page[table.stop - 1].is_bold
            grid = [[self._mend(cell) for cell in row] for row in rows]
            yield from table_blocks(grid, header="marked" if is_marked else "unknown")
            prose, at = [], table.stop
            self._header = header if len(page) - at <= _MARGIN_LINES else None
        yield from self._prose(prose)

    def _prose(self, lines: list[Line]) -> Iterator[Block]:
        starts = [at for at in range(len(lines)) if not at or self._starts_block(lines[at - 1], lines[at])]
        for start, stop in pairwise([*starts, len(lines)]):
            text = self._mend(_unwrap(lines[start:stop]))
            if level := self._heading_level(lines[start], text):
                yield heading(text, level)
            else:
                yield Block("item" if ITEM_MARKER.match(text) else "prose", text)

    def _starts_block(self, above: Line, line: Line) -> bool:
        gap = line.ems_below(above)
        if ITEM_MARKER.match(line.text) or WARNING.match(line.text) or gap > self._leading * _PARAGRAPH_GAP:
            return True
        if line.text[0].islower() or abs(gap) < 0.6:  # a sentence goes on, or a superscript split the line
            return False
        leaves_item = (
            ITEM_MARKER.match(above.text) and above.text.endswith(".") and line.left <= above.left + 1
        )
        return bool(leaves_item) or gap < 0 or (line.size, line.is_bold) != (above.size, above.is_bold)

    def _heading_level(self, first: Line, text: str) -> int | None:
        if len(text) > _LONGEST_HEADING or text.endswith((".", ",", ";")) or len(text) < 2 or text.isdigit():
            return None
        if first.place in self._running and first is not self._opening:  # else it cuts sections at each page
            return None
        is_larger = first.size >= self._body_size * _HEADING_SIZE
        is_stronger = first.is_bold and first.size >= self._body_size and not WARNING.match(text)
        return self._sizes.index(first.size) + 1 if is_larger or is_stronger else None

    def _mend(self, text: str) -> str:
        def join(broken: re.Match[str]) -> str:
            before, after = broken.groups()
            hyphenated = f"{before}-{after}"
            is_one_word = before.isalpha() and after.isalpha() and after.islower()
            return before + after if is_one_word and hyphenated.lower() not in self._words else hyphenated

        return _BROKEN_WORD.sub(join, text).replace(SOFT_HYPHEN, "-")


def _unwrap(lines: list[Line]) -> str:
    """A line that stops well short of the margin was ended on purpose."""
    parts = [lines[0].text]
    for above, line in pairwise(lines):
        margin = max(other.right for other in lines if abs(other.left - above.left) < 3 * above.size)
        first_word = len(line.text.split()[0]) * line.size * 0.7
        is_short = above.right + first_word + line.size < margin and abs(line.ems_below(above)) > 0.6
        are_records = RECORD.match(above.text) and RECORD.match(line.text)
        parts += ["\n" if are_records or (is_short and not line.text[0].islower()) else " ", line.text]
    return "".join(parts)
