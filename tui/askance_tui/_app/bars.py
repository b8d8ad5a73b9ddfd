"""The line that is always in view, and the one that shows a chore's progress."""

import time

import psutil
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import ProgressBar, Static

from askance import PolicyCheck
from askance_tui._app.backend import Backend
from askance_tui._app.chores import Chores
from askance_tui._app.words import MUTED, dotted, file_name, shortened, text

_POLICIES = {
    "never": text("● Nothing leaves", "$text-success"),
    "confirm": text("◐ Sends if you approve", "$text-warning"),
    "auto": text("○ May send without asking", "bold $text-warning"),
}
_FAULTY = text("✗ Faulty policy: nothing leaves", "bold $text-error")


class StatusBar(Horizontal):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend, self._process = backend, psutil.Process()
        self._policy, self._machine = Static(id="policy"), Static(id="machine")

    def compose(self) -> ComposeResult:
        yield from (self._policy, self._machine)

    def measured(self) -> tuple[PolicyCheck, Content]:
        """Reads files, so it is for another thread. A whole core at work is 100%."""
        memory, load = self._process.memory_info().rss / 2**20, self._process.cpu_percent()
        figures = (f"{memory:,.0f} MB", f"CPU {load:.0f}%", f"models on {self._backend.host.provider()}")
        return self._backend.box.check_policy(), dotted(*(text(each, MUTED) for each in figures))

    def show(self, policy: PolicyCheck, machine: Content) -> None:
        purpose = self._backend.purpose and text(f"for: {shortened(self._backend.purpose, 24)}", MUTED)
        backend = self._backend
        chosen = [f"in: {shortened(file_name(place), 24)}" for place in backend.within]
        chosen += [f"risk {backend.risk:.0%}"] * (backend.risk != backend.host.usual_risk)
        state = _FAULTY if policy.fault else _POLICIES[policy.mode]
        self._policy.update(dotted(state, purpose or None, *(text(each, "$text-accent") for each in chosen)))
        self._machine.update(machine)


class ChoreBar(Horizontal):
    def __init__(self, chores: Chores) -> None:
        super().__init__()
        self._chores, self._what, self._left = chores, Static(id="what"), Static(id="left")
        self._bar = ProgressBar(1, show_eta=False, show_percentage=False)
        self.display = False

    def compose(self) -> ComposeResult:
        yield from (self._what, self._bar, self._left)

    def on_mount(self) -> None:
        self.set_interval(0.25, self.redraw)

    def redraw(self) -> None:
        title, pace = self._chores.title, self._chores.pace
        self.display = title is not None
        if title:
            share = pace.latest.done / max(pace.latest.total, 1) if pace else 0
            self._what.update(text(pace.latest.task if pace else title))
            self._bar.update(progress=share)
            left = pace.seconds_left(time.monotonic()) if pace else None
            self._left.update(dotted(text(f"{share:.0%}"), None if left is None else text(time_left(left))))


def time_left(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s left"
    return f"{seconds / 60:.0f} min left" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h left"
