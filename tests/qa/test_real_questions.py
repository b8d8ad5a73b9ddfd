"""Questions as typed, whole answers and excerpts, with the real pack. The documents are invented."""

import json

import pytest

from askance import Abstention, Answer, Appliance, Clarification
from askance._server.transcript import message_for
from askance._text.near_miss import near_miss
from recorder import allow

HANDBOOK = """# Ferry depot handbook

## Tool allowance

The tool allowance is paid each April. It may be used for:

- Spanners
- Torches

It must never be used for:

- Phones
- Parking fines

## Compressor

The compressor is serviced by the night shift. Its outlet pressure is 8 bar unless the bypass is open.

## Draining the tank

Warning: wear goggles.

1. Switch the compressor off.
2. Put a bucket under the tank.
3. Open the drain valve slowly.
"""


@pytest.fixture(scope="module")
def depot(standard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("depot")
    (folder / "handbook.md").write_text(HANDBOOK)
    with Appliance.open(folder / "library", pack=standard) as box:
        box.add(folder / "handbook.md")
        yield box


def shown(outcome):
    return outcome.answer if isinstance(outcome, Answer) else outcome.excerpt.text


def test_an_item_is_never_quoted_without_what_governs_it(depot):
    outcome = depot.ask("Can the tool allowance be used for parking fines?")
    assert "Parking fines" in outcome.answer.partition("It must never be used for:")[2]
    assert all(each.quote in depot.show(each.document) for each in outcome.citations)


def test_a_pasted_error_gets_the_remedy_and_not_its_own_words(box, write):
    problem = "## Problem\n\nThe ticket printer shows 'Spool directory is locked' and prints nothing."
    box.add(write("printer.md", f"# Printer\n\n{problem}\n\n## Solution\n\nDelete the file spool.lck."))
    outcome = box.ask("ticket printer says Spool directory is locked")
    assert outcome.answer == "Delete the file spool.lck."
    assert outcome.citations[0].section.endswith("Solution")


def test_an_excerpt_has_the_rivals_of_its_page_under_the_section_that_they_share(box, write):
    parts = "### Online\n\nRenew a pass on the website.\n\n### By post\n\nRenew a pass by mailing the form."
    box.add(write("passes.md", f"# Depot\n\n## Passes\n\n{parts}"))
    excerpt = box.ask("How do I renew a pass?", risk=0.001).excerpt
    assert "on the website" in excerpt.text
    assert "mailing the form" in excerpt.text
    assert excerpt.section.endswith("Passes")


def test_a_value_keeps_its_condition(depot):
    assert (
        "8 bar unless the bypass is open"
        in depot.ask("What is the outlet pressure of the compressor?").answer
    )


def test_what_a_thing_has_is_not_taken_for_a_swap_of_roles(box, write):
    box.add(write("lyon.md", "# Lyon\n\nLyon has a population of 520,000."))
    assert "520,000" in box.ask("What is the population of Lyon?").answer


@pytest.mark.parametrize("question", ["drain tank", "how do i get the water out of the tank"])
def test_keywords_or_plain_words_get_the_whole_procedure(depot, question):
    assert shown(depot.ask(question)).split() == HANDBOOK.partition("the tank\n")[2].split()


@pytest.mark.parametrize(
    ("typed", "taken"),
    [
        ("who services the compresor?", "who services the compressor?"),
        ("when is the tool allownace paid", "when is the tool allowance paid"),
        ("what is the outlet_presure", "what is the outlet_pressure"),
        ("who services the compresor-2 at /srv/compresor?", None),
        ("Is the bank drained?", None),
    ],
)
def test_a_slip_is_corrected_but_not_a_code_a_path_or_another_word(depot, typed, taken):
    assert depot.ask(typed).question == (taken or typed)


@pytest.mark.parametrize(
    ("question", "text", "is_missed"),
    [
        ('no route to host "db7" for user "ops2"', "Try host db1 as user ops1.", False),
        ("timeout from 10.20.0.7 on /mnt/disk3/x", "Since 2.4.1 it mounts disk1.", False),
        ('What is the flow of the "XR-200"?', "The XR-300 gives 9 l/s.", True),
        ("How heavy is the orla?", "The Orla Pro weighs 2 kg.", True),
        ("How heavy is the Orla Pro?", "The Orla weighs 1 kg.", True),
        ("How heavy is the Orla?", "The Orla weighs less than the Orla Pro.", False),
    ],
)
def test_what_is_a_near_miss(question, text, is_missed):
    assert bool(near_miss(question, text)) == is_missed


def test_an_abstention_has_the_closest_text_in_each_front_end(box, write, cli):
    box.add(write("handbook.md", HANDBOOK))
    question = "When is the tool allowance paid?"
    outcome = box.ask(question, risk=0.001)
    assert isinstance(outcome, Abstention)
    assert outcome.excerpt.section == "Tool allowance"
    assert outcome.excerpt.text.startswith("The tool allowance is paid each April.")
    assert "Parking fines" in outcome.excerpt.text.partition("It must never be used for:")[2]
    assert cli("ask", question, "--risk", "0.001", "--json").json["excerpt"]["text"] == outcome.excerpt.text
    for text in (cli("ask", question, "--risk", "0.001").out, message_for(outcome)):
        assert "each April" in text.partition("Not sure. The closest text:")[2]
    assert box.ask(question).to_dict()["excerpt"] is None
    assert box.ask("Who won the 1966 World Cup?").excerpt is None


def test_guarded_text_gives_no_excerpt_and_no_spelling(box, write, server):
    box.add(write("handbook.md", HANDBOOK), label="secret")
    allow(server, access=["secret"])
    outcome = box.ask("who services the compresor?", risk=0.001)
    assert isinstance(outcome, Clarification)
    assert not any(word in json.dumps(outcome.to_dict()) for word in ("compressor", "night"))
