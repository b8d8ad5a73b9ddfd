import io
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from askance._formats.blocks import UnreadableError
from askance._formats.file_types import is_binary_type
from documents import read, shapes, texts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end):
    data = "Keep at ± 2, 25°C.\n\nCafé prices in €.".replace("\n", line_end).encode(encoding)
    assert texts("NOTE.TXT", data) == ["Keep at ± 2, 25°C.", "Café prices in €."]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("この装置は屋内でのみ使用してください。電源を切ってから点検を行います。", "cp932"),
        ("Перед началом работы отключите насос от сети и закройте клапан.", "cp1251"),
    ],
)
def test_a_guessed_encoding_is_named(text, encoding):
    parsed = read("note.txt", text.encode(encoding))
    assert parsed.blocks[0].text == text
    assert encoding in parsed.warnings[0]


def test_plain_text_has_headings_steps_wrapped_lines_and_records():
    text = (
        "Kiln guide\n\nThe kiln must stand on a level floor, well away from any\nWooden wall.\n\n"
        "Firing\n\nCaution: hot.\n1. Load the\n   shelves.\n2. Shut the lid.\n\nK1: Lid open\nK2: No power"
    )
    assert shapes("kiln.txt", text) == [
        ("heading", "Kiln guide"),
        ("prose", "The kiln must stand on a level floor, well away from any Wooden wall."),
        ("heading", "Firing"),
        ("prose", "Caution: hot."),
        ("item", "1. Load the shelves."),
        ("item", "2. Shut the lid."),
        ("prose", "K1: Lid open\nK2: No power"),
    ]


@given(st.text(alphabet="ab A1.:-=)*\n\t", min_size=1).filter(str.strip))
def test_plain_text_changes_only_white_space(text):
    assert " ".join(texts("a.txt", text)).split() == text.split()


def test_markdown():
    source = (
        "---\ntitle: Kiln\n---\n# Setup\n\nSet `max_temp` on <host>,\n**not** here.\n\n"
        "3. Load\n4. Fire\n\n| Cone | Heat |\n|---|---|\n| 6 | 1222 °C |\n\n```\nkiln --on\n```\n"
    )
    assert read("a.md", source).title == "Kiln"
    assert shapes("a.md", source)[1:] == [
        ("heading", "Setup"),
        ("prose", "Set max_temp on <host>, not here."),
        ("item", "3. Load"),
        ("item", "4. Fire"),
        ("row", "Cone: 6; Heat: 1222 °C"),
        ("code", "kiln --on"),
    ]


def test_front_matter_with_trailing_spaces():
    parsed = read("a.md", "---  \ntitle: Kiln  \n---  \nText.")
    assert (parsed.title, parsed.blocks[0].kind) == ("Kiln", "prose")


def test_html_keeps_what_a_reader_sees():
    page = (
        '<meta charset="koi8-r"><title>Kiln</title><nav>Home</nav><script>var a</script>'
        "<h2>Печь</h2>loose <b>te</b>xt<ol><li><p>One</p><li>Two</ol>"
        "<table><tr><th>Glaze<th>Cone<tr><td rowspan=2>Blue<td>6<tr><td>10</table>"
    )
    assert read("a.html", page.encode("koi8-r")).title == "Kiln"
    assert texts("a.html", page.encode("koi8-r")) == [
        *("Печь", "loose text", "1. One", "2. Two"),
        *("Glaze: Blue; Cone: 6", "Glaze: Blue; Cone: 10"),
    ]


def test_html_nested_past_the_recursion_limit():
    assert texts("a.html", "<div>" * 3000 + "deep") == ["deep"]


def test_a_boxed_warning_is_prose():
    assert shapes("a.html", "<table><td>WARNING<td>Hot lid.</table>") == [("prose", "WARNING Hot lid.")]


