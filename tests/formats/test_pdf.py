import io
import textwrap
from pathlib import Path

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from askance._formats import parse
from askance._formats.blocks import UnreadableError
from conftest import SAMPLE

PROSE = (
    "The pump draws water from the lower tank and sends it through a sand filter before it reaches the "
    "boiler, where a float valve keeps the level steady. When the filter clogs, the pressure rises and a "
    "relief valve returns the flow to the tank until somebody has rinsed the sand and closed the lid again."
)
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


def placed(*pages, labelled=False, **options):
    """A PDF whose pages hold these `(x, y, text)`, stored in this order."""
    canvas = Canvas(data := io.BytesIO(), **options)
    if labelled:
        canvas.addPageLabel(0, "ROMAN_LOWER")
        canvas.addPageLabel(1, "ARABIC", start=2)
    for page in pages:
        for x, y, text in page:
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def column(lines, x=72):
    return [(x, 700 - 14 * number, line) for number, line in enumerate(lines)]


def built(*flowables):
    SimpleDocTemplate(data := io.BytesIO()).build(list(flowables))
    return data.getvalue()


def read(data, password=None):
    return parse(Path("a.pdf"), data, password)


def texts(data, password=None):
    return [block.text for block in read(data, password).blocks]


def test_structure_and_pages():
    parsed = read((SAMPLE / "generator-manual.pdf").read_bytes())
    found = [(block.page, block.kind, block.text) for block in parsed.blocks]
    assert parsed.title == "DG-12 diesel generator manual"
    assert (2, "heading", "Servicing") in found
    assert (2, "row", "Task: Change the oil; Interval: 250 hours; Time needed: 30 minutes") in found
    assert (3, "item", "1. Open the fuel tap.") in found
    assert "\n" not in found[2][2]


def test_a_broken_word_is_mended_unless_the_document_hyphenates_it():
    lines = ["The self-test needs regular mainte-", "nance, and so a failed self-", "test is reported."]
    assert texts(placed(column(lines)))[0] == (
        "The self-test needs regular maintenance, and so a failed self-test is reported."
    )


@pytest.mark.parametrize("style", [[], GRID])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_keeps_its_header_on_the_next_page(style, repeated):
    rows = [("Part", "Colour", "Mass"), *((f"P{n}", "red", f"{n} kg") for n in range(60))]
    SimpleDocTemplate(data := io.BytesIO()).build(
        [Table(rows, colWidths=100, style=style, repeatRows=repeated)]
    )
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


@pytest.mark.parametrize("count", [2, 3])
def test_columns_stored_row_by_row_are_read_downwards(count):
    lines = textwrap.wrap(PROSE, 72 // count)
    height = -(-len(lines) // count)
    page = [
        (50 + 500 // count * (at // height), 700 - 14 * (at % height), line) for at, line in enumerate(lines)
    ]
    assert texts(placed(sorted(page, key=lambda line: -line[1]))) == [PROSE]


def test_a_table_of_sentences_is_not_read_as_columns():
    rows = [
        ("What you can see", "What you should do"),
        ("The lamp does not light", "Replace the main fuse"),
        ("The pump runs but is dry", "Prime it with clean water"),
    ]
    assert texts(built(Table(rows, colWidths=200)))[-1] == (
        "The pump runs but is dry: Prime it with clean water"
    )


def test_merged_cells_of_a_ruled_table_apply_to_all_that_they_span():
    rows = [("Pump", "Flow", ""), ("", "Least", "Most"), ("P1", "2", "5"), ("", "3", "8")]
    spans = [("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 0), (0, 1)), ("SPAN", (0, 2), (0, 3))]
    assert texts(built(Table(rows, style=GRID + spans))) == [
        "Pump: P1; Flow Least: 2; Flow Most: 5",
        "Pump: P1; Flow Least: 3; Flow Most: 8",
    ]


def test_running_lines_go_and_their_numbers_become_labels():
    bodies = ["Oil the loom.", "Thread the shuttle.", "Tighten the clamp."]
    pages = [
        [(72, 800, "Loom manual"), (72, 700, body), (290, 40, f"Page {number} of 90")]
        for number, body in enumerate(bodies, 41)
    ]
    assert texts(placed(*pages)) == bodies
    assert read(placed(*pages)).page_labels == {1: "41", 2: "42", 3: "43"}
    assert "Loom manual" in texts(placed(pages[0]))


def test_a_footnote_is_no_page_number():
    first = [(72, 700, "Oil the loom."), (72, 70, "1"), (100, 70, "Use light oil"), (290, 40, "1")]
    assert texts(placed(first, [(72, 700, "Done."), (290, 40, "2")])) == [
        "Oil the loom.",
        "1 Use light oil",
        "Done.",
    ]


def test_a_files_own_labels_are_kept_where_they_differ():
    assert read(placed(column(["Preface."]), column(["Text."]), labelled=True)).page_labels == {1: "i"}


def test_a_sentence_that_crosses_a_page_stays_whole():
    blocks = read(
        placed(column(["The belt needs regular mainte-"]), column(["nance in winter. Oil it."]))
    ).blocks
    assert [(block.page, block.text) for block in blocks] == [
        (1, "The belt needs regular maintenance in winter."),
        (2, "Oil it."),
    ]


@pytest.mark.parametrize(("password", "cause"), [(None, "needs a password"), ("guess", "does not open")])
def test_a_missing_or_wrong_password_is_explained(password, cause):
    with pytest.raises(UnreadableError, match=f"{cause}.*--password.*ASKANCE_PASSWORD") as error:
        read(placed(column(["Secret."]), encrypt="sesame"), password)
    assert "guess" not in str(error.value)


@pytest.mark.parametrize("lock", ["sesame", None, StandardEncryption("", "owner", canCopy=0)])
def test_a_password_opens_its_file_and_does_no_harm_to_others(lock):
    assert texts(placed(column(["Secret."]), encrypt=lock), "sesame") == ["Secret."]
