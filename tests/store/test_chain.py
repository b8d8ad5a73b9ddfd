"""The journal as a hash chain: what it finds, and what it survives."""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askance import InputError, JournalEntry, Opening, SetupError
from askance._store import chain
from askance._store.journal import Journal
from askance._store.seals import ERASED, Sealed
from askance._store.sql import connect, transaction
from conftest import FIXTURES

ONLY_ZWOLLE = SimpleNamespace(is_only_in=lambda word, documents: word.lower() == "zwolle")


def entry(original, document="d"):
    return JournalEntry(
        id=0,
        time="2030-01-01T00:00:00+00:00",
        follows=None,
        command="ask",
        original=original,
        exchanges=(),
        question=original,
        searches=(original,),
        within=(),
        passages=(Opening(document=document, passage=1, page=None, section=None, use="read"),),
        outcome="abstain",
    )


def request(document="d", **more):
    fields = {
        "url": "https://llm.example",
        "body": "Zwolle costs 31.",
        "tokens": 5,
        "original": "Why Zwolle?",
    }
    return {**fields, "documents": [document], **more}


@pytest.fixture
def journal(tmp_path):
    journal = Journal(tmp_path)
    journal.record(entry("What is the fee in Zwolle?"))
    journal.commit("request", request())
    journal.record(entry("And elsewhere?", "other"))
    journal.commit("request", request("other"))
    return journal


def run(folder, sql):
    with closing(sqlite3.connect(folder / "journal.db")) as db:
        db.executescript(sql)


@pytest.mark.parametrize(
    ("sql", "fault"),
    [
        ("UPDATE entries SET body = replace(body, 'llm.', 'other.') WHERE id = 2", "2 has been altered"),
        (
            "UPDATE entries SET body = replace(body, 'costs 31', 'costs 13') WHERE id = 4",
            "4 has been altered",
        ),
        ("UPDATE entries SET body = replace(body, 'fee', 'tax')", "1 has been altered"),
        (
            """UPDATE entries SET body = '{"tokens":0,' || substr(body, 2) WHERE id = 2""",
            "2 has been altered",
        ),
        ("UPDATE entries SET body = 'junk' WHERE id = 3", "3 has been altered"),
        ("UPDATE entries SET kind = 'result' WHERE id = 2", "2 has been altered"),
        ("UPDATE entries SET seal = NULL WHERE id = 2", "2 has been altered"),
        ("DELETE FROM openings WHERE entry = 2", "2 has been altered"),
        ("DELETE FROM entries WHERE id = 1", "1 is missing"),
        ("DELETE FROM entries WHERE id = 3", "3 is missing"),
        ("DELETE FROM entries WHERE id = 4", "ends at record 3"),
    ],
)
def test_an_edit_or_a_deletion_is_found(journal, tmp_path, sql, fault):
    assert journal.verify().fault is None
    run(tmp_path, sql)
    assert fault in journal.verify().fault
    with pytest.raises(SetupError, match=fault):
        journal.check()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.text(), st.sampled_from(["a", "b'; --", "%"])), max_size=5))
def test_whatever_is_recorded_comes_back_in_order(pairs):
    with TemporaryDirectory() as folder:
        journal, entries = Journal(Path(folder)), [entry(*pair) for pair in pairs]
        for each in entries:
            journal.record(each)
        numbered = [replace(each, id=id_) for id_, each in enumerate(entries, 1)]
        assert journal.entries(9) == numbered
        assert journal.entries(9, ["%"]) == [each for each in numbered if each.passages[0].document == "%"]


def test_a_saved_head_finds_a_cut_tail_and_a_chain_made_anew(journal, tmp_path):
    head = journal.head()
    journal.record(entry("Later"))
    assert journal.verify(head).fault is None
    run(tmp_path, "DELETE FROM entries WHERE id > 3; DELETE FROM openings WHERE entry > 3")
    run(tmp_path, "UPDATE sqlite_sequence SET seq = 3")
    assert "cut short" in journal.verify().fault
    (tmp_path / "anchor.json").unlink()  # as one who can write the journal also can
    assert journal.verify().fault is None
    assert "once went on to 4" in journal.verify(head).fault
    journal.commit("request", request("other"))
    assert "not the one" in journal.verify(head).fault
    (tmp_path / "journal.db").unlink()
    assert "ends at record 0" in journal.verify(head).fault
    with pytest.raises(InputError, match="audit head"):
        journal.verify("4")


def test_erasure_keeps_the_chain_the_head_and_the_facts(journal):
    head = journal.head()
    journal.forget(["d"], ONLY_ZWOLLE)
    asked, sent, _, kept, erasure = journal.records()
    assert (asked.fields["original"], kept.fields["body"]) == ("What is the fee in …?", "Zwolle costs 31.")
    assert sent.fields == request(body=ERASED, original="Why …?")
    assert (erasure.kind, erasure.fields["documents"]) == ("erasure", ["d"])
    assert (journal.verify(head).fault, journal.verify().erased, journal.spent()) == (None, 2, 10)


