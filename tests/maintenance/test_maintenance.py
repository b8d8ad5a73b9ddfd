"""`doctor`, `export` and `import`."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from askance import Appliance, InputError, Progress, SetupError


@pytest.fixture
def filled(tiny, write_rows, monkeypatch):
    monkeypatch.setenv("ASKANCE_PACK", str(tiny))
    with Appliance.open() as box:
        box.add(write_rows("rows.jsonl", [{"id": n, "text": f"Glaze G-{n} is blue."} for n in range(30)]))
        box.search("a private question")
    with Appliance.open() as box:  # a fresh one has no index file mapped, so tests may damage that
        yield box


def tamper(sql):
    with closing(sqlite3.connect("library/documents.db")) as db, db:
        db.execute(sql)


def index_file():
    return next(Path("library").glob("*.usearch"))


def not_ok(box):
    return {check.part: check.state for check in box.doctor() if check.state != "ok"}


@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("index", lambda: index_file().unlink()),
        ("index", lambda: index_file().write_bytes(index_file().read_bytes()[:500])),
        ("index", lambda: index_file().write_bytes(bytes(index_file().stat().st_size))),
        ("keywords", lambda: tamper("INSERT INTO keywords (keywords) VALUES ('delete-all')")),
        ("vectors", lambda: tamper("DELETE FROM vectors WHERE id = 3")),
        ("vectors", lambda: tamper("UPDATE vectors SET vector = zeroblob(length(vector)) WHERE id < 9")),
    ],
)
def test_doctor_mends_what_is_derived(filled, part, damage):
    damage()
    assert not_ok(filled) == {part: "mended"}
    assert not_ok(filled) == {}
    assert "7" in [hit.document for hit in filled.search("g7")]


def test_a_question_rebuilds_a_small_lost_index(filled):
    index_file().unlink()
    filled.search("glaze")
    assert not_ok(filled) == {}


@pytest.mark.parametrize(("part", "file"), [("database", "documents.db"), ("journal", "journal.db")])
def test_doctor_names_what_it_cannot_mend_and_leaves_it(filled, cli, part, file):
    path = Path("library", file)
    path.write_bytes(damaged := path.read_bytes()[:8192] + b"\xff" * (path.stat().st_size - 8192))
    run = cli("doctor", "--json")
    assert run.status == 1
    (failed,) = (check for check in run.json["checks"] if check["state"] == "failed")
    assert failed["part"] == part
    assert "move it away" in failed["detail"]
    assert path.read_bytes() == damaged


def test_doctor_checks_the_library_without_a_pack(filled, cli):
    run = cli("doctor", "--pack", "absent")
    assert run.status == 1
    assert [line.split()[:2] for line in run.out.splitlines()[:2]] == [["pack", "failed"], ["database", "ok"]]


def test_doctor_shows_the_budgets_and_where_each_model_runs(filled, cli, monkeypatch):
    monkeypatch.setenv("ASKANCE_THREADS", "1")
    monkeypatch.setenv("ASKANCE_MEMORY", "300MB")
    details = {check["part"]: check["detail"] for check in cli("doctor", "--json").json["checks"]}
    assert details["device"] == "1 thread, a memory budget of 300 MB."
    assert [details[f"{role} model"] for role in ("embed", "select", "read")] == ["Runs on CPU."] * 3


def test_a_copy_has_the_documents_and_not_the_journal(filled, cli):
    assert cli("export", "copy.zip", "--json").json["documents"] == 30
    with zipfile.ZipFile("copy.zip") as archive:
        assert not any(b"private question" in archive.read(name) for name in archive.namelist())
    assert cli("import", "copy.zip", "--library", "other").status == 0
    with Appliance.open("other") as other:
        assert (other.documents(), other.journal(), not_ok(other)) == (filled.documents(), (), {})
        assert other.search("blue g7") == filled.search("blue g7")
        assert (other.status().graph_pending, other.entities("g7")) == (0, filled.entities("g7"))


def test_a_copy_made_during_an_add_is_consistent(filled, write_rows):
    def export(event):
        if event == Progress(task="Embedding passages", done=32, total=50):
            filled.export_library("copy.zip")

    rows = [{"id": f"k{n}", "text": f"Kiln {n} is hot."} for n in range(50)]
    filled.add(write_rows("more.jsonl", rows), on_event=export)
    with Appliance.open("other") as other:
        assert (other.import_library("copy.zip"), other.status().pending) == (80, 18)
        assert not_ok(other) == {"vectors": "mended", "graph": "mended"}


def test_import_replaces_documents_only_when_told_and_keeps_the_journal(filled, write):
    filled.export_library("copy.zip")
    filled.add(write("late.txt", "The word is zanzibarquux."))
    with pytest.raises(InputError, match="--replace"):
        filled.import_library("copy.zip")
    assert filled.import_library("copy.zip", replace=True) == len(filled.documents()) == 30
    assert (len(filled.journal()), not_ok(filled)) == (1, {})
    assert not any(b"zanzibarquux" in file.read_bytes() for file in Path("library").iterdir())


@pytest.mark.parametrize(
    ("members", "error", "cause"),
    [
        ({"other.txt": ""}, InputError, "not a whole library"),
        (
            {"library.json": '{"format": 1}', "documents.db": "no database" * 99},
            InputError,
            "not a whole library",
        ),
        ({"library.json": '{"format": 1}', "documents.db": ""}, InputError, "not a whole library"),
        ({"library.json": '{"format": 9}'}, SetupError, "newer askance"),
    ],
)
def test_a_bad_copy_changes_nothing(filled, members, error, cause):
    with zipfile.ZipFile("bad.zip", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(error, match=cause):
        filled.import_library("bad.zip", replace=True)
    assert (len(filled.documents()), not_ok(filled)) == (30, {})
