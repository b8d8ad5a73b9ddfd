"""The parts of the full-screen program that need no pilot, and the whole of it on a real terminal."""

import json
import os
import re
import select
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance import Progress
from askance_tui._app.bars import time_left
from askance_tui._app.chores import Pace
from askance_tui._app.opening import open_in_viewer
from askance_tui._app.source import ANSWER, QUOTE, excerpt
from works import PRESSURE

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="It needs a pseudo-terminal or xdg-open")


def marked(found, style):
    return [found.content.plain[span.start : span.end] for span in found.content.spans if span.style == style]


WORDS = st.lists(st.text("ab[]/\\*(é猫", min_size=1, max_size=4), min_size=1, max_size=5)


@given(WORDS, WORDS, WORDS, st.sampled_from([" ", "\n", "  \n"]), st.integers(0, 30))
def test_a_quote_is_marked_whatever_its_white_space(before, words, after, gap, reach):
    words = ["<", *words, ">"]
    found = excerpt(gap.join([*before, *words, *after]), " ".join(words), (2, 2 + len(words[1])), "", reach)
    assert [each.split() for each in marked(found, QUOTE)] == [words]
    assert marked(found, ANSWER) == [words[1]]
    assert found.content.plain[found.start] == "<"


def test_the_passage_tells_a_quote_from_its_repeat_and_a_lost_quote_is_owned_up_to():
    document = "Pump A\nIt runs at 4 bar.\n\nPump B\nIt runs at 4 bar."
    assert excerpt(document, "It runs at 4 bar.", (0, 0), "Pump B\nIt runs at 4 bar.", 99).start == 33
    assert "no longer has" in excerpt(document, "It runs at 5 bar.", (0, 0), "", 99).content.plain


def test_the_time_left_follows_the_pace_seen():
    def left(done, seen, now):
        first, latest = (Progress(task="Reading", done=each, total=1100) for each in (100, done))
        return Pace(first, 0, latest, seen).seconds_left(now)

    assert [left(200, 10, 10), left(200, 10, 30), left(200, 10, 500)] == [90, 70, 0]
    assert left(100, 10, 10) is left(200, 0.1, 0.1) is None
    assert [time_left(each) for each in (0, 70, 600, 9000)] == [
        "1 s left",
        "70 s left",
        "10 min left",
        "2.5 h left",
    ]


@pytest.fixture
def viewer(write, monkeypatch):
    """Where a stand-in for xdg-open notes its arguments."""
    log = Path("opened.json").absolute()
    note = f"import json, sys; open({str(log)!r}, 'w').write(json.dumps(sys.argv[1:]) + '\\n')"
    (program := write("bin/xdg-open", f"#!{sys.executable}\n{note}\n")).chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    monkeypatch.setenv("DISPLAY", ":none")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return log


@on_linux
def test_a_file_reaches_the_viewer_as_one_argument(viewer, write, monkeypatch):
    path = write("-a $(b); 'c'.pdf", "%PDF")
    assert open_in_viewer(str(path)) is None
    deadline = time.monotonic() + 60
    while not (viewer.exists() and viewer.read_text().endswith("\n")) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert json.loads(viewer.read_text()) == [str(path)]
    monkeypatch.delenv("DISPLAY")
    assert "no desktop" in open_in_viewer(str(path))


@on_linux
def test_what_could_run_is_not_opened(viewer, write, tmp_path):
    (runnable := write("runnable.txt", "Words.")).chmod(0o744)
    (link := tmp_path / "link.txt").symlink_to(script := write("script.py", "pass"))
    for path in (runnable, link, script, write("page.html", "<p>"), write("marked.txt", "#!/bin/true")):
        assert "never opened" in open_in_viewer(str(path))
    for document in (write("row.txt", "A row's id.").name, str(tmp_path / "gone.pdf"), str(tmp_path)):
        assert "no file" in open_in_viewer(document)


def test_without_a_terminal_it_says_so(cli):
    refused = cli("tui")
    assert (refused.status, "needs a terminal" in refused.err) == (2, True)


def test_other_commands_do_not_load_textual():
    code = "import sys, askance._cli; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@on_linux
def test_it_answers_on_a_real_terminal_and_gives_that_back(works):
    ours, theirs = os.openpty()
    size = {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
    command, seen = [sys.executable, "-m", "askance", "tui"], bytearray()

    def read_until(pattern):
        while not re.search(pattern, seen):
            assert select.select([ours], [], [], 120)[0], seen[-2000:]
            seen.extend(os.read(ours, 2**16))

    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | size
    ) as program:
        try:
            os.close(theirs)
            read_until(b"Type a question")
            os.write(ours, PRESSURE.encode() + b"\r")
            read_until(b"16 bar")
            os.write(ours, b"\x11")  # Ctrl+Q
            read_until(rb"\x1b\[\?1049l")  # the ordinary screen is back
            assert program.wait(120) == 0
        finally:
            program.kill()
            os.close(ours)
    assert b"Traceback" not in seen
