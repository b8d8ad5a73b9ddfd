"""Kills `add`, `remove` and a migration with SIGKILL at seeded moments. Run by `test_faults.py`.

A moment is a count of SQLite's steps and of file operations. Forking saves starting Python each time.
"""

import io
import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import traceback
from pathlib import Path

from askance import Appliance

FIXTURES = Path(__file__).parent / "fixtures"
_connect = sqlite3.connect


def rows(numbers, edition):
    texts = (f"Kiln K-{n} of edition {edition * (n % 2)} is hot.\n\nIt cools in {n} days." for n in numbers)
    lines = (json.dumps({"id": f"kiln-{n}", "text": text}) for n, text in zip(numbers, texts, strict=True))
    Path("rows.jsonl").write_text("\n".join(lines))


def add(box):
    box.add("rows.jsonl")


def remove(box):
    box.remove(*(document.id for document in box.documents() if document.id.startswith("kiln-1")))


def state(box):
    hits = [(hit.document, hit.text) for hit in box.search("hot kiln", top=1000)]
    documents = [(d.id, d.passages, box.show(d.id)) for d in box.documents()]
    box.export_graph(graph := io.StringIO())
    return documents, sorted(hits), box.status().pending, graph.getvalue()


def in_a_fork(work):
    """What `work` returns, as JSON, or None if it was killed."""
    Path("result.json").unlink(missing_ok=True)
    if not (pid := os.fork()):
        try:
            Path("result.json").write_text(json.dumps(work()))
        except BaseException:  # noqa: BLE001
            traceback.print_exc()
        os._exit(0)
    return None if os.WIFSIGNALED(os.waitpid(pid, 0)[1]) else json.loads(Path("result.json").read_text())


def run(action, moment):
    """Returns the number of moments, unless it reaches `moment`."""
    passed = 0

    def tick(*_):
        nonlocal passed
        if (passed := passed + 1) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def connect(*arguments, **options):
        connection = _connect(*arguments, **options)
        if ":memory:" not in arguments:
            connection.set_trace_callback(tick)
            connection.set_progress_handler(tick, 200)
        return connection

    sqlite3.connect = connect
    sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and tick())
    with Appliance.open("library") as box:
        action(box)
    return passed


def recover(action):
    with Appliance.open("library") as box:
        box.documents()
        action(box)
        box.add()
        return state(box), [check.part for check in box.doctor() if check.state != "ok"]


def trials(action, start, count):
    def restored(moment):
        shutil.rmtree("library", ignore_errors=True)
        if start:
            shutil.copytree(start, "library")
        return in_a_fork(lambda: run(action, moment))

    moments = restored(0)
    whole = in_a_fork(lambda: recover(action))
    for moment in random.Random(0).sample(range(1, moments), count):
        was_killed = restored(moment) is None
        yield {"killed": was_killed, "same": in_a_fork(lambda: recover(action)) == whole, "faults": whole[1]}


def main():
    rows(range(40), edition=1)
    results = list(trials(add, None, 14))
    shutil.copytree("library", "full")
    results += trials(remove, "full", 12)
    rows(range(5, 45), edition=2)
    results += trials(add, "full", 14)
    shutil.unpack_archive(FIXTURES / "library-format-1.zip", "old")
    results += trials(lambda box: None, "old", 10)
    print(json.dumps(results))


if __name__ == "__main__":
    main()
