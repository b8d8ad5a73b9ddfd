"""Sections, overviews, "tell me more" and the user's own words. The documents are invented."""

import os
from pathlib import Path

import pytest

from askance import Abstention, Appliance, Clarification, Turn
from cases import talk

RULES = """# Harbour Rowing Club rules

These rules say how the Harbour club is run. It was founded in 1922. The following apply:

## 1 Meetings

The club is governed by its Annual General Meeting (AGM).

## 2 Dates

2.1 The Annual General Meeting is held on the first Monday in March.

2.2 Members must not:

(a) row after dusk;

(b) lend their keys.

## 3 Launching

1. Check the flag.
2. Carry the boat to the slip.
3. Fit the oars.
"""
LEASE = "# Boathouse lease\n\n## 2 Rent\n\n2.1 The rent of the boathouse is 900 pounds a year."


@pytest.fixture
def club(loaded, write):
    with Appliance.open() as box:
        box.add(write("rules.md", RULES), write("lease.md", LEASE))
        yield box


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What does clause 2.2 say?", "2.2 Members must not: (a) row after dusk; (b) lend their keys."),
        ("read rule 2.2(b)", "(b) lend their keys."),
        (
            "What does clause 2.1 of the boathouse lease say?",
            "2.1 The rent of the boathouse is 900 pounds a year.",
        ),
        (
            "Show me section 3",
            "3 Launching 1. Check the flag. 2. Carry the boat to the slip. 3. Fit the oars.",
        ),
        ("Which documents mention oars?", "- Harbour Rowing Club rules (rules.md)"),
        (
            "How many files are there?",
            "The library has 2 documents: - Harbour Rowing Club rules - Boathouse lease",
        ),
        ("What can I ask?", "The library has 2 documents: - Harbour Rowing Club rules - Boathouse lease"),
    ],
)
def test_a_part_is_read_out_and_cited(club, question, answer):
    outcome = club.ask(question)
    assert " ".join(outcome.answer.split()) == answer
    assert outcome.citations
    assert all(each.quote in club.show(each.document) for each in outcome.citations)


def test_a_number_in_two_documents_is_asked_about_and_one_in_none_is_searched_for(club):
    asked, chosen = talk(club, "What does clause 2.1 say?", "the lease")
    assert asked.options == ("Boathouse lease", "Harbour Rowing Club rules")
    assert "900 pounds" in chosen.answer
    assert club.ask("What does clause 9.9 say?").confidence is not None


@pytest.mark.parametrize(
    "question", ["Summarise rules.md", "What is the Harbour Rowing Club document about?"]
)
def test_an_overview_has_only_sentences_that_stand_alone(club, question):
    lines = club.ask(question).answer.split("\n")
    assert (lines[0], lines[-1]) == (
        "Harbour Rowing Club rules",
        "It covers: 1 Meetings; 2 Dates; 3 Launching.",
    )
    assert "The club is governed by its Annual General Meeting (AGM)." in lines
    assert [line for line in lines if line.startswith(("It was", "The following"))] == []


def test_what_a_thing_covers_is_a_question_like_any_other(club, write):
    club.add(
        write(
            "warranty.md", "# Warranty\n\nKeep the receipt for it.\n\nThe warranty covers cracks in the hull."
        )
    )
    assert club.ask("What does the warranty cover?").confidence is not None


def test_a_conversation_goes_on_from_the_cited_place(club):
    _, *steps, thanks, source, end = talk(
        club, "read rule 2.2(a)", "what's next?", "go on", "thanks", "Where does it say that?", "tell me more"
    )
    assert [step.answer.split("\n")[0] for step in steps] == ["(b) lend their keys.", "3 Launching"]
    assert isinstance(thanks, Abstention)
    assert source.answer.startswith("Harbour Rowing Club rules, 3 Launching: “")
    assert end.reason == "That was the end of the document."
    assert "no earlier answer" in club.ask("tell me more").reason


def test_the_source_of_a_written_answer_is_what_bears_it_out(club):
    def source_of(written):
        turns = [Turn(role="user", text="What must members not do?"), Turn(role="assistant", text=written)]
        return club.ask("Where does it say that?", history=turns)

    (cited,) = source_of("The Annual General Meeting is held on the first Monday in March. [1]").citations
    assert "first Monday in March" in cited.quote
    assert "no sentence was found" in source_of("Members must not keep goats. [unsupported]").reason


def test_a_guarded_document_is_neither_listed_nor_read_out(club, write):
    write("library/policy.toml", '[access]\nask_purpose = ["restricted"]')
    club.relabel("lease.md", label="restricted")
    for question in (
        "What can I ask?",
        "Which documents mention rent?",
        "Summarise lease.md",
        "read clause 2.1",
    ):
        shown = str(club.ask(question).to_dict() | {"question": ""})
        assert ("Boathouse" in shown, "900" in shown) == (False, False)


def test_abbreviations_and_the_glossary(club, write):
    assert "first Monday in March" in club.ask("When is the AGM held?").answer
    write("library/glossary.txt", "# ours\n\nshed = boathouse\n")
    outcome = club.ask("What is the rent of the shed?")
    assert (outcome.question, "900" in outcome.answer) == ("What is the rent of the boathouse (shed)?", True)
    write("library/glossary.txt", "shed boathouse")
    events = []
    assert club.ask("What is the rent of the shed?", on_event=events.append).question.endswith("the shed?")
    assert "Line 1 of the library's glossary.txt" in events[0].text


def test_outline_section_and_every_place(club, cli, monkeypatch):
    assert cli("show", "rules.md", "--outline").out == "1 Meetings\n2 Dates\n3 Launching\n"
    assert club.show("rules.md", section="launching").endswith("3. Fit the oars.")
    assert cli("show", "lease.md", "--section", "2.1").out.startswith("2.1 The rent")
    assert "--outline" in cli("show", "lease.md", "--section", "7").err
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert club.outline("lease.md") == (("2 Rent",),)
    assert cli("remove", "lease.md").status == 2
    hits = cli("search", "annual general meeting", "--all", "--json").json["hits"]
    assert [hit["section"] for hit in hits] == ["1 Meetings", "2 Dates"]


def test_a_files_name_says_which_sibling_is_meant(club, write):
    for name, day in (("Teasel Barn", "Friday"), ("Marram Cottage", "Tuesday")):
        club.add(write(f"{name}.md", f"# House notes\n\nBins are collected on {day}."))
    assert "Friday" in club.ask("On which day are the bins collected at Teasel Barn?", risk=0.2).answer
    assert isinstance(club.ask("On which day are the bins collected?"), Clarification)


def test_it_is_the_one_product_of_a_library(loaded, write):
    pages = [
        "The editor Quillon runs on Linux and on Windows.",
        "On Windows, the installer of Quillon needs 2 GB.",
    ]
    with Appliance.open() as box:
        box.add(*(write(f"{at}.txt", page) for at, page in enumerate(pages)))
        assert not isinstance(box.ask("Does it run on Windows?"), Clarification)
        assert isinstance(box.ask("How big is it?"), Clarification)


def test_the_newest_file_and_every_mention_are_found(club, write):
    notes = [write(f"note {number}.txt", f"Boat {number} has a flax cover.") for number in range(12)]
    os.utime(notes[5], (0, 1e9))
    os.utime(notes[7], (0, 4e9))
    club.add(*notes)
    assert club.ask("Which is the newest?").answer.startswith("note 7.txt, last changed on 2096-10-0")
    assert club.ask("which file is oldest").answer.startswith("note 5.txt")
    assert len(club.ask("Which documents mention flax?").citations) == 12