def test_a_table_of_properties_gets_no_invented_header():
    page = "<table><tr><td>Weight<td>38 kg<tr><td>Colour<td>red</table>"
    assert texts("a.html", page) == ["Weight: 38 kg", "Colour: red"]


@pytest.mark.parametrize(
    "content",
    [
        'Glaze,Price\nBlue,"4,50"\nRed,"12,00"\n',
        "Glaze\tPrice\r\nBlue\t4,50\r\nRed\t12,00",
        "```csv\nGlaze;Price\nBlue;4,50\nRed;12,00\n```\n",
        "sep=;\nGlaze;Price\nBlue;4,50\nRed;12,00\n",
        "Prices, spring;;\n;;\nGlaze;Price;\nBlue;4,50;\n\nRed;12,00;\n",
    ],
)
def test_every_row_carries_its_header(content):
    rows = [block for block in read("a.csv", content).blocks if block.kind == "row"]
    assert [row.text for row in rows] == ["Glaze: Blue; Price: 4,50", "Glaze: Red; Price: 12,00"]
    assert [(cell.header, cell.value.of(rows[1].text)) for cell in rows[1].cells] == [
        ("Glaze", "Red"),
        ("Price", "12,00"),
    ]


def test_two_header_rows_are_joined():
    assert texts("a.csv", "Kiln,Power,\n,min,max\nA,1,2\nB,3,4\n")[0] == "Kiln: A; Power min: 1; Power max: 2"


@pytest.mark.parametrize("groups", [",2023,,2024,", ",2023,2023,2024,2024"])
def test_columns_of_one_name_are_told_apart_by_their_group(groups):
    assert texts("a.csv", f"{groups}\nKiln,Sold,Lost,Sold,Lost\nA,1,2,3,4\n") == [
        "Kiln: A; 2023 Sold: 1; 2023 Lost: 2; 2024 Sold: 3; 2024 Lost: 4"
    ]


def test_a_header_under_the_names_of_its_groups():
    assert texts("a.csv", "Item,,Cost\nPart,Name,Price\nV-1,Tap,4.50\n") == [
        "Item Part: V-1; Item Name: Tap; Cost Price: 4.50"
    ]


def test_rows_of_metadata_and_of_units():
    content = "Exported,2024-05-01\nKiln,Make,Power,Mass\n,,kW,[kg]\nA,Acme,1,20\nB,Acme,3,40\n"
    assert texts("a.csv", content)[:2] == [
        "Exported | 2024-05-01",
        "Kiln: A; Make: Acme; Power (kW): 1; Mass (kg): 20",
    ]


def test_colour_codes_in_a_log_go_whole():
    assert texts("a.log", "\x1b[1;32mok\x1b[0m, it ran.") == ["ok, it ran."]


def test_an_unclosed_quote_does_not_swallow_later_rows():
    parsed = read("a.csv", 'Part,Size\nPipe,"3\nBolt,8\n')
    assert parsed.blocks[-1].text == "Part: Bolt; Size: 8"
    assert "quotation marks" in parsed.warnings[0]


@given(st.lists(st.lists(st.sampled_from(["", "ant", "bee", "7", "8.5", "cow"]), max_size=4), max_size=6))
def test_a_table_loses_no_value(rows):
    content = "\n".join(";".join(row) for row in [*rows, ["end"]])
    read_back = " ".join(texts("a.csv", content))
    assert all(cell in read_back for row in rows for cell in row)


