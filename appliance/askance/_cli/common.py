"""Options and output that the commands share. Results go to standard output, the rest to standard error."""

import json
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any, BinaryIO, TypeVar

import msgspec
import typer
from rich.console import Console, RenderableType
from rich.text import Text

from askance._errors import InputError, PurposeError, in_one_line
from askance._wire import Request as Request
from askance._wire import parsed
from askance_tui._progress import EventDisplay
from askance_tui._text import plain

Result = TypeVar("Result")

Row = TypeVar("Row", bound=msgspec.Struct)
BatchOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="JSON Lines in, JSON Lines out. - is standard input.")
]


class Exit(IntEnum):
    DONE = 0
    IN_PART = 1
    REFUSED = 2
    BROKEN = 3


LibraryOption = Annotated[
    str | None,
    typer.Option(
        "--library", metavar="FOLDER", help="The library. Default: $ASKANCE_LIBRARY, then your own."
    ),
]
PackOption = Annotated[
    str | None,
    typer.Option(
        "--pack", metavar="PACK", help="A pack's name or folder. Default: $ASKANCE_PACK, then standard."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
PurposeOption = Annotated[
    str | None,
    typer.Option(
        "--purpose", metavar="WHY", help="Why you need it, for the record. The policy may require it."
    ),
]
RiskOption = Annotated[
    float,
    typer.Option("--risk", metavar="R", help="The share of answers that may be wrong, between 0 and 1."),
]

_WIDTH_OF_A_PIPE = 10_000  # so that a path or a quote is never broken across lines


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_PIPE
    return console


def progress() -> EventDisplay:
    return EventDisplay(_console(stderr=True))


def print_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def print_view(view: RenderableType) -> None:
    console = _console()
    if console.is_terminal:
        console.print(view)
        return
    with console.capture() as drawn:
        console.print(view)
    print("\n".join(line.rstrip() for line in drawn.get().removesuffix("\n").split("\n")), flush=True)


def report(as_json: bool, value: object, view: RenderableType) -> None:
    if as_json:
        print_json(value)
    else:
        print_view(view)


def say(message: Text) -> None:
    _console(stderr=True).print(message, soft_wrap=True)


def reply_from_terminal(hint: str) -> str:
    """Empty if there is no terminal, or the user has nothing to say."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return ""
    say(plain(hint, "dim"))
    try:
        return input("> ").strip()
    except (EOFError, UnicodeDecodeError):
        print()
        return ""


def for_a_purpose(call: Callable[..., Result], purpose: str | None) -> Result:
    """Calls it with `purpose=`. If the policy wants one and there is none, a terminal is asked."""
    try:
        return call(purpose=purpose)
    except PurposeError as error:
        why = str(error).partition("\n")[0]
        if not (
            reply := reply_from_terminal(f"{why} What do you need it for? Your reply goes on the record.")
        ):
            raise
    return call(purpose=reply)


def complain(message: str) -> None:
    say(Text.assemble(("Error: ", "bold red"), plain(message)))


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
    """One JSON line out for each line in, in order."""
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
