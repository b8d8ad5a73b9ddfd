"""Columns are typed as a person would read them, and tables are put together from any format."""

import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import _formats
from askance._ingest.chunk import Chunker
from askance._tables.cells import typed
from askance._tables.ranker import rank
from askance._tables.table import tables_in
from askance._tables.working import answer_of, grid_of, objection_to, working_of

NAN = pytest.approx(math.nan, nan_ok=True)


def table_of(text, name="parts.csv"):
    parsed = _formats.parse(Path(name), text.encode())
    _, chunks = Chunker(lambda text: [(at, at + 4) for at in range(0, len(text), 4)], 256).split(
        "", parsed.blocks
    )
    (table,) = (table for _, table in tables_in(chunks))
    return table


@pytest.mark.parametrize(
    ("cells", "kind", "numbers"),
    [
        (["1,250", "980"], "number", [1250, 980]),
        (["1.250 kg", "980 kg", "12,5 kg"], "number", [1250, 980, 12.5]),
        (["1.250", "0.980"], "number", [1.25, 0.98]),
        (["1 234,5", "12,0"], "number", [1234.5, 12]),
        (["500 g", "1.2 kg", "2 kg"], "number", [0.5, 1.2, 2]),
        (["(1,172)", "$ 5", "−3", "$(9.4)", "2.5 million"], "number", [-1172, 5, -3, -9.4, 2.5e6]),
        (["$3", "$5", "€4"], "number", [3, 5, NAN]),
        (["3", "4", "on request", "n/a"], "number", [3, 4, NAN, NAN]),
        (["1800", "2000"], "number", [1800, 2000]),
        (["1998", "2004"], "year", [1998, 2004]),
        (
            ["2024-01-31", "3 Feb 2024", "March 4, 2024", "May 2024"],
            "date",
            [20240131, 20240203, 20240304, 20240500],
        ),
        (["03/04/2020", "25/06/2021"], "date", [20200403, 20210625]),
        (["03/04/2020", "06/25/2021"], "date", [20200304, 20210625]),
        (["03.04.2020", "05.06.2021"], "date", [20200403, 20210605]),
        (["1:02:03", "4:05"], "duration", [3723, 245]),
        (["3.9.1", "3.10.0"], "version", [3_009_001, 3_010_000]),
        (["3/8", "1/2"], "text", [NAN, NAN]),
        (["10.0.0.1", "10.0.0.2"], "text", [NAN, NAN]),
    ],
)
def test_a_column_decides_how_its_cells_are_read(cells, kind, numbers):
    assert typed("", cells)[:2] == (kind, numbers)


@pytest.mark.parametrize("cells", [["1.250 kg", "980 kg"], ["1,5", "2.5"], ["03/04/2020", "05/06/2021"]])
def test_a_column_with_two_readings_is_ambiguous(cells):
    assert typed("", cells).kind == "ambiguous"


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,", "'."])
)
def test_money_is_read_back_whatever_its_separators(cents, marks):
    cells = [f"{each / 100:,.2f} EUR".translate(str.maketrans(",.", marks)) for each in cents]
    assert typed("Price", cells) == ("number", [each / 100 for each in cents], "EUR")


@given(st.lists(st.text("0123456789.,:/-( )$€%kgMay", max_size=14), min_size=1, max_size=6))
def test_any_column_has_a_number_or_none_for_each_cell(cells):
    assert len(typed("Release", cells).numbers) == len(cells)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("parts.csv", "Part,Note,Price\nSeal,,4\nHose,long,9\n"),
        ("parts.csv", "Parts list;;\n\nPart;Note;Price\nSeal;;4\n;;\nHose;long;9\n"),
        ("parts.md", "Part | Note | Price\n--- | --- | ---\nSeal | | 4\nHose | long | 9\n"),
        (
            "parts.html",
            "<table><tr><th>Part<th>Note<th>Price<tr><td>Seal<td><td>4<tr><td>Hose<td>long<td>9</table>",
        ),
        ("parts.json", '[{"Part": "Seal", "Price": 4}, {"Part": "Hose", "Note": "long", "Price": 9}]'),
        ("parts.xml", '<all><p Part="Seal" Price="4"/><p Part="Hose" Note="long" Price="9"/></all>'),
    ],
)
def test_each_format_gives_the_same_cells(name, text):
    columns = {each.header: (each.kind, each.cell(0), each.cell(1)) for each in table_of(text, name).columns}
    assert columns == {
        "Part": ("text", "Seal", "Hose"),
        "Note": ("text", "", "long"),
        "Price": ("number", "4", "9"),
    }


@pytest.mark.parametrize("years", [",2019,,2018,", ",,2019,,2018", ",2019,2019,2018,2018"])
def test_a_layered_header_names_each_column(years):
    table = table_of(f"{years}\n,Men,Women,Men,Women\n,,(in thousands),,\nStaff,8,9,6,7\nPupils,1,2,3,4\n")
    names = ["2019 Men", "2019 Women", "2018 Men", "2018 Women"]
    assert [each.header for each in table.columns[1:]] == [f"{name} (in thousands)" for name in names]


def test_sections_and_totals_are_no_rows_of_the_body():
    table = table_of(",2019,2018\nNorth:,,\nFuel,1,2\nTotal north,1,2\nSouth:,,\nFuel,3,4\n")
    assert [table.columns[-1].cell(row) for row in range(len(table))] == ["North", "North", "South"]
    assert table.totals == [1]


def test_a_total_is_known_by_its_figures_too():
    assert table_of("Ort,Kosten\nUlm,120\nGera,300\nHof,45\nSumme,465\n").totals == [3]
    assert table_of("Room,Beds\nOak,1\nElm,2\nAsh,1\nYew,4\n").totals == []


CELLS = [
    "",
    "-",
    "Total",
    "oak",
    "Oak leaf",
    "yes",
    "no",
    "0",
    "3",
    "(4)",
    "1.250",
    "$5",
    "2019",
    "1:30",
    "3 May 2020",
]
WORDS = [
    "how many",
    "oak",
    "leaf",
    "total",
    "a",
    "b",
    "over",
    "3",
    "2019",
    "May",
    "or",
    "change",
    "most",
    "$",
    "?",
]


@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3), max_size=5),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join),
)
def test_any_plan_runs_and_cites_rows_of_its_table(rows, question):
    body = "".join(f"<tr><td>{'<td>'.join(row)}" for row in [["elm", "1", "2"], *rows])
    table = table_of(f"<table><thead><tr><th>Tree<th>A<th>B</thead>{body}</table>", "trees.html")
    ranking = rank(question, table, is_pointed_at=True)
    assert sum(each.chance for each in ranking.readings) <= 1.001
    for reading in (*ranking.options, *ranking.readings):
        assert set(reading.rows) <= set(range(len(table)))
        assert len(grid_of(reading)) in (0, len(reading.rows) + 1)
        assert "trees" in working_of(reading, "trees")
        assert objection_to(reading, ranking.unfound, question, "trees") or answer_of(reading)
