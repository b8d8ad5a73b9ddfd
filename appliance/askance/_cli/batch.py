"""`--batch`: one JSON line out for each line in, in order."""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from askance._cli.common import Exit, print_json
from askance._errors import InputError
from askance._values import Turn

Handler = Callable[[str, Sequence[str], Sequence[Turn]], dict[str, Any]]


class _Request(msgspec.Struct):
    question: str
    within: list[str] | None = None
    history: list[Turn] | None = None


def run_batch(source: str, within: Sequence[str], handle: Handler) -> Exit:
    """`within` is the scope of the rows that give none of their own."""
    status = Exit.DONE
    with _open(source) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                reply = _reply(number, line, within, handle)
                print_json(reply)
                status = Exit.IN_PART if "error" in reply else status
    return status


def _open(source: str) -> AbstractContextManager[BinaryIO]:
    try:
        return nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.\nName a JSON Lines file, or -.") from error


def _reply(number: int, line: bytes, within: Sequence[str], handle: Handler) -> dict[str, Any]:
    row = None
    try:
        row = json.loads(line.decode("utf-8-sig"))
        request = msgspec.convert(row, _Request)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        result = {"error": f'Line {number} is not a request: {error}. Write {{"question": "…"}} in UTF-8.'}
    else:
        try:
            result = handle(request.question, request.within or within, request.history or ())
        except InputError as error:
            result = {"error": str(error).replace("\n", " ")}
    return {"id": row.get("id") if isinstance(row, dict) else None, **result}
