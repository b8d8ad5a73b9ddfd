"""Adding, refreshing and removing, through the Python API."""

import gzip
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from askance import Appliance, InputError, Notice, Progress, SetupError
from conftest import FIXTURES

KILN = "# Kiln\n\n## Firing\n\nA firing takes nine hours.\n\n## Cooling\n\nCooling takes two days.\n"


def counts(report):
    return report.added, report.updated, report.unchanged, report.removed


def embedded_by(box, *paths):
    events = []
    box.add(*paths, on_event=events.append)
    return max((e.total for e in events if isinstance(e, Progress) and "Embedding" in e.task), default=0)


def test_adding_again_touches_only_what_changed(box, write, tmp_path):
    write("docs/kiln.md", KILN)
    write("docs/deep/glaze.txt", "Stir the glaze.")
    assert embedded_by(box, "docs") == 3
    assert counts(box.add("docs", "docs/kiln.md")) == (0, 0, 2, 0)

    write("docs/kiln.md", KILN.replace("nine", "ten"))
    assert embedded_by(box, "docs") == 1
    assert box.ask("How long does a firing take?").answer == "ten hours"

    (tmp_path / "docs/deep/glaze.txt").unlink()
    assert counts(box.add("docs")) == (0, 0, 1, 1)
    assert list((tmp_path / "library").glob("*.usearch"))


def test_a_folder_does_not_prune_its_namesake(box, write, tmp_path):
    write("docs/a.txt", "One.")
    box.add(write("docs-old/b.txt", "Two."))
    (tmp_path / "docs-old/b.txt").unlink()
    assert counts(box.add("docs")) == (1, 0, 0, 0)


def test_a_copy_is_not_embedded_again_and_shows_once(box, write):
    box.add(write("a_b.md", KILN))
    assert embedded_by(box, write("a-b.md", KILN)) == 0
    assert len(box.documents()) == 2
    assert len(box.search("firing")) == 2
    assert box.search("firing", within="a-b.md")[0].document.endswith("a-b.md")


def test_a_copy_that_is_titled_by_its_name_shows_once(box, write):
    box.add(write("one.txt", "Stir the glaze."), write("two.txt", "Stir the glaze."))
    assert len(box.search("glaze")) == 1


def test_a_renamed_file_is_not_embedded_again_although_its_name_is_its_title(box, write, tmp_path):
    assert embedded_by(box, write("docs/one.txt", "Stir the glaze.").parent) == 1
    (tmp_path / "docs/one.txt").rename("docs/two.txt")
    assert embedded_by(box, "docs") == 0
    assert ([document.title for document in box.documents()], box.status().problems) == (["two"], ())


def test_a_walk_passes_over_what_is_excluded_or_binary(cli, loaded, write):
    for name in ("keep.md", "a.LOG", "old/b.md", "new/old.md", "new/deep/c.md", "tool.exe"):
        write(f"docs/{name}", f"Text of {name}.")
    write("docs/sensor.dump", b"\1\0\0\7" * 99)
    run = cli("add", "docs", "--exclude", "*.log", "--exclude", "old/", "--exclude", "new/deep/*")
    assert run.status == 0
    ids = [document["id"] for document in cli("list", "--json").json["documents"]]
    assert [id_.rpartition("docs/")[2] for id_ in ids] == ["keep.md", "new/old.md"]


def test_many_copies_do_not_crowd_out_other_passages(box, write_rows):
    copies = [{"id": f"copy{n}", "text": "The kiln is hot."} for n in range(120)]
    box.add(
        write_rows(
            "rows.jsonl", [*copies, {"id": "other", "text": "Keep children away from the kiln at all times."}]
        )
    )
    assert [hit.document for hit in box.search("hot kiln")] == ["copy0", "other"]


