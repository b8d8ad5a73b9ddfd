import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlwt
from openpyxl.styles.numbers import BUILTIN_FORMATS

from askance._formats.blocks import UnreadableError
from askance._formats.office.number_formats import Display
from documents import build, read, shapes, texts


def workbook(rows, merged=(), formats=None):
    book = openpyxl.Workbook()
    book.active.title = "Kilns"
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    return build.saved(book.save)


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (41.0, "General", "41"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00001, "General", "0.00001"),
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (1234567, "#,##0", "1,234,567"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (4.5, "[$£-809]#,##0.00", "£4.50"),
        (0, '_($* #,##0_);_($* (#,##0);_($* "-"??_)', "$-"),
        (1250000, '0.0,,"M"', "1.3M"),
        (41, "00000", "00041"),
        (5550100, "000-0000", "555-0100"),
        (12, '0" mm"', "12 mm"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.75, "# ?/?", "1 3/4"),
        (True, "General", "TRUE"),
        (date(2024, 3, 5), "dd/mm/yyyy", "05/03/2024"),
        (date(2024, 3, 5), "[$-409]mmmm\\ d\\,\\ yyyy;@", "March 5, 2024"),
        (datetime(2024, 3, 5, 14, 7), "yyyy-mm-dd h:mm AM/PM", "2024-03-05 2:07 PM"),
        (time(0, 7, 9), "mm:ss", "07:09"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_a_value_is_shown_as_its_format_says(value, code, shown):
    display = Display()
    assert (display.show(value, code), display.warnings) == (shown, ())


@pytest.mark.parametrize(
    ("value", "code", "shown", "assumed"),
    [
        (date(2024, 3, 5), "mm-dd-yy", "2024-03-05", "year-month-day"),
        (1200.5, "#,##0.00\\ [$€-407]", "1,200.50 €", "decimal point"),
        (12, "[>9]0.0;0.00", "12", "as they are stored"),
        ("=1+1", "General", "", "no stored result"),
    ],
)
def test_what_was_assumed_is_said(value, code, shown, assumed):
    parsed = read("a.xlsx", workbook([["Kiln", "Value"], ["A", value]], formats={"B2": code}))
    assert parsed.blocks[-1].text == (f"Kiln: A; Value: {shown}" if shown else "Kiln: A")
    assert assumed in parsed.warnings[0]


def test_the_built_in_accounting_format():
    data = workbook([["Kiln", "Price"], ["A", 1234.5]], formats={"B2": BUILTIN_FORMATS[44]})
    assert texts("a.xlsx", data)[-1] == "Kiln: A; Price: $1,234.50"


def test_a_title_empty_rows_and_merged_cells():
    rows = [["Spring list"], [], ["Make", "Model", "Power"], [None, None, "min", "max"]]
    rows += [["Acme", "A", 1, 2], [None, "B", 3, 4.5]]
    assert shapes("A.XLSX", workbook(rows, ["A1:D1", "A3:A4", "B3:B4", "C3:D3", "A5:A6"])) == [
        ("heading", "Kilns"),
        ("heading", "Spring list"),
        ("row", "Make: Acme; Model: A; Power min: 1; Power max: 2"),
        ("row", "Make: Acme; Model: B; Power min: 3; Power max: 4.5"),
    ]


def test_an_empty_row_parts_two_tables_but_not_the_rows_of_one():
    rows = [["Kiln", "Power"], ["A", 1], [], ["B", 2], ["C", 3], [], ["Glaze", "Cone"], ["Blue", 6]]
    assert texts("a.xlsx", workbook(rows))[1:] == [
        *("Kiln: A; Power: 1", "Kiln: B; Power: 2", "Kiln: C; Power: 3", "Glaze: Blue; Cone: 6")
    ]


def test_an_empty_column_parts_two_tables_but_not_the_figures_of_one():
    apart = [["Kiln", "Power", None, "Glaze", "Cone"], ["A", 1, None, "Blue", 6]]
    assert texts("a.xlsx", workbook(apart))[1:] == ["Kiln: A; Power: 1", "Glaze: Blue; Cone: 6"]
    spaced = [["Kiln", "Power", None, "Mass", "Price"], ["A", 1, None, 20, 900]]
    assert texts("a.xlsx", workbook(spaced))[1:] == ["Kiln: A; Power: 1; Mass: 20; Price: 900"]


def test_a_workbook_with_unreadable_styles_keeps_its_values():
    archive = zipfile.ZipFile(io.BytesIO(workbook([["Kiln", "Power"], ["A", 41]])))
    members = {name: archive.read(name).replace(b"gray125", b"tartan") for name in archive.namelist()}
    parsed = read("a.xlsx", build.zipped(members))
    assert parsed.blocks[-1].text == "Kiln: A; Power: 41"
    assert "display formats" in parsed.warnings[0]


def test_xls_has_formats_and_merged_cells():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Kilns")
    for column, name in enumerate(["Make", "Load", "Built"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "Acme")
    sheet.write(1, 1, 41)
    sheet.write(2, 1, 0.25, xlwt.easyxf(num_format_str="0%"))
    sheet.write(2, 2, date(2024, 3, 5), xlwt.easyxf(num_format_str="D MMM YYYY"))
    assert texts("a.xls", build.saved(book.save)) == [
        *("Kilns", "Make: Acme; Load: 41", "Make: Acme; Load: 25%; Built: 5 Mar 2024")
    ]


@pytest.mark.parametrize("content", ["Kiln\tPower\nA\t1\n", "<table><tr><th>Kiln<th>Power<tr><td>A<td>1"])
def test_an_export_that_is_only_called_xls(content):
    assert texts("a.xls", content) == ["Kiln: A; Power: 1"]


def repeating_sheet(row):
    table = build.open_table([("Min", "Max")]).replace("</table:table>", f"{row}</table:table>")
    return build.open_document("spreadsheet", table)


def test_ods_gives_the_displayed_text_and_passes_over_empty_repeats():
    rows = (
        '<table:table-row><table:table-cell table:number-columns-repeated="2" office:value="0.25">'
        "<text:p>25,0 %</text:p></table:table-cell></table:table-row>"
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    assert texts("a.ods", repeating_sheet(rows)) == ["Parts", "Min: 25,0 %; Max: 25,0 %"]


def test_a_cell_repeated_without_end_is_refused():
    row = (
        '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="16384" office:value="1"/></table:table-row>'
    )
    with pytest.raises(UnreadableError, match="20,000,000 cells"):
        read("a.ods", repeating_sheet(row))
