"""The graph in a library, and its commands."""

import io
import json
import os
import random
import re
import shutil
import sqlite3
import string
from contextlib import closing
from pathlib import Path

import pytest
from defusedxml import ElementTree

from askance import Appliance, InputError, Notice, Progress, SetupError

OVEN = "# Tarn DK-40 service manual\n\n## Data\n\nIt weighs 90 kg. The fan is supplied by Velm Works."
FIRM = "Velm Works is a maker of fans. It was founded by Ada Roth in 1987."


@pytest.fixture
def add(box, write_rows):
    def add(**texts):
        for id_, text in texts.items():
            box.add(write_rows(f"{id_}.jsonl", [{"id": id_, "text": text}]))

    return add


def documents_of(box, name):
    return [sorted({mention.document for mention in each.mentions}) for each in box.entities(name)]


def exported(box, form="json", **options):
    box.export_graph(output := io.StringIO(), form=form, **options)
    return output.getvalue()


def test_the_standard_pack_joins_two_files_and_cites_both(box, cli, write):
    box.add(oven := write("dk-40.md", OVEN), firm := write("velm.txt", FIRM))
    steps = cli("graph", "path", "dk40", "ada roth", "--json").json["path"]
    assert [step["source"]["document"] for step in steps] == [str(oven), str(firm)]
    assert all(step["source"]["quote"] in box.show(step["source"]["document"]) for step in steps)
    shown = cli("graph", "show", "velm", "works").out
    assert "“The fan is supplied by Velm Works.” dk-40.md · Data" in shown


def test_a_question_does_not_load_the_extractor(box, standard, write, tmp_path):
    box.add(write("velm.txt", FIRM))
    copy = shutil.copytree(standard, tmp_path / "copy", copy_function=os.link)
    shutil.rmtree(copy / "extract")
    with Appliance.open(pack=copy) as lamed:
        assert "Ada Roth" in lamed.ask("Who founded Velm Works?").guess
        with pytest.raises(SetupError, match="extract/"):
            lamed.extract(FIRM)


def test_extract_needs_no_library_and_goes_on_after_a_bad_row(standard, cli, write_rows):
    rows = [{"id": "a", "text": FIRM}, {"id": "b"}, {"id": "c", "text": "x" * 20_001}]
    run = cli("extract", "--batch", write_rows("rows.jsonl", rows))
    good, bad, long = run.rows
    assert {"Velm Works", "Ada Roth"} <= {entity["text"] for entity in good["entities"]}
    assert {"Velm Works", "Ada Roth"} in [{head, tail} for head, _, tail in good["triples"]]
    assert {relation["by"] for relation in good["relations"]} <= {"model"}
    assert (run.status, bad["id"], '"text"' in bad["error"], "limit" in long["error"]) == (1, "b", True, True)
    assert not Path("library").exists()


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("We met the Kiln Safety Board (KSB) there.", "Ask the KSB.", "ksb"),
        ("Ada Lind Roth (born 1950) is a potter.", "We thank Ada Roth.", "Ada Roth"),
        ("Ada Roth is a potter.", "We thank Ada L. Roth.", "Ada Roth"),
        ("Velm Works is a firm.", "We pay Velm Works GmbH.", "velm works"),
        ("Ida Lind (born 1950), better known as Mama Kiln, is a potter.", "We thank Mama Kiln.", "Ida Lind"),
        ("We sell the Tarn DK-40.", "We mend the DK40.", "dk 40"),
    ],
)
def test_aliases_merge_across_documents(box, add, first, second, name):
    add(a=first, b=second)
    assert documents_of(box, name) == [["a", "b"]]


def test_an_alias_that_two_entities_claim_merges_with_neither_until_one_goes(box, add):
    add(a="We met the Kiln Safety Board (KSB).", b="We met Karl Stein Bank (KSB).", c="Ask the KSB.")
    assert sorted(documents_of(box, "KSB")) == [["a"], ["b"], ["c"]]
    box.remove("b")
    assert documents_of(box, "KSB") == [["a", "c"]]


