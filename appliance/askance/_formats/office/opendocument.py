"""What ODT and ODS share: the container, the text of a paragraph, and the cells of a table."""

from collections.abc import Iterator
from zipfile import ZipFile

from askance._formats.blocks import UnreadableError
from askance._formats.container import HAS_PASSWORD, Element, open_container, read_member
from askance._formats.office.sheets import Sheet, check_size
from askance._language.clean import clean

_MANIFEST = "META-INF/manifest.xml"
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n", "p": "\n", "h": "\n"}
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
UNSEEN = ("annotation", "tracked-changes", "note", "binary-data", "desc", "title", "number")


def open_document(data: bytes) -> ZipFile:
    archive = open_container(data)
    if _MANIFEST in archive.namelist() and b"encryption-data" in read_member(archive, _MANIFEST):
        raise UnreadableError(HAS_PASSWORD)
    return archive


def name_of(element: Element) -> str:
    """Without its namespace. An entity or a processing instruction has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element, name: str, default: str = "") -> str:
    return next((str(value) for key, value in element.items() if key.endswith(f"}}{name}")), default)


def text_of(element: Element) -> str:
    def pieces(node: Element) -> Iterator[str]:
        yield node.text or ""
        for child in node:
            name = name_of(child)
            # A picture's title is hidden, and the field of the same name is not.
            if name and (name not in UNSEEN or (name, child.prefix) == ("title", "text")):
                yield _CHARACTERS.get(name, "").replace("\n", "\u2028")
                yield from pieces(child)
            yield child.tail or ""

    # Line ends in the markup are only white space.
    lines = clean("".join(pieces(element)).replace("\n", " ")).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def read_table(table: Element) -> Sheet:
    sheet, number, size = Sheet(attribute(table, "name")), 0, 0
    for row in _rows(table):
        repeats = int(attribute(row, "number-rows-repeated", "1"))
        cells: list[tuple[int, str]] = []
        for columns, cell, text in _filled_cells(row):
            check_size(size := size + repeats * len(columns))
            cells += [(column, text) for column in columns]
            down, across = (int(attribute(cell, f"number-{way}-spanned", "1")) for way in ("rows", "columns"))
            if down * across > 1:
                sheet.merged.append((range(number, number + down), range(columns[0], columns[0] + across)))
        for repeat in range(repeats if cells else 0):  # a sheet ends in a million empty rows
            sheet.add_row(number + repeat, cells)
        number += repeats
    return sheet


def stored_value(cell: Element) -> str:
    kinds = ("value", "date-value", "time-value", "boolean-value", "string-value")
    return next(filter(None, (attribute(cell, kind) for kind in kinds)), "")


def _rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        if name_of(child) == "table-row":
            yield child
        elif name_of(child) in _ROW_GROUPS:
            yield from _rows(child)


def _filled_cells(row: Element) -> Iterator[tuple[range, Element, str]]:
    start = 0
    for cell in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
        columns = range(start, start + int(attribute(cell, "number-columns-repeated", "1")))
        start = columns.stop
        if name_of(cell) == "table-cell" and (text := text_of(cell) if len(cell) else stored_value(cell)):
            yield columns, cell, text
