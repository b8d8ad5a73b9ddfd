"""XLS: the workbooks of Excel 97-2003, and the exports that only borrow their extension."""

import io
import re
from collections.abc import Iterator
from typing import Any

import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlrd.biffh import XLRDError

from askance import _formats
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.container import HAS_PASSWORD, OLE_SIGNATURE, is_locked_office_file
from askance._formats.office import xlsx
from askance._formats.office.number_formats import Display
from askance._formats.office.sheets import Sheet, sheet_blocks

_FIRST_RECORD = re.compile(rb"\x09[\x00\x02\x04\x08].\x00")  # the oldest workbooks have no container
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
    blocks = sheet_blocks(_sheets(book, display))
    return Parsed(blocks, warnings=display.warnings)


def _export(data: bytes) -> Parsed:
    """Many programs write a web page or delimited text, and call it .xls so that Excel opens it."""
    opening = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if b"<Workbook" in opening:
        raise UnreadableError("it is in the XML format of Excel 2003; save it as XLSX")
    return _formats.parse_as("html" if opening.startswith(b"<") else "delimited", data)


def _sheets(book: Any, display: Display) -> Iterator[Sheet]:
    for index in range(book.nsheets):
        source = book.sheet_by_index(index)
        sheet = Sheet(source.name)
        for number, row in enumerate(source.get_rows()):
            sheet.add_row(number, enumerate(_shown(cell, book, display) for cell in row))
        sheet.merged = [(range(*edges[:2]), range(*edges[2:])) for edges in source.merged_cells]
        book.unload_sheet(index)
        yield sheet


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
