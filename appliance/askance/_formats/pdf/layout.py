"""A page has only positioned text. Heuristics here find its headings, paragraphs, lists and tables."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from askance._formats import pulse
from askance._formats.blocks import (
    CLAUSE_NUMBER,
    ITEM_MARKER,
    RECORD,
    WARNING,
    Block,
    Parsed,
    heading,
    opening_heading,
)
from askance._formats.pdf.columns import columns
from askance._formats.pdf.flow import CAPTION, Piece, with_whole_sentences
from askance._formats.pdf.lines import (
    FULL_LINE,
    SOFT_HYPHEN,
    UNSPACED_SCRIPT,
    Line,
    Page,
    Table,
    body_size,
    run_on,
)
from askance._formats.pdf.margins import without_margins
from askance._formats.pdf.tables import table_at
from askance._formats.tables import table_blocks
from askance._text.terms import STOP_WORDS

_BROKEN_WORD = re.compile(rf"\b(\w*){SOFT_HYPHEN}(\w*)")
_CUT_WORD = re.compile(rf"\b\w++(?:{FULL_LINE}\w+){{1,4}}")
_LONG_WORD = 12  # letters
_CONTENTS_ENTRY = re.compile(r"(?: ?\.){5,} ?(?=\w{1,6}$)")
_PART_OF_A_NAME = re.compile(r"[A-Z][a-z]+ [A-Z]")  # "Attention" in "Special Attention Bulletin"
_HEADING_SIZE = 1.12  # times the body's
_LONGEST_HEADING = 160
_PARAGRAPH_GAP = 1.25  # times the usual distance between lines
_BLANK_LINE_IN_CODE = 3  # ems between two lines that may have one between them
_SMALLEST_HEADING = 0.88  # times the body's size; a sans serif face is set smaller, to look as large
_LINES_BESIDE_BREAK = 1  # that may stand between a table and the break that it crosses


def laid_out(pages: list[Page]) -> Parsed:
    """The pages' blocks in reading order, with the page numbers printed on them as their labels."""
    pages, labels = without_margins(pages)
    regions = []
    for page in pages:
        regions.append(list(columns(page.segments)))
        pulse.beat()
    layout = _Layout([line for page in regions for region in page for line in region], body_size(pages))
    pieces = []
    for number, page in enumerate(pages, 1):
        on_page = [piece for region in regions[number - 1] for piece in layout.pieces(region)]
        on_page += [Piece(Block("prose", segment.text)) for segment in page.turned]
        on_page += map(Piece, page.asides)
        pieces += [replace(piece, block=replace(piece.block, page=number)) for piece in on_page]
        pulse.beat()
    blocks = [
        block if block.cells else replace(block, text=layout.mend(block.text))
        for block in with_whole_sentences(pieces)
    ]
    return Parsed(blocks, opening_heading(blocks), page_labels=differing(labels))


def differing(labels: dict[int, str]) -> dict[int, str]:
    return {number: label for number, label in labels.items() if label and label != str(number)}


