"""A document's tree, and how an answer is closed under it. No model plays a part."""

import io
import re
from dataclasses import asdict
from pathlib import Path

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from askance._chunk import StoredChunk
from askance._formats import parse
from askance._formats.blocks import Block
from askance._formats.tree import grow
from askance._ingest.chunk import Chunker
from askance._qa.closure import Tree
from askance._qa.troubleshooting import remedy_in
from askance._qa.units import units_of

CHUNKER = Chunker(lambda text: [word.span() for word in re.finditer(r"\S+", text)], 40)


def chunks_of(name, content):
    parsed = parse(Path(name), content.encode() if isinstance(content, str) else content)
    return [
        StoredChunk(**asdict(chunk), id=at, document=name, title="", document_stamp="")
        for at, chunk in enumerate(CHUNKER.split("", parsed.blocks)[1])
    ]


def closed(name, content, *words, kind="other"):
    chunks = chunks_of(name, content)
    units = [unit for chunk in chunks for unit in units_of(chunk)]
    chosen = [next(unit for unit in units if word in unit.text) for word in words]
    return [unit.text for unit in Tree(chunks).whole(chosen, kind)]


def pdf_of(*pages):
    canvas = Canvas(data := io.BytesIO())
    for lines in pages:
        for at, (indent, number, text) in enumerate(lines):
            canvas.drawString(72 + indent, 760 - 20 * at, number)
            canvas.drawString(120 + indent, 760 - 20 * at, text)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def word_list():
    document = docx.Document()
    document.add_paragraph("Bring boots. You may not bring any of the following.")
    for item in ("Dogs", "Drones"):
        document.add_paragraph(item, style="List Bullet")
    document.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Bring boots. You may not bring:\n\n- Dogs\n- Drones"),
        ("a.txt", "Bring boots. You may not bring:\n(a) Dogs\n(b) Drones"),
        ("a.txt", "Bring boots. You may not bring:\nDogs\nDrones"),
        ("a.html", "<p>Bring boots. You may not bring:</p><ol type=a><li><p>Dogs<li><p>Drones</ol>"),
        ("a.md", "Bring boots.\n\n## You may not bring\n\n- Dogs\n- Drones"),
        ("a.docx", word_list()),
        ("a.pdf", pdf_of([(0, "4.1.1", "You may not bring:"), (30, "a.", "Dogs")], [(30, "b.", "Drones")])),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_an_item_has_its_lead_in_and_a_lead_in_its_items(name, content):
    lead_in, item = closed(name, content, "Drones", kind="yes_no")
    assert ("may not bring" in lead_in, "boots" in lead_in, item.endswith("Drones")) == (True, False, True)
    assert [text.split()[-1] for text in closed(name, content, "may not")[1:]] == ["Dogs", "Drones"]


def test_hanging_numbers_are_clauses_and_not_a_table():
    lines = [(0, f"3.1.{n}", f"The warden locks gate number {n} at dusk on every day.") for n in (1, 2, 3)]
    nodes = [node for chunk in chunks_of("a.pdf", pdf_of(lines)) for node in chunk.nodes]
    assert [node.kind for node in nodes] == ["clause"] * 3


PROCEDURE = """# Press

It was built in 1990.

!!! warning "Hot plates"

    1. Lift the guard.
    2. If the lamp is red:
        - Wait a minute.
        - Press the pedal.
    3. Run this:

        ```
        press --cycle
        ```

    Never reach under the plate.

The maker is in Ghent.
"""


def test_steps_come_whole_with_their_nesting_commands_and_warnings():
    assert closed("a.md", PROCEDURE, "pedal", kind="how") == [
        *("Warning: Hot plates", "1. Lift the guard.", "2. If the lamp is red:", "- Wait a minute."),
        *("- Press the pedal.", "3. Run this:", "press --cycle", "Never reach under the plate."),
    ]


def test_one_detail_of_a_procedure_has_only_what_governs_it():
    assert closed("a.md", PROCEDURE, "Wait")[-2:] == ["2. If the lamp is red:", "- Wait a minute."]
    assert "1. Lift the guard." not in closed("a.md", PROCEDURE, "Wait")


def test_steps_go_on_across_passages_and_past_a_remark():
    steps = [f"{n}. Turn the dial to position {n} and wait." for n in range(1, 13)]
    text = "About kilns.\n\nWARNING\n\nThe lid is hot.\n\n" + "\n".join(
        [*steps[:6], "\nIt may rattle.\n", *steps[6:]]
    )
    assert len(chunks_of("a.txt", text)) > 2
    whole = ["WARNING", "The lid is hot.", *steps[:6], "It may rattle.", *steps[6:]]
    assert closed("a.txt", f"{text}\n\nBye now.", "position 9", kind="how") == whole


def test_a_message_comes_with_its_explanation():
    page = "<p>You may see:</p><pre>E: no lock</pre><p>Another copy runs. Stop it. Logs are in /var.</p>"
    assert closed("a.html", page, "no lock") == [
        "You may see:",
        "E: no lock",
        "Another copy runs.",
        "Stop it.",
    ]


