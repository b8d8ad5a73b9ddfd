"""A procedure, to be ticked off a step at a time."""

import re
from dataclasses import dataclass, field
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from askance_tui._app.dialogs import Dialog
from askance_tui._app.words import MUTED, text

_STEP = re.compile(r"^(?= *(?:Step )?\d{1,2}[.):] )", re.MULTILINE)


@dataclass(frozen=True)
class Procedure:
    """Whatever follows a step, such as a command or a warning, stays with it."""

    lead_in: str
    steps: tuple[str, ...]
    done: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, words: str) -> "Procedure | None":
        """A heuristic: it has two numbered lines or more."""
        lead_in, *steps = (part.strip() for part in _STEP.split(words))
        return cls(lead_in, tuple(steps)) if steps[1:] else None


class Checklist(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "tick", show=False)]

    def __init__(self, title: Content, procedure: Procedure) -> None:
        super().__init__()
        self._procedure, self._count = procedure, Static(classes="count")
        self._frame = self.frame(title, "↑↓ choose · space tick · esc back", "wide")
        self._list = OptionList(*map(self._line, range(len(procedure.steps))), compact=True)

    def compose(self) -> ComposeResult:
        with self._frame:
            if self._procedure.lead_in:
                yield Static(text(self._procedure.lead_in), classes="message")
            yield from (self._list, self._count)

    def on_mount(self) -> None:
        self._go_on()

    def action_tick(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._procedure.done.symmetric_difference_update({event.option_index})
        self._list.replace_option_prompt_at_index(event.option_index, self._line(event.option_index))
        self._go_on()

    def _line(self, at: int) -> Content:
        return text(f"{'[x]' if at in self._procedure.done else '[ ]'} {self._procedure.steps[at]}")

    def _go_on(self) -> None:
        """To the first step that is not done, so that none is passed over unseen."""
        done, count = self._procedure.done, len(self._procedure.steps)
        self._list.highlighted = min(set(range(count)) - done, default=count - 1)
        self._count.update(text(f"{len(done)} of {count} done", MUTED))
