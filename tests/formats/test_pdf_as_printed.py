"""What a PDF page means by its type, strokes, fields and rules. The documents are invented."""

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.platypus import Paragraph, Table

from documents import drawn
from test_pdf import GRID, PROSE, built, read, texts


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("It lasts 10<super>7</super> turns in CO<sub>2</sub>.", "It lasts 10⁷ turns in CO₂."),
        ("It costs £25<super>1</super> at 10<super>-3</super> bar.", "It costs £25¹ at 10⁻³ bar."),
        ("Stay <strike>14 nights</strike> <u>5 nights</u>.", "Stay 5 nights."),
        ("Pay <strike>80</strike>95 pounds.", "Pay 95 pounds."),
        ('Add 50 <font face="Symbol">µ</font>g.', "Add 50 µg."),
        ('Open at 9. <font color="white">Open at 6.</font>', "Open at 9."),
        ('Open at <font color="white" backColor="black">ten</font>.', "Open at ten."),
    ],
)
def test_a_line_reads_as_it_is_printed(markup, shown):
    assert texts(built(Paragraph(markup))) == [shown]


def test_a_stacked_fraction_and_a_space_that_takes_no_room():
    def draw(canvas):
        canvas.drawString(72, 700, "Cut 1")
        canvas.drawString(103, 708, "3")
        canvas.drawString(103, 693, "8")
        canvas.line(102, 704, 111, 704)
        canvas.drawString(114, 700, "inch off the fi ")
        canvas.drawString(114 + canvas.stringWidth("inch off the fi"), 700, "lter.")

    assert texts(drawn(draw)) == ["Cut 1 3/8 inch off the filter."]


@pytest.mark.parametrize("angle", [0, 40])
def test_a_watermark_is_named_and_splits_no_sentence(angle):
    def draw(canvas):
        canvas.drawString(72, 400, "Readers may order up to seven boxes, and must return")
        canvas.saveState()
        canvas.translate(100, 380)
        canvas.rotate(angle)
        canvas.setFillGray(0.8)
        canvas.setFont("Helvetica", 50)
        canvas.drawString(0, 0, "Draft copy")
        canvas.restoreState()
        canvas.drawString(72, 386, "them to the desk.")

    parsed = read(drawn(draw))
    assert [b.text for b in parsed.blocks] == [
        "Readers may order up to seven boxes, and must return them to the desk."
    ]
    assert parsed.warnings == ("its watermark “Draft copy” was left out",)


@pytest.mark.parametrize("is_on_a_scan", [False, True])
def test_unpainted_text_counts_only_on_a_picture(is_on_a_scan):
    def draw(canvas):
        canvas.drawString(72, 700, PROSE[:80])
        if is_on_a_scan:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8), 200)), 60, 400, 300, 200)
        canvas.drawString(72, 500, "Open at 6.", mode=3)

    parsed = read(drawn(draw))
    assert ("Open at 6." in [block.text for block in parsed.blocks]) == is_on_a_scan
    assert ("pictures on page 1" if is_on_a_scan else "invisible") in parsed.warnings[0]


def test_a_filled_form():
    def draw(canvas):
        form = canvas.acroForm
        canvas.drawString(72, 700, "Stall width ____________")
        form.textfield(name="a", value="4.5 metres", x=135, y=695, width=80, height=18)
        canvas.drawString(72, 670, "Goods")
        form.choice(name="b", value="Cheese", options=["Bread", "Cheese"], x=72, y=645, width=90, height=18)
        for y, text in ((600, "Power"), (580, "Water")):
            form.checkbox(name=text, checked=text == "Water", x=72, y=y - 2, size=12)
            canvas.drawString(90, y, text)
        canvas.freeTextAnnotation("The key is in the shed.", "/Helv 10 Tf", (72, 400, 300, 420))
        canvas.textAnnotation("Ask again in May.", (400, 700, 420, 720))

    assert texts(drawn(draw)) == [
        *("Stall width: 4.5 metres", "Goods: Cheese", "☐ Power", "☑ Water"),
        *("Comment: Ask again in May.", "The key is in the shed."),
    ]


@pytest.mark.parametrize("style", [[], GRID])
def test_a_grid_of_labels_and_values_is_pairs(style):
    rows = [("Note", "SM-4", "Carrier", "Heron Freight"), ("Goods", "Slates", "Dock", "West")]
    bold = [("FONT", (at, 0), (at, -1), "Helvetica-Bold") for at in (0, 2)]
    assert texts(built(Table(rows, colWidths=90, style=style + bold))) == [
        *("Note: SM-4", "Carrier: Heron Freight", "Goods: Slates", "Dock: West")
    ]


def test_rows_that_share_a_box_stay_apart_and_wrapped_cells_do_not():
    wrapped = [Paragraph(text) for text in ("Wool or silk from any maker", "Only in the dry season")]
    rows = [
        ("Item", "Service", "Price"),
        ("Quilt", "Slow\nExpress", "14 pounds\n23 pounds"),
        ("Rug", *wrapped),
    ]
    assert texts(built(Table(rows, colWidths=90, style=GRID))) == [
        "Item: Quilt; Service: Slow; Price: 14 pounds",
        "Item: Quilt; Service: Express; Price: 23 pounds",
        "Item: Rug; Service: Wool or silk from any maker; Price: Only in the dry season",
    ]


def test_a_spanning_cell_and_a_word_wrapped_in_a_narrow_one():
    rows = [("Part", "Small", "Large"), (Paragraph("Thermocouple"), "3 years", "")]
    style = [*GRID, ("SPAN", (1, 1), (2, 1))]
    assert texts(built(Table(rows, colWidths=70, style=style))) == [
        "Part: Thermocouple; Small: 3 years; Large: 3 years"
    ]


def test_the_axis_of_a_chart_is_no_column_of_the_table_beside_it():
    def draw(canvas):
        for at, (name, mass) in enumerate([("Kiln", "Mass"), *((f"K{n}", f"{n}7 kg") for n in range(1, 5))]):
            y = 700 - 20 * at
            canvas.drawString(72, y, name)
            canvas.drawString(150, y, mass)
            canvas.drawRightString(330, y, str(100 - 20 * at))
            canvas.line(335, y + 4, 500, y + 4)

    found = texts(drawn(draw))
    assert (found[0], found[-1]) == ("Kiln: K1; Mass: 17 kg", "100 80 60 40 20")


def test_small_bold_lines_are_headings_and_typewritten_ones_are_code():
    lines = [
        ("Helvetica-Bold", 9, 700, "4.1.2 Building"),
        ("Helvetica-Bold", 9, 676, "From source"),
        ("Times-Roman", 10, 652, "Unpack the archive in an empty folder, go into it, and then run these:"),
        ("Courier", 10, 640, "make"),
        ("Courier", 10, 628, "make install"),
        ("Helvetica-Bold", 9, 604, "Figure 3: The folder"),
    ]

    def draw(canvas):
        for font, size, height, text in lines:
            canvas.setFont(font, size)
            canvas.drawString(72, height, text)

    numbered, unnumbered, _, code, caption = read(drawn(draw)).blocks
    assert 0 < numbered.level < unnumbered.level
    assert (code.kind, code.text, caption.kind) == ("code", "make\nmake install", "prose")
