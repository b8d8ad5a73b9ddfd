from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance._formats.blocks import Block
from askance._formats.tables import table_blocks
from askance._ingest.chunk import Chunker
from documents import drawn, read

WORDS = st.sampled_from(
    ["kiln", "Fire.", "unglazed", "1.", "Warning:", "[SEP]", "窯", "x" * 150, "🔥", "a-b-c-d-e-f"]
)
BLOCKS = st.builds(
    Block,
    kind=st.sampled_from(["prose", "prose", "item", "item", "row"]),
    text=st.lists(WORDS, min_size=1, max_size=90).map(" ".join),
    page=st.sampled_from([1, 1, 1, 2]),
) | st.builds(Block, kind=st.just("heading"), text=st.just(""), level=st.integers(1, 3))


@pytest.fixture(scope="module")
def chunker(models):
    return Chunker(models.embedder.token_offsets, 48)


@given(st.lists(BLOCKS, max_size=10))
def test_chunks_fit_and_hold_all_the_text_in_order(chunker, blocks):
    blocks = [replace(b, text=f"Part{n}") if b.kind == "heading" else b for n, b in enumerate(blocks)]
    text, chunks = chunker.split("Guide", blocks)
    position, left_out = 0, []
    for chunk in chunks:
        start = text.index(chunk.text, position)
        left_out += text[position:start].split()
        position = start + len(chunk.text)
        assert chunk.text == chunk.text.strip() != ""
        assert len(chunker.token_offsets(chunk.with_context)) <= chunker.room
    assert not text[position:].strip()
    assert all(any(word in chunk.with_context for chunk in chunks) for word in left_out)
    assert all(word.startswith("Part") for word in left_out)


def test_a_passage_carries_its_title_and_headings(chunker):
    blocks = [
        *(Block("heading", "Guide", 1), Block("heading", "Firing", 2), Block("heading", "Cones", 3)),
        *table_blocks([["Cone", "Heat"], ["6", "1222"]], header="marked"),
        *(Block("heading", "Cooling", 2), Block("prose", "Wait a day.")),
    ]
    row, prose = chunker.split("Guide", blocks)[1]
    assert row.with_context == "Guide\nFiring > Cones\nCone: 6; Heat: 1222"
    assert (prose.section, prose.with_context) == ("Cooling", "Guide\nCooling\n\nWait a day.")


def test_long_prose_is_cut_between_sentences(chunker):
    _, chunks = chunker.split("", [Block("prose", "The kiln is fired once a week in winter. " * 11 + "End.")])
    assert len(chunks) > 1
    assert all(chunk.text[0].isupper() and chunk.text.endswith(".") for chunk in chunks)


def test_cells_follow_a_row_that_is_cut(chunker):
    table = [[f"Column {n}" for n in range(30)], [f"value{n}" for n in range(30)]]
    _, chunks = chunker.split("", table_blocks(table, header="marked"))
    assert len(chunks) > 1
    found = [(cell.header, cell.value.of(chunk.text)) for chunk in chunks for cell in chunk.cells]
    assert found == list(zip(*table, strict=True))


def test_one_endless_word_is_cut_too(chunker):
    text, chunks = chunker.split("", [Block("prose", "f" * 5000)])
    assert "".join(chunk.text for chunk in chunks) == text
    assert max(len(chunk.text) for chunk in chunks) < 1000


OPTIONS = {
    "-q, --quiet": "print nothing but errors",
    "idle_time seconds": "How long it waits. The default is 30.",
    "soak_time minutes": "How long it holds the heat. The default is 10.",
}


def options_in_a_pdf(canvas):
    for number, (term, definition) in enumerate(OPTIONS.items()):
        canvas.drawString(72, 700 - 40 * number, term)
        canvas.drawString(100, 686 - 40 * number, definition)
    canvas.drawString(72, 560, "All are optional.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "".join(f"  {t}\n      {d}\n\n" for t, d in OPTIONS.items()) + "  All are optional."),
        (
            "a.html",
            "".join(f"<p>{t}<blockquote>{d}</blockquote>" for t, d in OPTIONS.items()) + "All are optional.",
        ),
        ("a.pdf", drawn(options_in_a_pdf)),
    ],
    ids=["text", "html", "pdf"],
)
def test_what_is_indented_under_a_term_is_a_passage_of_its_own(chunker, name, content):
    _, chunks = chunker.split("", read(name, content).blocks)
    assert [chunk.section for chunk in chunks] == [*OPTIONS, None]
    assert chunks[1].text == "idle_time seconds\n\nHow long it waits. The default is 30."


def test_one_indented_line_makes_no_term(chunker):
    _, chunks = chunker.split("", read("a.txt", "with thanks\n    The kiln club").blocks)
    assert [chunk.section for chunk in chunks] == [None]
