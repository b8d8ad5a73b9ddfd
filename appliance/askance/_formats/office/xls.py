"""XLS: the workbooks of Excel 97-2003, and the exports that only borrow their extension."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlrd.biffh import XLRDError

from askance import _formats
from askance._formats.blocks import Parsed, UnreadableError, comment
from askance._formats.container import HAS_PASSWORD, OLE_SIGNATURE, is_locked_office_file
from askance._formats.office import xlsx
from askance._formats.office.number_formats import Display
from askance._formats.office.sheets import Sheet, read_sheets
from askance._formats.rows import Label
from askance._formats.runs import LOWERED, RAISED, Run, typeset
from askance._formats.symbols import in_font

_FIRST_RECORD = re.compile(rb"\x09[\x00\x02\x04\x08].\x00")  # the oldest workbooks have no container
_SHIFTS = {1: RAISED, 2: LOWERED}
_FILTER = "_filterdatabase"  # the name that Excel gives to filtered rows
_PLAIN_WEIGHT = 400
_DAYS_TO_YEAR_9999 = 2_957_000


def parse(data: bytes) -> Parsed:
    if data.startswith(b"PK") or is_locked_office_file(data):
        return xlsx.parse(data)
    if not data.startswith(OLE_SIGNATURE) and not _FIRST_RECORD.match(data):
        return _export(data)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
    except XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError(HAS_PASSWORD) from error
        raise
    display = Display()
    return read_sheets(_sheets(book, display), lambda: display.warnings)


def _export(data: bytes) -> Parsed:
    """Many programs write a web page or delimited text, and call it .xls so that Excel opens it."""
    opening = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if b"<Workbook" in opening:
        raise UnreadableError("it is in the XML format of Excel 2003; save it as XLSX")
    return _formats.parse_as("html" if opening.startswith(b"<") else "delimited", data)


def _sheets(book: Any, display: Display) -> Iterator[Sheet]:
    for index in range(book.nsheets):
        source = book.sheet_by_index(index)
        sheet = Sheet(source.name, is_hidden=bool(source.visibility))
        for number, row in enumerate(source.get_rows()):
            changes = (source.rich_text_runlist_map.get((number, at), []) for at in range(len(row)))
            cells = (
                _in_type(_shown(cell, book, display), cell, book, each)
                for cell, each in zip(row, changes, strict=True)
            )
            sheet.add_row(number, enumerate(cells))
        if (_FILTER, index) not in book.name_and_scope_map:
            sheet.hidden_rows = {
                at for at, row in source.rowinfo_map.items() if row.hidden and not row.outline_level
            }
        sheet.hidden_columns = [
            range(at, at + 1)
            for at, each in source.colinfo_map.items()
            if each.hidden and not each.outline_level
        ]
        sheet.comments = [
            comment(note.text, note.author, sheet.rows.get(row, {}).get(column, ""))
            for (row, column), note in source.cell_note_map.items()
            if note.text.strip()
        ]
        sheet.merged = [(range(*edges[:2]), range(*edges[2:])) for edges in source.merged_cells]
        book.unload_sheet(index)
        yield sheet


def _in_type(text: str, cell: Any, book: Any, changes: list[tuple[int, int]]) -> str:
    """`changes` are the places in the text at which another font begins."""
    first = book.xf_list[cell.xf_index].font_index
    fonts = [(start, book.font_list[font]) for start, font in [(0, first), *changes, (len(text), first)]]
    shown = typeset(
        Run(in_font(text[start:end], font.name), _SHIFTS.get(font.escapement, 0))
        for (start, font), (end, _) in pairwise(fonts)
        if not font.struck_out
    )
    return Label(shown) if fonts[0][1].weight > _PLAIN_WEIGHT else shown


def _shown(cell: Any, book: Any, display: Display) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, ""))
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return display.show(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)
    format_id = book.xf_list[cell.xf_index].format_key
    code = getattr(book.format_map.get(format_id), "format_str", None) or "General"
    value = cell.value
    if cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < _DAYS_TO_YEAR_9999:
        epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH
        value = from_excel(value, epoch, timedelta=is_timedelta_format(code))
    return display.show(value, code, format_id)
