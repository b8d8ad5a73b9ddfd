"""`--risk`, `eval` and `calibrate`, with the real pack. The cases are invented and model-labelled."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import Abstention, Answer, Appliance, InputError, Notice, SetupError
from askance._eval.labelled import read_labelled
from askance._eval.scoring import is_right

SHIPS = [
    f"{first}{last}"
    for first in ("Sea", "Wind", "Star", "Moon")
    for last in ("gull", "fox", "rose", "lark", "wolf", "drake")
]
LENGTHS = [(f"How long is the {ship}?", f"{40 + 3 * at} metres") for at, ship in enumerate(SHIPS)]
UNKNOWN = [(f"Who is the captain of the {ship}?", "") for ship in SHIPS[:4]]


@pytest.fixture
def fleet(box, write_rows):
    texts = (
        f"The {ship} is a ferry. It is {length} long."
        for ship, (_, length) in zip(SHIPS, LENGTHS, strict=True)
    )
    box.add(
        write_rows(
            "fleet.jsonl", [{"id": s, "title": s, "text": t} for s, t in zip(SHIPS, texts, strict=True)]
        )
    )
    return box


@pytest.fixture
def labelled(write):
    return lambda rows: write("questions.csv", "question,answer\n" + "".join(f"{q},{a}\n" for q, a in rows))


def test_a_risk_that_the_calibration_cannot_show_gets_no_answer(fleet):
    assert isinstance(fleet.ask(LENGTHS[0][0]), Answer)
    outcome = fleet.ask(LENGTHS[0][0], risk=0.001)
    assert isinstance(outcome, Abstention)
    assert "cannot vouch for a risk of 0.001" in outcome.reason


@pytest.mark.parametrize("risk", ["0", "1", "15", "-0.1", "nan"])
def test_an_impossible_risk_is_refused(cli, risk):
    refused = cli("ask", "What?", "--risk", risk)
    assert refused.status == 2
    assert "such as 0.15" in refused.err


def test_a_low_risk_still_answers_a_clear_case(fleet):
    assert "40 metres" in fleet.ask(LENGTHS[0][0], risk=0.1).answer


def test_eval_counts_what_ask_does_and_draws_it(fleet, labelled, cli, tmp_path):
    rows = [*LENGTHS[:4], (LENGTHS[4][0], "a furlong"), *UNKNOWN]
    figures = cli("eval", labelled(rows), "--json").json
    given = [(got, answer) for question, answer in rows if isinstance(got := fleet.ask(question), Answer)]
    wrong = sum(not is_right(got.answer, [answer]) for got, answer in given)
    assert (figures["at_risk"]["answered"], figures["at_risk"]["wrong"]) == (len(given), wrong) == (5, 1)
    assert (figures["questions"], figures["answerable"], figures["accuracy"]) == (9, 5, 0.8)
    assert sum(band["questions"] for band in figures["bands"]) == 9
    dots = ElementTree.parse(tmp_path / "askance-eval.svg").findall("{*}circle")
    assert len(dots) == len(figures["bands"]) + 1


def test_eval_warns_when_the_risk_is_broken(fleet, labelled, cli):
    shown = cli("eval", labelled([(LENGTHS[0][0], "a furlong")]), "--chart", "mine.svg").out
    assert "More answers are wrong than the risk allows" in shown
    assert "mine.svg" in shown


def test_calibrate_takes_over_goes_stale_and_resets(fleet, labelled, cli, monkeypatch):
    assert fleet.status().calibration.startswith("the pack's, from")
    before = fleet.ask(LENGTHS[0][0]).confidence
    assert cli("calibrate", labelled(LENGTHS + UNKNOWN), "--json").json["at_risk"]["error_bound"] <= 0.15
    assert fleet.status().calibration == "this library's own, from 28 questions"
    assert fleet.ask(LENGTHS[0][0]).confidence > before
    assert isinstance(fleet.ask(UNKNOWN[0][0]), Abstention)

    with monkeypatch.context() as upgraded:
        upgraded.setattr("askance._ingest.chunk.VERSION", 99)
        own, shipped = fleet.status().problems
        assert "library's calibration is stale, as it was fitted with another chunker" in own
        assert "pack's calibration is stale" in shipped
        events = []
        assert fleet.ask(LENGTHS[0][0], on_event=events.append).confidence == before
        assert Notice(text=own) in events

    assert cli("calibrate", "--reset").status == 0
    assert fleet.ask(LENGTHS[0][0]).confidence == before


def test_another_model_makes_the_packs_calibration_stale(standard, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    manifest = json.loads(shutil.copyfile(standard / "manifest.json", copy / "manifest.json").read_text())
    manifest["models"]["read"]["files"]["weights.bin"] = "0" * 64
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with Appliance.open(pack=copy) as box:
        assert "fitted with another read model" in box.status().problems[0]


@pytest.mark.parametrize("rows", [LENGTHS[:5] * 10, [*LENGTHS[:23], (LENGTHS[23][0], "a furlong")]])
def test_too_few_questions_change_nothing(fleet, labelled, cli, rows):
    refused = cli("calibrate", labelled(rows))
    assert refused.status == 2
    assert "it takes 30" in refused.err
    assert fleet.status().calibration.startswith("the pack's")


def test_thirty_questions_move_the_gate_are_kept_and_go_with_their_text(fleet, labelled, cli, tmp_path):
    before = fleet.ask(LENGTHS[0][0]).confidence
    wrong = [(question, "a furlong") for question, _ in LENGTHS[16:]]
    unknown = [(f"Who built the {ship}?", "") for ship in SHIPS[:6]]
    fitted = cli("calibrate", labelled(LENGTHS[:16] + wrong + unknown))
    assert (fitted.status, "an error between" in fitted.err) == (0, True)
    assert fleet.ask(LENGTHS[0][0]).confidence < before

    fleet.remove("Seagull")
    assert b"Seagull" not in (tmp_path / "library/marks.json").read_bytes()
    assert "there are 28" in cli("calibrate", "--risk", "0.01").err
    fleet.reset_calibration()
    assert "No answer has been marked" in cli("calibrate").err


@pytest.mark.parametrize(("stored", "cause"), [("{", "--reset"), ('{"format": 99}', "newer askance")])
def test_a_calibration_that_cannot_be_read_is_never_passed_over(fleet, write, stored, cause):
    write("library/calibration.json", stored)
    assert cause in fleet.status().problems[0]
    with pytest.raises(SetupError, match=cause):
        fleet.ask("How long is the Seagull?")
    fleet.reset_calibration()
    assert fleet.status().problems == ()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", 'question,answer,answer 2\nHow hot?,"4,5 °C",hot\nWho?\n'.encode("utf-8-sig")),
        (
            "q.CSV",
            "Tests\r\n\r\nId;Question;Answers\r\n1;How hot?;4,5 °C\r\n2;How hot?;hot\r\n3;Who?;\r\n".encode(
                "cp1252"
            ),
        ),
        ("q.tsv", "Question\tAnswer\tAnswer\nHow hot?\t4,5 °C\thot\nWho?\t\t\n".encode("utf-16")),
        (
            "q.jsonl",
            '{"question": "How hot?", "answers": ["4,5 °C", "hot"]}\n{"question": "Who?", "answer": ""}',
        ),
    ],
)
def test_labelled_questions_as_people_save_them(write, name, content):
    found = [(each.question.text, each.answers) for each in read_labelled(write(name, content))]
    assert found == [("How hot?", ("4,5 °C", "hot")), ("Who?", ())]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.csv", "a,b\n1,2", "no header"),
        ("q.csv", "question,answer\nWhen, if ever?,1990", "row 2 has more cells"),
        ("q.csv", "question,answer\n,1990", "Row 2"),
        ("q.csv", "question,answer\nWho?,", "no question with an answer"),
        ("q.csv", "question,answer,within\nWho?,Me,absent.pdf", "no document 'absent.pdf'"),
        ("q.jsonl", '{"question": "Who?"}', "line 1 has no `answers`"),
        ("q.jsonl", '{"question": "Who?", "answer": "Me"}\n[', "line 2"),
    ],
)
def test_a_faulty_file_is_explained(box, write, cli, name, content, cause):
    box.add(write("a.txt", "Text."))
    refused = cli("eval", write(name, content))
    assert refused.status == 2
    assert cause in refused.err


@given(st.sampled_from(["q.csv", "q.jsonl"]), st.text('ab ,;"\n{}[]:\x00é'))
def test_any_file_gives_questions_or_a_clear_error(tmp_path_factory, name, text):
    path = tmp_path_factory.getbasetemp() / name
    path.write_text(
        ("question,answer\n" if name == "q.csv" else '{"question": "a", "answer": ') + text, "utf-8"
    )
    try:
        outcome = [each.question.text for each in read_labelled(path)]
    except InputError as error:
        outcome = [name in str(error)]
    assert all(outcome)
