"""`askance serve` with its named tokens, and `askance mcp`."""

import ipaddress
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from askance._cli.common import JsonOption, LibraryOption, PackOption, progress, report, say
from askance._engine import Appliance, core_of
from askance._errors import SetupError
from askance._places import absolute, library_folder
from askance_tui._policy import proposal_view, tokens_view
from askance_tui._text import plain

tokens = typer.Typer(help="Give each caller of the daemon a token of its own.")

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="What the journal calls its holder.")]


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="P", help="0 takes any free port.")] = 8471,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The IP address to listen on.")] = "127.0.0.1",
    watch: Annotated[
        list[str] | None,
        typer.Option(metavar="DIR", help="Keep the library in step with this folder. May be repeated."),
    ] = None,
    label: Annotated[
        str | None, typer.Option(help="For new files there. Otherwise they are private.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Pass over watched files like '*.log'. May be repeated."),
    ] = None,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM file.")
    ] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its key, if that is apart.")] = None,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="Let web pages from there call it. May be repeated."),
    ] = None,
    library: LibraryOption = None,
    pack: PackOption = None,
) -> None:
    """Answer over HTTP, until stopped."""
    from askance._server import daemon
    from askance._server.guard import token_for
    from askance._server.library import follower_of
    from askance._server.service import Service

    if tls_key and not tls_cert:
        raise typer.BadParameter("give --tls-cert with it.", param_hint="--tls-key")
    if ((label or exclude) and not watch) or "" in (watch or ()):
        raise typer.BadParameter("name a folder to watch.", param_hint="--watch")
    address = daemon.Address(
        host=_ip_address(host),
        port=port,
        certificate=tls_cert,
        key=tls_key,
        origins=tuple(map(_origin, allow_origin or ())),
    )
    folders = list(dict.fromkeys(map(absolute, watch or ())))
    with Appliance.open(library, pack=pack) as box:
        core_of(box).pack.load("embed")  # a bad pack is refused before the port is opened
        service = Service(box, follower_of(box, folders, label, exclude or ()))
        daemon.run(service, address, *token_for(library_folder(library)))


def mcp(
    preview: Annotated[
        str | None, typer.Option(metavar="CALL", help="Show what a call would be given, and its approval.")
    ] = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give another model tools to ask and search with, as far as the policy allows."""
    from askance._mcp import tools

    with Appliance.open(library, pack=pack) as box:
        if preview is not None:
            proposal = tools.preview(core_of(box), preview)
            report(as_json, asdict(proposal), proposal_view(proposal))
            return
        try:
            from askance._mcp import server
        except ImportError as error:
            raise SetupError(
                "This needs version 2 of the mcp package.\n"
                'Run `pip install ".[mcp]"` in a checkout of askance.'
            ) from error
        server.serve(box)


def _origin(given: str) -> str:
    """As a browser writes it."""
    origin = given.lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://(?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d+)?", origin):
        raise typer.BadParameter("give one such as https://chat.example.", param_hint="--allow-origin")
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(origin.partition(":")[0], ""))


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """A name would have to be looked up, and that is a connection."""
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise typer.BadParameter("give an IP address, such as 127.0.0.1.", param_hint="--host") from None


@tokens.command()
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


@tokens.command("list")
def list_tokens(library: LibraryOption = None, pack: PackOption = None, as_json: JsonOption = False) -> None:
    """List the tokens, without their secrets."""
    with Appliance(library, pack=pack) as box:
        listed = box.tokens()
    report(as_json, {"tokens": [asdict(each) for each in listed]}, tokens_view(listed))


@tokens.command()
def revoke(
    name: NameArgument, library: LibraryOption = None, pack: PackOption = None, as_json: JsonOption = False
) -> None:
    """End a token. A running daemon refuses it from the next request."""
    with Appliance(library, pack=pack) as box, progress() as listener:
        box.revoke_token(name, on_event=listener)
    report(as_json, {"revoked": name}, plain(f"Revoked {name}."))
