#!/usr/bin/env python3
"""Puts questions to a daemon from many clients while it ingests, leaves it idle, and stops it.

Prints JSON. Exits with 1 on any error or wrong answer, if memory grows over the second half, or if it
is not at rest.
"""

import argparse
import json
import os
import random
import re
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
import psutil

MOST_GROWTH, MOST_IDLE = 0.05, 0.01  # of the memory at half time; of one core

_MACHINES = ("pump", "press", "lathe", "fan", "winch", "boiler", "drill", "kiln")
_FACTS = {
    "maximum pressure": "bar",
    "rated speed": "rpm",
    "service interval": "hours",
    "oil capacity": "litres",
    "shipping weight": "kg",
}
_FIRST_MANUALS, _MANUALS_AT_ONCE = 8, 4
_SETTLING = 15  # seconds for the last change to be taken up


def machine(number: int) -> str:
    return f"QX-{100 + number} {_MACHINES[number % len(_MACHINES)]}"


def value(number: int, fact: str) -> str:
    return f"{random.Random(f'{number} {fact}').randint(5, 990)} {_FACTS[fact]}"


def manual(number: int) -> str:
    sections = (
        f"## {fact.capitalize()}\n\nThe {fact} of the {machine(number)} is {value(number, fact)}."
        for fact in _FACTS
    )
    return "\n\n".join([f"# {machine(number)}", *sections])


@contextmanager
def serving(folder: Path, *flags: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    token = secrets.token_hex()
    command = [sys.executable, "-m", "askance", "serve", "--port", "0", "--library", str(folder / "library")]
    with (
        (log := folder / "log").open("wb") as errors,
        subprocess.Popen(
            [*command, *flags], stderr=errors, env=os.environ | {"ASKANCE_TOKEN": token}
        ) as daemon,
    ):
        try:
            while not (url := re.search(r"Serving on (\S+)", log.read_text())):
                if daemon.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.1)
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(base_url=url[1], headers=headers, timeout=300, trust_env=False) as client:
                yield client, psutil.Process(daemon.pid)
        finally:
            daemon.terminate()


class Load:
    def __init__(self, client: httpx.Client, daemon: psutil.Process, watched: Path) -> None:
        self._client, self._daemon, self._watched = client, daemon, watched
        self._manuals = 0
        self.errors: list[str] = []
        self.outcomes: list[str] = []
        self.megabytes: list[float] = []
        self.changes = 0

    def upload(self, count: int) -> None:
        numbers = range(self._manuals, self._manuals + count)
        files = [("file", (f"{number}.md", manual(number))) for number in numbers]
        self._call("POST", "/v1/documents", files=files)
        self._manuals += count

    def ingest_until(self, is_done: threading.Event) -> None:
        """One change after another: uploads, an edit to a watched file, and a removal."""
        while not is_done.is_set():
            self.upload(_MANUALS_AT_ONCE)
            (self._watched / "rota.md").write_text(f"# Rota\n\nThe shift has {self._manuals} fitters.")
            documents = self._call("GET", "/v1/documents").get("documents", [])
            for last in (each["id"] for each in documents if Path(each["id"]).stem == str(self._manuals - 1)):
                self._call("DELETE", f"/v1/documents/{quote(last, safe='')}")
            self.changes += _MANUALS_AT_ONCE + 2

    def ask(self, number: int) -> None:
        """About a manual that stays: the last of each upload is removed again."""
        rng = random.Random(number)
        fact = rng.choice(list(_FACTS))
        asked = rng.choice([each for each in range(self._manuals) if (each + 1) % _MANUALS_AT_ONCE])
        question = f"What is the {fact} of the {machine(asked)}?"
        reply = self._call("POST", "/v1/ask", json={"question": question})
        self.outcomes.append(reply.get("outcome", "error"))
        if not re.search(rf"\b{value(asked, fact)}", reply.get("answer") or ""):
            self.errors.append(f"{question} {reply.get('answer') or reply.get('reason')}")
        self.megabytes.append(self._daemon.memory_info().rss / 2**20)

    def _call(self, method: str, path: str, **more: Any) -> Any:
        try:
            reply = self._client.request(method, path, **more)
        except httpx.HTTPError as error:
            self.errors.append(repr(error))
            return {}
        if reply.status_code != 200:
            self.errors.append(f"{method} {path}: {reply.status_code} {reply.text}")
        return reply.json()


