"""`askance policy` and `askance audit`: what may leave, and the record of what did."""

import csv
import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from askance._audit_values import Record
from askance._cli.common import (
    Exit,
    JsonOption,
    LibraryOption,
    PackOption,
    PurposeOption,
    print_json,
    progress,
    report,
)
from askance._cli.questions import QuestionArgument, WithinOption
from askance._engine import Appliance
from askance_tui._journal import journal_view, verification_view
from askance_tui._policy import policy_view
from askance_tui._text import plain

app = typer.Typer(help="See what was asked, what it opened and what was sent, and check that record.")

_COLUMNS = (
    *("id", "time", "kind", "command", "original", "question", "purpose", "outcome", "why"),
    *("url", "sha256", "tokens", "policy", "documents", "labels", "body", "failure", "hash"),
)

policy = typer.Typer(help="See what the library's policy.toml lets leave.")


class Format(StrEnum):
    JSONL = "jsonl"
    CSV = "csv"


@app.command()
def show(
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many questions.")] = 20,
    document: Annotated[str | None, typer.Option(metavar="ID", help="Only those that opened this.")] = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each question with its clarifications, its search, its passages and what it sent."""
    with Appliance.open(library, pack=pack) as box:
        entries = box.journal(last=last, document=document, purpose=purpose)
        others = [
            record
            for record in box.records(last=last, document=document, purpose=purpose)
            if record.kind != "entry"
        ]
    shape = {"entries": [asdict(entry) for entry in entries], "records": [each.to_dict() for each in others]}
    report(as_json, shape, journal_view(entries, others))


@app.command()
def head(library: LibraryOption = None, pack: PackOption = None, as_json: JsonOption = False) -> None:
    """Print the head of the chain. Keep it elsewhere, and give it to verify later."""
    with Appliance(library, pack=pack) as box:
        found = box.journal_head()
    report(as_json, {"head": found}, plain(found))


@app.command()
def verify(
    head: Annotated[str | None, typer.Option(metavar="H", help="What `audit head` printed earlier.")] = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Check that no record has been edited or deleted and, given a head, that none has been cut off."""
    with Appliance(library, pack=pack) as box:
        found = box.verify_journal(head=head)
    report(as_json, asdict(found), verification_view(found, head))
    return Exit.IN_PART if found.fault else Exit.DONE


@app.command()
def acknowledge(
    reason: Annotated[str, typer.Argument(metavar="REASON", help="What became of it, for the record.")],
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say why the journal was deleted or replaced, so that the new one verifies."""
    with Appliance(library, pack=pack) as box:
        box.acknowledge_loss(reason)
    report(as_json, {"reason": reason}, plain("The loss and its reason are on the record."))


@app.command()
def export(
    form: Annotated[
        Format, typer.Option("--format", help="JSON Lines, or CSV for a spreadsheet.")
    ] = Format.JSONL,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print every record."""
    with Appliance(library, pack=pack) as box:
        if form is Format.CSV and not as_json:
            _print_csv(box.records(purpose=purpose))
        else:
            for record in box.records(purpose=purpose):
                print_json(record.to_dict())


def _print_csv(records: Iterable[Record]) -> None:
    """The fields that have no column of their own are in `rest`, as JSON."""
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerow([*_COLUMNS, "rest"])
    for record in records:
        rest = record.to_dict()
        writer.writerow(map(_cell, [*(rest.pop(name, None) for name in _COLUMNS), rest]))


def _cell(value: object) -> str:
    """A spreadsheet would run text that begins like a formula, so that gets an apostrophe."""
    text = plain(
        value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    ).plain
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text


@policy.command()
def check(
    question: QuestionArgument = None,
    within: WithinOption = None,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Explain the policy and, for a question, show what `ask --escalate` would send. It sends nothing."""
    text = " ".join(question) if question else None
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        found = box.check_policy(text, within=within or (), purpose=purpose, on_event=listener)
    report(as_json, asdict(found), policy_view(found))
    return Exit.IN_PART if found.fault else Exit.DONE
