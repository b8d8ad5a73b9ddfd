"""The journal's records."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from askance import JournalEntry, Opening, Record, Verification
from askance_tui._reports import table
from askance_tui._text import counted, plain, short_path

_SHOWN = {
    "caller": "Caller",
    "command": "Command",
    "name": "Token",
    "write": "Writes",
    "original": "Question",
    "purpose": "Purpose",
    "why": "Why",
    "url": "Sent to",
    "tokens": "Tokens",
    "documents": "Documents",
    "labels": "Labels",
    "from": "From",
    "to": "To",
    "file": "File",
    "count": "Count",
    "policy": "Policy",
    "approval": "Approval",
    "sha256": "SHA-256",
    "body": "Body",
    "request": "Of request",
    "status": "Status",
    "failure": "Failure",
    "through": "Up to record",
    "head": "Last head",
    "reason": "Reason",
}


def journal_view(entries: Sequence[JournalEntry], others: Sequence[Record] = ()) -> RenderableType:
    if not entries and not others:
        return Text("The journal has no such entry. `askance ask` and `askance search` write to it.")
    parts: list[RenderableType] = []
    every: list[JournalEntry | Record] = [*entries, *others]
    for record in sorted(every, key=lambda each: each.id):
        if isinstance(record, JournalEntry):
            follows = f" · follows {record.follows}" if record.follows else ""
            by = f" · {record.by}" if record.by not in (None, "local") else ""
            what, rows = f"{record.outcome or record.command}{by}{follows}", _rows(record)
        else:
            what, rows = record.kind, _record_rows(record)
        heading = plain(f"{record.id} · {record.time} · {what}", "bold")
        parts += ["", heading, Padding(table(("", ""), rows), (0, 0, 0, 2), expand=False)]
    return Group(*parts[1:])


def verification_view(found: Verification, head: str | None) -> RenderableType:
    if found.fault:
        return Text.assemble(("The journal cannot be trusted. ", "bold red"), plain(found.fault))
    notes = [
        f"{counted(found.records, 'record')}, up to {found.head}.",
        *([f"The first {found.expired:,} have expired."] if found.expired else []),
        *([f"Text was erased from {found.erased:,}, as `askance audit show` says."] if found.erased else []),
        *(["Earlier records were lost, as `askance audit export` says."] if found.losses else []),
        *([] if head else ["Only a head saved earlier, given with --head, shows that it was not made anew."]),
    ]
    return Text.assemble(("The chain is sound: ", "bold green"), "\n".join(notes))


def _record_rows(record: Record) -> Iterator[tuple[str, str]]:
    for name, heading in _SHOWN.items():
        if value := record.fields.get(name):
            yield heading, ", ".join(map(short_path, value)) if isinstance(value, list) else str(value)
    yield from (("" if at else "Rules", rule) for at, rule in enumerate(record.fields.get("rules", ())))


def _rows(entry: JournalEntry) -> Iterator[tuple[str, str]]:
    if entry.caller:
        yield "Caller", entry.caller
    yield "Question", entry.original
    if entry.purpose:
        yield "Purpose", entry.purpose
    for exchange in entry.exchanges:
        yield "Asked back", exchange.question
        if exchange.reply is not None:
            yield "Reply", exchange.reply
    if entry.question != entry.original:
        yield "Taken as", entry.question
    yield from (("Searched", search) for search in entry.searches)
    if entry.within:
        yield "Within", ", ".join(map(short_path, entry.within))
    for use in ("cited", "read"):
        places = dict.fromkeys(_place(opening) for opening in entry.passages if opening.use == use)
        yield from (("" if at else use.capitalize(), place) for at, place in enumerate(places))
    read = {opening.document for opening in entry.passages if opening.use != "ranked"}
    if ranked := dict.fromkeys(short_path(o.document) for o in entry.passages if o.document not in read):
        yield "Only ranked", ", ".join(ranked)


def _place(opening: Opening) -> str:
    parts = (short_path(opening.document), opening.page and f"page {opening.page}", opening.section)
    return " · ".join(part for part in parts if part)
