"""Commands that change, describe, check and carry the library."""

import sys
from dataclasses import asdict
from functools import partial
from getpass import getpass
from typing import Annotated

import typer

from askance._cli.common import (
    Exit,
    JsonOption,
    LibraryOption,
    PackOption,
    PurposeOption,
    for_a_purpose,
    print_json,
    progress,
    report,
    say,
)
from askance._engine import Appliance
from askance._places import absolute
from askance_tui._reports import add_view, checks_view, documents_view, problem_lines, status_view
from askance_tui._text import counted, plain

FileArgument = Annotated[str, typer.Argument(metavar="FILE", help="A ZIP file.")]


def add(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Files and folders.")] = None,
    label: Annotated[
        str | None,
        typer.Option(help="A label for them. Otherwise new ones have their folder's, or are private."),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="Pass over files and folders like '*.log'. May be repeated."),
    ] = None,
    password: Annotated[
        str | None,
        typer.Option(
            envvar="ASKANCE_PASSWORD",
            help="Opens encrypted PDFs, and is not stored. With -, it is typed or piped.",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For text files that were guessed wrongly, such as cp1252."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let a row take the id of another file's document.")
    ] = False,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Add or refresh files and folders.

    With no path, finish indexing what the library already holds.
    """
    if password == "-":
        password = getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        if not paths and not box.status().documents:
            raise typer.BadParameter("name a file or folder to add.", param_hint="PATH")
        done = box.add(
            *paths or (),
            label=label,
            exclude=exclude or (),
            password=password,
            encoding=encoding,
            replace=replace,
            on_event=listener,
        )
    for line in problem_lines(done):
        say(line)
    report(as_json, asdict(done), add_view(done))
    return Exit.IN_PART if done.skipped else Exit.DONE


def remove(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or paths of files or folders.")],
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Forget documents. The files themselves are left alone."""
    with Appliance.open(library, pack=pack) as box:
        removed = box.remove(*ids)
    report(
        as_json,
        {"removed": len(removed), "ids": removed},
        plain(f"Removed {counted(len(removed), 'document')}."),
    )


def supersede(
    old: Annotated[str, typer.Argument(metavar="OLD", help="An id, or the path of a file.")],
    new: Annotated[str | None, typer.Argument(metavar="[NEW]", help="The edition that replaces it.")] = None,
    none: Annotated[bool, typer.Option("--none", help="It is an edition of no other document.")] = False,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say which edition replaces a document, where `list` has it wrong or cannot tell."""
    if none == (new is not None):
        raise typer.BadParameter("give either the newer edition or --none.", param_hint="NEW")
    with Appliance.open(library, pack=pack) as box:
        box.supersede(old, by=new)
    said = f"{old} is superseded by {new}." if new else f"{old} stands by itself."
    report(as_json, {"document": old, "superseded_by": new}, plain(said))


def list_documents(
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the documents."""
    with Appliance.open(library, pack=pack) as box:
        documents = box.documents(purpose=purpose)
    report(as_json, {"documents": [asdict(document) for document in documents]}, documents_view(documents))


def show(
    document: Annotated[str, typer.Argument(metavar="ID", help="An id, or the path of a file.")],
    outline: Annotated[bool, typer.Option("--outline", help="Only its headings.")] = False,
    section: Annotated[
        str | None, typer.Option(metavar="S", help="One section, by number or heading.")
    ] = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the text that was extracted from a document."""
    if outline and section is not None:
        raise typer.BadParameter("give either --outline or --section.")
    with Appliance.open(library, pack=pack) as box:
        paths = for_a_purpose(partial(box.outline, document), purpose) if outline else ()
        text = (
            "\n".join("  " * (len(path) - 1) + path[-1] for path in paths)
            if outline
            else for_a_purpose(partial(box.show, document, section=section), purpose)
        )
    if as_json:
        print_json({"outline": paths} if outline else {"text": text})
    else:
        print(plain(text).plain or "It has no headings.")


def status(library: LibraryOption = None, pack: PackOption = None, as_json: JsonOption = False) -> None:
    """Say what the library holds, and what needs attention."""
    with Appliance.open(library, pack=pack) as box:
        found = box.status()
    report(as_json, asdict(found), status_view(found))


def doctor(library: LibraryOption = None, pack: PackOption = None, as_json: JsonOption = False) -> Exit:
    """Check the pack, the library and the journal, and mend what is derived."""
    with Appliance(library, pack=pack) as box, progress() as listener:  # `open` would refuse a damaged one
        checks = box.doctor(on_event=listener)
    report(as_json, {"checks": [asdict(check) for check in checks]}, checks_view(checks))
    return Exit.IN_PART if any(check.state == "failed" for check in checks) else Exit.DONE


def export_library(
    file: FileArgument,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a consistent copy of the library, without its journal."""
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        count = for_a_purpose(partial(box.export_library, file, on_event=listener), purpose)
    said = f"Wrote {counted(count, 'document')} to {file}. Install them with `askance import`."
    report(as_json, {"file": str(absolute(file)), "documents": count}, plain(said))


def import_library(
    file: FileArgument,
    replace: Annotated[bool, typer.Option("--replace", help="Give up the documents that it has.")] = False,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in a library that `askance export` wrote."""
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        count = box.import_library(file, replace=replace, on_event=listener)
    report(
        as_json,
        {"file": str(absolute(file)), "documents": count},
        plain(f"Imported {counted(count, 'document')}."),
    )
