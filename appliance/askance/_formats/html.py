"""HTML: all the text that a reader would see, except site navigation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from askance._formats.blocks import Block, Parsed, heading, opening_heading
from askance._formats.decode import decode
from askance._formats.tables import table_blocks
from askance._language.clean import clean, one_line

_CHARSET = re.compile(rb"""(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# XHTML may close these at once. To an HTML parser they would stay open, and swallow the rest of the page.
_SELF_CLOSED = re.compile(
    r"<(?:title|script|style|textarea|iframe|template|nav)(?:\s[^<>]*)?/>", re.IGNORECASE
)
_UNSEEN = ["script", "style", "template", "nav"]
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = frozenset(
    """address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 header hr li main ol option p pre section summary table td th tr ul""".split()  # noqa: SIM905
)
_WIDEST_SPAN = 100


def parse(data: bytes) -> Parsed:
    declared = _CHARSET.search(data[:4096])
    markup, warnings = decode(data, declared[1].decode() if declared else None)
    blocks, title = html_blocks(markup)
    return Parsed(blocks, title or opening_heading(blocks), warnings)


def html_blocks(markup: str) -> tuple[list[Block], str | None]:
    """The page's blocks, and its `<title>`."""
    page = LexborHTMLParser(_SELF_CLOSED.sub("", markup))
    page.strip_tags(_UNSEEN)
    title = page.css_first("head > title")
    return _blocks(page.body) if page.body else [], one_line(title.text()) if title else None


def _blocks(root: LexborNode) -> list[Block]:
    writer = _Writer()
    # A stack, not recursion: unclosed tags can nest a page thousands deep.
    stack = [(child, True) for child in reversed(list(root.iter(include_text=True)))]
    while stack:
        node, entering = stack.pop()
        if not entering:
            writer.leave(node)
        elif writer.enter(node):
            stack.append((node, False))
            stack += [(child, True) for child in reversed(list(node.iter(include_text=True)))]
    writer.flush()
    return writer.blocks


@dataclass
class _Writer:
    blocks: list[Block] = field(default_factory=list)
    _text: list[str] = field(default_factory=list)
    _next_numbers: list[int | None] = field(default_factory=list)  # for each open list; None for bullets
    _marker: str = ""

    def enter(self, node: LexborNode) -> bool:
        """Says whether the node's children are still to be written."""
        tag = node.tag or ""
        if tag in BLOCK_TAGS:
            self.flush()
        if tag == "-text":
            self._text.append(re.sub(r"\s+", " ", node.text_content or ""))
        elif tag == "br":
            self._text.append("\n")
        elif tag == "pre":
            self._text.append(node.text())
            self.flush()
        elif tag in _HEADINGS:
            text = one_line(node.text())
            self.blocks += [heading(text, _HEADINGS[tag])] if text else []
        elif tag == "table" and not node.css_first("td table, td h1, td h2, td h3, td ol"):
            self.blocks += _table(node)
        else:
            self._open_list_part(node)
            return True
        return False

    def leave(self, node: LexborNode) -> None:
        if node.tag in BLOCK_TAGS:
            self.flush()
            self._marker = "" if node.tag == "li" else self._marker
        if node.tag in ("ol", "ul"):
            self._next_numbers.pop()

    def flush(self) -> None:
        text = "\n".join(line.rstrip() for line in clean("".join(self._text)).split("\n") if line.strip())
        self._text.clear()
        if text:
            self.blocks.append(Block("item" if self._next_numbers else "prose", self._marker + text.strip()))
            self._marker = ""

    def _open_list_part(self, node: LexborNode) -> None:
        if node.tag in ("ol", "ul"):
            self._next_numbers.append(_number(node, "start") if node.tag == "ol" else None)
        elif node.tag == "li" and self._next_numbers:
            number = self._next_numbers[-1]
            self._marker = "- " if number is None else f"{number}. "
            self._next_numbers[-1] = None if number is None else number + 1


def _number(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else 1


def _flat_text(node: LexborNode) -> str:
    return " ".join(block.text for block in _blocks(node))


def _table(table: LexborNode) -> list[Block]:
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in table.css("tr")]
    captions = [Block("prose", text) for caption in table.css("caption") if (text := _flat_text(caption))]
    is_marked = bool(rows) and len(rows[0]) > 1 and all(cell.tag == "th" for cell in rows[0])
    return captions + table_blocks(_grid(rows), header="marked" if is_marked else "unknown")


def _grid(rows: list[list[LexborNode]]) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each, so that every row stands alone."""
    hanging: dict[int, tuple[str, int]] = {}  # column: its text, and the last row that it reaches
    for number, cells in enumerate(rows):
        hanging = {column: (text, last) for column, (text, last) in hanging.items() if last >= number}
        row = {column: text for column, (text, _) in hanging.items()}
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            text = _flat_text(cell)
            for across in range(min(max(1, _number(cell, "colspan")), _WIDEST_SPAN)):
                row[column] = text if cell.tag == "th" or not across else ""
                hanging[column] = row[column], number + _number(cell, "rowspan") - 1
                column += 1
        yield [row.get(column, "") for column in range(max(row, default=-1) + 1)]
