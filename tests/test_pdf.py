import io
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from askance._cli.demo import SAMPLE
from askance._formats import parse
from askance._formats.blocks import UnreadableError


def drawn(*pages, **options):
    """A PDF with these lines on each page. A page of None has only a drawing."""
    canvas = Canvas(data := io.BytesIO(), **options)
    for lines in pages:
        if lines is None:
            canvas.rect(50, 50, 200, 200, fill=True)
        for number, line in enumerate(lines or ()):
            canvas.drawString(72, 700 - 14 * number, line)
        canvas.showPage()
    canvas.save()
    return parse(Path("a.pdf"), data.getvalue())


def test_structure_and_pages():
    parsed = parse(Path("a.pdf"), (SAMPLE / "generator-manual.pdf").read_bytes())
    found = [(block.page, block.kind, block.text) for block in parsed.blocks]
    assert parsed.title == "DG-12 diesel generator manual"
    assert (2, "heading", "Servicing") in found
    assert (2, "row", "Task: Change the oil; Interval: 250 hours; Time needed: 30 minutes") in found
    assert (3, "item", "1. Open the fuel tap.") in found
    assert "\n" not in found[2][2]


def test_a_broken_word_is_mended_unless_the_document_hyphenates_it():
    lines = ["The self-test needs regular mainte-", "nance, and so a failed self-", "test is reported."]
    assert drawn(lines).blocks[0].text == (
        "The self-test needs regular maintenance, and so a failed self-test is reported."
    )


def test_a_table_keeps_its_header_on_the_next_page():
    rows = [("Part", "Colour", "Mass"), *((f"P{n}", "red", f"{n} kg") for n in range(60))]
    SimpleDocTemplate(data := io.BytesIO()).build([Table(rows, colWidths=100)])
    last = parse(Path("a.pdf"), data.getvalue()).blocks[-1]
    assert (last.page, last.text) == (2, "Part: P59; Colour: red; Mass: 59 kg")


def test_a_table_with_wrapped_cells_ends_where_the_prose_resumes():
    rows = [
        ("Alarm", "Cause", "Remedy"),
        ("A1", "Air in\nthe line", "Prime it\nagain"),
        ("A2", "Blocked", "Open it"),
    ]
    after = Paragraph(
        "Every alarm is logged, with the time at which it was raised and by whom it was cleared."
    )
    SimpleDocTemplate(data := io.BytesIO()).build(
        [Table(rows, colWidths=150, style=[("VALIGN", (0, 0), (-1, -1), "TOP")]), after]
    )
    assert [block.text for block in parse(Path("a.pdf"), data.getvalue()).blocks] == [
        "Alarm: A1; Cause: Air in the line; Remedy: Prime it again",
        "Alarm: A2; Cause: Blocked; Remedy: Open it",
        after.text,
    ]


def test_pages_without_text_are_named_but_blank_ones_are_not():
    parsed = drawn(["Some text."], None, None, [], ["More text."], None)
    assert [block.page for block in parsed.blocks] == [1, 5]
    assert "page 2-3, 6;" in parsed.warnings[0]


def test_a_scan_is_refused():
    with pytest.raises(UnreadableError, match="OCR"):
        drawn(None)


def test_a_password_is_named():
    with pytest.raises(UnreadableError, match="password"):
        drawn(["Secret."], encrypt="word")


def test_a_running_header_is_no_heading():
    canvas = Canvas(data := io.BytesIO())
    for number in (1, 2, 3):
        canvas.setFont("Helvetica-Bold", 12)
        canvas.drawString(72, 780, "Loom manual")
        canvas.setFont("Helvetica", 12)
        canvas.drawString(72, 700, f"{number}. Tighten the next clamp on the frame.")
        canvas.showPage()
    canvas.save()
    assert [
        block.page for block in parse(Path("a.pdf"), data.getvalue()).blocks if block.kind == "heading"
    ] == [1]