def test_people_with_one_surname_stay_apart(box, add):
    add(
        a="Ada Roth (born 1950) is a potter. In 1980, Roth moved to Oslo.",
        b="Ida Roth (born 1952) is a baker. In 1990, Roth moved to Oslo.",
        c="Ada Lind Roth (born 1990) is a smith.",
    )
    assert documents_of(box, "Ida Roth") == [["b"]]
    assert documents_of(box, "Ada Roth") == [["a"], ["c"]]
    assert box.entities("Ada Roth")[0].aliases == ("Roth",)


def test_a_defined_term_holds_through_its_own_contract_alone(box, write):
    for name, party in (("a", "Velm Works"), ("b", "Tarn Ovens")):
        terms = (
            f'## Parties\n\nWe engage {party} (the "Supplier").\n\n## Duties\n\nThe Supplier shall pay $50.'
        )
        box.add(write(f"{name}.md", terms))
    (firm,) = box.entities("Velm Works")
    facts = [(fact.head, fact.relation, fact.tail, Path(fact.source.document).name) for fact in firm.facts]
    assert facts == [("Velm Works", "pay", "$50", "a.md")]


def test_the_graph_is_the_same_in_any_order_and_after_an_interruption(box, write):
    clauses = "".join(f"## Part {n}\n\nThe Seller shall pay Roth within {n} days.\n\n" for n in range(70))
    files = [
        write("deal.md", f'Ada Roth (born 1950) is a client of Velm Works (the "Seller").\n\n{clauses}'),
        write("dk-40.md", OVEN),
        write("velm.txt", FIRM),
    ]
    box.add(*reversed(files))

    def interrupt(event):
        if isinstance(event, Progress) and "graph" in event.task and event.done:
            raise KeyboardInterrupt

    with Appliance.open("other") as other:
        with pytest.raises(KeyboardInterrupt):
            other.add(*files, on_event=interrupt)
        assert 0 < other.status().graph_pending < 20
        assert [check.part for check in other.doctor() if check.state == "mended"] == ["graph"]
        assert exported(other) == exported(box)
    assert box.entities("Ada Roth")[0].passages == 72


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Velm Works", "Tarn Ovens"),
        ("within 1 ", "within 9 "),
        ("## Part 1", "## New\n\nOde Ash signs.\n\n## Part 1"),
    ],
)
def test_an_edited_document_has_the_graph_of_a_new_one(box, write, old, new):
    clauses = "".join(f"## Part {n}\n\nThe Seller shall pay Roth within {n} days.\n\n" for n in range(3))
    deal = f'Ada Roth (born 1950) is a client of Velm Works (the "Seller").\n\n{clauses}'
    box.add(write("deal.md", deal))
    box.add(write("deal.md", deal.replace(old, new)))
    with Appliance.open("other") as other:
        other.add("deal.md")
        assert exported(other) == exported(box)
        assert other.entities("Ada Roth") == box.entities("Ada Roth")


def test_removed_names_leave_the_graph_and_the_disk(box, write_rows):
    rng = random.Random(0)
    words = ["Q" + "".join(rng.choices(string.ascii_lowercase, k=11)) for _ in range(400)]
    rows = [{"id": n, "text": f"{word} Works (QW) hires Ada {word}."} for n, word in enumerate(words)]
    box.add(write_rows("rows.jsonl", rows))
    box.remove(*map(str, gone := rng.sample(range(400), 300)))
    disk = b"".join(file.read_bytes() for file in Path("library").iterdir()).lower()
    assert {n for n, word in enumerate(words) if word.lower().encode() not in disk} == set(gone)
    box.remove("rows.jsonl")
    with closing(sqlite3.connect("library/documents.db")) as db:
        assert not any(
            db.execute(f"SELECT * FROM {t}").fetchall() for t in ("mentions", "relations", "aliases")
        )


