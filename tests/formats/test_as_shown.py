"""Pages, Markdown, slides, sheets and OpenDocument, read as they are shown. The documents are invented."""

import json

import openpyxl
import pptx
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from documents import build, read, shapes, texts
from word_files import docx, run, table

FORM = [["Hall", "Corn Store", "Piano", "Key Hire"], ["Encore", "Evening Hymn", "Lights", "Glow Stage"]]
PAIRS = ["Hall: Corn Store", "Piano: Key Hire", "Encore: Evening Hymn", "Lights: Glow Stage"]


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("10<sup>4</sup> cells in H<sub>2</sub>O<sup>[1]</sup>", "10⁴ cells in H₂O[1]"),
        ('£25<span style="vertical-align: super">1</span> on the 1<sup>st</sup>', "£25¹ on the 1st"),
        ("<h2>10<sup>4</sup> <s>litres</s></h2>", "10⁴"),
        ('Costs <del>£48</del> <span style="text-decoration:line-through">£40</span> £36', "Costs £36"),
        ('<p hidden>6</p><div style="DISPLAY: none"><p>7</p></div>Opens at 9', "Opens at 9"),
        (
            "<style>.old{display:none} @media print{.new{display:none}}</style><p class=old>6<p class=new>9",
            "9",
        ),
        ("<style>p{display:none} @media (min-width:9px){p{display:block}}</style><p>Wide", "Wide"),
        ('<div role="tabpanel" hidden>On Windows, press F2.</div>', "On Windows, press F2."),
        ('50 <font face="Symbol">m</font>g', "50 µg"),
        ("<math><mfrac><mn>3</mn><mn>8</mn></mfrac><annotation>x</annotation></math> inch", "3/8 inch"),
        ("<input type=checkbox checked>Gas <input type=checkbox>Oil", "☑ Gas ☐ Oil"),
        (
            'Width: <input value="4 m"><input type=hidden value=x>'
            "<select><option>A<option selected>B</select>",
            "Width: 4 m B",
        ),
        ('<ol type="I"><li value=4>Fire</ol>', "IV. Fire"),
        (
            "<table><tr><th>Kiln<th>A<th>B<tr hidden><td>Old<td>1<td>2<tr><td>Heat<td colspan=2>9</table>",
            "Kiln: Heat; A: 9; B: 9",
        ),
    ],
)
def test_a_page(page, shown):
    assert texts("a.html", page) == [shown]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Wait ~~80~~ {--85--} <del>90</del> 95 hours.", ["Wait 95 hours."]),
        ("10^6^ in H~2~O, ~5 of 2^8", ["10⁶ in H₂O, ~5 of 2^8"]),
        ("- [x] Load\n- [ ] Fire", ["- ☑ Load", "- ☐ Fire"]),
        ("> [!WARNING]\n> Hot.", ["Warning", "Hot."]),
        ('1. Load\n\n    !!! warning "Lid"\n        Hot.', ["1. Load", "Warning: Lid", "Hot."]),
        ('=== "Gas"\n\n    ??? tip\n        Open it.', ["Gas", "Tip:", "Open it."]),
        (
            "```{warning}\n:class: red\nSee {ref}`the lid <lid>`.\n```\n\nAfter.",
            ["Warning:", "See the lid.", "After."],
        ),
        (":::note Lid\nHot.\n:::", ["Note: Lid", "Hot."]),
        ("# :material-fire: Firing {#fire}\n\n:material-check: Gas :warning:", ["Firing", "✓ Gas ⚠"]),
        (
            "Press ++ctrl+c++ in C++ at 10:30:15.[^1]\n\n[^1]: Twice.",
            ["Press Ctrl+C in C++ at 10:30:15.[1]", "[1] Twice."],
        ),
        (
            "---\nkiln: K-2\n---\n{% if a %}Use {{ kiln }}.{% endif %}{% comment %}No{% endcomment %}",
            ["kiln: K-2", "Use K-2."],
        ),
        ("Write `{% if a %}`:\n\n```\n{% if a %} ~~b~~\n```", ["Write {% if a %}:", "{% if a %} ~~b~~"]),
        ("| A | B |\n|--|--|\n| 1 | 2 |\n```\nkiln\n```", ["A: 1; B: 2", "kiln"]),
    ],
)
def test_markdown(source, shown):
    assert texts("a.md", source) == shown