def test_a_bare_yes_comes_with_its_grounds():
    text = "May I park here? Yes. Staff park free after six. The gate shuts at ten."
    assert closed("a.txt", text, "Yes.") == ["Yes.", "Staff park free after six."]


NOTES = """Depot notes

PROBLEM
The ramp stalls halfway.

CAUSE
Air is in the ramp's line.

ENVIRONMENT
Any ferry.

SOLUTION
Bleed the line.

Then test the ramp.

Printed by Quayside Press.

PROBLEM
The horn is silent.

PROBLEM
The lamp flickers.

SOLUTION
Tighten the bulb.
"""


@pytest.mark.parametrize(
    ("chosen", "remedy"),
    [
        ("stalls", ["Air is in the ramp's line.", "Bleed the line.", "Then test the ramp."]),
        ("Air is", ["Air is in the ramp's line.", "Bleed the line.", "Then test the ramp."]),
        ("flickers", ["Tighten the bulb."]),
        ("horn", []),
        ("Any ferry", []),
    ],
)
def test_a_problem_leads_to_its_own_cause_and_remedy(chosen, remedy):
    chunks = chunks_of("a.txt", NOTES)
    (unit,) = (unit for chunk in chunks for unit in units_of(chunk) if chosen in unit.text)
    assert [each.text for each in remedy_in(Tree(chunks).sections_near(unit), [unit])] == remedy


def test_a_term_and_its_definition_are_a_passage_of_their_own():
    page = (
        "<h2>Limits</h2><dl><dt>-t<dt>--timeout<dd>How long to wait. The default is 5.<dt>retries<dd>It is 3."
    )
    first, second = chunks_of("a.html", page)
    assert (first.section, second.text) == ("Limits > -t, --timeout", "retries\n\nIt is 3.")
    assert closed("a.html", page, "default") == ["-t\n--timeout", "The default is 5."]


@pytest.mark.parametrize(
    ("name", "menu"),
    [
        ("a.html", "<ul>" + "".join(f"<li><a href=#{n}>Chapter {n}</a>" for n in range(3)) + "</ul>"),
        ("a.html", "<div role=navigation><a href=up.html>Chapter list</a> | here</div>"),
    ],
)
def test_menus_are_no_evidence(name, menu):
    assert [chunk.text for chunk in chunks_of(name, f"{menu}The gate shuts at six.")] == [
        "The gate shuts at six."
    ]


CONTENTS = [
    ("1.1", "Gates ........ 2"),
    ("1.2", "Fences ........ 2"),
    ("2", "Ponds 3"),
    ("2.1", "Fish ........ 3"),
]


@pytest.mark.parametrize("name", ["a.txt", "a.pdf"])
def test_a_list_of_contents_is_no_evidence(name):
    pages = [CONTENTS, [("", "1.1 Gates"), ("", ""), ("", "The gate shuts at six.")]]
    text = "\n\n".join(" ".join(line).strip() for page in pages for line in page)
    pdf = pdf_of(*([(0, *line) for line in page] for page in pages))
    evidence = " ".join(chunk.text for chunk in chunks_of(name, pdf if name == "a.pdf" else text))
    assert "shuts at six" in evidence
    assert not re.search("Fences|Ponds|Fish", evidence)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<p>It fits:</p><ul>" + "".join(f"<li><a href={n}.html>Tea {n}</a>" for n in range(3))),
        ("a.html", "<div class=menu>Tea costs 2 euros.</div>"),
        ("a.txt", "Tea ........ 4\n\nSoup ........ 2\n\nBun ........ 3\n\nTea\n\nIt is hot."),
        ("a.txt", "Prices\n\nTea ........ 2\n\nBun ........ 3\n\nSoup ........ 4"),
    ],
)
def test_what_only_looks_like_a_menu_is_kept(name, content):
    assert any(re.search(r"Tea.*\d", chunk.text) for chunk in chunks_of(name, content))


TEXTS = ["1. A.", "2. B:", "- c", "(a) D", "(i) E", "1.1 Fog:", "1.1.2 Gap.", "Warning", "Text.", "Lead:"]
BLOCKS = st.builds(
    Block,
    kind=st.sampled_from(["heading", "prose", "item", "item", "term", "code", "row", "menu"]),
    text=st.sampled_from(TEXTS),
    level=st.integers(1, 3),
    depth=st.integers(0, 2),
)


@given(st.lists(BLOCKS, min_size=1, max_size=14), st.sampled_from(["how", "yes_no", "other"]))
def test_any_blocks_make_a_tree_and_any_unit_an_answer_that_holds_it(blocks, kind):
    assert all(parent is None or parent < at for at, (_, parent) in enumerate(grow(blocks)))
    chunks = [
        StoredChunk(**asdict(chunk), id=at, document="a", title="", document_stamp="")
        for at, chunk in enumerate(CHUNKER.split("", blocks)[1])
    ]
    units, tree = [unit for chunk in chunks for unit in units_of(chunk)], Tree(chunks)
    for unit in units:
        whole = tree.whole([unit], kind)
        assert unit in whole
        assert whole == sorted(set(whole), key=units.index)
