"""Fact sheets, references and conflicts, with the real extractor on documents that it was not trained on."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import Answer
from askance._text.references import references

SETTINGS = """<title>Kilnwatch settings</title><h1>Kilnwatch settings</h1><h2>3.1 Logging</h2><dl>
<dt>log_rotate_size (integer)</dt><dd><p>Sets the size at which a new log file is started.
The default is 10 MB. See Section 3.2 for how old files are deleted.</p></dd>
<dt>log_keep_days (integer)</dt><dd><p>Specifies how long old log files are kept.
The default is 14 days.</p></dd>
<dt>-f</dt><dd><p>Stays in the foreground.</p></dd>
<dt>-F</dt><dd><p>Forces a start even if a lock file exists.</p></dd></dl>
<h2>3.2 Cleaning up</h2><p>Old log files are deleted by the nightly job.</p>"""
PUMP = """# Tarn PX-40 service manual

## Data

The PX-40 weighs 38 kg without the base plate. Its maximum working pressure is 12 bar.
"""
GRANTS = """# Velm Rowing Club: Standing Order 1

## 1. Grants

1.1 The Treasurer shall keep the accounts of both grants.

1.2 An appeal against a refused grant is heard as Standing Order 4 lays down.
"""
APPEALS = (
    "# Velm Rowing Club: Standing Order 4\n\n## 1. Hearings\n\n1.1 An appeal is heard by three trustees.\n"
)


def stated(box, name):
    return [(fact.relation, fact.tail, fact.condition) for each in box.entities(name) for fact in each.facts]


def test_a_setting_has_a_fact_sheet_with_what_it_does_first(box, cli, write):
    box.add(file := write("settings.html", SETTINGS))
    (entity,) = box.entities("log_rotate_size")
    assert entity.type == "setting"
    assert entity.facts[0].tail == "Sets the size at which a new log file is started"
    assert ("default", "10 MB", None) in stated(box, "log_rotate_size")
    assert all(fact.source.quote in box.show(file) for fact in entity.facts)
    assert "default → 10 MB" in cli("graph", "show", "log_rotate_size").out
    assert {"text": "log_keep_days", "type": "setting"} in cli("graph", "--json").json["entities"]
    told = box.ask("Tell me about log_keep_days")
    assert "- default: 14 days" in told.answer.splitlines()
    assert "The default is 14 days." in " ".join(each.quote for each in told.citations)


def test_options_that_differ_in_case_stay_apart(box, write):
    box.add(write("settings.html", SETTINGS))
    facts = {each.name: each.facts[0].tail for each in box.entities("-f")}
    assert ("foreground" in facts["-f"], "Forces" in facts["-F"]) == (True, True)


def test_a_fact_keeps_its_condition_and_a_product_is_one_entity(box, write):
    box.add(write("px-40.md", PUMP), write("note.md", "# Note\n\nThe Tarn PX40 pump requires a 16 A fuse."))
    (pump,) = box.entities("px 40")
    assert len({Path(each.document).name for each in (*pump.mentions, *(f.source for f in pump.facts))}) == 2
    assert ("weighs", "38 kg", "without the base plate") in stated(box, "PX-40")


def test_a_version_is_related_to_its_product(box):
    triples = box.extract("Kilnwatch 2.4 requires a licence key.").triples
    assert ("Kilnwatch 2.4", "version of", "Kilnwatch") in [(t.head, t.relation, t.tail) for t in triples]


def test_a_menu_states_nothing(box):
    assert box.extract("PostgreSQL\nHome\nDownloads\nWindows\nLinux\nPrev Up Next\nContact Us").triples == ()


def test_a_section_lists_what_refers_to_it(box, write):
    box.add(write("settings.html", SETTINGS))
    for name in ("Section 3.2", "clause 3.2", "3.2"):
        facts = [fact for each in box.entities(name) for fact in each.facts]
        assert [(fact.head, fact.relation) for fact in facts] == [("log_rotate_size", "refers to")]


def test_a_reference_is_said_to_be_missing_until_it_can_be_followed(box, write):
    box.add(write("order-1.md", GRANTS))
    question = "Who hears an appeal against a refused grant?"
    assert "That is in Standing Order 4, which is not in this library." in box.ask(question).reason
    box.add(write("order-4.md", APPEALS))
    outcome = box.ask(question)
    assert "three trustees" in outcome.answer
    assert "not in this library" not in (outcome.reason or "")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("See Section 20.3 and § 4.2(a).", ["section 20.3", "section 4.2(a)"]),
        ("As in Appendix B of the Safety Manual.", ["Appendix B of Safety Manual"]),
        ("Read the Travel Policy first.", ["Travel Policy"]),
        ("Section 4 Payments\nThis section A is short, as a rule 5% of it.", []),
    ],
)
def test_references_are_found_by_their_words(text, names):
    assert [each.name for each in references(text)] == names


@given(st.lists(st.sampled_from(["see", "Section", "§", "4.2", "(a)", "of", "the", "Order", "B", ".", "\n"])))
def test_references_point_into_any_text(pieces):
    text = " ".join(pieces)
    assert all(each.name and each.number in each.span.of(text) for each in references(text))


def test_conflicts_are_listed_with_both_quotes_and_an_answer_says_so(box, cli, write):
    memo = "# Site memo\n\nThe maximum working pressure of the PX-40 is 9 bar.\n"
    box.add(write("px-40.md", PUMP), write("memo.md", memo))
    (conflict,) = cli("graph", "conflicts", "--json").json["conflicts"]
    assert (conflict["entity"], conflict["relation"]) == ("PX-40", "maximum working pressure")
    assert {(each["value"], Path(each["document"]).name) for each in conflict["values"]} == {
        ("12 bar", "px-40.md"),
        ("9 bar", "memo.md"),
    }
    assert all(each["value"] in each["quote"] for each in conflict["values"])
    assert box.conflicts(within=["memo.md"]) == ()
    outcome = box.ask("What is the maximum working pressure of the PX-40?")
    assert isinstance(outcome, Answer)
    assert re.search(r"disagree: (memo.md gives 9|px-40.md gives 12) bar\.", outcome.reason)


@pytest.mark.parametrize(
    "other",
    [
        "# Site memo\n\nThe maximum working pressure of the PX-40 is 1200 kPa.",
        "# Site memo\n\nThe minimum working pressure of the PX-40 is 2 bar.",
        "# Site memo\n\nThe PX-40 weighs 45 kg with the base plate.",
        PUMP.replace("PX-40", "PX-60").replace("12", "16"),
    ],
)
def test_another_unit_property_condition_or_product_is_no_conflict(box, write, other):
    box.add(write("px-40.md", PUMP), write("other.md", other))
    assert box.conflicts() == ()


def test_the_same_row_in_the_manuals_of_two_products_is_no_conflict(box, write):
    table = (
        "# {} manual\n\n| Fastener | Size | Torque |\n| --- | --- | --- |\n| Casing bolt | M10 | {} Nm |\n"
    )
    box.add(write("a.md", table.format("PX-40", 35)), write("b.md", table.format("LT-90", 42)))
    assert box.conflicts() == ()
    box.add(write("c.md", table.format("PX-40 workshop", 38)))
    assert [{each.value for each in found.values} for found in box.conflicts()] == [{"35 Nm", "38 Nm"}]


def test_a_replaced_edition_has_no_conflicts_and_no_facts(box, write):
    box.add(write("a.md", PUMP), write("b.md", PUMP.replace("12 bar", "10 bar")))
    assert len(box.conflicts()) == 1
    box.supersede("a.md", by="b.md")
    assert box.conflicts() == ()
    assert {Path(fact.source.document).name for fact in box.entities("PX-40")[0].facts} == {"b.md"}
