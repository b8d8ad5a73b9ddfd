"""When a question is escalated, what goes, and what comes back, with the real pack and a recording server."""

import csv
import io
import json

import pytest

from askance import Abstention, Answer
from conftest import ERASED
from recorder import allow
from works import PRESSURE, SALARY

SUMMARY = "Summarise the cooling of the Halvex press"

pytestmark = pytest.mark.usefixtures("works")


def test_a_written_answer_gets_its_citations_here_and_what_is_unsupported_is_marked(box, server):
    allow(server)
    server.reply = "The maximum pressure is 16 bar [7]. It can be raised to 25 bar.\x1b[2J"
    answer = box.ask(PRESSURE, escalate=True)
    assert answer.answer == "The maximum pressure is 16 bar. [1] It can be raised to 25 bar. [unsupported]"
    assert (answer.by, answer.confidence, answer.guess) == ("remote", None, "16 bar")
    assert [citation.quote for citation in answer.citations] == ["The maximum pressure is 16 bar."]
    (received,) = server.log
    assert "> # Halvex press / Ratings\n> The maximum pressure is 16 bar." in received.message
    assert "thermostat" not in received.message


def test_without_a_policy_a_summary_is_chosen_sentences_and_the_reason(box):
    answer = box.ask(SUMMARY)
    assert (answer.by, answer.confidence) == ("local", None)
    assert "The oil is cooled by a plate exchanger." in answer.answer
    assert answer.answer.splitlines() == [f"{c.quote} [{at}]" for at, c in enumerate(answer.citations, 1)]
    assert "no policy.toml" in answer.reason
    assert box.ask(PRESSURE).reason is None


def test_a_summary_gets_whole_sections_and_a_comparison_both_things(box, server, works):
    allow(server)
    box.ask(SUMMARY)
    box.ask("Summarise this document", within=[works / "canaryname-press.md"])
    box.ask(
        "Compare the Corvin lathe and the Halvex press",
        within=[works / "lathe.md", works / "canaryname-press.md"],
    )
    section, whole, both = (received.message for received in server.log)
    assert all(part in section for part in ("plate exchanger", "thermostat", "The fan runs"))
    assert all(part in whole for part in ("painted green", "thermostat", "Upgrades"))
    assert all(part in both for part in ("900 rpm", "Halvex press"))


@pytest.mark.parametrize(
    ("question", "escalate", "reason"),
    [
        (PRESSURE, None, ""),
        (SUMMARY, False, "chosen"),
        ("Who wrote Hamlet?", True, "without evidence"),
        ("What is the warranty period?", True, "without evidence"),
        ("Summarise the history of Peru", None, ""),
        (SALARY, True, "labelled private"),
        ("When does the merger close?", True, "labelled private"),
    ],
)
def test_nothing_goes_without_need_evidence_and_leave(box, server, question, escalate, reason):
    allow(server)
    outcome = box.ask(question, escalate=escalate)
    assert (server.log, outcome.by) == ([], "local")
    assert reason in (outcome.reason or "")


def test_an_unsure_reader_escalates_good_evidence(box, server):
    assert isinstance(box.ask(PRESSURE, risk=0.001), Abstention)
    allow(server)
    assert "the reader is unsure" in box.ask(PRESSURE, risk=0.001).reason
    assert len(server.log) == 1


@pytest.mark.parametrize(("reply", "reason"), [((401,), "status 401"), ("UNKNOWN.", "no answer in them")])
def test_a_failure_falls_back_to_the_local_answer_which_is_not_cached(box, server, reply, reason):
    allow(server)
    server.script = [reply]
    answer = box.ask(PRESSURE, escalate=True)
    assert ("16 bar" in answer.answer, answer.by, reason in answer.reason) == (True, "local", True)
    assert box.ask(PRESSURE, escalate=True).by == "remote"


def test_redacted_text_stays_here_and_comes_back(box, server):
    allow(server, redact=["email", "phone", "person"], redact_terms=["project falcon"])
    server.reply = "The lead engineer is [PERSON_1]. Write to [EMAIL_1] for service."
    answer = box.ask("Summarise the service of the Halvex press")
    assert not any(
        word in server.log[0].body for word in (b"desk@", b"7946", b"Falcon", b"Thornbury", b"Margaret")
    )
    assert (
        answer.answer
        == "The lead engineer is Margaret Thornbury. [1] Write to desk@works.example for service. [2]"
    )


def test_confirm_shows_the_request_and_an_approval_is_for_that_alone(server, cli):
    allow(server, mode="confirm")
    proposal = cli("ask", PRESSURE, "--escalate", "--json").json["proposal"]
    assert proposal == cli("policy", "check", PRESSURE, "--json").json["proposal"]
    shown = cli("ask", PRESSURE, "--escalate").out
    assert all(part in shown for part in (proposal["url"], proposal["approval"], f"Question: {PRESSURE}"))
    approved = ("--escalate", "--approve", proposal["approval"], "--json")
    assert "another request" in cli("ask", "How fast does the lathe turn?", *approved).json["reason"]
    allow(server, mode="confirm", api="anthropic")
    assert cli("ask", PRESSURE, *approved).json["by"] == "local"
    assert server.log == []
    allow(server, mode="confirm")
    assert cli("ask", PRESSURE, *approved).json["by"] == "remote"
    assert [received.body.decode() for received in server.log] == [proposal["body"]]