def test_a_question_builds_a_little_of_the_graph_and_names_a_lot(box, write_rows, monkeypatch):
    box.add(write_rows("a.jsonl", [{"id": "a", "text": FIRM}, {"id": "b", "text": "We thank Velm Works."}]))
    with closing(sqlite3.connect("library/documents.db")) as db, db:
        db.execute("DELETE FROM settings WHERE name = 'graph'")
    with monkeypatch.context() as patch:
        for module in ("catch_up", "doctor"):
            patch.setattr(f"askance._maintenance.{module}.MOST_GRAPHED", 1)
        events = []
        assert box.search("fans", on_event=events.append)
        (notice,) = (event.text for event in events if isinstance(event, Notice))
        assert "askance add" in notice
        assert box.status().problems == (notice,)
    box.search("fans")
    assert (box.status().graph_pending, documents_of(box, "Velm Works")) == (0, [["a", "b"]])


def test_new_heuristics_build_the_graph_again_at_the_next_add(box, write_rows, monkeypatch):
    box.add(write_rows("a.jsonl", [{"id": "a", "text": FIRM}]))
    before = exported(box)
    monkeypatch.setattr("askance._ingest.graph.VERSION", "next")
    box.search("fans")
    assert "another extractor" in box.status().problems[0]
    box.add()
    assert (box.status().problems, exported(box)) == ((), before)


def test_a_path_goes_through_no_hub_and_no_date(box, write_rows):
    texts = [f"Firm{letter} Works was founded in 1987. It is based in Oslo." for letter in "abc"]
    box.add(write_rows("firms.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)]))
    assert [fact.tail for fact in box.path("Firma Works", "Firmb Works")] == ["Oslo", "Oslo"]
    box.add(write_rows("more.jsonl", [{"id": f"m{n}", "text": f"We saw Oslo, day {n}."} for n in range(100)]))
    assert box.path("Firma Works", "Firmb Works") == ()
    assert [fact.relation for fact in box.path("Oslo", "Firmc Works")] == ["headquarters location"]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("Roth", "mean: Ada Roth?"),
        ("Vlem Works", "mean: Velm Works?"),
        ('" OR %', "search"),
        (" ", "1 to 300"),
    ],
)
def test_an_unknown_name_is_refused_with_suggestions(box, add, name, said):
    add(a=FIRM)
    with pytest.raises(InputError, match=re.escape(said)):
        box.entities(name)


def test_a_picture_of_a_large_graph_keeps_to_its_limit(box, write_rows, monkeypatch):
    monkeypatch.setattr("askance._kg.picture.MOST_LISTED", 6)
    rows = [{"id": n, "text": f"The DK-{n + 10} replaces the DK-{n + 50}."} for n in range(9)]
    box.add(write_rows("rows.jsonl", rows))
    data = json.loads(re.search(r'id="data">(.*?)</script>', exported(box, "html"))[1])
    assert (data["total"], len(data["nodes"])) == (18, 6)


def test_each_export_keeps_a_documents_text_as_text(box, add, cli):
    quote = "Velm Works was founded by Ada Roth for </script><b>&amp; ]]> GRAPH_DATA work."
    add(a=quote, b="We thank Ida Lind.")
    assert cli("graph", "export", "--within", "b").json["nodes"][0]["documents"] == ["b"]
    for form in ("json", "graphml", "html"):
        assert cli("graph", "export", f"g.{form}").status == 0
    assert cli("graph", "export", "g.png").status == cli("graph", "export", "absent/g.json").status == 2
    graph = json.loads(Path("g.json").read_text())
    names, (edge,) = {node["id"]: node["name"] for node in graph["nodes"]}, graph["edges"]
    assert (names[edge["source"]], names[edge["target"]], edge["quote"]) == ("Velm Works", "Ada Roth", quote)
    assert ElementTree.parse("g.graphml").find(".//{*}edge/*[@key='quote']").text == quote
    page = Path("g.html").read_text(encoding="utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert data["nodes"][0]["facts"][0]["quote"] == quote
    assert not re.search(r"https?:|src=|innerHTML", page)
