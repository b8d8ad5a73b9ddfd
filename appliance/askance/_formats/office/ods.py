"""ODS. Beside each value the file keeps the text that the sheet showed, and that is what is read."""

from askance._formats.blocks import Parsed
from askance._formats.container import read_xml
from askance._formats.office.opendocument import open_document, read_table, stored_value
from askance._formats.office.sheets import sheet_blocks


def parse(data: bytes) -> Parsed:
    content = read_xml(open_document(data), "content.xml")
    blocks = sheet_blocks(map(read_table, content.iterfind("{*}body/{*}spreadsheet/{*}table")))
    if any(not len(cell) and stored_value(cell) for cell in content.iter("{*}table-cell")):
        warning = (
            "some cells lack their displayed text, and are given as they are stored (0.25 for 25%); "
            "open it in a spreadsheet program and save it"
        )
        return Parsed(blocks, warnings=(warning,))
    return Parsed(blocks)