def test_markdown_nested_past_the_limit_is_kept():
    parsed = read("a.md", "> " * 150 + "deep")
    assert parsed.blocks[0].text.endswith("deep")
    assert "100 deep" in parsed.warnings[0]


def test_sphinx():
    source = "Lasts 10\\ :sup:`6` firings.\n\n.. deprecated:: 2.0\n   Use gas.\n\n.. toctree::\n\n   lid\n"
    assert texts("a.rst", source) == ["Lasts 10⁶ firings.", "Deprecated since version 2.0 Use gas."]


def test_opendocument():
    settings = {
        "up": 'text-position="super 58%"',
        "old": 'text-line-through-style="solid"',
        "off": 'display="none"',
        "sign": 'font-name="Symbol"',
    }
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties style:{setting}/></style:style>'
        for name, setting in settings.items()
    )
    level = '<text:outline-level-style text:level="{0}" text:display-levels="{0}" style:num-format="1"/>'
    styles += f"<text:outline-style>{level.format(1)}{level.format(2)}</text:outline-style>"
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    body = (
        '<text:h>Kiln</text:h><text:h text:outline-level="2">Life</text:h>'
        f"<text:p>10{span('up', 6)} at {span('old', 80)}{span('off', 85)}95 {span('sign', 'm')}m"
        "<office:annotation><text:p>Sure?</text:p></office:annotation></text:p>"
    )
    assert texts("a.odt", build.open_document("text", body, styles)) == [
        *("1 Kiln", "1.1 Life", "10⁶ at 95 µm", "Comment on “10⁶ at 95 µm”: Sure?")
    ]


def test_slides():
    deck = pptx.Presentation()
    for _ in range(2):
        title, _ = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
        for text, settings in [("10", {}), ("6", {"baseline": "30000"}), (" old", {"strike": "sngStrike"})]:
            (piece := title.text_frame.paragraphs[0].add_run()).text = text
            piece.font._element.attrib.update(settings)
    deck.slides[1].element.set("show", "0")
    parsed = read("a.pptx", build.saved(deck.save))
    assert [block.text for block in parsed.blocks] == ["10⁶"]
    assert "hidden slide 2" in parsed.warnings[0]


def test_a_workbook():
    book = openpyxl.Workbook()
    power = CellRichText(
        "10", TextBlock(InlineFont(vertAlign="superscript"), "6"), TextBlock(InlineFont(strike=True), "5")
    )
    for row in [["Kiln", "Draft", "Life", "Price"], ["Old", 1, 1, 1], ["A", 1, power, 80]]:
        book.active.append(row)
    book.active["D3"].font, book.active["A3"].comment = Font(strike=True), Comment("Sold out", "Office")
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    book.create_sheet("Last year").append(["A", 70])
    book["Last year"].sheet_state = "hidden"
    parsed = read("a.xlsx", build.saved(book.save))
    assert [block.text for block in parsed.blocks[2:]] == ["Kiln: A; Life: 10⁶", "Comment on “A”: Sold out"]
    assert "hidden in sheet Sheet, Last year" in parsed.warnings[0]


def test_rows_that_a_filter_hides_are_read():
    book = openpyxl.Workbook()
    for row in [["Kiln", "Life"], ["A", 1], ["B", 2]]:
        book.active.append(row)
    book.active.auto_filter.ref = "A1:B3"
    book.active.auto_filter.add_filter_column(0, ["B"])
    book.active.row_dimensions[2].hidden = True
    assert texts("a.xlsx", build.saved(book.save))[1:] == ["Kiln: A; Life: 1", "Kiln: B; Life: 2"]


