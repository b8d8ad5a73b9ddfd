"""The heuristics that turn a text into facts, alone and over a model's facts."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance._chunk import Cell, Span, StoredChunk
from askance._facts import Facts, Link, Mention
from askance._kg.extract.aliases import DocumentNames
from askance._kg.extract.passage import read_passage
from askance._text.name_keys import amount_id, name_id


def chunk(text, title="", document="d", section=None, **rest):
    place = {"id": 1, "document": document, "document_stamp": "", "page": None, "context": ""}
    return StoredChunk(text=text, title=title, section=section, **place, **rest)


def read(text, facts=None, *, is_general=True, **rest):
    known = DocumentNames("d", is_general=is_general)
    return read_passage(chunk(text, **rest), facts or capitalised(text), known)


def capitalised(text):
    """Each run of capitalised words as a name, in place of a model's."""
    runs = re.finditer(r"\b(?!The |It |In |Founded )[A-Z][a-z]+(?: [A-Z][a-z]+)*\b", text)
    return Facts(tuple(Mention(span=Span(*run.span()), type="name", confidence=1) for run in runs), ())


def triples(reading):
    return [(each.head.text, each.relation, each.tail.text) for each in reading.statements]


def tagged(text, name, type_):
    return Mention(span=Span(text.index(name), text.index(name) + len(name)), type=type_, confidence=0.9)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("XR200", "xr-200"),
        ("E-047", "e47"),
        ("Łódź", "LODZ"),
        ("The U.S.", "US"),
        ("Lipstick (1960 film)", "Lipstick"),
        ("Saxe- Meiningen", "Saxe-Meiningen"),
        ("Roth & Sons", "Roth and Sons"),
    ],
)
def test_two_spellings_are_one_name(one, other):
    assert name_id(one) == name_id(other)


def test_names_and_amounts_that_differ_a_little_stay_apart():
    names = ["XR-200", "XR-300", "XR-200B", "XR-200+", "1.0.21", "1.0.12", "A-1-23", "A-12-3", "C", "C++"]
    names += ["Main", "Main +", "Main -"]
    amounts = ["5 mW", "5 MW", "-5 MW", "5%", "$5"]
    assert len({*map(name_id, names), *map(amount_id, amounts)}) == len(names) + len(amounts)


@pytest.mark.parametrize(
    ("text", "place", "subjects"),
    [
        ("It is blue.", {"title": "Tarn DK-40 service manual"}, ["DK-40"]),
        ("It is blue.", {"title": "Ovens", "section": "Range > The DK-60 oven"}, ["DK-60", "Ovens"]),
        ("Velm Works builds kilns.", {"title": "velm", "document": "/a/velm.txt"}, ["Velm Works"]),
        ("Love, Salt and Bread( 1960) is a Danish film.", {}, ["Love, Salt and Bread"]),
        ("Il forno (released as Oven) is a 1960 film.", {}, ["Il forno"]),
        ("In Norse myth, Andlang is a realm.", {}, ["Andlang"]),
        ("The kiln is a box of bricks.", {}, []),
        ("It is a town near Oslo.", {}, []),
        ("Founded in 2003, the Velm Trust is a charity.", {}, ["Velm Trust"]),
    ],
)
def test_a_passage_has_its_subjects(text, place, subjects):
    assert [name.text for name in read(text, **place).subjects] == subjects


def test_a_rows_cells_are_related_to_its_key_by_their_headers():
    text = "Fastener: Door bolt; Torque (Nm): 12"
    cells = Cell("Fastener", Span(10, 19)), Cell("Torque (Nm)", Span(34, 36))
    assert triples(read(text, title="DK-40 manual", kind="row", cells=cells)) == [
        ("Door bolt", "Torque (Nm)", "12 Nm"),
        ("DK-40", "Fastener", "Door bolt"),
    ]


def test_a_long_cell_is_one_fact_and_its_codes_are_others():
    text = "Fault: E-47; Remedy: Stop the pump, close both valves and then fit a new F-12 filter"
    cells = Cell("Fault", Span(7, 11)), Cell("Remedy", Span(21, len(text)))
    assert triples(read(text, kind="row", cells=cells)) == [
        ("E-47", "Remedy", "F-12"),
        ("E-47", "Remedy", text[21:]),
    ]


def test_heuristics_complete_a_general_model_and_leave_an_own_schema_alone():
    text = "Velm Works makes the DK-40. Velm Works ships 30 kg."
    firm, part = tagged(text, "Velm Works", "organization"), tagged(text, "DK", "other")
    link = Link(head=part, relation="manufacturer", tail=firm, confidence=0.8)
    facts = Facts((firm, part, tagged(text, "30", "number")), (link,))
    general, own = read(text, facts), read(text, facts, is_general=False)
    assert [(name.text, name.type) for name in general.names[1:]] == [
        ("DK-40", "code"),
        ("30 kg", "quantity"),
    ]
    assert triples(general) == [("DK-40", "manufacturer", "Velm Works")]
    assert [name.text for name in own.names] == ["Velm Works", "DK", "30"]
    assert (triples(own), own.subjects) == ([("DK", "manufacturer", "Velm Works")], ())


PIECES = """The It Ada Roth J. Sir of de and is a was by in means shall known as ( ) " “ , . : - 1. 1987 5 kg
DK-40 May (AR) ("Roth") (born é 中 \u0301 _"""


@given(
    st.lists(
        st.tuples(st.sampled_from(PIECES.split()), st.sampled_from([" ", " ", " ", "", "\n"])), min_size=1
    ),
    st.sampled_from(["", "Ada Roth", "DK-40 manual", "(", "manual"]),
    st.booleans(),
)
def test_any_text_gives_facts_that_point_into_it(pieces, title, is_row):
    text = "".join(piece + gap for piece, gap in pieces).strip()
    halves = Span(0, len(text) // 2), Span(len(text) // 2, len(text))
    cells = tuple(Cell("H", half) for half in halves if is_row and half.of(text).strip())
    known, passage = DocumentNames("d", is_general=True), chunk(text, title, cells=cells)
    graph = known.resolve(passage, read_passage(passage, capitalised(text), known))
    assert all(m.name == " ".join(m.span.of(text).split()) != "" for m in graph.mentions if m.span)
    mentioned = {mention.entity for mention in graph.mentions}
    assert all({r.head, r.tail} <= mentioned and r.evidence.of(text) for r in graph.relations)
    assert {alias.entity for alias in graph.aliases} <= mentioned
