"""`--batch`: one JSON line out for each line in, in order."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any, BinaryIO, TypeVar

import msgspec
import typer

from askance._cli.common import Exit, print_json
from askance._errors import InputError
from askance._wire import Request as Request
from askance._wire import in_one_line, parsed

Row = TypeVar("Row", bound=msgspec.Struct)
BatchOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="JSON Lines in, JSON Lines out. - is standard input.")
]


def run_batch(source: str, flags: Request, handle: Callable[[Request], dict[str, Any]]) -> Exit:
    """The flags stand in for what a row does not give."""

    def filled(row: Request) -> Request:
        return Request(
            row.question,
            row.within or flags.within,
            row.history,
            row.purpose or flags.purpose,
            row.approve or flags.approve,
        )

    return run_rows(source, Request, lambda row: handle(filled(row)))


def run_rows(source: str, shape: type[Row], handle: Callable[[Row], dict[str, Any]]) -> Exit:
    status = Exit.DONE
    with _open(source) as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                reply = _reply(number, line, shape, handle)
                print_json(reply)
                status = Exit.IN_PART if "error" in reply else status
    return status


def _open(source: str) -> AbstractContextManager[BinaryIO]:
    try:
        return nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.\nName a JSON Lines file, or -.") from error


def _reply(
    number: int, line: bytes, shape: type[Row], handle: Callable[[Row], dict[str, Any]]
) -> dict[str, Any]:
    id_, request = parsed(line, shape, f"Line {number}")
    try:
        if isinstance(request, InputError):
            raise request
        return {"id": id_, **handle(request)}
    except InputError as error:
        return {"id": id_, "error": in_one_line(error)}
