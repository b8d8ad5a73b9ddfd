"""DOCX. The XML is walked directly, since python-docx's own views skip text boxes and insertions."""

import io
import re
from collections import Counter
from collections.abc import Iterator

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from askance._formats.blocks import ITEM_MARKER, Block, Parsed, heading, opening_heading
from askance._formats.container import Element, open_container
from askance._formats.tables import table_blocks
from askance._language.clean import clean, one_line

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_CHARACTERS = {
    qn("w:tab"): " ",
    qn("w:br"): "\n",
    qn("w:cr"): "\n",
    qn("w:noBreakHyphen"): "-",
    qn("w:p"): "\n",
}
_UNSEEN = {_FALLBACK, qn("w:pPr"), qn("w:del"), qn("w:moveFrom")}
_MARGIN_PARTS = ("/footnotes", "/endnotes", "/header", "/footer")
_BODY_OUTLINE_LEVEL = 9
_DEEPEST_STYLE = 10


def parse(data: bytes) -> Parsed:
    open_container(data)
    document = docx.Document(io.BytesIO(data))
    parts = [(link.reltype, link.target_part) for link in document.part.rels.values() if not link.is_external]
    numbering = next((parse_xml(part.blob) for kind, part in parts if kind.endswith("/numbering")), None)
    reader = _Reader(document.styles.element, numbering)
    blocks = list(reader.blocks(document.element.body))
    margins = [_text(parse_xml(part.blob)) for kind, part in parts if kind.endswith(_MARGIN_PARTS)]
    blocks += [Block("prose", text) for text in dict.fromkeys(margins) if text]
    return Parsed(blocks, opening_heading(blocks) or one_line(document.core_properties.title or "") or None)


def _value(element: Element, path: str) -> str | None:
    found = element.find(path, nsmap) if element is not None else None
    return None if found is None else str(found.get(qn("w:val"), ""))


def _by_id(parent: Element, tag: str, attribute: str) -> dict[str | None, Element]:
    return {} if parent is None else {child.get(qn(attribute)): child for child in parent.iterfind(qn(tag))}


def _text(element: Element) -> str:
    def pieces(node: Element) -> Iterator[str]:
        for child in node:
            if child.tag in (qn("w:t"), qn("m:t")):
                yield child.text or ""
            elif child.tag not in _UNSEEN:
                yield _CHARACTERS.get(child.tag, "")
                yield from pieces(child)

    return re.sub(r"\n\s+", "\n", clean("".join(pieces(element)))).strip()


class _Reader:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = _by_id(styles, "w:style", "w:styleId")
        self._lists = _by_id(numbering, "w:num", "w:numId")
        self._list_styles = _by_id(numbering, "w:abstractNum", "w:abstractNumId")
        self._counts: Counter[tuple[str, int]] = Counter()

    def blocks(self, container: Element) -> Iterator[Block]:
        for child in container:
            if child.tag == qn("w:p"):
                yield from [self._paragraph(child, text)] if (text := _text(child)) else []
            elif child.tag == qn("w:tbl"):
                is_marked = _value(child, "w:tr/w:trPr/w:tblHeader") in ("", "1", "true")
                yield from table_blocks(_grid(child), header="marked" if is_marked else "unknown")
            elif child.tag not in _UNSEEN:  # a content control, for one, wraps paragraphs
                yield from self.blocks(child)

    def _paragraph(self, paragraph: Element, text: str) -> Block:
        style = self._styles.get(_value(paragraph, "w:pPr/w:pStyle"))
        if (name := (_value(style, "w:name") or "").lower()) == "title":
            return heading(one_line(text), 0)
        if re.fullmatch(r"toc \d", name):
            return Block("menu", text)
        outline = int(self._property(paragraph, "w:outlineLvl") or _BODY_OUTLINE_LEVEL)
        if outline < _BODY_OUTLINE_LEVEL:
            return heading(one_line(text), outline + 1)
        list_id = self._property(paragraph, "w:numPr/w:numId")
        if list_id and list_id != "0":
            depth = int(self._property(paragraph, "w:numPr/w:ilvl") or 0)
            return Block("item", self._marker(list_id, depth) + text, depth=depth)
        return Block("item" if ITEM_MARKER.match(text) else "prose", text)

    def _property(self, paragraph: Element, path: str) -> str | None:
        """From the paragraph, or else its style, or else the styles that that is based on."""
        holder, style = paragraph, _value(paragraph, "w:pPr/w:pStyle")
        for _ in range(_DEEPEST_STYLE):
            if holder is None or (value := _value(holder, f"w:pPr/{path}")) is not None:
                return None if holder is None else value
            holder = self._styles.get(style)
            style = _value(holder, "w:basedOn")
        return None

    def _marker(self, list_id: str, depth: int) -> str:
        style = self._list_styles.get(_value(self._lists.get(list_id), "w:abstractNumId") or "0")
        level = f"w:lvl[@w:ilvl='{depth}']"
        for deeper in range(depth + 1, _BODY_OUTLINE_LEVEL):
            del self._counts[list_id, deeper]
        if _value(style, f"{level}/w:numFmt") in ("bullet", "none", None):
            return "- "
        self._counts[list_id, depth] += 1
        return f"{int(_value(style, f'{level}/w:start') or 1) + self._counts[list_id, depth] - 1}. "


def _children(parent: Element, tag: str) -> Iterator[Element]:
    """Rows or cells, through any wrapper, but not those of a table inside."""
    for child in parent:
        yield from [child] if child.tag == qn(tag) else _children(child, tag)


def _grid(table: Element) -> Iterator[list[str]]:
    """A cell merged down the rows is repeated in each, so that every row stands alone."""
    above: list[str] = []
    for row in _children(table, "w:tr"):
        cells = [""] * int(_value(row, "w:trPr/w:gridBefore") or 0)
        for cell in _children(row, "w:tc"):
            continues = _value(cell, "w:tcPr/w:vMerge") in ("", "continue") and len(cells) < len(above)
            cells.append(_text(cell) or (above[len(cells)] if continues else ""))
            cells += [""] * (min(int(_value(cell, "w:tcPr/w:gridSpan") or 1), 100) - 1)
        above = cells
        yield cells
