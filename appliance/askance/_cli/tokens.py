"""`askance token`: the daemon's named tokens."""

from dataclasses import asdict
from typing import Annotated

import typer

from askance._cli.common import JsonOption, LibraryOption, PackOption, progress, report, say
from askance._engine import Appliance
from askance_tui._policy import tokens_view
from askance_tui._text import plain

app = typer.Typer(help="Give each caller of the daemon a token of its own.")

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="What the journal calls its holder.")]


@app.command()
def create(
    name: NameArgument,
    label: Annotated[
        list[str] | None,
        typer.Option(metavar="L", help="See only documents with this label. May be repeated."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Also add and remove documents.")] = False,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a token, and print it once."""
    with Appliance(library, pack=pack) as box:
        secret = box.create_token(name, labels=label or (), write=write)
    if not as_json:
        say(plain("Keep this token now: only its hash is stored.", "dim"))
    report(as_json, {"name": name, "token": secret}, plain(secret))


@app.command("list")
def list_tokens(library: LibraryOption = None, pack: PackOption = None, as_json: JsonOption = False) -> None:
    """List the tokens, without their secrets."""
    with Appliance(library, pack=pack) as box:
        tokens = box.tokens()
    report(as_json, {"tokens": [asdict(each) for each in tokens]}, tokens_view(tokens))


@app.command()
def revoke(
    name: NameArgument, library: LibraryOption = None, pack: PackOption = None, as_json: JsonOption = False
) -> None:
    """End a token. A running daemon refuses it from the next request."""
    with Appliance(library, pack=pack) as box, progress() as listener:
        box.revoke_token(name, on_event=listener)
    report(as_json, {"revoked": name}, plain(f"Revoked {name}."))
