"""Questions that need a table's rows looked up, filtered, counted or compared."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from askance import Abstention, Answer, Appliance, Clarification, Turn
from conftest import FIXTURES

KILNS = """Kiln,Maker,Price (EUR),Weight,Launched,Retired
Ember 40,Torvik,"1,250",62 kg,2019-03-04,2024-01-31
Ember 60,Torvik,"1,890",85 kg,2021-06-15,
Cinder 20,Halden,760,38 kg,2018-11-02,2023-05-01
Cinder 90,Halden,"3,400",on request,2021-09-20,
Flare 10,Torvik,540,21 kg,2023-02-11,
Total,,"7,840",,,
"""
ACCOUNTS = """,Year ended 31 March,
,2023,2022
Income:,,
Courses,"$4,200","$3,500"
Glaze sales,900,"1,000"
Costs:,,
Fuel,"1,150",920
"""
ROOMS = "Room,Seats,Floor\nOak,{},1\nElm,12,2\nAsh,30,2\n"


@pytest.fixture(scope="module")
def studio(standard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studio")
    for name, text in {
        "kilns.csv": KILNS,
        "accounts.csv": ACCOUNTS,
        "Quay House/rooms.csv": ROOMS.format(8),
        "Mill Yard/rooms.csv": ROOMS.format(20),
        "crates.csv": "Crate;Weight;Fee\nBlue;980 kg;9\nRed;1.250 kg;4\nGrey;45 kg;5\n",
        "firing.md": "# Firing\n\nLet a kiln cool for twelve hours before you open it.\n",
    }.items():
        (folder / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "files" / name).write_text(text)
    with Appliance.open(folder / "library", pack=standard) as box:
        box.add(folder / "files")
        yield box


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the price of the Ember 60?", "1,890 EUR"),
        ("How many kilns does Torvik make?", "3"),
        ("Which kiln has the lowest price?", "Flare 10"),
        ("Which kiln has the highest price?", "Cinder 90"),
        ("Which kilns were launched in 2021?", "Ember 60, Cinder 90"),
        ("What is the average price of the Halden kilns?", "2,080 EUR"),
        ("Which was launched first, the Ember 40 or the Cinder 20?", "Cinder 20"),
        ("What is the difference in weight between the Ember 60 and the Ember 40?", "23 kg"),
        ("What was the percentage change in fuel costs from 2022 to 2023?", "25%"),
        ("What was the change in glaze sales from 2022 to 2023?", "-100"),
        ("In which year was the income from courses higher?", "2023"),
        ("How many seats does the Oak room at Mill Yard have?", "20"),
    ],
)
def test_a_plan_gives_the_bare_value_with_its_rows(studio, question, answer):
    outcome = studio.ask(question)
    assert (getattr(outcome, "answer", outcome), outcome.by) == (answer, "local")
    assert outcome.working
    assert all(each.quote in studio.show(each.document) for each in outcome.citations)


def test_the_working_gives_the_plan_and_names_what_it_left_out(studio):
    outcome = studio.ask("Which kiln has the largest weight?", risk=0.3)
    assert outcome.answer == "Ember 60"
    assert outcome.working == (
        "Kiln with the largest Weight, among 5 rows of kilns.csv. Totals are not counted. "
        "Left out, with no number for Weight: Cinder 90 (on request)."
    )
    assert outcome.rows == (("Kiln", "Weight"), ("Ember 60", "85 kg"))


@pytest.mark.parametrize(
    "question",
    [
        "When was the Ember 60 retired?",
        "What is the price of the Ember 80?",
        "What is the price of the Ember 60 in pounds?",
        "What is the voltage of the Flare 10?",
        "What were the fuel costs in 2019?",
        "Which crate has the largest weight?",
        "Which is heavier, the Blue crate or the Red crate?",
        "Which crate is the heaviest?",
    ],
)
def test_what_the_table_lacks_or_leaves_in_doubt_is_not_answered(studio, question):
    assert isinstance(studio.ask(question), Abstention)


def test_an_ambiguous_column_is_named(studio):
    assert "1.250 kg" in studio.ask("Which crate has the largest weight?").reason


def test_prose_is_still_quoted_and_a_strict_risk_holds(studio):
    quoted = studio.ask("How long must a kiln cool before I open it?")
    assert ("twelve hours" in quoted.answer, quoted.working) == (True, None)
    assert not isinstance(studio.ask("How many kilns does Torvik make?", risk=0.001), Answer)


def test_two_tables_that_differ_are_asked_about(studio):
    asked = studio.ask(question := "How many seats does the Oak room have?")
    assert isinstance(asked, Clarification)
    assert [option[:4] for option in asked.options] == ["Mill", "Quay"]
    history = [Turn(role="user", text=question), Turn(role="assistant", text=asked.prompt)]
    assert studio.ask("Quay House", history=history).answer == "8"
    (mill,) = (each.id for each in studio.documents() if "Mill" in each.id)
    assert studio.ask(question, within=[mill]).answer == "20"


def test_a_follow_up_names_another_row(studio):
    history = [
        Turn(role="user", text="What is the maker of the Flare kiln?"),
        Turn(role="assistant", text="Torvik"),
    ]
    assert studio.ask("And Cinder?", history=history).answer == "Halden"


def test_the_terminal_draws_the_rows_and_a_guarded_table_asks_why(loaded, cli, write):
    cli("add", write("kilns.csv", KILNS.replace("Flare 10", "[bold]Flare")), "--label", "restricted")
    shown = cli("ask", question := "How many kilns does Torvik make?").out
    assert "3 rows of kilns.csv where Maker is Torvik" in shown
    assert "[bold]Flare │ Torvik" in shown
    write("library/policy.toml", '[escalation]\nmode = "never"\n[access]\nask_purpose = ["restricted"]\n')
    guarded = cli("ask", question, "--json")
    assert (guarded.json["outcome"], "Ember" in guarded.out) == ("clarify", False)


def test_prose_answers_what_a_table_lacks(box, write):
    box.add(write("kilns.csv", KILNS), write("notes.txt", "The Ember 60 was retired on 3 March 2026."))
    assert "3 March 2026" in box.ask("When was the Ember 60 retired?").answer


def test_a_table_goes_with_its_document(box, write, tmp_path):
    box.add(write("kilns.csv", KILNS))
    box.remove("kilns.csv")
    assert [
        file for file in (tmp_path / "library").glob("documents.db*") if b"alden" in file.read_bytes()
    ] == []


def test_an_older_library_gains_its_tables_and_a_stored_one_opens(loaded, tmp_path):
    for name in ("library-format-3-table", "library-format-7-table"):
        shutil.unpack_archive(FIXTURES / f"{name}.zip", tmp_path / name)
        with Appliance.open(name) as box:
            assert box.ask("How many kilns does Torvik make?").answer == "3"


def test_a_long_table_is_counted_whole_with_few_vectors(tiny, write, tmp_path):
    rows = (f"A{at},{'late' if at % 7 else 'paid'}" for at in range(5600))
    with Appliance.open(pack=tiny) as box:
        box.add(write("invoices.csv", "Invoice,Status\n" + "\n".join(rows)))
        assert box.status().problems == ()
        assert box.ask("How many invoices are paid?").answer == "800"
        assert "A5599" in box.search("A5599")[0].text
    with closing(sqlite3.connect(tmp_path / "library/documents.db")) as db:
        assert db.execute("SELECT count(*) FROM vectors").fetchone() == (500,)
