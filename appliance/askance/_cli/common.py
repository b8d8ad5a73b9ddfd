"""Options and output that the commands share. Results go to standard output, the rest to standard error."""

import json
import sys
from collections.abc import Callable
from enum import IntEnum
from typing import Annotated, TypeVar

import typer
from rich.console import Console, RenderableType
from rich.text import Text

from askance._errors import PurposeError
from askance_tui._progress import EventDisplay
from askance_tui._text import plain

Result = TypeVar("Result")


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