def test_a_bad_file_is_named_and_the_rest_go_on(box, write, tmp_path):
    for name, content in {
        "good.txt": "Fine.",
        "bad.pdf": "no",
        "photo.jpg": "no",
        ".hidden": "",
        "~$a.docx": "",
    }.items():
        write(f"docs/{name}", content)
    (tmp_path / "docs/loop.txt").symlink_to("loop.txt")
    os.mkfifo(tmp_path / "docs/pipe.txt")
    report = box.add("docs", "absent.txt")
    assert report.added == 1
    skipped = {problem.path.rpartition("/")[2] for problem in report.skipped}
    assert skipped == {"bad.pdf", "photo.jpg", "loop.txt", "pipe.txt", "absent.txt"}


def test_a_file_that_turns_bad_keeps_its_last_good_text(box, write):
    box.add(write("kiln.md", KILN))
    assert "earlier is kept" in box.add(write("kiln.md", b"\0\1\2" * 99)).skipped[0].reason
    assert "nine hours" in box.show("kiln.md")


def test_a_file_past_the_size_limit_is_refused_unread(box, write):
    os.truncate(write("huge.txt", ""), 2**30)
    assert "larger than 512 MB" in box.add("huge.txt").skipped[0].reason


def test_a_library_inside_the_folder_is_not_indexed(box, write):
    write("a.txt", "Text.")
    box.add(".")
    assert box.add(".").skipped == ()


def test_rows_are_documents_of_their_own(box, write, write_rows):
    rows = [{"id": "a", "title": "A", "text": "Ants\u2028dig \ud800."}, {"id": 7, "text": "Bees fly."}]
    box.add(write_rows("rows.jsonl", rows))
    assert [(document.id, document.title) for document in box.documents()] == [("7", ""), ("a", "A")]
    assert counts(box.add(write_rows("rows.jsonl", [{"id": 7, "text": "Bees hum."}]))) == (0, 1, 0, 1)
    assert box.add(write("more.jsonl.gz", gzip.compress(b'{"id": "c", "text": "Cows graze."}'))).added == 1
    assert box.remove("rows.jsonl") == ("7",)


def test_a_bad_row_is_named_and_removes_nothing(box, write, write_rows):
    box.add(write_rows("rows.jsonl", [{"id": "a", "text": "Ants."}, {"id": "b", "text": "Bees."}]))
    report = box.add(
        write("rows.jsonl", '{"id": "a", "te\n{"id": "b", "text": "Bees."}\n{"id": "b", "text": "No."}')
    )
    assert [problem.reason[:6] for problem in report.skipped] == ["line 1", "line 3"]
    assert (box.show("a"), box.show("b")) == ("Ants.", "Bees.")


def test_a_label_stays_until_it_is_changed(box, write):
    box.add(write("a.txt", "One."))
    assert box.documents()[0].label == "private"
    assert counts(box.add("a.txt", label="restricted")) == (0, 1, 0, 0)
    box.add(write("a.txt", "Two."))
    assert box.documents()[0].label == "restricted"


def test_remove_is_all_or_nothing_and_leaves_no_word_behind(box, write, tmp_path):
    box.add(write("kiln.md", KILN), write("secret.txt", "The password is zanzibarquux."))
    with pytest.raises(InputError, match="absent"):
        box.remove("secret.txt", "absent")
    assert box.remove("secret.txt") == (str(tmp_path / "secret.txt"),)
    assert not any(b"zanzibarquux" in file.read_bytes() for file in (tmp_path / "library").iterdir())
    assert all(hit.document.endswith("kiln.md") for hit in box.search("zanzibarquux"))


def interrupt_embedding(box, path):
    def interrupt(event):
        if isinstance(event, Progress) and "Embedding" in event.task:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        box.add(path, on_event=interrupt)


def test_an_interrupted_add_answers_by_keywords_and_the_next_finishes(box, write_rows):
    rows = [{"id": f"d{n}", "text": f"Locker {n} is blue."} for n in range(520)]
    interrupt_embedding(box, write_rows("rows.jsonl", rows))
    events = []
    assert box.search("locker 417", on_event=events.append)[0].document == "d417"
    assert any(isinstance(event, Notice) and "only keywords" in event.text for event in events)
    assert box.status().pending == 520
    box.add()
    assert (box.status().pending, box.status().problems) == (0, ())


