"""`askance audit`: the journal."""

from dataclasses import asdict
from typing import Annotated

import typer

from askance._cli.common import JsonOption, LibraryOption, PackOption, report
from askance._engine import Appliance
from askance_tui._journal import journal_view

app = typer.Typer(help="See what was asked, and which passages it opened.")


@app.command()
def show(
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many entries.")] = 20,
    document: Annotated[str | None, typer.Option(metavar="ID", help="Only those that opened this.")] = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each question with its clarifications, its search and its passages."""
    with Appliance.open(library, pack=pack) as box:
        entries = box.journal(last=last, document=document)
    report(as_json, {"entries": [asdict(entry) for entry in entries]}, journal_view(entries))
