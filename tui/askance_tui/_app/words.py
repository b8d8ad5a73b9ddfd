"""Text for the screen. Nothing that a document or a user wrote is ever parsed as markup."""

from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from askance import AskanceError, Citation, Excerpt, Passage
from askance_tui._text import plain

FAILURES = (AskanceError, OSError)  # what is shown to the user, and does not end the program
MUTED = "$foreground 62%"


def text(words: str, style: str = "") -> Content:
    """Character for character, so that offsets into the words still hold."""
    content = Content(plain(words.replace("\t", " ")).plain)
    return content.stylize(style) if style else content


def lines(*parts: Content | str) -> Content:
    return Content("\n").join(Content(part) if isinstance(part, str) else part for part in parts)


def dotted(*parts: Content | None) -> Content:
    return text(" · ", MUTED).join(part for part in parts if part)


def shortened(words: str, length: int) -> str:
    line = " ".join(words.split())
    return line if len(line) <= length else f"{line[: length - 1].rstrip()}…"


def file_name(document: str) -> str:
    path = Path(document)
    return path.name if path.is_absolute() else document


def home_path(document: str) -> str:
    path, home = Path(document), Path.home()
    return str("~" / path.relative_to(home)) if path.is_relative_to(home) and home.name else document


def place(where: Citation | Excerpt | Passage) -> Content:
    printed = f" (printed as {where.page_label})" if where.page_label else ""
    is_row = not Path(where.document).is_absolute()  # whose id says little
    details = (is_row and where.title, where.page and f"page {where.page}{printed}", where.section)
    return dotted(
        text(file_name(where.document), "$text-accent"), *(text(each, MUTED) for each in details if each)
    )


class Line(Input, inherit_bindings=False):
    """An input in which a pasted escape code stays text. It leaves scrolling and Ctrl+X to its parents."""

    BINDINGS: ClassVar[list[BindingType]] = [
        each for each in Binding.make_bindings(Input.BINDINGS) if each.key != "ctrl+x"
    ]

    def on_mount(self) -> None:
        self.cursor_blink = False  # so that an idle screen sends nothing

    def validate_value(self, value: str) -> str:
        return text(value.replace("\n", " ")).plain
