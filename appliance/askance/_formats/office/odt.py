"""ODT, with tracked changes accepted."""

from collections.abc import Iterator
from dataclasses import replace

from askance._formats.blocks import ITEM_MARKER, Block, Parsed, heading, opening_heading
from askance._formats.container import Element, read_xml
from askance._formats.office.opendocument import (
    UNSEEN,
    attribute,
    name_of,
    open_document,
    read_table,
    text_of,
)
from askance._formats.office.sheets import merged_grid
from askance._formats.tables import table_blocks
from askance._language.clean import one_line


def parse(data: bytes) -> Parsed:
    archive = open_document(data)
    parts = [read_xml(archive, "content.xml")]
    parts += [read_xml(archive, "styles.xml")] if "styles.xml" in archive.namelist() else []
    blocks = list(_Reader(parts).blocks(parts[0].find("{*}body/{*}text")))
    margins = [
        text_of(margin) for part in parts for margin in part.iter("{*}note-body", "{*}header", "{*}footer")
    ]
    blocks += [Block("prose", text) for text in dict.fromkeys(margins) if text]
    return Parsed(blocks, opening_heading(blocks))


class _Reader:
    def __init__(self, parts: list[Element]) -> None:
        self._parents = {
            attribute(style, "name"): attribute(style, "parent-style-name")
            for part in parts
            for style in part.iter("{*}style")
        }
        self._first_numbers = {
            (attribute(level.getparent(), "name"), int(attribute(level, "level", "1"))): int(
                attribute(level, "start-value", "1")
            )
            for part in parts
            for level in part.iter("{*}list-level-style-number")
            if attribute(level, "num-format")
        }
        self._next_numbers: dict[tuple[str, int], int] = {}  # by list style and depth

    def blocks(self, container: Element, list_style: str = "", depth: int = 0) -> Iterator[Block]:
        for child in container:
            name = name_of(child)
            if name in ("p", "h"):
                yield from self._paragraph(child)
            elif name == "list":
                yield from self._list(child, attribute(child, "style-name", list_style), depth + 1)
            elif name == "table":
                is_marked = child.find("{*}table-header-rows") is not None
                yield from table_blocks(
                    merged_grid(read_table(child)), header="marked" if is_marked else "unknown"
                )
            elif name not in UNSEEN and not name.endswith("-source"):  # the template of an index
                yield from self.blocks(child, list_style, depth)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        if not (text := text_of(paragraph)):
            return
        style = attribute(paragraph, "style-name")
        if name_of(paragraph) == "h":
            yield heading(one_line(text), int(attribute(paragraph, "outline-level", "1")))
        elif "Title" in (style, self._parents.get(style)):
            yield heading(one_line(text), 0)
        else:
            yield Block("item" if ITEM_MARKER.match(text) else "prose", text)

    def _list(self, element: Element, style: str, depth: int) -> Iterator[Block]:
        key = style, depth
        if attribute(element, "continue-numbering") != "true" and not attribute(element, "continue-list"):
            self._next_numbers.pop(key, None)
        for item in element:
            blocks = [replace(each, depth=each.depth + 1) for each in self.blocks(item, style, depth)]
            if blocks and blocks[0].kind == "prose" and name_of(item) == "list-item":
                blocks[0] = Block("item", self._marker(item, key) + blocks[0].text)
            yield from blocks

    def _marker(self, item: Element, key: tuple[str, int]) -> str:
        if key not in self._first_numbers:
            return "- "
        number = int(attribute(item, "start-value") or self._next_numbers.get(key, self._first_numbers[key]))
        self._next_numbers[key] = number + 1
        return f"{number}. "
