"""The journal's entries."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from askance import JournalEntry, Opening
from askance_tui._reports import table
from askance_tui._text import plain, short_path


def journal_view(entries: Sequence[JournalEntry]) -> RenderableType:
    if not entries:
        return Text("The journal has no such entry. `askance ask` and `askance search` write to it.")
    parts: list[RenderableType] = []
    for entry in entries:
        follows = f" · follows {entry.follows}" if entry.follows else ""
        heading = plain(f"{entry.id} · {entry.time} · {entry.outcome or entry.command}{follows}", "bold")
        parts += ["", heading, Padding(table(("", ""), _rows(entry)), (0, 0, 0, 2), expand=False)]
    return Group(*parts[1:])


def _rows(entry: JournalEntry) -> Iterator[tuple[str, str]]:
    yield "Question", entry.original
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
