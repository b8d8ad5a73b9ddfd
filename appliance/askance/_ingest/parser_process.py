"""The process in which files are parsed. `worker.py` starts it, and talks to it over its standard streams."""

import os
import signal
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import IO

import msgspec
import psutil

from askance import _formats
from askance._formats import pulse
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.tables import with_captions

_LENGTH_BYTES = 8


class Request(msgspec.Struct):
    path: str
    data: bytes
    password: str | None
    encoding: str | None


class Reply(msgspec.Struct):
    """With no result and no error, it is only a sign of life."""

    pid: int = msgspec.field(default_factory=os.getpid)
    parsed: Parsed | None = None
    error: str | None = None


def send(stream: IO[bytes], message: Request | Reply) -> None:
    body = msgspec.msgpack.encode(message)
    stream.write(len(body).to_bytes(_LENGTH_BYTES))
    stream.write(body)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    """Empty once the other side has gone."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    body = stream.read(length)
    return body if len(body) == length else b""


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what an interruption ends
    threading.Thread(target=_end_with, args=(psutil.Process().parent(),), daemon=True).start()
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a parser prints must not pass for a reply
    pulse.listeners.append(lambda: send(replies, Reply()))
    send(replies, Reply())
    while body := receive(sys.stdin.buffer):
        request = msgspec.msgpack.decode(body, type=Request)
        try:
            parsed = _formats.parse(Path(request.path), request.data, request.password, request.encoding)
            send(replies, Reply(parsed=replace(parsed, blocks=list(with_captions(parsed.blocks)))))
        except UnreadableError as error:
            send(replies, Reply(error=str(error).encode(errors="replace").decode()))


def _end_with(parent: psutil.Process | None) -> None:
    while parent and parent.is_running():
        time.sleep(1)
    os._exit(1)