def test_an_old_workbook():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Kilns")
    sheet.write_rich_text(
        0,
        0,
        [
            "Lasts 10",
            ("6", xlwt.easyfont("escapement superscript")),
            (" or 5", xlwt.easyfont("struck_out on")),
        ],
    )
    sheet.write(1, 0, "Old")
    sheet.row(1).hidden = True
    assert texts("a.xls", build.saved(book.save)) == ["Kilns", "Lasts 10⁶"]


def form_in_a_sheet():
    book = openpyxl.Workbook()
    for number, row in enumerate(FORM, 1):
        book.active.append(row)
        book.active[f"A{number}"].font = book.active[f"C{number}"].font = Font(bold=True)
    return build.saved(book.save)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xlsx", form_in_a_sheet()),
        (
            "a.docx",
            docx(
                table(
                    *([run(cell, "" if at % 2 else "<w:b/>") for at, cell in enumerate(row)] for row in FORM)
                )
            ),
        ),
        ("a.html", "<table>" + "".join("<tr><th>{}<td>{}<th>{}<td>{}".format(*row) for row in FORM)),
        ("a.csv", "\n".join("{}:,{},{}:,{}".format(*row) for row in FORM)),
    ],
    ids=["xlsx", "docx", "html", "csv"],
)
def test_a_grid_of_labels_and_values_is_pairs(name, content):
    assert [text for kind, text in shapes(name, content) if kind == "row"] == PAIRS


def test_a_section_of_a_table_is_the_caption_of_its_rows():
    rows = "".join(f"<tr><td colspan=3>{fuel}<tr><td>A<td>1<td>2" for fuel in ("Gas", "Oil"))
    blocks = read("a.html", f"<table><tr><th>Kiln<th>Min<th>Max{rows}").blocks
    assert [block.caption for block in blocks if block.text == "Kiln: A; Min: 1; Max: 2"] == ["Gas", "Oil"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.json",
            '[{"name": "A", "size": {"litres": 1.50}}, {"name": "B", "size": {"litres": 2}, "x": null}]',
        ),
        (
            "a.xml",
            '<kilns><kiln name="A"><size litres="1.50"/></kiln>'
            '<kiln name="B"><size litres="2"/></kiln></kilns>',
        ),
    ],
)
def test_records_are_rows(name, content):
    rows = [text for kind, text in shapes(name, content) if kind == "row"]
    assert rows == ["name: A; size litres: 1.50", "name: B; size litres: 2"]


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", '{"heat": 9, // hot\n}'), ("a.xml", "<p>Very <b>hot</b><b>lid</b></p>")]
)
def test_other_data_stays_as_it_is(name, content):
    assert texts(name, content) == [content]


WORDS = st.sampled_from(["ant", "bee", "cow", "doe"])


@given(
    st.recursive(
        WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner)
    )
)
def test_data_loses_no_value(value):
    content = json.dumps([{"x": "ant"}, {"x": value}])
    shown = " ".join(texts("a.json", content))
    assert all(shown.count(word) >= content.count(word) for word in ("ant", "bee", "cow", "doe"))


def test_a_grid_with_no_emphasis_is_pairs_only_if_its_values_are_mixed():
    form = "Order,PX-19,Supplier,Oakley Ltd\nDate,3 May 2027,Total,410 euros\nBuyer,J. Marsh,Terms,Net"
    assert texts("a.csv", form)[:2] == ["Order: PX-19", "Supplier: Oakley Ltd"]
    assert texts("a.csv", "Item,Q1,Owner,Note\nPump,5,Ann,3 left\nFan,6.5,Bo,none")[0].startswith(
        "Item: Pump; Q1: 5"
    )