def test_docx_in_order_with_tables_lists_and_insertions():
    document = docx.Document()
    document.add_heading("Kiln", 0)
    document.add_heading("Firing", 1)
    for step in ("Load.", "Fire."):
        document.add_paragraph(step, style="List Number")
    table = document.add_table(2, 2)
    for cell, text in zip(table._cells, ("Cone", "Heat", "6", "1222 °C"), strict=True):
        cell.text = text
    edited = document.add_paragraph("Wait ")._p
    edited.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>two</w:delText></w:r></w:del>"))
    edited.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>six hours.</w:t></w:r></w:ins>"))
    document.sections[0].footer.paragraphs[0].text = "Revision C"
    document.save(data := io.BytesIO())

    assert shapes("a.docx", data.getvalue()) == [
        ("heading", "Kiln"),
        ("heading", "Firing"),
        ("item", "1. Load."),
        ("item", "2. Fire."),
        ("row", "Cone: 6; Heat: 1222 °C"),
        ("prose", "Wait six hours."),
        ("prose", "Revision C"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", bytes(range(256)) * 8, "not text"),
        ("a.html", b"<script>only()</script>", "no text"),
        ("a.pdf", b"%PDF-1.7 and no more", "damaged"),
        ("a.docx", b"PK not a zip", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0....", "password"),
        ("a.xyz", b"text", ".xyz files are not read"),
        ("a.PPT", b"text", "save it as PPTX"),
        ("a.7z", b"text", "unpack it"),
        pytest.param("a.csv", b"a," * 20_000, "16,384 columns", id="wide"),
    ],
)
def test_a_bad_file_names_its_cause(name, content, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(name, content)


@given(
    st.sampled_from(["a.md", "a.html", "a.csv", "a.txt"]),
    st.lists(
        st.sampled_from(
            [*'a1 \n|-#*>`",;\0\x1b', "<li>", "<ol>", "</ol>", "<table>", "<td>", "<h1>", "<br>", "<pre>"]
        )
    ),
)
def test_no_markup_is_called_damaged_or_gives_a_blank_block(name, parts):
    blocks = read(name, "word " * 200 + "\n\n" + "".join(parts)).blocks
    assert blocks
    assert all(block.text == block.text.strip() != "" for block in blocks)


def test_only_what_nobody_takes_for_a_document_is_binary():
    binary = ["a.EXE", "libc.so.6", "a.tar.gz", "uv.lock", "package-lock.json", "a.mp4"]
    others = ["a.doc", "a.msg", "a.png", "a.jsonl.gz", "a.xyz", "Makefile"]
    assert [name for name in binary + others if is_binary_type(Path(name))] == binary


def test_a_page_that_declares_shift_jis_gets_the_characters_of_windows():
    parsed = read("a.html", '<meta charset="Shift_JIS">髙①'.encode("cp932"))
    assert parsed.blocks[0].text == "髙①"


def test_restructured_text_keeps_what_only_sphinx_knows_and_includes_nothing(tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    source = (
        "Kiln\n====\n\nCall :func:`fire` once.\n\n.. warning:: Hot.\n\n3. Load\n4. Fire\n\n"
        "==== ====\nCone Heat\n==== ====\n6    1222\n==== ====\n\n"
        ".. py:function:: fire(cone)\n\n   Heats it.\n\n.. include:: other.txt\n"
    )
    assert shapes("a.rst", source) == [
        ("heading", "Kiln"),
        ("prose", "Call fire once."),
        ("prose", "Warning:"),
        ("prose", "Hot."),
        ("item", "3. Load"),
        ("item", "4. Fire"),
        ("row", "Cone: 6; Heat: 1222"),
        ("prose", "fire(cone)"),
        ("prose", "Heats it."),
    ]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "# Heats it.\n@cache\ndef fire(cone):\n    if cone:\n        return 1"),
        ("a.c", "static int *fire(int cone) {\n  return heat(cone);\n}"),
        ("a.go", "func (k *Kiln) fire() {\n\theat()\n}"),
        ("a.ts", "export const fire = (cone) => {\n  heat()\n}"),
        ("a.rs", "pub async fn fire() {\n    heat();\n}"),
        ("Makefile", "fire: load\n\tkiln --on"),
    ],
)
def test_source_code_keeps_its_lines_under_each_definition(name, source):
    assert shapes(name, f"limit = 3\n\n{source}\n") == [
        ("prose", "limit = 3"),
        ("heading", "fire"),
        ("prose", source),
    ]
