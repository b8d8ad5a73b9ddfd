"""Marked answers, labels that change, and the graph's names. The documents are invented."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from askance import Appliance, InputError, PurposeError, SetupError
from askance._server.library import used_by
from conftest import FIXTURES
from recorder import allow
from works import PRESSURE, SALARY

WHERE = "Where can valuables be kept?"
SHIPS = [first + last for first in ("Sea", "Wind") for last in ("gull", "fox", "rose", "lark")]


@pytest.fixture
def full(works):
    with Appliance.open() as box:
        yield box


def holders(word, library="library"):
    return [path.name for path in Path(library).iterdir() if word.encode() in path.read_bytes()]


def test_calibrate_learns_from_marks_alone_or_beside_a_file(full, write_rows, write, cli):
    assert "No answer has been marked" in cli("calibrate").err
    rows = [{"id": s, "title": s, "text": f"The {s} is {40 + n} metres long."} for n, s in enumerate(SHIPS)]
    full.add(write_rows("fleet.jsonl", rows))
    answers = [full.ask(f"How long is the {ship}?", within=[ship]) for ship in SHIPS]
    counts = [full.mark(each, right=True, within=[each.citations[0].document]) for each in answers]
    assert counts == list(range(1, 9))
    assert "there are 8, and it takes 30" in cli("calibrate").err

    assert cli("calibrate", "--risk", "0.6", "--json").json["at_risk"]["wrong"] == 0
    assert full.status().calibration == "this library's own, from 8 questions"
    assert full.mark(answers[0], right=False, within=[SHIPS[0]]) == 8
    fitted = full.calibrate(risk=0.9)
    assert (fitted.questions, fitted.answerable, fitted.curve[-1].wrong) == (8, 7, 1)

    file = write("q.csv", f"question,answer\n{answers[0].question},40 metres\n{PRESSURE},16 bar\n")
    both = cli("calibrate", file, "--risk", "0.6", "--json")
    assert (both.json["questions"], both.json["answerable"]) == (9, 9)
    assert "Marked answers and earlier questions that are used: 7" in both.err


@pytest.mark.parametrize("how", ["remove", "edit", "delete", "import", "cut short"])
def test_a_mark_goes_with_its_text(full, write, how, monkeypatch):
    full.export_library("before.zip")
    write("more/door.md", "The door is blue.")  # or the folder would look unmounted
    full.add((path := write("more/safe.md", "# Safe\n\nThe code of the safe is 5512-canarysafe.")).parent)
    full.mark(full.ask(PRESSURE), right=True)
    full.mark(full.ask("What is the code of the safe?"), right=False)
    assert "marks.json" in holders("canarysafe")
    if how == "remove":
        full.remove(path)
    elif how == "import":
        full.import_library("before.zip", replace=True)
    elif how == "cut short":
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # noqa: PT012
            patch.setattr("askance._eval.marks.Marks.sweep", lambda _: 1 / 0)
            full.remove(path)
        full.doctor()
    else:
        path.unlink() if how == "delete" else path.write_text("# Safe\n\nThe code of the safe is lost.")
        full.add(path.parent)
        assert "marks.json" not in holders("canarysafe")
        full.doctor()
    assert holders("canarysafe") == []
    assert "marks.json" in holders("16 bar")


def test_a_question_that_took_a_word_from_another_document_goes_with_that(full, works):
    answer = full.ask(PRESSURE)
    full.mark(replace(answer, question=f"{PRESSURE} canaryfault"), right=True)
    assert "marks.json" in holders("canaryfault")
    full.remove(works / "press-faults.md")
    assert holders("canaryfault") == []


def marked_passage(box, question, words):
    """The passage with those words is marked as the answer to a question that gets none."""
    (passage,) = box.search(words, phrase=True)
    assert box.mark(doubt := box.ask(question), right=True, passage=passage) == 1
    assert doubt.outcome == "abstain"
    return passage


def test_marked_text_is_given_to_the_next_who_asks_until_it_changes(full, write):
    full.add(path := write("fees.md", "# Fees\n\n- Locker: 10\n- Towel: 2"))
    passage = marked_passage(full, WHERE, "Locker")
    given = full.ask(WHERE.lower().rstrip("?"))
    assert (given.answer, given.confidence, given.citations[0].document) == (passage.text, None, str(path))
    assert full.ask(WHERE, within=["lathe.md"]).outcome == "abstain"
    assert [each.answers for each in full._core.marks.labelled()] == [(passage.text,)]
    full.add(write("fees.md", "# Fees\n\n- Locker: 10\n- Towel: 25"))
    assert full.ask(WHERE).outcome == "abstain"
    with pytest.raises(InputError, match="no longer has this text"):
        full.mark(full.ask(WHERE), right=True, passage=passage)


def test_marked_text_overrules_the_cache_and_a_wrong_mark_overrules_it(full):
    answer, (passage,) = full.ask(PRESSURE), full.search("plate exchanger", phrase=True)
    full.mark(answer, right=True, passage=passage)
    assert (given := full.ask(PRESSURE)).answer == passage.text
    assert full.mark(given, right=False) == 1
    assert full.ask(PRESSURE).answer == answer.answer


def test_marked_text_keeps_its_label_and_goes_with_its_document(full, works, write):
    marked_passage(full, WHERE, "alarm code")
    full.create_token("guest", labels=["public"])
    assert "canaryvault" not in str(used_by(full, full.tokens()[0]).ask(WHERE))
    write("library/policy.toml", '[access]\nask_purpose = ["restricted"]')
    assert "canaryvault" not in str(full.ask(WHERE))
    assert "canaryvault" in full.ask(WHERE, purpose="to lock up").answer
    full.remove(works / "vault.md")
    assert holders("canaryvault") == []


def test_a_mark_of_format_2_is_given_and_a_damaged_file_stops_no_question(full, write, write_rows):
    full.add(write_rows("notes.jsonl", [{"id": "note-1", "text": "The kiln reaches 1280 degrees."}]))
    path = shutil.copyfile(FIXTURES / "marks-format-2.json", "library/marks.json")
    assert full.ask("Could pottery melt glass?").answer == "The kiln reaches 1280 degrees."
    write(path, "{")
    events = []
    assert "16 bar" in full.ask(PRESSURE, on_event=events.append).answer
    assert any("Mend the file" in getattr(each, "text", "") for each in events)


def test_what_the_gate_did_not_decide_is_refused(full, works):
    salary = full.ask(SALARY)
    full.remove(works / "pay.md")
    for outcome in (salary, full.ask("Summarise the Halvex press."), full.ask("thanks")):
        with pytest.raises(InputError, match="cannot teach the gate"):
            full.mark(outcome, right=True)
    assert holders("91,400") == []


def test_marks_of_format_1_open_whole_and_unreadable_ones_are_never_overwritten(full, write, write_rows):
    full.add(write_rows("notes.jsonl", [{"id": "note-1", "text": "The kiln reaches 1280 degrees."}]))
    answer = full.ask(PRESSURE)
    path = shutil.copyfile(FIXTURES / "marks-format-1.json", "library/marks.json")
    fitted = full.calibrate(risk=0.99)
    assert (fitted.questions, fitted.answerable) == (2, 1)
    for stored, cause in (("{", "Mend the file"), (json.dumps({"format": 99}), "newer askance")):
        file = write(path, stored)
        with pytest.raises(SetupError, match=cause):
            full.mark(answer, right=True)
        assert file.read_text() == stored


def test_the_policy_the_cache_and_the_graph_follow_a_new_label(full, works, server):
    allow(server, access=["secret"])
    press = works / "canaryname-press.md"
    assert [full.ask(PRESSURE, escalate=True).by for _ in range(2)] == ["remote", "cache"]
    assert full.relabel(press, label="private") == (str(press),)
    assert (full.ask(PRESSURE, escalate=True).by, len(server.log)) == ("local", 1)

    assert full.entities("Halvex press")
    full.relabel(press, label="secret")
    assert full.ask(PRESSURE, escalate=True).outcome == "clarify"
    for call in (lambda: full.entities("Halvex press"), full.entity_names):
        with pytest.raises(PurposeError):
            call()
    assert full.add(press).unchanged == 1
    assert {each.id: each.label for each in full.documents()}[str(press)] == "secret"


def test_a_faulty_relabelling_changes_nothing(full, works):
    before = full.documents()
    with pytest.raises(InputError, match="cannot be a label"):
        full.relabel(works / "vault.md", label="two words")
    with pytest.raises(InputError, match="no document"):
        full.relabel(works / "vault.md", "unknown", label="public")
    assert full.documents() == before


def test_names_are_found_by_their_parts_and_lead_to_entities(full, write):
    full.add(write("staff.txt", "The clerk is Émile Zorn, of Lyon."))
    assert full.entity_names("thorn MARG") == ("Margaret Thornbury",)
    assert full.entity_names("émi") == ("Émile Zorn",)
    assert full.entity_names("%' OR 1") == ()
    every = full.entity_names(top=500)
    assert every[0] == "Halvex press"
    assert all(full.entities(name) for name in every)
    assert full.entity_names(top=2) == every[:2]
    with pytest.raises(InputError, match="1 to 500"):
        full.entity_names(top=0)
