"""ODS, and what ODT shares with it: the container, the styles, a paragraph's text and a table's cells."""

import posixpath
import re
from collections.abc import Iterator

from askance._formats.blocks import Block, Parsed, UnreadableError, comment
from askance._formats.container import (
    HAS_PASSWORD,
    Element,
    attribute,
    name_of,
    open_container,
    read_member,
    read_xml,
)
from askance._formats.equations import mathml
from askance._formats.office.sheets import Sheet, check_size, read_sheets
from askance._formats.rows import Label
from askance._formats.runs import LOWERED, RAISED, Run, typeset
from askance._formats.symbols import in_font
from askance._text.clean import tidy_lines

UNSEEN = ("annotation", "tracked-changes", "note", "binary-data", "desc", "title", "number")

_Style = dict[str, str]
_MANIFEST = "META-INF/manifest.xml"
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n", "p": "\n", "h": "\n"}
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_DEEPEST_STYLE = 20

_AS_STORED = (
    "some cells lack their displayed text, and are given as they are stored (0.25 for 25%); "
    "open it in a spreadsheet program and save it"
)


class OpenDocument:
    def __init__(self, data: bytes) -> None:
        self._archive = archive = open_container(data)
        self._names = set(archive.namelist())
        if _MANIFEST in self._names and b"encryption-data" in read_member(archive, _MANIFEST):
            raise UnreadableError(HAS_PASSWORD)
        self.content = read_xml(archive, "content.xml")
        self.parts = [
            self.content,
            *([read_xml(archive, "styles.xml")] if "styles.xml" in self._names else []),
        ]
        self._styles = {
            attribute(style, "name"): style
            for part in reversed(self.parts)
            for style in part.iter("{*}style")
        }
        self._fonts = {
            attribute(face, "name"): attribute(face, "font-family")
            for face in self.content.iter("{*}font-face")
        }
        self._resolved: dict[str, _Style] = {}
        self._has_light_type = False  # in the current cell

    def style(self, element: Element) -> _Style:
        """The settings of its style and of those that this comes from, whose names are its `lineage`."""
        name = attribute(element, "style-name")
        if name not in self._resolved:
            lineage = [name]
            while lineage[-1] in self._styles and len(lineage) < _DEEPEST_STYLE:
                lineage.append(attribute(self._styles[lineage[-1]], "parent-style-name"))
            holders = (
                each for key in reversed(lineage) if key in self._styles for each in self._styles[key].iter()
            )
            self._resolved[name] = {
                key.rpartition("}")[2]: value for holder in holders for key, value in holder.items()
            } | {"lineage": " ".join(lineage)}
        return self._resolved[name]

    def is_shown(self, element: Element) -> bool:
        style = self.style(element)
        is_hidden = attribute(element, "display") == "none" or style.get("display") in ("none", "false")
        return not is_hidden and not any(map(_is_hidden, element.iterchildren("{*}hidden-paragraph")))

    def text(self, element: Element) -> str:
        return tidy_lines(typeset(self._runs(element, {})))

    def comments(self, element: Element, about: str = "") -> Iterator[Block]:
        for note in element.iter("{*}annotation"):
            if said := " ".join(map(self.text, note.iter("{*}p"))).strip():
                yield comment(said, note.findtext("{*}creator") or "", about)

    def table(self, table: Element) -> Sheet:
        sheet, number, size = Sheet(attribute(table, "name"), is_hidden=not self.is_shown(table)), 0, 0
        for column in table.iter("{*}table-column"):
            repeats = int(attribute(column, "number-columns-repeated", "1"))
            sheet.hidden_columns += [range(number, number + repeats)] * _is_collapsed(column)
            number += repeats
        number = 0
        for row in _rows(table):
            repeats = int(attribute(row, "number-rows-repeated", "1"))
            cells: list[tuple[int, str]] = []
            for columns, cell, text in self._filled_cells(row):
                check_size(size := size + repeats * len(columns))
                cells += [(column, text) for column in columns]
                sheet.comments += self.comments(cell, text)
                down, across = (
                    int(attribute(cell, f"number-{way}-spanned", "1")) for way in ("rows", "columns")
                )
                if down * across > 1:
                    sheet.merged.append(
                        (range(number, number + down), range(columns[0], columns[0] + across))
                    )
            for repeat in range(repeats if cells else 0):  # a sheet ends in a million empty rows
                sheet.add_row(number + repeat, cells)
                sheet.hidden_rows.update([number + repeat] * _is_collapsed(row))
            number += repeats
        return sheet

    def _filled_cells(self, row: Element) -> Iterator[tuple[range, Element, str]]:
        start = 0
        for cell in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            columns = range(start, start + int(attribute(cell, "number-columns-repeated", "1")))
            start, self._has_light_type = columns.stop, not len(cell)
            if name_of(cell) == "table-cell" and (
                text := self.text(cell) if len(cell) else _stored_value(cell)
            ):
                yield columns, cell, text if self._has_light_type else Label(text)

    def _runs(self, node: Element, inherited: _Style) -> Iterator[Run]:
        style = inherited | self.style(node)
        yield self._run(node.text, style)
        for child in node:
            name = name_of(child)
            if name in ("object", "math"):
                yield from self._equation(child)
            elif name == "note":
                yield Run(note_mark(child))
            # A picture's title is hidden, and the field of the same name is not.
            elif name and (name not in UNSEEN or (name, child.prefix) == ("title", "text")):
                yield Run(_CHARACTERS.get(name, ""))
                yield from self._runs(child, style) if self.is_shown(child) and not _is_hidden(child) else ()
            yield self._run(child.tail, style)

    def _run(self, text: str | None, style: _Style) -> Run:
        strokes = {style.get(f"text-line-through-{setting}") for setting in ("style", "type")} - {None}
        if not text or (strokes and "none" not in strokes):
            return Run("")
        self._has_light_type |= not text.isspace() and style.get("font-weight") != "bold"
        font, position = style.get("font-name", ""), style.get("text-position", "0")
        shift = (
            LOWERED if position.startswith(("sub", "-")) else RAISED if re.match("su|[1-9]", position) else 0
        )
        # Line ends in the markup are only white space.
        return Run(in_font(text.replace("\n", " "), self._fonts.get(font, font)), shift)

    def _equation(self, holder: Element) -> Iterator[Run]:
        name = posixpath.normpath(f"{attribute(holder, 'href')}/content.xml")
        root = read_xml(self._archive, name) if name in self._names else holder
        for equation in root.iter("{*}math"):
            yield from mathml(equation)


def note_mark(note: Element) -> str:
    return f"[{note.findtext('{*}note-citation') or '*'}]"


def _stored_value(cell: Element) -> str:
    kinds = ("value", "date-value", "time-value", "boolean-value", "string-value")
    return next(filter(None, (attribute(cell, kind) for kind in kinds)), "")


def _is_hidden(field: Element) -> bool:
    return attribute(field, "is-hidden") == "true"


def _is_collapsed(line: Element) -> bool:
    """One in a folded group is a click away."""
    return attribute(line, "visibility") == "collapse" and not name_of(line.getparent()).endswith("-group")


def _rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        if name_of(child) == "table-row":
            yield child
        elif name_of(child) in _ROW_GROUPS:
            yield from _rows(child)


def parse(data: bytes) -> Parsed:
    """ODS. Beside each value the file keeps the text that the sheet showed, and that is what is read."""
    document = OpenDocument(data)
    lacks_text = any(not len(cell) and _stored_value(cell) for cell in document.content.iter("{*}table-cell"))
    tables = document.content.iterfind("{*}body/{*}spreadsheet/{*}table")
    return read_sheets(list(map(document.table, tables)), lambda: (_AS_STORED,) * lacks_text)