class _Layout:
    """What is usual in this document, against which its lines are judged."""

    def __init__(self, lines: list[Line], body: float) -> None:
        self._body_size = body
        self._sizes = sorted({line.size for line in lines}, reverse=True)
        wrapped = [
            round(line.ems_below(above), 1)
            for above, line in pairwise(lines)
            if line.text[:1].islower() or (UNSPACED_SCRIPT.match(line.text) and line.size == body)
        ]
        leadings = Counter(gap for gap in wrapped if 0.8 < gap < 2.5)
        self._leading = leadings.most_common(1)[0][0] if leadings else 1.3
        self._words = {word for line in lines for word in re.findall(r"(?=\b(\w+-\w+))", line.text.lower())}
        cells = (cell for line in lines if line.table for row in line.table.rows for cell in row)
        whole = _CUT_WORD.sub("", " ".join([*(line.text for line in lines), *cells]))
        self._vocabulary = set(re.findall(r"\w+", whole.lower()))
        typed = sum(len(line.text) for line in lines if line.is_typed)
        self._sets_code_apart = 2 * typed < sum(len(line.text) for line in lines)
        self._carried: Table | None = None  # the table that the previous column or page ended in

    def pieces(self, region: list[Line]) -> Iterator[Piece]:
        carried, self._carried = self._carried, None
        margin = max(line.right for line in region)
        done = at = 0
        while at < len(region):
            goes_on = at == 0 or (at <= _LINES_BESIDE_BREAK and "continued" in region[0].text.lower())
            if not (found := table_at(region, at, carried if goes_on else None)):
                at += 1
                continue
            yield from self._prose(region[done:at], margin, opens=not done)
            table, at = found
            grid = [[type(cell)(self.mend(self._rejoined(cell))) for cell in row] for row in table.rows]
            blocks = table_blocks(grid, header="marked" if table.has_marked_header else "unknown")
            yield from map(Piece, blocks)
            done = at
            has_header = any(
                cell.header in grid[0] for block in blocks[-1:] for cell in block.cells if cell.header
            )
            self._carried = table if has_header and len(region) - at <= _LINES_BESIDE_BREAK else None
        yield from self._prose(region[done:], margin, opens=not done or region[0].table is not None)

    def mend(self, text: str) -> str:
        def join(broken: re.Match[str]) -> str:
            before, after = broken.groups()
            hyphenated = f"{before}-{after}"
            is_one_word = len(before) > 1 and (before + after).isalpha() and after.islower()
            is_one_word |= (
                before.isupper() and after.isupper() and (before + after).isalpha() and len(after) > 3
            )
            return before + after if is_one_word and hyphenated.lower() not in self._words else hyphenated

        return _BROKEN_WORD.sub(join, text).replace(SOFT_HYPHEN, "-") if SOFT_HYPHEN in text else text

    def _rejoined(self, cell: str) -> str:
        """A narrow cell breaks a word without a hyphen. The document's other words tell that from a space."""

        def join(cut: re.Match[str]) -> str:
            first, *_, last = parts = cut[0].split(FULL_LINE)
            if "".join(parts).lower() in self._vocabulary:
                return "".join(parts)
            if len(parts) > 2:
                return f"{self._rejoined(FULL_LINE.join(parts[:-1]))} {last}"
            are_words = not self._vocabulary.isdisjoint((first.lower(), last)) or last in STOP_WORDS
            is_scrap = first.isalpha() and last.islower() and (len(last) < 3 or len(first) >= _LONG_WORD)
            return "".join(parts) if is_scrap and not are_words else " ".join(parts)

        return _CUT_WORD.sub(join, cell).replace(FULL_LINE, " ") if FULL_LINE in cell else cell

    def _prose(self, lines: list[Line], margin: float, *, opens: bool) -> Iterator[Piece]:
        starts = [at for at in range(len(lines)) if not at or self._starts_block(lines, at, margin)]
        for start, stop in pairwise([*starts, len(lines)]):
            paragraph, text = lines[start:stop], _CONTENTS_ENTRY.sub(" … ", _unwrap(lines[start:stop]))
            first, last = paragraph[0], paragraph[-1]
            indent = min(line.left for line in paragraph) / self._body_size
            if level := self._heading_level(paragraph, text):
                yield Piece(heading(text.replace("\n", " "), level), first.size)
            elif all(map(self._is_code, paragraph)):
                code = "\n".join(line.text for line in paragraph)
                yield Piece(Block("code", code, indent=indent), first.size)
            else:
                yield Piece(
                    Block("item" if ITEM_MARKER.match(text) else "prose", text, indent=indent),
                    first.size,
                    opens_column=opens,
                    fills_last_line=len(paragraph) > 1 and margin - last.right < 5 * last.size,
                )
            opens = opens and (first.size < self._body_size or CAPTION.match(text) is not None)

    def _is_code(self, line: Line) -> bool:
        return self._sets_code_apart and line.is_typed

    def _starts_block(self, lines: list[Line], at: int, margin: float) -> bool:
        above, line = lines[at - 1], lines[at]
        gap = line.ems_below(above)
        if self._is_code(above) and self._is_code(line):
            return gap > _BLANK_LINE_IN_CODE
        opens_code = self._is_code(line) and above.text.endswith(":")
        if opens_code or ITEM_MARKER.match(line.text) or _CONTENTS_ENTRY.search(above.text):
            return True
        is_large = line.size == above.size >= self._body_size * _HEADING_SIZE
        has_ended = above.text.rstrip("\"'”’)").endswith((".", "!", "?", ":", "。"))
        is_wrapped = not has_ended and margin - above.right < 5 * line.size
        if CLAUSE_NUMBER.match(line.text) and (not is_wrapped or line.segments[1:]):
            return True
        if WARNING.match(line.text) and not (is_wrapped and _PART_OF_A_NAME.match(line.text)):
            return True
        goes_on = line.text[0].islower()
        if gap > max(self._leading * _PARAGRAPH_GAP, 1.6 if is_large or (goes_on and not has_ended) else 0):
            return True
        indent = (line.left - above.left) / line.size
        # From a term to its definition, or from that to the next term.
        steps_in = not (has_ended or ITEM_MARKER.match(above.text)) and (not goes_on or above.text[0] == "-")
        if (
            0.9 < abs(indent) < 8
            and gap >= 0.75
            and not (is_wrapped or is_large)
            and (indent < 0 or steps_in)
        ):
            return True
        if goes_on or is_large or gap < 0.75:  # a sentence or a heading goes on, or a superscript split it
            return False
        leaves_item = above.text.endswith(".") and indent < 0.1
        if leaves_item if ITEM_MARKER.match(above.text) else has_ended and 0.7 < indent < 4:
            return True
        if above.is_bold and not line.is_bold and line.size == above.size:
            return (
                has_ended
                or at == 1
                or margin - above.right > line.size
                or not lines[at - 2].text[-1].isalnum()
            )
        return line.size != above.size or (line.is_bold and not above.is_bold)

    def _heading_level(self, lines: list[Line], text: str) -> int | None:
        first = lines[0]
        if len(text) > _LONGEST_HEADING or text.endswith((".", ",", ";", "。", "，")) or " … " in text:
            return None
        if len(text) < 2 or not any(map(str.isalpha, text)) or text.startswith("•"):
            return None
        rank = self._sizes.index(first.size) + 1
        if first.size >= self._body_size * _HEADING_SIZE:
            return rank
        is_bold = all(line.is_bold for line in lines) and not WARNING.match(text)
        least = self._body_size * (1 if CAPTION.match(text) or first.is_typed else _SMALLEST_HEADING)
        # Of two in one type, the numbered one stands higher.
        return rank + (not text[0].isdigit()) if is_bold and first.size >= least else None


def _unwrap(lines: list[Line]) -> str:
    """A line that stops well short of the margin was ended on purpose."""
    margin = max(line.right for line in lines)
    runs = [[lines[0].text]]
    for above, line in pairwise(lines):
        first_word = 1 if UNSPACED_SCRIPT.match(line.text) else len(line.text.split()[0]) * 0.7
        is_short = above.right + (first_word + 1) * line.size < margin and line.ems_below(above) > 0.75
        are_records = RECORD.match(above.text) and RECORD.match(line.text)
        if are_records or (is_short and not line.text[0].islower()):
            runs.append([])
        runs[-1].append(line.text)
    return "\n".join(map(run_on, runs))