@pytest.mark.parametrize(("reply", "sent"), [("yes", 1), ("", 0), ("what?", 0)])
def test_a_terminal_is_asked_to_confirm(server, cli, monkeypatch, reply, sent):
    allow(server, mode="confirm")
    monkeypatch.setattr("askance._cli.questions.reply_from_terminal", lambda hint: reply)
    assert cli("ask", PRESSURE, "--escalate").status == 0
    assert len(server.log) == sent


def test_policy_check_explains_and_a_fault_fails_it(server, cli):
    assert "Nothing leaves" in cli("policy", "check").out
    path = allow(server, tokens_per_day=5000)
    assert "At most 5,000 tokens may go in 24 hours." in cli("policy", "check").out
    assert "labelled private" in cli("policy", "check", SALARY).out
    path.write_text(path.read_text().replace("labels", "lables"))
    checked = cli("policy", "check")
    assert (checked.status, "lables" in checked.out) == (1, True)
    assert "lables" in cli("status").out
    assert "16 bar" in cli("ask", PRESSURE, "--escalate", "--json").json["answer"]
    assert server.log == []


def test_forgetting_a_document_erases_what_was_sent_of_it_and_keeps_the_proof(
    box, server, cli, works, tmp_path
):
    allow(server)
    server.reply = "The oil is cooled by a plate exchanger."
    assert isinstance(box.ask(SUMMARY), Answer)
    head = cli("audit", "head").out.strip()
    before = next(row for row in cli("audit", "export").rows if row["kind"] == "request")
    assert (before["original"], before["why"]) == (SUMMARY, "A summary needs writing.")
    assert before["sha256"] in cli("audit", "show").out

    box.remove(works / "canaryname-press.md")
    after = next(row for row in cli("audit", "export").rows if row["kind"] == "request")
    assert (after["body"], after["sha256"], after["hash"]) == (ERASED, before["sha256"], before["hash"])
    assert not any(b"exchanger" in file.read_bytes() for file in (tmp_path / "library").iterdir())
    assert cli("audit", "verify", "--head", head).status == 0
    (tmp_path / "library/journal.db").unlink()
    assert cli("audit", "verify", "--head", head).status == 1


def test_the_csv_export_holds_no_formula(box, cli):
    box.search('=HYPERLINK("x") lathe', purpose="@risk")
    (row,) = csv.DictReader(io.StringIO(cli("audit", "export", "--format", "csv").out))
    assert (row["original"], row["purpose"]) == ('\'=HYPERLINK("x") lathe', "'@risk")
    assert json.loads(row["rest"])["passages"]


def test_the_policy_bounds_the_journal(box, server):
    allow(server, journal={"keep_records": 10})
    for _ in range(14):
        box.ask(PRESSURE)
    found = box.verify_journal()
    assert (found.fault, found.records <= 10, found.expired > 0) == (None, True, True)


def test_readers_are_compared_through_the_door(server, cli, write_rows, works):
    def reply(handler):
        message = handler.server.log[-1].message
        knows = "16 bar" in message or message == "Question: How fast does the lathe turn?"
        handler.stream(handler.events("16 bar, 900 rpm" if knows else "No idea."))

    rows = [
        {"question": PRESSURE, "answer": "16 bar", "within": str(works / "canaryname-press.md")},
        {"question": "How fast does the lathe turn?", "answer": "900 rpm", "within": str(works / "lathe.md")},
        {"question": SALARY, "answer": "91,400 EUR"},
    ]
    file, server.reply = write_rows("questions.jsonl", rows), reply
    assert cli("eval", "readers", file).status == 3
    allow(server)
    done = cli("eval", "readers", file, "--json")
    assert (done.status, done.json["questions"], done.json["known"]) == (0, 2, 1)
    assert "passed over" in done.err
    scores = {
        (s["reader"], s["retrieval"]): (s["known"], s["unknown"], s["net_gain"]) for s in done.json["scores"]
    }
    assert [scores["remote", "none"], scores["remote", "oracle"]] == [(1, 0, 0), (0, 1, 0)]
    assert [scores["local", retrieval] for retrieval in ("keyword", "dense", "oracle")] == [(1, 1, 0.5)] * 3
    assert len(server.log) == sum(row["kind"] == "request" for row in cli("audit", "export").rows) == 8
    server.script = ["Fine."] * 4 + [(401,)]
    stopped = cli("eval", "readers", file)
    assert (stopped.status, "Of 1 question," in stopped.out, "status 401" in stopped.out) == (1, True, True)
