"""The request that is about to leave, for the user to approve."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Static

from askance import Proposal
from askance_tui._app.dialogs import Dialog
from askance_tui._app.words import MUTED, file_name, lines, text
from askance_tui._text import counted

_PLACEHOLDER = r"\[(?:EMAIL|PHONE|CARD|IBAN|SECRET|PERSON|TERM)_\d+\]"


def with_redactions_marked(words: str) -> Content:
    return text(words).highlight_regex(_PLACEHOLDER, style="bold reverse $warning")


class Approval(Dialog[bool]):
    """It may open while the user is typing, so no key that has a use elsewhere sends anything."""

    AUTO_FOCUS = "#keep"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+g", "dismiss(True)", show=False),
        Binding("ctrl+t", "toggle_body", show=False),
        Binding("up", "scroll(-1)", show=False),
        Binding("down", "scroll(1)", show=False),
        Binding("pageup", "scroll(-10)", show=False),
        Binding("pagedown", "scroll(10)", show=False),
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(self, proposal: Proposal) -> None:
        super().__init__()
        self._proposal, self._shows_body = proposal, False
        self._outgoing = Static(with_redactions_marked(proposal.text), id="outgoing")

    def compose(self) -> ComposeResult:
        proposal = self._proposal
        hidden = {self._proposal.text[s.start : s.end] for s in with_redactions_marked(proposal.text).spans}
        redacted = f"{counted(len(hidden), 'value')} redacted, as marked" if hidden else "nothing redacted"
        rows = {
            "To": proposal.url,
            "From": f"{', '.join(map(file_name, proposal.documents))} ({', '.join(proposal.labels)})",
            "Size": f"{counted(proposal.tokens, 'token')}, {redacted}",
        }
        keys = "^g send · ^t the exact bytes · ↑↓ scroll · esc keep it here"
        with self.frame("Let this leave the machine?", keys, "wide warning"):
            yield Static(
                lines(*(text(f"{name:6}", MUTED) + text(value) for name, value in rows.items())),
                classes="message",
            )
            with VerticalScroll(classes="page", can_focus=False):
                yield self._outgoing
            with Horizontal(classes="buttons"):
                yield Button("Keep it here", id="keep", compact=True)
                yield Button("Send", id="send", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "send")

    def action_toggle_body(self) -> None:
        self._shows_body = not self._shows_body
        shown = self._proposal.body if self._shows_body else self._proposal.text
        self._outgoing.update(with_redactions_marked(shown))

    def action_scroll(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)