def test_another_embedder_re_embeds_rather_than_mixing(box, tiny, write):
    with Appliance.open(pack=tiny) as other:
        other.add(write("kiln.md", KILN))
    assert (box.status().embedder, box.status().pending) == ("tiny-random-bert", 2)
    assert embedded_by(box, write("glaze.txt", "Stir the glaze.")) == 3
    assert (box.status().embedder, box.status().pending) == ("sentence-transformers/all-MiniLM-L6-v2", 0)


def test_a_question_re_embeds_a_small_library_first(box, tiny, write):
    with Appliance.open(pack=tiny) as other:
        other.add(write("kiln.md", KILN))
    assert len(box.search("pottery oven")) == 2
    assert box.status().pending == 0


def test_questions_work_from_other_threads_while_add_runs(box, write):
    box.add(write("kiln.md", KILN))
    answers = []

    def ask_meanwhile(_):
        with ThreadPoolExecutor(2) as pool:
            answers.extend(
                outcome.answer for outcome in pool.map(box.ask, ["How long does a firing take?"] * 2)
            )

    box.add(write("glaze.txt", "Stir the glaze."), on_event=ask_meanwhile)
    assert set(answers) == {"nine hours"}


def test_a_second_writer_is_told_to_wait(box, write, monkeypatch):
    monkeypatch.setattr("askance._store.library._WAIT_FOR_WRITER", 0.05)
    with Appliance.open() as second, pytest.raises(SetupError, match="Another askance is writing"):
        box.add(write("a.txt", "One."), on_event=lambda _: second.add("a.txt"))


def test_reading_creates_nothing(box, tmp_path):
    assert box.documents() == box.search("kiln") == ()
    assert "empty" in box.ask("Why?").reason
    assert not (tmp_path / "library").exists()


def test_a_newer_library_is_refused_by_name(box, write, tmp_path):
    box.add(write("a.txt", "One."))
    with closing(sqlite3.connect(tmp_path / "library/documents.db")) as db, db:
        db.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('library', '999_future')")
    with pytest.raises(SetupError, match="999_future"):
        Appliance.open()


def test_a_damaged_library_is_explained(write):
    write("library/documents.db", "not a database " * 99)
    with pytest.raises(SetupError, match="Restore it"):
        Appliance.open()


def test_an_older_library_is_migrated_when_opened(tiny, write):
    def migrations(library):
        with closing(sqlite3.connect(f"{library}/documents.db")) as db:
            return db.execute("SELECT name FROM _sqlite_migrations ORDER BY name").fetchall()

    with Appliance.open("new", pack=tiny) as box:
        box.add(write("a.txt", "One."))
    shutil.unpack_archive(FIXTURES / "library-format-1.zip", "old")
    assert migrations("old") != migrations("new")
    Appliance.open("old", pack=tiny).close()
    assert migrations("old") == migrations("new")


def test_a_named_encoding_mends_a_wrong_guess_and_holds(tiny, write):
    note = write("note.txt", "Печь № 2".encode("cp866"))
    with Appliance.open(pack=tiny) as box:
        assert "--encoding" in box.add(note).warnings[0].reason
        assert (box.add(note, encoding="cp866").updated, box.add(note).unchanged) == (1, 1)
        assert box.show(note) == "Печь № 2"
        assert "not valid utf-8" in box.add(note, encoding="utf-8").skipped[0].reason
        with pytest.raises(InputError, match="no encoding 'klingon'"):
            box.add(note, encoding="klingon")


@pytest.mark.parametrize(
    ("typed", "found"), [("CO2", "gas"), ("m2", "floor"), ("pounds", "fee"), ("106", None)]
)
def test_keywords_find_scripts_as_they_are_typed(tiny, write_rows, typed, found):
    texts = {"gas": "It emits CO₂.", "floor": "It covers 10⁶ m².", "fee": "It costs nine pounds¹."}
    with Appliance.open(pack=tiny) as box:
        box.add(write_rows("a.jsonl", [{"id": id_, "text": text} for id_, text in texts.items()]))
        steps = []
        hits = box.search(typed, on_event=steps.append)
    assert any(f"{int(bool(found))} by keywords" in getattr(step, "summary", "") for step in steps)
    assert found in (None, hits[0].document)