def under_load(load: Load, clients: int, questions: int) -> dict[str, Any]:
    load.upload(_FIRST_MANUALS)
    is_done, began = threading.Event(), time.monotonic()
    with ThreadPoolExecutor(1) as feeder, ThreadPoolExecutor(clients) as askers:
        ingest = feeder.submit(load.ingest_until, is_done)
        try:
            list(askers.map(load.ask, range(questions)))
        finally:
            is_done.set()
        ingest.result()
    tenth, half = max(1, questions // 10), questions // 2
    at_half, at_end = map(statistics.median, (load.megabytes[half - tenth : half], load.megabytes[-tenth:]))
    return {
        "outcomes": Counter(load.outcomes),
        "errors": load.errors,
        "changes": load.changes,
        "seconds": round(time.monotonic() - began),
        "megabytes": {
            "half": round(at_half, 1),
            "end": round(at_end, 1),
            "peak": round(max(load.megabytes), 1),
        },
        "growth": round(at_end / at_half - 1, 4),
    }


def share_of_a_core(daemon: psutil.Process, seconds: float) -> float:
    time.sleep(_SETTLING)
    before = sum(daemon.cpu_times()[:4])
    time.sleep(seconds)
    return round((sum(daemon.cpu_times()[:4]) - before) / seconds, 4)


def seconds_to_stop(client: httpx.Client, daemon: psutil.Process) -> float:
    """From SIGTERM, while it indexes a large upload and another client has sent half of a request."""
    rows = "\n".join(json.dumps({"id": f"row {n}", "text": manual(n)}) for n in range(1000, 3000))
    head = f"POST /v1/ask HTTP/1.1\r\nHost: localhost\r\nAuthorization: {client.headers['authorization']}"
    with (
        ThreadPoolExecutor(1) as pool,
        socket.create_connection(("127.0.0.1", client.base_url.port or 0)) as slow,
    ):
        slow.sendall(f"{head}\r\nContent-Length: 9\r\n\r\n{{".encode())
        pool.submit(client.post, "/v1/documents", files=[("file", ("rows.jsonl", rows))])
        while not client.get("/v1/status").json()["pending"]:
            time.sleep(0.1)
        began = time.monotonic()
        daemon.terminate()
        while daemon.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
        return round(time.monotonic() - began, 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument(
        "--idle", type=float, default=60, metavar="SECONDS", help="0 leaves out that, and stopping"
    )
    arguments = parser.parse_args()
    idle = {}
    with tempfile.TemporaryDirectory() as name:
        (watched := Path(name, "watched")).mkdir()
        with serving(Path(name), "--watch", str(watched)) as (client, daemon):
            figures = under_load(Load(client, daemon, watched), arguments.clients, arguments.questions)
            figures["passages"] = client.get("/v1/status").json()["passages"]
            if arguments.idle:
                idle["watching"] = share_of_a_core(daemon, arguments.idle)
        if arguments.idle:
            with serving(Path(name)) as (client, daemon):
                client.post(
                    "/v1/ask", json={"question": f"How heavy is the {machine(0)}?"}
                ).raise_for_status()
                idle["plain"] = share_of_a_core(daemon, arguments.idle)
                figures["seconds_to_stop"] = seconds_to_stop(client, daemon)
    print(json.dumps(figures | {"idle": idle}, indent=2))
    is_restless = any(share >= MOST_IDLE for share in idle.values())
    return int(bool(figures["errors"]) or figures["growth"] > MOST_GROWTH or is_restless)


if __name__ == "__main__":
    sys.exit(main())
