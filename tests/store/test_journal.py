import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from askance import Appliance, Exchange, Notice, SetupError
from conftest import ERASED

FEE = "What is the mooring fee?"


@pytest.fixture
def harbours(box, write):
    for town, fee in (("Arles", 12), ("Zwolle", 31)):
        write(f"docs/{fee}.md", f"# {town} harbour\n\n## Quayside\n\nThe mooring fee is {fee} EUR a night.")
    box.add("docs")
    prompt = box.ask(FEE).prompt
    box.ask("2", history=[{"role": "user", "text": FEE}, {"role": "assistant", "text": prompt}])
    return box


def test_it_links_the_question_the_reply_the_search_and_the_passages(harbours, cli):
    asked, answered = harbours.journal()
    prompt = "Which harbour: Arles or Zwolle?"
    assert (asked.outcome, asked.exchanges) == ("clarify", (Exchange(question=prompt, reply=None),))
    assert (answered.follows, answered.original, answered.searches) == (asked.id, FEE, (FEE,))
    assert answered.exchanges == (Exchange(question=prompt, reply="2"),)
    assert answered.question == "What is the mooring fee for Zwolle?"
    assert {Path(p.document).name: p.use for p in answered.passages} == {"12.md": "read", "31.md": "cited"}

    assert cli("audit", "show", "--last", "1", "--json").json["entries"][0]["follows"] == asked.id
    shown = " ".join(cli("audit", "show").out.split())
    assert f"Asked back {prompt} Reply 2" in shown
    assert "Cited docs/31.md · Quayside" in shown


def test_it_finds_what_opened_a_document(harbours):
    harbours.search("fee", within=["docs/12.md"])
    assert [entry.command for entry in harbours.journal(document="docs/12.md")] == ["ask", "ask", "search"]
    assert [entry.command for entry in harbours.journal(document="docs/31.md")] == ["ask", "ask"]


@pytest.mark.parametrize("fate", ["kept", "deleted", "renamed"])
def test_a_removed_document_leaves_its_entries_but_none_of_its_words(harbours, tmp_path, fate):
    file = tmp_path / "docs/31.md"
    if fate == "deleted":
        file.unlink()
    elif fate == "renamed":
        file = file.rename(file.with_name("north.md"))
    harbours.add("docs")
    assert "Zwolle" in harbours.journal(document="docs/31.md")[1].question
    harbours.remove(file)
    _, answered = harbours.journal(document="docs/31.md")
    assert (answered.original, answered.question, answered.exchanges[0].reply) == (FEE, ERASED, "2")
    assert not any(b"Zwolle" in file.read_bytes() for file in (tmp_path / "library").glob("journal*"))


def test_a_damaged_journal_is_named_and_stops_no_answer(harbours, tmp_path, cli):
    (tmp_path / "library/journal.db").write_bytes(b"not a database" * 100)
    events = []
    assert harbours.ask("What is the mooring fee in Arles?", on_event=events.append).outcome == "answer"
    assert "not on the record" in next(event.text for event in events if isinstance(event, Notice))
    shown = cli("audit", "show")
    assert shown.status == 3
    assert "move it away" in shown.err


def test_a_newer_journal_is_refused_by_name(harbours, tmp_path):
    with closing(sqlite3.connect(tmp_path / "library/journal.db")) as db, db:
        db.execute("UPDATE _sqlite_migrations SET name = '999_future' WHERE name = '001_entries'")
    with pytest.raises(SetupError, match="999_future"):
        harbours.journal()


def test_asking_creates_no_library(box, tmp_path):
    assert box.ask(FEE).outcome == "abstain"
    assert box.journal() == ()
    assert not (tmp_path / "library").exists()


def test_writers_at_once_lose_nothing(box, write):
    def search(number):
        with Appliance.open() as own:
            own.search(str(number), phrase=True)

    box.add(write("a.txt", "One."))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(search, range(40)))
    assert sorted(int(each.original) for each in box.journal(last=99)) == list(range(40))
    assert box.verify_journal().fault is None
