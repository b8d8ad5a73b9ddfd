"""What the journal records besides questions, and how the loss of a journal shows."""

import hashlib
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askance import SetupError
from askance._store.journal import Journal
from conftest import FIXTURES
from recorder import allow
from test_chain import at_days_ago, request
from works import PRESSURE


def recorded(box, kind):
    return [record.fields for record in box.records() if record.kind == kind]


def test_each_way_to_change_a_label_is_recorded(works, box, server):
    lathe, pay = str(works / "lathe.md"), str(works / "pay.md")
    box.relabel(lathe, pay, label="public")
    box.add(pay, label="restricted")
    policy = allow(server)
    policy.write_text(f'{policy.read_text()}[labels]\n"{lathe}" = "secret"\n')
    box.add(lathe)
    assert [(each["documents"], each["from"], each["to"]) for each in recorded(box, "label")] == [
        ([pay], "private", "public"),
        ([pay], "public", "restricted"),
        ([lathe], "public", "secret"),
    ]


def test_a_label_is_tightened_off_the_record_but_never_loosened(works, box, tmp_path):
    (tmp_path / "library/journal.db").write_bytes(b"not a database" * 100)
    box.relabel(works / "lathe.md", label="restricted")
    with pytest.raises(SetupError, match="loosened off the record"):
        box.add(works / "pay.md", label="public")
    labels = {Path(each.id).name: each.label for each in box.documents()}
    assert (labels["lathe.md"], labels["pay.md"]) == ("restricted", "private")


def test_a_changed_policy_is_recorded_once_and_before_what_it_allows(works, box, server, cli):
    first = hashlib.sha256(allow(server, mode="confirm").read_bytes()).hexdigest()
    box.search(PRESSURE)
    box.search(PRESSURE)
    path = allow(server, redact_terms=["Falcon"])
    box.ask(PRESSURE, escalate=True)
    path.unlink()
    rows = cli("audit", "export").rows
    assert " ".join(row["kind"] for row in rows) == "policy entry entry policy request result entry policy"
    assert [row["mode"] for row in rows if row["kind"] == "policy"] == ["confirm", "auto", None]
    assert (rows[3]["previous"], rows[3]["policy"]) == (first, rows[4]["policy"])
    assert "without asking" in rows[3]["rules"][0]
    assert "Falcon" not in str(rows[3])


def test_exports_and_imports_are_recorded(works, box, cli, tmp_path):
    cli("export", "copy.zip")
    cli("graph", "export", "graph.json")
    cli("import", "copy.zip", "--replace")
    (library, graph), (taken,) = recorded(box, "export"), recorded(box, "import")
    sha256 = hashlib.sha256((tmp_path / "copy.zip").read_bytes()).hexdigest()
    assert [(each["file_sha256"], each["count"]) for each in (library, taken)] == [(sha256, 8)] * 2
    assert (graph["command"], graph["file"]) == ("graph export", str(tmp_path / "graph.json"))
    assert "copy.zip" in cli("audit", "show").out


@pytest.mark.parametrize("fate", ["deleted", "rolled back", "another's"])
def test_a_lost_journal_fails_until_it_is_acknowledged_and_frees_no_budget(works, box, server, cli, fate):
    allow(server)
    tokens = box.check_policy(PRESSURE).proposal.tokens
    allow(server, tokens_per_day=tokens + 1)
    shutil.copyfile(journal := Path("library/journal.db"), "earlier.db")
    assert box.ask(PRESSURE, escalate=True, cache=False).by == "remote"
    assert (cli("audit", "verify").status, cli("audit", "acknowledge", "No reason").status) == (0, 2)

    journal.unlink()
    if fate != "deleted":
        shutil.copyfile("earlier.db" if fate == "rolled back" else FIXTURES / "journal-format-2.db", journal)
    for _ in range(2):  # before the next record, and after it
        checked = cli("audit", "verify")
        assert (checked.status, "deleted, replaced or cut short" in checked.out) == (1, True)
        assert "audit acknowledge" in box.status().problems[0]
        assert "are spent" in box.ask(PRESSURE, escalate=True, cache=False).reason

    assert cli("audit", "acknowledge", "The disk was replaced").status == 0
    checked = cli("audit", "verify", "--json")
    assert (checked.status, checked.json["losses"], box.status().tokens_sent) == (0, 1, tokens)
    assert len(server.log) == 1


def test_a_loss_neither_expires_unacknowledged_nor_spends_an_earlier_days_tokens(tmp_path, monkeypatch):
    journal = Journal(tmp_path)
    with monkeypatch.context() as then:
        then.setattr("askance._store.journal.moment", lambda days_ago=0: at_days_ago(2 + days_ago))
        journal.commit("request", request(time=at_days_ago(2)))
        assert journal.spent() == 5
    (tmp_path / "journal.db").unlink()
    for number in range(15):
        journal.commit("access", {"purpose": str(number)})
        journal.expire(10, None)
    assert ("Before record 1" in journal.verify().fault, journal.spent()) == (True, 0)


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["send", "send", "copy", "delete", "restore", "acknowledge"]), max_size=8))
def test_whatever_becomes_of_the_file_a_loss_shows_and_all_that_was_sent_counts(steps):
    with TemporaryDirectory() as folder:
        journal, file = Journal(Path(folder)), Path(folder, "journal.db")
        journal.commit("access", {"purpose": "first"})
        sent, copy, latest, is_lost = 0, file.read_bytes(), journal.head(), False
        is_away = False
        for step in steps:
            if step == "send":
                journal.commit("request", request())
                sent += 5
            elif step == "acknowledge" and journal.loss():
                journal.acknowledge("It is known.")
                is_lost = False
            elif step == "copy" and file.exists():
                copy = file.read_bytes()
            elif step == "delete":
                file.unlink(missing_ok=True)
            elif step == "restore":
                file.write_bytes(copy)
            if step == "send":
                is_lost = is_lost or is_away
            latest = journal.head() if step in ("send", "acknowledge") else latest
            is_away = journal.head() != latest
            assert (journal.verify().fault is not None, journal.spent()) == (is_lost or is_away, sent)


def test_a_journal_of_format_3_verifies_with_its_anchor_and_goes_on(box, write):
    box.add(write("a.txt", "One."))
    shutil.copyfile(FIXTURES / "journal-format-3.db", "library/journal.db")
    shutil.copyfile(FIXTURES / "anchor-format-1.json", "library/anchor.json")
    assert box.journal(last=1)[0].caller == "front-desk"
    kinds = {"loss", "acknowledgement", "policy", "label", "token", "export", "import", "call", "entry"}
    assert {record.kind for record in box.records()} == kinds
    head = box.journal_head()
    box.search("one")
    found = box.verify_journal(head=head)
    assert (found.fault, found.losses, box.journal_head() != head) == (None, 1, True)
