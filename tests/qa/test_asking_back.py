"""Asking back, with the real pack. The documents are invented, the cases model-labelled."""

import os
import pty
import subprocess
import sys
from itertools import product

import pytest

from askance import Answer, Appliance, Turn
from cases import cases_in, play, talk
from conftest import FIXTURES

PROBATION = "How long is the probation period?"
# What these sets ask and askance does not yet do. Each ends in an abstention or too few options.
KNOWN_MISSES = {
    "staff": {"same-everywhere", "which-reworded"},
    "clinic": {"which-reworded"},
}
# These end in a wrong answer.
KNOWN_ERRORS = {
    "staff": {"absent-property"},  # desks for meeting rooms
    "clinic": {"fact-paraphrase"},  # a drug's shelf life for the length of its course
}


@pytest.fixture(scope="module")
def staff(standard, tmp_path_factory):
    with Appliance.open(library := tmp_path_factory.mktemp("staff"), pack=standard) as box:
        box.add(FIXTURES / "cases/staff/documents")
        yield box, library


@pytest.mark.parametrize("name", KNOWN_MISSES)
def test_a_case_set(box, name):
    box.add(FIXTURES / "cases" / name / "documents")
    played = {case["id"]: play(box, case) for case in cases_in(FIXTURES / "cases" / name)}
    missed = {id_: outcome for id_, (outcome, is_met) in played.items() if not is_met}
    assert missed.keys() <= KNOWN_MISSES[name] | KNOWN_ERRORS[name]
    assert {id_ for id_, outcome in missed.items() if isinstance(outcome, Answer)} <= KNOWN_ERRORS[name]


def test_every_option_leads_to_its_own_answer(staff):
    box, _ = staff
    (asked,) = talk(box, PROBATION)
    assert (asked.stage, asked.prompt) == ("after", "Which office: Gdansk, Leeds or Lisbon?")
    assert asked.to_dict()["clarification"]["options"] == ("Gdansk", "Leeds", "Lisbon")
    for number, (option, days) in enumerate(zip(asked.options, ("60", "120", "90"), strict=True), 1):
        _, answer = talk(box, PROBATION, str(number))
        assert asked.answers[number - 1] == answer.answer
        assert f"{days} days" in answer.answer
        assert answer.question == f"How long is the probation period for {option}?"
        assert answer.citations[0].document.endswith(f"{option.lower()}.md")


def test_all_of_them_gives_each_answer_with_its_source(staff):
    _, answer = talk(staff[0], PROBATION, "all of them")
    assert [line.split(":")[0] for line in answer.answer.splitlines()] == ["Gdansk", "Leeds", "Lisbon"]
    assert len({citation.document for citation in answer.citations}) == 3


def test_both_answers_for_each_thing_that_was_pointed_at(staff):
    history = [Turn(role="user", text="Compare the Leeds office and the Lisbon office.")]
    asked = staff[0].ask("How many desks does it have?", history=history)
    history += [
        Turn(role="user", text="How many desks does it have?"),
        Turn(role="assistant", text=asked.prompt),
    ]
    assert (asked.stage, asked.options) == ("before", ("Leeds office", "Lisbon office"))
    leeds, lisbon = staff[0].ask("both", history=history).answer.splitlines()
    assert "112" in leeds
    assert "64" in lisbon


@pytest.mark.parametrize(
    ("question", "prompt"),
    [
        ("When does it open?", 'What do you mean by "it"?'),
        ("Who is in charge of this branch?", "Which branch do you mean?"),
        ("help", "What is your question about, and what do you need to know?"),
    ],
)
def test_before_retrieval_no_document_is_opened(staff, question, prompt):
    steps = []
    asked = staff[0].ask(question, on_event=steps.append)
    assert (asked.stage, asked.prompt, asked.passages, asked.guess) == ("before", prompt, (), None)
    assert [step.stage for step in steps] == ["clarify"]


