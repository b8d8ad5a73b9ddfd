"""Small questions to the user. Escape declines each of them."""

from typing import ClassVar, TypeVar

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from askance_tui._app.words import Line, text

Reply = TypeVar("Reply")

_LONGEST_REPLY = 500  # a purpose may be this long


class Dialog(ModalScreen[Reply | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", show=False)]

    def frame(self, title: Content | str, keys: str, classes: str = "") -> Vertical:
        frame = Vertical(classes=f"dialog {classes}")
        frame.border_title = text(title) if isinstance(title, str) else title
        frame.border_subtitle = text(keys)
        return frame


class Choice(Dialog[int]):
    """Gives the position of the option that was picked."""

    def __init__(self, title: str, message: str, *options: str) -> None:
        super().__init__()
        self._heading, self._message, self._choices = title, message, options

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "↑↓ choose · enter go on · esc back"):
            yield Static(text(self._message), classes="message")
            yield OptionList(*map(text, self._choices), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)


class Prompt(Dialog[str]):
    """Gives a line that has a letter or a digit."""

    def __init__(self, title: str, message: str, value: str = "") -> None:
        super().__init__()
        self._heading, self._message, self._value = title, message, value

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "enter go on · esc back"):
            yield Static(text(self._message), classes="message")
            yield Line(self._value, max_length=_LONGEST_REPLY)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if any(map(str.isalnum, event.value)):
            self.dismiss(event.value.strip())


class Page(Dialog[None]):
    """Something to read."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,f1", "dismiss", show=False)]

    def __init__(self, title: str, body: RenderableType | Content) -> None:
        super().__init__()
        self._heading, self._body = title, body

    def compose(self) -> ComposeResult:
        with self.frame(self._heading, "↑↓ scroll · esc back", "wide"), VerticalScroll(classes="page"):
            yield Static(self._body)
