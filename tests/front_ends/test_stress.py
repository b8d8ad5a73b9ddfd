"""The daemon when clients hang up, when it is stopped, and when its database is damaged."""

import json
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from askance import Appliance, Progress
from askance._store.write_lock import WriteLock
from recorder import allow
from serving import PATIENCE, TOKEN, daemon_here, until
from test_daemon import document
from works import PRESSURE


@pytest.fixture
def http(works):
    with daemon_here() as client:
        yield client


@contextmanager
def calling(http, route, body, kind="application/json"):
    """Hangs up at the end of the block."""
    head = (
        f"POST {route} HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nHost: localhost\r\nContent-Type: {kind}"
    )
    with socket.create_connection((http.base_url.host, http.base_url.port)) as client:
        client.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        yield


def rows(count):
    return "".join(json.dumps({"id": f"n{n}", "text": f"Note {n} is filed."}) + "\n" for n in range(count))


@pytest.mark.parametrize("stream", [False, True])
def test_a_question_ends_when_its_client_hangs_up_and_is_on_the_record(http, server, box, stream):
    allow(server, endpoint={"timeout_seconds": 600})
    is_left = threading.Event()

    def endless(handler):
        handler.stream([])
        try:
            while not server.is_closing.wait(0.02):
                handler.wfile.write(b": still thinking\n\n")
        except OSError:
            is_left.set()

    server.reply = endless
    with calling(http, "/v1/ask", json.dumps({"question": PRESSURE, "escalate": True, "stream": stream})):
        until(lambda: server.log)
    assert is_left.wait(PATIENCE)
    until(lambda: not len(http.service.questions))
    assert [entry.outcome for entry in box.journal()] == ["cancelled"]


def test_a_question_that_waits_is_dropped_when_its_client_hangs_up(http, monkeypatch):
    begun, may_go = [], threading.Event()
    monkeypatch.setattr(Appliance, "search", lambda _, text, **__: (begun.append(text), may_go.wait())[:0])
    with ThreadPoolExecutor(4) as pool:
        staying = [pool.submit(http.search, "Stay?") for _ in range(4)]
        try:
            until(lambda: len(begun) == 4)
            with calling(http, "/v1/search", '{"question": "Leave?"}'):
                until(lambda: len(http.service.questions) == 5)
            until(lambda: len(http.service.questions) == 4)
        finally:
            may_go.set()
    assert ([each.result()["hits"] for each in staying], begun) == ([[]] * 4, ["Stay?"] * 4)


def test_an_upload_stops_when_its_client_hangs_up_and_what_was_read_is_indexed(http, box, monkeypatch):
    has_left = threading.Event()
    monkeypatch.setattr("askance._ingest.texts._BATCH", 5)
    monkeypatch.setattr(
        "askance._server.documents.log_notice", lambda event: event.done and has_left.wait(PATIENCE)
    )
    part = (
        f'--x\r\nContent-Disposition: form-data; name="file"; filename="n.jsonl"\r\n\r\n{rows(50)}\r\n--x--'
    )
    with calling(http, "/v1/documents", part, "multipart/form-data; boundary=x"):
        until(lambda: box.status().documents > 8)
    until(lambda: 'status="499"' in http.get("/metrics").text)
    has_left.set()
    until(lambda: not (len(http.service.changes) or (found := box.status()).pending or found.graph_pending))
    assert box.status().documents == 18


@pytest.mark.parametrize("task", ["Reading", "Embedding", "Building"])
def test_a_removal_goes_ahead_of_indexing_and_is_not_undone(http, write, box, task, monkeypatch):
    for module in ("texts", "vectors", "graph"):
        monkeypatch.setattr(f"askance._ingest.{module}._BATCH", 5)
    box.add(write("notes.jsonl", '{"id": "n11", "text": "The old zirconium note."}'))
    notes = write("notes.jsonl", rows(11) + '{"id": "n11", "text": "The new zirconium note."}')
    with ThreadPoolExecutor(1) as pool, Appliance.open() as other:
        removal, held, lock = [], [], WriteLock(notes.with_name("library"), 0)

        def remove_meanwhile(event):
            if not removal and isinstance(event, Progress) and event.task.startswith(task):
                removal.append(pool.submit(http.delete, document("n11")))
                until(lock.is_wanted)
            held.append("n11" in [each.id for each in box.documents()])

        other.add(notes, on_event=remove_meanwhile)
        assert removal[0].result().status_code == 200
    assert (held[0], held[-1]) == (True, False)  # it was gone before the `add` had ended
    assert len(box.documents()) == 8 + 11
    assert [check.state for check in box.doctor() if check.state != "ok"] == []
    assert not any(b"zirconium" in file.read_bytes() for file in notes.with_name("library").iterdir())


def test_a_damaged_database_is_reported_though_no_question_has_met_it(http, cli, tmp_path):
    assert http.get("/healthz").json() == {"status": "ok"}
    with closing(sqlite3.connect(path := tmp_path / "library/documents.db")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'relations_passage'").fetchone()
    with path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)
    health, status, command = http.get("/healthz"), http.get("/v1/status"), cli("status")
    assert (health.status_code, health.json()) == (503, {"status": "damaged"})
    assert (status.status_code, "is damaged" in status.text) == (503, True)
    assert (command.status, "is damaged" in command.err) == (3, True)
