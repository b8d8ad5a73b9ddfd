"""Changes to the library. It has one writer, so they take turns, while questions go on."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from textual.app import App

from askance import Event, Notice, Progress
from askance_tui._app.host import Listener
from askance_tui._app.threads import in_thread

Result = TypeVar("Result")

_LEAST_WATCHED = 1.5  # seconds; a shorter time says little about the pace


@dataclass
class Pace:
    """How far one task has come since it was first seen."""

    first: Progress
    began: float
    latest: Progress
    seen: float

    def seconds_left(self, now: float) -> float | None:
        done, watched = self.latest.done - self.first.done, self.seen - self.began
        if done <= 0 or watched < _LEAST_WATCHED:
            return None
        return max(0, (self.latest.total - self.latest.done) * watched / done - (now - self.seen))


class Chores:
    def __init__(self, app: App[None]) -> None:
        self.title: str | None = None  # of the one that is running
        self.pace: Pace | None = None
        self.count = 0  # with those that wait
        self._app, self._turn = app, asyncio.Lock()

    async def do(self, title: str, call: Callable[[Listener], Result]) -> Result:
        if self.title:
            self._app.notify(f"This waits its turn, after: {self.title}", markup=False)
        self.count += 1
        try:
            async with self._turn:
                self.title = title
                try:
                    return await in_thread(call, self._hear)
                finally:
                    self.title = self.pace = None
        finally:
            self.count -= 1

    def _hear(self, event: Event) -> None:
        now = time.monotonic()
        if isinstance(event, Notice):
            self._app.notify(event.text, severity="warning", markup=False)
        elif isinstance(event, Progress):
            if self.pace and self.pace.first.task == event.task:
                self.pace.latest, self.pace.seen = event, now
            else:
                self.pace = Pace(event, now, event, now)