def test_a_named_document_is_what_it_points_at(staff):
    leeds = FIXTURES / "cases/staff/documents/handbook-leeds.md"
    assert staff[0].ask("How many desks does it have?", within=[leeds]).guess.startswith("112")


def test_a_change_of_topic_drops_the_history(staff):
    *_, follow_up, other = talk(staff[0], "Who manages the Leeds office?", PROBATION, "Who runs payroll?")
    assert follow_up.question == "How long is the probation period for the Leeds office?"
    assert (other.question, "Ledgerwick" in other.answer) == ("Who runs payroll?", True)


def test_what_only_a_sibling_says_is_no_change_of_topic(staff):
    *_, outcome = talk(staff[0], "Who manages the Lisbon office?", "Can visitors park in the courtyard?")
    assert (outcome.outcome, outcome.question) == (
        "abstain",
        "Can visitors park in the courtyard for the Lisbon office?",
    )


def test_it_asks_twice_at_most_and_then_gives_every_answer(staff):
    outcomes = talk(staff[0], PROBATION, "hmm", "the usual one", risk=0.2)
    assert [outcome.outcome for outcome in outcomes] == ["clarify", "clarify", "answer"]
    assert len(outcomes[-1].citations) == 3


def test_an_option_that_is_not_there_gets_no_sibling_s_answer(staff):
    for reply in ("Madrid", "none of them"):
        assert talk(staff[0], PROBATION, reply)[-1].outcome != "answer"


def test_search_follows_the_history_too(staff):
    history = [{"role": "user", "text": "Who manages the Gdansk office?"}]
    assert staff[0].search("When does it open?", history=history)[0].document.endswith("gdansk.md")


def test_of_many_readings_it_asks_what_splits_them_best(box, write):
    for (at, town), year in product(enumerate(("Arles", "Bonn", "Cork", "Delft")), (2022, 2023, 2024)):
        text = f"# {town} harbour report {year}\n\nThe mooring fee is {10 * at + year - 2000} EUR a night."
        write(f"tariffs/{town}-{year}.md", text)
    box.add("tariffs")
    town, year, answer = talk(box, "What is the mooring fee?", "Cork", "2023")
    assert town.options == ("Arles", "Bonn", "Cork", "Delft")
    assert year.prompt == "Which year: 2022, 2023 or 2024?"
    assert "43 EUR" in answer.answer


def test_a_difference_that_changes_no_answer_is_not_asked_about(box, write):
    for (model, watts), year in product((("KT-1", 900), ("KT-2", 1500)), (2022, 2023)):
        write(
            f"kettles/{model}-{year}.md", f"# {model} kettle manual {year}\n\nThe rated power is {watts} W."
        )
    box.add("kettles")
    asked, answer = talk(box, "What is the rated power?", "kt2")
    assert asked.prompt == "Which kettle: KT-1 or KT-2?"
    assert "1500 W" in answer.answer


def test_the_columns_of_a_table_are_readings(box, write):
    rows = "| Property | KT-1 | KT-2 |\n| - | - | - |\n| Weight | 2 kg | 3 kg |\n| Height | 20 cm | 26 cm |"
    box.add(write("kettles.md", f"# Kettles\n\n{rows}"))
    asked, answer = talk(box, "What is the weight?", "KT-2")
    assert (asked.options, answer.answer) == (("KT-1", "KT-2"), "3 kg")


def test_ask_takes_the_reply_on_a_terminal_and_not_in_a_pipe(staff, cli):
    call = ["ask", PROBATION, "--library", str(staff[1])]
    assert cli(*call).out.splitlines()[1:] == [
        "  1. Gdansk: 60 days",
        "  2. Leeds: 120 days",
        "  3. Lisbon: 90 days",
    ]

    ours, theirs = pty.openpty()
    os.write(ours, b"2\n")
    done = subprocess.run([sys.executable, "-m", "askance", *call], stdin=theirs, stdout=theirs, timeout=120)
    shown = os.read(ours, 2**16).decode()
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 0
    assert "Taken as: How long is the probation period for Leeds?" in shown
    assert "120 days" in shown
