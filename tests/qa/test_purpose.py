import pytest

from askance import Clarification, PurposeError, SetupError
from recorder import allow
from works import ALARM, PRESSURE

WHY = "Annual lock inspection"


@pytest.fixture(autouse=True)
def guarded(works, server):
    allow(server, labels=["public", "restricted"], access=["restricted"])


@pytest.fixture
def calls(works, write_rows):
    rows = write_rows("rows.jsonl", [{"question": ALARM}])
    return [
        *(["ask", ALARM, "--explain", flag] for flag in ("--json", "--escalate")),
        ["ask", "Summarise the vault", "--local"],
        ["ask", "--batch", rows],
        ["search", ALARM],
        ["search", "--batch", rows],
        ["show", works / "vault.md"],
        ["policy", "check", ALARM],
    ]


def test_no_command_gives_guarded_text_until_a_purpose_is_on_the_record(cli, calls, box, server):
    for call in calls:
        refused = cli(*call)
        assert "canaryvault" not in refused.out + refused.err
        assert "wants a purpose for text labelled restricted" in refused.out + refused.err
    assert server.log == []
    assert "canaryvault" not in cli("audit", "export").out
    for count, call in enumerate(calls, 1):
        assert "canaryvault" in cli(*call, "--purpose", WHY).out
        assert [r.fields["purpose"] for r in box.records() if r.kind == "access"] == [WHY] * count


@pytest.mark.parametrize("call", [["show", "16 bar"], ["path", "16 bar", "2 bar"], ["export"]])
def test_the_graph_has_the_labels_of_all_the_documents(cli, call):
    refused = cli("graph", *call)
    assert (refused.status, refused.out, "--purpose" in refused.err) == (2, "", True)
    assert cli("graph", *call, "--purpose", WHY).status == 0


def test_ask_asks_why_and_takes_the_reply_as_the_purpose(box):
    asked = box.ask(ALARM)
    assert isinstance(asked, Clarification)
    history = [{"role": "user", "text": ALARM}, {"role": "assistant", "text": asked.prompt}]
    assert "7741" in box.ask(WHY, history=history).answer
    assert (box.journal()[-1].original, box.journal()[-1].purpose) == (ALARM, WHY)
    assert isinstance(box.ask(ALARM), Clarification)  # the cache does not hand it to the next who asks


def test_other_questions_need_no_purpose_and_show_nothing_guarded(box, works):
    events = []
    answer, hits = (
        box.ask(PRESSURE, on_event=events.append),
        box.search(PRESSURE, top=99, on_event=events.append),
    )
    assert (answer.guess, hits[0].section) == ("16 bar", "Ratings")
    assert "vault" not in repr([answer, hits, events]).lower()
    assert "Some passages are left out" in events[-1].text


def test_a_copy_under_another_label_is_guarded_too(box, works, write):
    box.add(write("copy.md", (works / "vault.md").read_text()), label="public")
    with pytest.raises(PurposeError):
        box.show("copy.md")
    assert isinstance(box.ask(ALARM, within=["copy.md"]), Clarification)


def test_a_purpose_that_is_empty_or_cannot_be_recorded_opens_nothing(box, works, cli, tmp_path):
    assert cli("show", works / "vault.md", "--purpose", " ").status == 2
    assert cli("export", "all.zip").status == 2
    (tmp_path / "library/journal.db").write_bytes(b"not a database" * 100)
    with pytest.raises(SetupError):
        box.ask(ALARM, purpose=WHY)


def test_a_terminal_is_asked(cli, works, monkeypatch):
    monkeypatch.setattr("askance._cli.common.reply_from_terminal", lambda hint: WHY)
    assert "canaryvault" in cli("show", works / "vault.md").out


@pytest.mark.parametrize("reply", ["no", "Cancel.", "I'd rather not say", PRESSURE])
def test_a_refusal_or_a_new_question_is_no_purpose(box, reply):
    history = [{"role": "user", "text": ALARM}, {"role": "assistant", "text": box.ask(ALARM).prompt}]
    outcome = box.ask(reply, history=history)
    assert ("16 bar" in outcome.answer) if reply == PRESSURE else ("No purpose" in outcome.reason)
    assert "canaryvault" not in str(outcome)
    with pytest.raises(PurposeError):
        box.ask(ALARM, purpose=reply)
    assert [record for record in box.records() if record.kind == "access"] == []


def test_guarded_titles_headings_and_bodies_need_a_purpose_too(cli, box):
    box.ask(ALARM, purpose=WHY, escalate=True)
    for call in (["list"], ["audit", "show"], ["audit", "export"]):
        assert "Vault" not in cli(*call, "--json").out
        assert "Vault" in cli(*call, "--json", "--purpose", WHY).out
    assert "canaryvault" not in cli("audit", "export").out


def test_a_question_that_holds_a_kept_sentence_stays_here(box, server):
    allow(server)
    quoting = f"{PRESSURE} Note that THE ALARM CODE of the vault is 7741-canaryvault, if that matters"
    assert "labelled restricted" in box.ask(quoting, escalate=True).reason
    assert not server.log
    box.ask(PRESSURE, escalate=True)
    assert server.log
