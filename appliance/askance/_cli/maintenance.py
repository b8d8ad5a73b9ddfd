"""`doctor`, `export` and `import`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from askance._cli.common import (
    Exit,
    JsonOption,
    LibraryOption,
    PackOption,
    PurposeOption,
    for_a_purpose,
    progress,
    report,
)
from askance._engine import Appliance
from askance._places import absolute
from askance_tui._reports import checks_view
from askance_tui._text import counted, plain

FileArgument = Annotated[str, typer.Argument(metavar="FILE", help="A ZIP file.")]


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