@pytest.mark.parametrize(
    ("change", "is_declared", "fault"),
    [
        ({"body": ERASED}, False, "no erasure accounts"),
        ({"body": ERASED, "url": "https://harmless.example"}, True, "altered"),
        ({"body": ERASED, "original": "Why Arles?"}, True, "altered"),
        ({"body": "Nothing much."}, True, "altered"),
    ],
)
def test_an_edit_cannot_pass_for_an_erasure(journal, tmp_path, change, is_declared, fault):
    """The editor uses askance's own code, and leaves every hash as it was."""
    with closing(connect(tmp_path / "journal.db")) as db, transaction(db):
        sealed = chain.page(db, 1)[0].sealed
        chain.rewrite(db, 2, sealed.erased_to({**sealed.fields, **change}))
        if is_declared:
            chain.append(db, "erasure", {"documents": ["d"], "pieces": {2: 9}})
    assert fault in journal.verify().fault


def test_forgetting_names_a_record_that_it_cannot_erase(journal, tmp_path):
    run(tmp_path, "UPDATE entries SET seal = NULL WHERE id = 2")
    with pytest.raises(SetupError, match="record 2 has been altered"):
        journal.forget(["d"], ONLY_ZWOLLE)


def test_the_same_words_never_leave_the_same_leaves():
    one, other = (Sealed.of({"body": "PIN 4471"}).erased_to({"body": ERASED}) for _ in range(2))
    assert one.seal != other.seal


def at_days_ago(days, now=datetime.now(UTC)):  # noqa: B008  (the gaps must be whole days)
    return (now - timedelta(days=days)).isoformat(timespec="seconds")


def test_old_records_expire_and_the_rest_still_verify(tmp_path):
    journal = Journal(tmp_path)
    for days in (44, 40, 36, *range(32, 0, -3)):
        journal.commit("request", request(time=at_days_ago(days)))
    early, late = f"1:{next(journal.records()).hash}", journal.head()
    journal.expire(100, 30)
    first, *_, last = journal.records()
    assert (first.id, last.kind) == (3, "expiry")
    assert (journal.verify(late).fault, journal.verify().expired, journal.spent()) == (None, 2, 0)
    assert "has expired" in journal.verify(early).fault


def test_a_jump_of_the_clock_expires_nothing(tmp_path):
    journal = Journal(tmp_path)
    for days in (4001, 4000, 0):
        journal.commit("request", request(time=at_days_ago(days)))
    journal.expire(None, 2)
    assert journal.verify().expired == 0


def test_the_count_is_bounded_but_never_frees_the_days_budget(tmp_path):
    journal = Journal(tmp_path)
    for number in range(25):
        journal.commit("access", {"purpose": str(number)})
        journal.expire(10, None)
        assert journal.verify().records <= 10
    journal.commit("request", request())
    for number in range(12):
        journal.commit("access", {"purpose": str(number)})
        journal.expire(10, None)
    assert (journal.spent(), journal.verify().fault) == (5, None)


WORDS = st.lists(st.sampled_from(["Zwolle", "fee", " ", "…", ERASED, '"', "é", "\n"]), max_size=5).map(
    "".join
)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.sampled_from(["ask", "send", "forget"]), WORDS, st.sampled_from("ab")), max_size=6)
)
def test_whatever_is_recorded_and_forgotten_every_head_holds(steps):
    with TemporaryDirectory() as folder:
        journal, heads = Journal(Path(folder)), []
        for step, text, document in steps:
            if step == "ask":
                journal.record(entry(text, document))
            elif step == "send":
                journal.commit("request", request(document, original=text, question=text, purpose=text))
            else:
                journal.forget([document], ONLY_ZWOLLE)
                assert " Zwolle " not in json.dumps([r.to_dict() for r in journal.records(None, [document])])
            heads.append(journal.head())
        assert [journal.verify(head).fault for head in heads] == [None] * len(heads)


@pytest.mark.parametrize("is_writable", [True, False])
def test_a_journal_of_format_1_is_chained_as_it_stands(tmp_path, monkeypatch, is_writable):
    shutil.copyfile(old := FIXTURES / "journal-format-1.db", tmp_path / "journal.db")
    monkeypatch.setattr("os.access", lambda *_: is_writable)  # root may write anywhere
    found = Journal(tmp_path).verify()
    assert (found.records, found.fault, len(Journal(tmp_path).entries(9))) == (2, None, 2)
    assert ((tmp_path / "journal.db").read_bytes() != old.read_bytes()) == is_writable
