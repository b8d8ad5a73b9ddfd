"""XLSX and XLSM. openpyxl knows each cell's display format; calamine reads what openpyxl refuses."""

import io
import re
import warnings
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

from defusedxml import DefusedXmlException
from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from python_calamine import CalamineWorkbook

from askance._formats.blocks import Parsed
from askance._formats.container import open_container, read_member
from askance._formats.office.number_formats import Display
from askance._formats.office.sheets import Sheet, sheet_blocks

# openpyxl gives merged cells and formulas only if it holds the whole workbook in memory, or reads it twice.
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_UNCALCULATED = re.compile(rb"""<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>""")


def parse(data: bytes) -> Parsed:
    archive, display = open_container(data), Display()
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that would be lost on saving
            blocks = sheet_blocks(_formatted_sheets(data, archive, display))
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        if isinstance(error.__cause__ or error, DefusedXmlException):
            raise
        display = Display()
        blocks = sheet_blocks(_plain_sheets(data, display))
    return Parsed(blocks, warnings=display.warnings)


def _formatted_sheets(data: bytes, archive: ZipFile, display: Display) -> Iterator[Sheet]:
    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    if not book.worksheets:
        raise LookupError("no sheet, as in Strict Open XML")
    source: Any
    for source in book.worksheets:
        sheet = Sheet(source.title)
        source.reset_dimensions()  # some programs state too small a size
        for number, row in enumerate(source.iter_rows(), 1):
            filled = (cell for cell in row if cell.value is not None)
            sheet.add_row(number, ((cell.column, _shown(cell, display)) for cell in filled))
        markup = read_member(archive, source._worksheet_path)
        sheet.merged = [_area(reference.decode()) for reference in _MERGED.findall(markup)]
        if _UNCALCULATED.search(markup):
            display.assume(
                f"sheet {sheet.name} has formulas with no stored result, which were read as empty; "
                "open it in a spreadsheet program and save it"
            )
        yield sheet


def _shown(cell: Any, display: Display) -> str:
    if isinstance(cell.value, str):
        return re.sub(r"_x00([01][0-9A-F])_", " ", cell.value)  # how Excel spells a control character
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
        source, sheet = book.get_sheet_by_name(name), Sheet(name)
        for number, row in enumerate(source.to_python(skip_empty_area=False)):
            sheet.add_row(number, enumerate(map(display.show, row)))
        for (top, left), (bottom, right) in source.merged_cell_ranges or []:
            sheet.merged.append((range(top, bottom + 1), range(left, right + 1)))
        yield sheet
