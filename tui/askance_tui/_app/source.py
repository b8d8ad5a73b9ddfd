"""The source pane: a quote, marked in the text around it."""

import re
from dataclasses import dataclass
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from askance import Citation, Excerpt, Passage
from askance_tui._app.backend import Backend
from askance_tui._app.dialogs import Dialog
from askance_tui._app.opening import open_in_viewer
from askance_tui._app.threads import in_thread
from askance_tui._app.words import FAILURES, MUTED, file_name, place, text

_NEAR, _FAR = 1500, 30_000  # characters on each side of the quote
# Each can be told from the other without colour.
QUOTE, ANSWER = "underline $foreground on $primary 30%", "bold reverse $success"


@dataclass(frozen=True)
class Spot:
    """Some words of a document. With no quote, its beginning."""

    document: str
    caption: Content
    quote: str = ""
    span: tuple[int, int] = (0, 0)
    passage: str = ""

    @classmethod
    def of(cls, where: Citation | Excerpt | Passage, passages: tuple[Passage, ...] = ()) -> "Spot":
        if isinstance(where, Passage):
            return cls(where.document, place(where), where.text)
        if isinstance(where, Excerpt):  # its lines need not be neighbours
            return cls(where.document, place(where), max(where.text.split("\n"), key=len).strip())
        homes = (p.text for p in passages if p.document == where.document and where.quote in p.text)
        return cls(where.document, place(where), where.quote, where.span, next(homes, ""))

    @classmethod
    def at_the_start(cls, document: str) -> "Spot":
        return cls(document, text(file_name(document), "$text-accent"))


class Source(VerticalScroll, can_focus=False):
    def __init__(self, backend: Backend, reach: int = _NEAR) -> None:
        super().__init__()
        self._backend, self._reach, self._body = backend, reach, Static()
        self._lead = Content()  # what comes before the quote

    def compose(self) -> ComposeResult:
        yield self._body

    @work(exclusive=True)
    async def show(self, spot: Spot | None, instead: str = "") -> None:
        content, start = text(instead, MUTED), 0
        if spot:
            box = self._backend.box
            try:
                whole = await self._backend.read(lambda why, _: box.show(spot.document, purpose=why))
                found = await in_thread(
                    lambda _: excerpt(whole, spot.quote, spot.span, spot.passage, self._reach)
                )
                content, start = found.content, found.start
            except FAILURES as error:
                content = text(str(error), "$text-error")
        self.border_title = spot.caption if spot else None
        self._lead = content[: start + 1]
        self._body.update(content)
        self.call_after_refresh(self._scroll_to_the_quote)

    def on_resize(self) -> None:
        self.call_after_refresh(self._scroll_to_the_quote)

    def _scroll_to_the_quote(self) -> None:
        if width := self._body.size.width:
            row = self._lead.get_height({}, width) - 1
            self.scroll_to(y=row - self.size.height // 3, animate=False)


class Reader(Dialog[None]):
    """The text that was extracted from a document."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "dismiss", show=False)]

    def __init__(self, backend: Backend, spot: Spot, note: str = "") -> None:
        super().__init__()
        self._spot, self._note, self._source = spot, note, Source(backend, _FAR)
        self._source.can_focus = True

    def compose(self) -> ComposeResult:
        with self.frame(self._spot.caption, "↑↓ scroll · esc back", "wide tall"):
            if self._note:
                yield Static(text(self._note, "$text-warning"), classes="message")
            yield self._source

    def on_mount(self) -> None:
        self._source.show(self._spot)


async def opened(backend: Backend, spot: Spot) -> Reader | None:
    """Opens the file itself, on the terms of its text. Failing that, gives a reader to show."""
    try:
        await backend.read(lambda why, _: backend.box.show(spot.document, purpose=why))
        if why_not := await in_thread(lambda _: open_in_viewer(spot.document)):
            return Reader(backend, spot, f"{why_not}, so this is its text.")
        backend.say(f"Opening {file_name(spot.document)}.")
    except FAILURES as error:
        backend.say(error, "error")
    return None


@dataclass(frozen=True)
class Marked:
    content: Content
    start: int  # of the quote


def locate(words: str, document: str, start: int = 0) -> tuple[int, int] | None:
    """Where the words stand, white space aside."""
    if (at := document.find(words, start)) >= 0:
        return at, at + len(words)
    found = re.compile(r"\s*".join(map(re.escape, words.split()))).search(document, start)
    return found.span() if found else None


def excerpt(document: str, quote: str, span: tuple[int, int], passage: str, reach: int) -> Marked:
    """`span` is the answer within the quote. The `passage` tells a quote from its repeats."""
    near = locate(passage, document) or (0, 0)
    if not (found := locate(quote, document, near[0]) or locate(quote, document)):
        note = text("The document no longer has these words:\n\n", "$text-warning")
        return Marked(note + text(quote), 0)
    start, end = found
    first, last = max(0, start - reach), min(len(document), end + reach)
    if first:  # no half word at either edge
        first = document.find(" ", first, start) + 1 or first
    if last < len(document):
        last = max(document.rfind(" ", end, last), end)
    marked = text(document[start:end], QUOTE)
    if (answer := quote[span[0] : span[1]]).strip() and answer.split() != quote.split():
        before = locate(quote[: span[0]], marked.plain) or (0, 0)
        if within := locate(answer, marked.plain, before[1]):
            marked = marked.stylize(ANSWER, *within)
    lead = text("… " * bool(first), MUTED) + text(document[first:start])
    rest = text(document[end:last]) + text(" …" * (last < len(document)), MUTED)
    return Marked(lead + marked + rest, len(lead))
