"""Kills, full and read-only disks, and parsers that misbehave. Nothing may be lost."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from askance import Appliance, Progress, SetupError
from conftest import FIXTURES

KILN = "# Kiln\n\nA firing takes nine hours.\n"
ASKANCE = f"{sys.executable} -m askance"


def holds(folder, word):
    return [file.name for file in Path(folder).iterdir() if word.encode() in file.read_bytes()]


@pytest.fixture
def with_own_mounts():
    """Runs a shell script in which mounting is allowed and seen by nobody else."""
    probe = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "."]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs `unshare -rm`")
    return lambda script: subprocess.run(
        ["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True
    )


def test_kill_9_at_50_moments_loses_nothing(tiny):
    driver = [sys.executable, Path(__file__).parents[1] / "killing.py"]
    done = subprocess.run(
        driver, env={**os.environ, "ASKANCE_PACK": str(tiny)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == [{"killed": True, "same": True, "faults": []}] * 50


def test_a_full_disk_is_named_and_the_next_add_finishes(tiny, write, write_rows, with_own_mounts):
    write("kiln.md", KILN)
    write_rows("rows.jsonl", [{"id": n, "text": f"Glaze {n} is blue. " * 8} for n in range(300)])
    done = with_own_mounts(f"""
        mkdir library && mount -t tmpfs -o size=500k none library && export ASKANCE_PACK={tiny}
        {ASKANCE} add kiln.md >/dev/null; {ASKANCE} add rows.jsonl; echo "status $?"; {ASKANCE} show kiln.md
        mount -o remount,size=30m library; {ASKANCE} add rows.jsonl >/dev/null; {ASKANCE} status --json
    """)
    assert "Free some disk space" in done.stderr
    assert "Traceback" not in done.stderr
    assert done.stdout.startswith("status 3\nKiln\n\nA firing takes nine hours.")
    status = json.loads(done.stdout.splitlines()[-1])
    assert (status["documents"], status["problems"]) == (301, [])


@pytest.mark.parametrize("version", [1, 2])
def test_a_read_only_library_answers_and_refuses_changes(tiny, write, with_own_mounts, version):
    shutil.unpack_archive(FIXTURES / f"library-format-{version}.zip", "library")
    write("new.txt", "More.")
    done = with_own_mounts(f"""
        mount --bind library library && mount -o remount,ro,bind library && export ASKANCE_PACK={tiny}
        {ASKANCE} search glaze --json; {ASKANCE} add new.txt; echo "status $?"; {ASKANCE} export copy.zip
    """)
    hits, status, exported = done.stdout.splitlines()
    assert "note-1" in [hit["document"] for hit in json.loads(hits)["hits"]]
    assert (status, exported[:17]) == ("status 3", "Wrote 2 documents")
    assert "It is read-only" in done.stderr


def test_two_writers_at_once_both_finish(tiny, write_rows):
    def add(name):
        with Appliance.open(pack=tiny) as box:
            return box.add(
                write_rows(f"{name}.jsonl", [{"id": f"{name}{n}", "text": f"{name} {n}"} for n in range(40)])
            ).added

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(add, "ab")) == [40, 40]
    with Appliance.open(pack=tiny) as box:
        assert {check.state for check in box.doctor()} == {"ok"}


@pytest.mark.parametrize(("sent", "cause"), [(signal.SIGKILL, "crashed"), (signal.SIGSTOP, "no progress")])
def test_a_parser_that_crashes_or_hangs_costs_one_file(tiny, write, monkeypatch, sent, cause):
    def disturb(event):
        if event in (Progress(task="Reading files", done=done, total=3) for done in (1, 2)):
            monkeypatch.setattr("askance._ingest.worker.SILENCE", 2 if event.done == 1 else 120)
            for child in psutil.Process().children():
                if "parser_process" in child.cmdline()[-1]:
                    child.send_signal(sent)

    with Appliance.open(pack=tiny) as box:
        report = box.add(*(write(f"{name}.txt", f"File {name}.") for name in "abc"), on_event=disturb)
    assert (report.added, [Path(problem.path).name for problem in report.skipped]) == (2, ["b.txt"])
    assert cause in report.skipped[0].reason
    assert not [child for child in psutil.Process().children() if "parser_process" in child.cmdline()[-1]]


def test_a_parser_that_swells_costs_one_file_also_behind_a_launcher(tiny, write, monkeypatch):
    # As the python.exe of a virtual environment on Windows is.
    (launcher := write("python", f'#!/bin/sh\n"{sys.executable}" "$@"\nexit\n')).chmod(0o755)
    monkeypatch.setattr("sys.executable", str(launcher))
    monkeypatch.setattr("askance._ingest.worker.MEMORY", 250 * 2**20)
    monkeypatch.setattr("askance._ingest.worker.MEMORY_PER_BYTE", 0)
    with Appliance.open(pack=tiny) as box:
        report = box.add(write("a.csv", "ab,cd,ef\n" * 3_000_000), write("b.txt", "Small."))
    assert report.added == 1
    assert "more than 250 MB of memory" in report.skipped[0].reason


@pytest.mark.parametrize("how", ["remove", "edit", "edit and remove", "delete"])
def test_forgotten_text_is_in_no_byte_of_the_library(box, write, how):
    write("docs/kiln.md", KILN)
    write(
        "docs/secret.md", "# Vault\n\n## Quuxroom\n\nThe password is zanzibarquux.\n" + "Filler text. " * 900
    )
    box.add("docs")
    if how == "remove":  # nothing else erases the record of a question
        box.ask("Is the password zanzibarquux?")
    assert holds("library", "zanzibarquux")
    if how == "remove":
        box.remove("docs/secret.md")
    else:
        Path("docs/secret.md").unlink()
        if how != "delete":
            write("docs/secret.md", "Nothing.")
        box.add("docs")
    if how == "edit":
        assert {check.state for check in box.doctor()} == {"ok"}
    elif how == "edit and remove":
        box.remove("docs/secret.md")
    assert holds("library", "zanzibarquux") == holds("library", "Quuxroom") == []


def test_a_reader_that_keeps_removed_text_on_the_disk_is_named(tiny, write, monkeypatch):
    monkeypatch.setattr("askance._store.sql._WAIT_WHILE_BUSY", 0.05)
    box = Appliance.open(pack=tiny)
    box.add(write("a.txt", "zanzibarquux"))
    with box, closing(sqlite3.connect("library/documents.db")) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM documents").fetchall()
        with pytest.raises(SetupError, match="still on the disk"):
            box.remove("a.txt")
        reader.rollback()
        assert [check.part for check in box.doctor() if check.state == "mended"] == ["removed text"]
        assert holds("library", "zanzibarquux") == []


def test_editing_a_file_100_times_does_not_grow_the_library(tiny, write_rows):
    sizes = []
    with Appliance.open(pack=tiny) as box:
        for edition in range(100):
            text = "\n\n".join(f"Step {n} of edition {edition:03} is to stir the glaze." for n in range(12))
            box.add(write_rows("rows.jsonl", [{"id": "glaze", "text": text}]))
            sizes.append(sum(file.stat().st_size for file in Path("library").iterdir()))
    assert max(sizes[50:]) <= max(sizes[:50])


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not count a process's writes")
def test_an_edit_or_a_move_does_not_rewrite_the_library(tiny, write, write_rows):
    def written_by_adding():
        before = psutil.Process().io_counters().write_chars
        box.add("docs")
        return psutil.Process().io_counters().write_chars - before

    write_rows("docs/rows.jsonl", [{"id": n, "text": f"Glaze {n} is blue. " * 12} for n in range(300)])
    write("docs/kiln.md", KILN)
    with Appliance.open(pack=tiny) as box:
        box.add("docs")
        size = Path("library/documents.db").stat().st_size
        write("docs/kiln.md", KILN.replace("nine", "ten"))
        assert written_by_adding() < size
        Path("docs/kiln.md").rename("docs/oven.md")
        assert written_by_adding() < size
