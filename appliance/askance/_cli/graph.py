"""`extract`, and the `graph` commands."""

import sys
from dataclasses import asdict
from functools import partial
from typing import Annotated

import msgspec
import typer

from askance._cli.common import (
    BatchOption,
    Exit,
    JsonOption,
    LibraryOption,
    PackOption,
    PurposeOption,
    for_a_purpose,
    progress,
    report,
    run_rows,
)
from askance._cli.questions import WithinOption
from askance._engine import Appliance
from askance._kg.path import MOST_STEPS
from askance._kg.show import MOST_PASSAGES, USUAL_PASSAGES
from askance._places import absolute
from askance_tui._graph import conflicts_view, entities_view, extraction_view, main_entities_view, path_view
from askance_tui._text import plain

app = typer.Typer(rich_markup_mode=None)


class _Text(msgspec.Struct):
    text: str


def extract(
    text: Annotated[
        list[str] | None, typer.Argument(metavar="TEXT", help="In quotes, or as bare words.")
    ] = None,
    batch: BatchOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Find the entities and relations of a text. Needs no library."""
    if bool(text) == (batch is not None):
        raise typer.BadParameter("give either a text or --batch FILE.", param_hint="TEXT")
    with Appliance(library, pack=pack) as box:  # `open` would look at the library
        if batch is not None:
            return run_rows(batch, _Text, lambda row: box.extract(row.text).to_dict())
        found = box.extract(" ".join(text or ()))
    report(as_json, {"id": None, **found.to_dict()}, extraction_view(found))
    return Exit.DONE


@app.callback(invoke_without_command=True)
def main_entities(
    context: typer.Context,
    top: Annotated[
        int, typer.Option(min=1, max=MOST_PASSAGES, metavar="N", help="How many of each type.")
    ] = USUAL_PASSAGES,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the library's main entities by type, or look at its facts."""
    if context.invoked_subcommand:
        if purpose or library or pack or as_json:
            raise typer.BadParameter(f"give the options after `{context.invoked_subcommand}`.")
        return
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        named = for_a_purpose(partial(box.main_entities, top=top, on_event=listener), purpose)
    report(as_json, {"entities": [asdict(each) for each in named]}, main_entities_view(named))


@app.command()
def conflicts(
    within: WithinOption = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """List where documents give different values for the same thing, with their quotes."""
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        found = for_a_purpose(partial(box.conflicts, within=within or (), on_event=listener), purpose)
    report(as_json, {"conflicts": [asdict(each) for each in found]}, conflicts_view(found))


@app.command()
def show(
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="A name, acronym, code or section.")],
    top: Annotated[
        int, typer.Option(min=1, max=MOST_PASSAGES, metavar="N", help="How many passages to draw on.")
    ] = USUAL_PASSAGES,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show an entity's fact sheet: the best facts first, each with its quote."""
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        entities = for_a_purpose(partial(box.entities, " ".join(name), top=top, on_event=listener), purpose)
    report(as_json, {"entities": [asdict(entity) for entity in entities]}, entities_view(entities, top))


@app.command()
def path(
    start: Annotated[str, typer.Argument(metavar="A", help="A name, in quotes if it has spaces.")],
    end: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a chain of facts that joins two entities."""
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        facts = for_a_purpose(partial(box.path, start, end, on_event=listener), purpose)
    nothing = plain(f"No chain of up to {MOST_STEPS} facts was found between {start} and {end}.")
    report(as_json, {"path": [asdict(fact) for fact in facts]}, path_view(facts) if facts else nothing)


@app.command()
def export(
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Ends in .json, .graphml or .html. Default: print.")
    ] = None,
    form: Annotated[
        str | None, typer.Option("--format", metavar="FORMAT", help="json, graphml or html.")
    ] = None,
    within: WithinOption = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the graph as JSON, GraphML, or a picture that opens offline."""
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        write = partial(
            box.export_graph, file or sys.stdout, form=form, within=within or (), on_event=listener
        )
        count = for_a_purpose(write, purpose)
    if file:
        said = f"Wrote a graph of {count:,} {'entity' if count == 1 else 'entities'} to {file}."
        report(as_json, {"file": str(absolute(file)), "entities": count}, plain(said))
