"""XLSX and XLSM. openpyxl knows each cell's display format; calamine reads what openpyxl refuses."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple
from zipfile import ZipFile

from defusedxml import DefusedXmlException
from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser
from python_calamine import CalamineWorkbook

from askance._formats.blocks import Block, Parsed, comment
from askance._formats.container import read_member, read_xml
from askance._formats.office.number_formats import Display
from askance._formats.office.open_xml import links, transitional
from askance._formats.office.sheets import Sheet, read_sheets
from askance._formats.rows import Label
from askance._formats.runs import SHIFTS, Run, typeset
from askance._formats.symbols import in_font

_WHITE = (0, 9, "FFFFFFFF", "00FFFFFF")  # in the theme, in the palette, and as it is
# openpyxl gives formulas only if it reads the workbook twice.
_UNCALCULATED = re.compile(rb"""<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>""")


class _Look(NamedTuple):
    font: str | None
    is_struck: bool
    is_set_off: bool


def parse(data: bytes) -> Parsed:
    data, display = transitional(data), Display()
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that would be lost on saving
            return read_sheets(_formatted_sheets(data, display), lambda: display.warnings)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise
        display = Display()
        return read_sheets(_plain_sheets(data, display), lambda: display.warnings)


def _formatted_sheets(data: bytes, display: Display) -> Iterator[Sheet]:
    book: Any = load_workbook(
        io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
    )
    archive = ZipFile(io.BytesIO(data))
    looks: dict[int, _Look] = {}  # by the number of a style
    if not book.worksheets:
        raise LookupError("no sheet")
    for source in book.worksheets:
        sheet = Sheet(source.title, is_hidden=source.sheet_state != "visible")
        markup = read_member(archive, source._worksheet_path)
        # A read-only sheet's own rows come without their rich text, and without what is merged or hidden.
        parser: Any = WorkSheetParser(
            io.BytesIO(markup),
            source._shared_strings,
            True,
            book.epoch,
            book._date_formats,
            book._timedelta_formats,
            True,
        )
        for number, row in parser.parse():
            filled = (ReadOnlyCell(source, **cell) for cell in row if cell["value"] is not None)
            sheet.add_row(number, ((cell.column, _in_type(cell, display, looks)) for cell in filled))
        sheet.merged = [_area(each.ref) for each in getattr(parser.merged_cells, "mergeCell", ())]
        _note_what_is_hidden(sheet, parser)
        sheet.comments = list(_comments(archive, source._worksheet_path, sheet))
        if _UNCALCULATED.search(markup):
            display.assume(
                f"sheet {sheet.name} has formulas with no stored result, which were read as empty; "
                "open it in a spreadsheet program and save it"
            )
        yield sheet


def _note_what_is_hidden(sheet: Sheet, parser: Any) -> None:
    def is_hidden(line: dict[str, str]) -> bool:
        return line.get("hidden") in ("1", "true") and line.get("outlineLevel", "0") == "0"

    columns = filter(is_hidden, parser.column_dimensions.values())
    sheet.hidden_columns = [range(int(each["min"]), int(each["max"]) + 1) for each in columns]
    # A table keeps its filter in a part of its own.
    if (
        not getattr(getattr(parser, "auto_filter", None), "filterColumn", None)
        and not parser.tables.tablePart
    ):
        sheet.hidden_rows = {int(number) for number, row in parser.row_dimensions.items() if is_hidden(row)}


def _comments(archive: ZipFile, part: str, sheet: Sheet) -> Iterator[Block]:
    """A thread is also kept as a plain note, under a paragraph of advice for older programs."""
    linked = dict(links(archive, part))
    if name := linked.get("threadedComment") or linked.get("comments"):
        root = read_xml(archive, name)
        threads = {each.get("ref") for each in root.iter("{*}threadedComment")}
        notes = read_xml(archive, linked.get("comments", name)).iter("{*}comment")
        for note in [
            *root.iter("{*}threadedComment"),
            *(each for each in notes if each.get("ref") not in threads),
        ]:
            row, column = coordinate_to_tuple(note.get("ref"))
            if (text := "".join(note.itertext())).strip() and row not in sheet.hidden_rows:
                yield comment(text, about=sheet.rows.get(row, {}).get(column, ""))


def _in_type(cell: Any, display: Display, looks: dict[int, _Look]) -> str:
    if cell._style_id not in looks:
        is_shaded = getattr(cell.fill, "fill_type", None) == "solid" and cell.fill.fgColor.value not in _WHITE
        looks[cell._style_id] = _Look(cell.font.name, bool(cell.font.strike), cell.font.b or is_shaded)
    look = looks[cell._style_id]
    if isinstance(cell.value, CellRichText):
        text = typeset(_run(part, look) for part in cell.value)
    else:
        text = _run(_shown(cell, display), look).text
    text = re.sub(r"_x00([01][0-9A-F])_", " ", text)  # how Excel spells a control character
    return Label(text) if look.is_set_off else text


def _run(part: Any, look: _Look) -> Run:
    if isinstance(part, str):
        return Run("" if look.is_struck else in_font(part, look.font))
    return Run(
        "" if part.font.strike else in_font(part.text, part.font.rFont), SHIFTS.get(part.font.vertAlign, 0)
    )


def _shown(cell: Any, display: Display) -> str:
    if isinstance(cell.value, str):
        return cell.value
    code = cell.number_format.replace("_)_(", "_);_(")  # openpyxl's accounting format lacks its semicolons
    return display.show(cell.value, code, cell.style_array.numFmtId)


def _area(reference: str) -> tuple[range, range]:
    left, top, right, bottom = (edge or 0 for edge in range_boundaries(reference))
    return range(top, bottom + 1), range(left, right + 1)


def _plain_sheets(data: bytes, display: Display) -> Iterator[Sheet]:
    display.assume(
        "its display formats could not be read, so numbers are given as they are stored (0.25 for 25%) and "
        "dates as year-month-day; save it again as an Excel workbook"
    )
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in book.sheet_names:
        source, sheet = book.get_sheet_by_name(name, load_merged_cells=True), Sheet(name)
        for number, row in enumerate(source.to_python(skip_empty_area=False)):
            sheet.add_row(number, enumerate(map(display.show, row)))
        for (top, left), (bottom, right) in source.merged_cell_ranges or []:
            sheet.merged.append((range(top, bottom + 1), range(left, right + 1)))
        yield sheet
