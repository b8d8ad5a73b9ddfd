"""HTML: all the text that a reader would see, except site navigation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from lxml import etree
from selectolax.lexbor import LexborHTMLParser, LexborNode

from askance._formats.blocks import Block, BlockKind, Parsed, heading, numeral, opening_heading
from askance._formats.equations import mathml
from askance._formats.html_styles import Styles
from askance._formats.rows import Label, spanning
from askance._formats.runs import Run, typeset
from askance._formats.symbols import in_font, tick_box
from askance._formats.tables import table_blocks
from askance._text.clean import clean, one_line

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
_ROLES = {"a": "link", "dd": "item", "li": "item", "dt": "term"}
_MENUS = {"navigation", "nav", "navbar", "navheader", "navfooter", "docnav", "menu", "toc", "breadcrumbs"}
_LINKED_SHARE = 0.1  # of a menu's text; a canteen's has no links
_FEWEST_LINKS = 3
_INDENT = 2.5  # ems
_FIELDS = ("input", "select")
_NO_VALUES = ("button", "file", "hidden", "image", "password", "reset", "submit")


def parse(markup: str) -> Parsed:
    blocks, title = html_blocks(markup)
    return Parsed(blocks, title or opening_heading(blocks))


def html_blocks(markup: str) -> tuple[list[Block], str | None]:
    """The page's blocks, and its `<title>`."""
    page = LexborHTMLParser(_SELF_CLOSED.sub("", markup))
    styles = Styles(page)
    page.strip_tags(_UNSEEN)
    for anchor in page.css('a[href^="#"]'):
        if anchor.text(strip=True) in ("¶", "#"):  # a heading's link to itself
            anchor.decompose()
    title = page.css_first("head > title")
    return _blocks(page.body, styles) if page.body else [], one_line(title.text()) if title else None


def _blocks(root: LexborNode, styles: Styles) -> list[Block]:
    writer = _Writer(styles)
    # A stack, not recursion: unclosed tags can nest a page thousands deep.
    stack = [(child, True) for child in reversed(list(root.iter(include_text=True)))]
    while stack:
        node, entering = stack.pop()
        if not entering:
            writer.leave(node)
        elif writer.enter(node):
            stack.append((node, False))
            stack += [(child, True) for child in reversed(list(node.iter(include_text=True)))]
    return writer.finished()


@dataclass
class _Writer:
    styles: Styles
    blocks: list[Block] = field(default_factory=list)
    _text: list[Run] = field(default_factory=list)
    _type: list[tuple[int, str | None]] = field(
        default_factory=lambda: [(0, None)]
    )  # each element's shift and font
    _lists: list[tuple[str, int]] = field(default_factory=list)  # each open one's style and next number
    _marker: str = ""  # of an item whose first block is still to come
    _open: Counter[str] = field(default_factory=Counter)  # how many elements of each role it is inside
    _has_own_words: bool = False  # that are no link's
    _link_runs: list[int] = field(default_factory=list)  # the blocks that are nothing but links

    def enter(self, node: LexborNode) -> bool:
        """Says whether the node's children are still to be written."""
        tag = node.tag or ""
        if tag == "-text":
            shift, font = self._type[-1]
            self._text.append(Run(text := in_font(re.sub(r"\s+", " ", node.text_content or ""), font), shift))
            self._has_own_words |= not self._open["link"] and any(map(str.isalpha, text))
            return False
        if tag in BLOCK_TAGS:
            self.flush()
        if not self.styles.is_in_force(node):
            return False
        if (runs := _leaf(node)) is not None:
            self._text += runs
        elif tag == "pre":
            self._text.append(Run(node.text()))
            self.flush("code")
        elif tag in _HEADINGS:
            self._add([heading(text, _HEADINGS[tag])] if (text := _flat_text(node, self.styles)) else [])
        elif tag == "table" and not node.css_first("td table, td h1, td h2, td h3, td ol"):
            self._add(_table(node, self.styles))
        else:
            self._descend(node)
            return True
        return False

    def _descend(self, node: LexborNode) -> None:
        self._open.update(_roles(node))
        shift, font = self._type[-1]
        self._type.append((self.styles.shift(node) or shift, self.styles.font(node) or font))
        if node.tag in ("ol", "ul"):
            style = "" if node.tag == "ul" else self.styles.numerals(node)
            self._lists.append((style, _number(node, "start")))
        elif node.tag == "li":
            style, number = self._lists[-1] if self._lists else ("", 0)
            number = _number(node, "value") if "value" in node.attributes else number
            self._lists[-1:] = [(style, number + 1)] if self._lists else []
            self._marker = f"{numeral(number, style)}{')' if style == 'a' else '.'} " if style else "- "

    def leave(self, node: LexborNode) -> None:
        if node.tag in BLOCK_TAGS:
            self.flush()
            self._marker = "" if node.tag == "li" else self._marker
        if node.tag in ("ol", "ul"):
            self._lists.pop()
        self._type.pop()
        self._open.subtract(_roles(node))

    def flush(self, kind: BlockKind = "prose") -> None:
        lines = (line.rstrip() for line in clean(typeset(self._text)).split("\n") if line.strip())
        text = "\n".join(lines if kind == "code" else map(one_line, lines))
        if text:
            if kind == "prose" and not self._has_own_words and self._open["item"] + self._open["term"]:
                self._link_runs.append(len(self.blocks))
            kind = "item" if self._marker else "term" if self._open["term"] else kind
            self._add([Block(kind, self._marker + text.strip())])
            self._marker = ""
        self._text.clear()
        self._has_own_words = False

    def finished(self) -> list[Block]:
        """A list of nothing but links is a menu, unless a sentence leads into it."""
        self.flush()
        for _, group in groupby(enumerate(self._link_runs), lambda pair: pair[1] - pair[0]):
            run = [at for _, at in group]
            is_led_into = run[0] > 0 and self.blocks[run[0] - 1].text.endswith(":")
            for at in run if len(run) >= _FEWEST_LINKS and not is_led_into else ():
                self.blocks[at] = replace(self.blocks[at], kind="menu")
        return _with_terms_joined(self.blocks)

    def _add(self, blocks: list[Block]) -> None:
        for block in blocks:
            if self._open["menu"] and block.kind != "heading":
                self.blocks.append(Block("menu", block.text))
            else:
                depth = self._open["item"] - (block.kind == "item")
                self.blocks.append(replace(block, depth=depth, indent=_INDENT * self._open["indented"]))


