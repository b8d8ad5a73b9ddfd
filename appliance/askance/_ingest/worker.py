"""Parses files in another process, so that one which hangs, crashes or swells costs only itself."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO

import msgspec
import psutil

from askance._formats.blocks import Parsed, UnreadableError
from askance._ingest.parser_process import Reply, Request, receive, send
from askance._runtime.cancellation import safe_point

# A larger file is allowed more of each.
SILENCE, SILENCE_PER_MB = 120, 2  # seconds without a sign of life
MEMORY, MEMORY_PER_BYTE = 2 * 2**30, 16

_POLL = 0.05  # seconds
# The package's own __init__ is passed over: the models that it imports would treble the parser's memory.
_SERVE = """
import importlib.util, sys
sys.modules["askance"] = importlib.util.module_from_spec(importlib.util.find_spec("askance"))
from askance._ingest.parser_process import serve
serve()
"""


class Worker:
    """The process starts with the first file, and again after one that it did not survive."""

    def __init__(self, password: str | None = None) -> None:
        self._password = password
        self._process: subprocess.Popen[bytes] | None = None
        self._parser_pid = 0  # in a virtual environment on Windows, the process only launches the parser
        self._requests: SimpleQueue[Request | None] = SimpleQueue()
        self._replies: SimpleQueue[bytes] = SimpleQueue()

    def parse(self, path: Path, data: bytes, encoding: str | None = None) -> Parsed:
        if not self._process:
            self._start()
        self._requests.put(Request(str(path), data, self._password, encoding))
        try:
            reply = self._wait(len(data))
        except BaseException:
            self.close()
            raise
        if reply.parsed is None:
            raise UnreadableError(reply.error)
        return reply.parsed

    def close(self) -> None:
        if process := self._process:
            self._process = None
            self._requests.put(None)
            process.kill()
            process.wait()

    def _start(self) -> None:
        # The same modules as here, and none from the working folder, which may hold anybody's files.
        ours = Path(__file__).parents[2]
        folders = [Path(entry).absolute() for entry in sys.path]
        modules = os.pathsep.join(str(folder) for folder in folders if folder != Path.cwd() or folder == ours)
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": modules},
        )
        # Threads do the talking, since a pipe to a process that hangs blocks for ever.
        self._requests, self._replies = SimpleQueue(), SimpleQueue()
        threading.Thread(target=_feed, args=(process.stdin, self._requests), daemon=True).start()
        threading.Thread(target=_drain, args=(process.stdout, self._replies), daemon=True).start()
        self._parser_pid = process.pid

    def _wait(self, size: int) -> Reply:
        patience, room = SILENCE + SILENCE_PER_MB * size / 2**20, MEMORY + MEMORY_PER_BYTE * size
        silent_for = 0.0
        while silent_for < patience:
            safe_point()
            if _resident_bytes(self._parser_pid) > room:
                raise UnreadableError(f"reading it took more than {room // 2**20:,} MB of memory; split it")
            try:
                body = self._replies.get(timeout=_POLL)
            except Empty:
                silent_for += _POLL  # not the clock, which runs on while a laptop sleeps
                continue
            if not body:
                raise UnreadableError("its parser crashed; save it again, or in another format")
            reply = msgspec.msgpack.decode(body, type=Reply)
            if reply != Reply(pid=reply.pid):
                return reply
            self._parser_pid, silent_for = reply.pid, 0
        raise UnreadableError(
            f"its parser made no progress for {patience:.0f} seconds; split it, or save it again"
        )


def _feed(stream: IO[bytes], requests: SimpleQueue[Request | None]) -> None:
    with suppress(OSError), stream:
        while request := requests.get():
            send(stream, request)


def _drain(stream: IO[bytes], replies: SimpleQueue[bytes]) -> None:
    with stream:
        while body := receive(stream):
            replies.put(body)
    replies.put(b"")


def _resident_bytes(pid: int) -> int:
    with suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss
    return 0
