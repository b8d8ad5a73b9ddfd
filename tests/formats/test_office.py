import io
import zipfile
from functools import cache

import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from askance._formats import container, pulse
from askance._formats.blocks import UnreadableError
from documents import build, damaged, edits, read, shapes, texts

CONTAINERS = [f"manual.{suffix}" for suffix in ("docx", "epub", "ods", "odt", "pptx", "xlsx")]
NAMES = [name for name in build.BUILDERS if not name.endswith(".pdf")]
BOX = (0, 0, 900, 900)


@cache
def sample(name):
    return build.BUILDERS[name](3)


def members_of(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def test_slides_are_pages_with_bullets_groups_tables_and_notes():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6))
    first.shapes.title.text, first.placeholders[1].text = "Firing", "Load\nFire"
    first.notes_slide.notes_text_frame.text = "Mind the lid."
    second.shapes.add_group_shape().shapes.add_textbox(*BOX).text = "Grouped"
    table = second.shapes.add_table(3, 2, *BOX).table
    for cell, text in zip(table.iter_cells(), ("Glaze", "Cone", "Blue", "6", "", "10"), strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))

    assert [(b.page, b.kind, b.text) for b in read("a.pptx", build.saved(deck.save)).blocks] == [
        (1, "heading", "Firing"),
        (1, "item", "- Load"),
        (1, "item", "- Fire"),
        (1, "heading", "Speaker notes"),
        (1, "prose", "Mind the lid."),
        (2, "heading", "Slide 2"),
        (2, "prose", "Grouped"),
        (2, "row", "Glaze: Blue; Cone: 6"),
        (2, "row", "Glaze: Blue; Cone: 10"),
    ]


def test_a_chart_is_read_as_a_table():
    deck, chart = pptx.Presentation(), CategoryChartData()
    chart.categories = ["May", "June"]
    chart.add_series("Firings", [41.0, 7.5])
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(XL_CHART_TYPE.LINE, *BOX, chart)
    assert texts("a.pptx", build.saved(deck.save))[1:] == [
        *("Category: May; Firings: 41", "Category: June; Firings: 7.5")
    ]


def test_odt_in_order_with_lists_tables_and_notes():
    styles = (
        '<text:list-style style:name="Steps">'
        '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
        "</text:list-style>"
    )
    items = "".join(f"<text:list-item><text:p>{step}</text:p></text:list-item>" for step in ("Load", "Fire"))
    body = (
        "<text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes><text:h>Firing</text:h>"
        "<text:p>Wait<text:s/><text:span>six</text:span> hours.<text:note>"
        "<text:note-citation>1</text:note-citation><text:note-body>"
        "<text:p>Or seven.</text:p></text:note-body></text:note></text:p>"
        f'<text:list text:style-name="Steps">{items}</text:list>'
    ) + build.open_table([("Cone", "Heat"), (6, "1222 °C")])
    assert shapes("a.odt", build.open_document("text", body, styles)) == [
        ("heading", "Firing"),
        ("prose", "Wait six hours.[1]"),
        ("item", "1. Load"),
        ("item", "2. Fire"),
        ("row", "Cone: 6; Heat: 1222 °C"),
        ("prose", "[1] Or seven."),
    ]


def test_a_book_follows_its_spine():
    data = build.book({"z one.xhtml": "<h1>First</h1>", "a.xhtml": "<p>Second</p>"})
    assert (read("a.epub", data).title, texts("a.epub", data)) == ("Pumps", ["First", "Second"])


def test_a_locked_chapter_is_drm_and_a_scrambled_font_is_not():
    def book(locked):
        listing = f'<encryption><CipherReference URI="text/{locked}"/></encryption>'
        return build.book({"a.xhtml": "Text"}, {"META-INF/encryption.xml": listing})

    assert texts("a.epub", book("font.otf")) == ["Text"]
    with pytest.raises(UnreadableError, match="DRM"):
        read("a.epub", book("a.xhtml"))


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx", "a.xls", "a.odt", "a.ods"])
def test_a_password_is_named(name):
    office = container.OLE_SIGNATURE + "EncryptedPackage".encode("utf-16-le")
    libre = build.zipped({"META-INF/manifest.xml": "<manifest><encryption-data/></manifest>"})
    with pytest.raises(UnreadableError, match="has a password; save a copy"):
        read(name, libre if ".od" in name else office)


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize(("limit", "cause"), [("LARGEST_UNPACKED", "unpacks to"), ("MOST_MEMBERS", "parts")])
def test_every_container_is_guarded(name, limit, cause, monkeypatch):
    monkeypatch.setattr(container, limit, 1)
    with pytest.raises(UnreadableError, match=cause):
        read(name, sample(name))


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    doctype = f'<!DOCTYPE d [<!ENTITY a "inside"><!ENTITY b SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    data = build.open_document("text", "<text:p>Kiln&a;&b;</text:p>", doctype=doctype)
    assert texts("a.odt", data) == ["Kiln"]


def test_a_workbook_that_declares_entities_is_refused():
    members, part = members_of(sample("manual.xlsx")), "xl/worksheets/sheet1.xml"
    members[part] = b'<!DOCTYPE d [<!ENTITY a "inside">]>' + members[part]
    with pytest.raises(UnreadableError, match="damaged"):
        read("a.xlsx", build.zipped(members))


def test_xml_nested_too_deep_is_refused():
    with pytest.raises(UnreadableError, match="depth"):
        read("a.odt", build.open_document("text", "<text:p>" * 300 + "</text:p>" * 300))


@pytest.mark.parametrize("name", ["manual.pptx", "manual.epub", "manual.eml"])
def test_each_slide_chapter_or_attachment_is_a_sign_of_life(name, monkeypatch):
    beats = []
    monkeypatch.setattr(pulse, "listeners", [lambda: beats.append(name)])
    read(name, sample(name))
    assert len(beats) >= 3


@pytest.mark.parametrize("name", NAMES)
def test_every_built_file_is_read_to_its_end(name):
    assert any(mark in " ".join(texts(name, sample(name))) for mark in (build.sentence(2), "V-2", "V 2"))


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=30)
@given(
    edits=edits,
    member=st.none() | st.integers(0, 99),
)
def test_a_damaged_file_is_read_or_called_unreadable(name, edits, member):
    data = damaged(sample(name), edits)
    if member is not None and name in CONTAINERS:  # past the checksums, so that the parser itself meets it
        members = members_of(sample(name))
        chosen = list(members)[member % len(members)]
        data = build.zipped(members | {chosen: damaged(members[chosen], edits)})
    try:
        blocks = read(name, data).blocks
    except UnreadableError:
        return
    assert all(block.text.strip() for block in blocks)