def _roles(node: LexborNode) -> list[str]:
    roles = [role] if (role := _ROLES.get(node.tag or "")) else []
    if node.tag == "a" and "href" not in node.attributes:
        return []
    names = " ".join(node.attributes.get(name) or "" for name in ("role", "class", "id")).lower().split()
    if node.tag == "blockquote" or (node.tag == "div" and any(name.endswith("indent") for name in names)):
        roles.append("indented")
    if node.tag in BLOCK_TAGS and not _MENUS.isdisjoint(names):
        linked = sum(len(link.text(strip=True)) for link in node.css("a[href]"))
        roles += ["menu"] if linked >= _LINKED_SHARE * len(node.text(strip=True)) else []
    return roles


def _leaf(node: LexborNode) -> list[Run] | None:
    """What a line break, an equation or a form's field shows."""
    attributes = node.attributes if node.tag in _FIELDS else {}
    kind = (attributes.get("type") or "").lower()
    if node.tag == "br":
        return [Run("\n")]
    if node.tag == "math":
        return list(mathml(etree.HTML(node.html or "").find(".//math")))
    if node.tag == "select" and (chosen := node.css("option[selected]")):
        return [Run(f" {', '.join(option.text(strip=True) for option in chosen)} ")]
    if kind in ("checkbox", "radio"):
        return [Run(f" {tick_box('checked' in attributes)} ")]
    return (
        [Run(f" {attributes.get('value') or ''} ")]
        if node.tag == "input" and kind not in _NO_VALUES
        else None
    )


def _with_terms_joined(blocks: list[Block]) -> list[Block]:
    """Terms that follow each other, as `-f` and `--force` do, share a definition."""
    joined: list[Block] = []
    for (kind, _), group in groupby(blocks, lambda block: (block.kind, block.depth)):
        run = list(group)
        joined += [replace(run[0], text="\n".join(term.text for term in run))] if kind == "term" else run
    return joined


def _number(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else 1


def _flat_text(node: LexborNode, styles: Styles) -> str:
    return (
        one_line(" ".join(block.text for block in _blocks(node, styles))) if styles.is_in_force(node) else ""
    )


def _table(table: LexborNode, styles: Styles) -> list[Block]:
    shown = (row for row in table.css("tr") if all(map(styles.is_in_force, (row, row.parent or row))))
    rows = [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in shown]
    captions = [Block("prose", text) for each in table.css("caption") if (text := _flat_text(each, styles))]
    is_marked = bool(rows) and len(rows[0]) > 1 and all(cell.tag == "th" for cell in rows[0])
    return captions + table_blocks(_grid(rows, styles), header="marked" if is_marked else "unknown")


def _grid(rows: list[list[LexborNode]], styles: Styles) -> Iterator[list[str]]:
    """A spanning cell is repeated wherever it reaches, so that every row stands alone."""
    hanging: dict[int, tuple[str, int]] = {}  # column: its text, and the last row that it reaches
    for number, cells in enumerate(rows):
        hanging = {column: (text, last) for column, (text, last) in hanging.items() if last >= number}
        row = {column: text for column, (text, _) in hanging.items()}
        column = 0
        for cell in cells:
            while column in row:
                column += 1
            text, bold = _flat_text(cell, styles), cell.css_first("b, strong")
            is_label = cell.tag == "th" or (bold and one_line(bold.text()) == text)
            for each in spanning(Label(text) if is_label else text, _number(cell, "colspan")):
                row[column], hanging[column] = each, (each, number + _number(cell, "rowspan") - 1)
                column += 1
        yield [row.get(column, "") for column in range(max(row, default=-1) + 1)]
