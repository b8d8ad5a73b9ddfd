"""ODS. Beside each value the file keeps the text that the sheet showed, and that is what is read."""

from askance._formats.blocks import Parsed
from askance._formats.office.opendocument import OpenDocument, stored_value
from askance._formats.office.sheets import read_sheets

_AS_STORED = (
    "some cells lack their displayed text, and are given as they are stored (0.25 for 25%); "
    "open it in a spreadsheet program and save it"
)


def parse(data: bytes) -> Parsed:
    document = OpenDocument(data)
    lacks_text = any(not len(cell) and stored_value(cell) for cell in document.content.iter("{*}table-cell"))
    tables = document.content.iterfind("{*}body/{*}spreadsheet/{*}table")
    return read_sheets(list(map(document.table, tables)), lambda: (_AS_STORED,) * lacks_text)
