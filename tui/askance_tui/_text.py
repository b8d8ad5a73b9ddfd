"""Text from documents and users, made safe to show: never markup, an escape code or a change of direction."""

import re
from pathlib import Path

from rich.text import Text

from askance import Citation, Excerpt, Passage

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, style: str = "") -> Text:
    """Character for character, so that offsets into the text still hold."""
    return Text(_CONTROLS.sub("\ufffd", text), style=style)


def short_path(document: str) -> str:
    """Relative to the working folder where it lies below it. Commands take either form."""
    path = Path(document)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else document


def source(place: Citation | Excerpt | Passage, name: str | None = None) -> Text:
    line = plain(name or short_path(place.document), "cyan")
    title = place.title if not Path(place.document).is_absolute() else None  # a row's id says little
    printed = f" (printed as {place.page_label})" if place.page_label else ""
    for part in (title, place.page and f"page {place.page}{printed}", place.section):
        if part:
            line = Text.assemble(line, (" · ", "dim"), plain(part))
    return line


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
