"""Shows the engine's events while it works."""

from typing import Self

from rich import progress
from rich.console import Console

from askance import Event, Notice, Progress, Step
from askance_tui._text import plain


class EventDisplay:
    """A listener: bars on a terminal, a line for each quarter elsewhere, and each notice once."""

    def __init__(self, console: Console) -> None:
        self.steps: list[Step] = []
        self._console = console
        self._bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(bar_width=None),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(compact=True, elapsed_when_finished=True),
            console=console,
            redirect_stdout=False,
        )
        self._tasks: dict[str, progress.TaskID] = {}
        self._said: set[object] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._tasks:
            self._bars.stop()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Step):
            self.steps.append(event)
        elif isinstance(event, Notice):
            self._say_once(event, event.text, "yellow")
        elif self._console.is_terminal:
            self._draw(event)
        elif (quarter := 4 * event.done // max(event.total, 1)) >= (1 if event.total >= 100 else 4):
            self._say_once((event.task, quarter), f"{event.task}: {25 * quarter}%")

    def _draw(self, event: Progress) -> None:
        if event.task not in self._tasks:
            self._bars.start()
            self._tasks[event.task] = self._bars.add_task(plain(event.task).plain)
        self._bars.update(self._tasks[event.task], completed=event.done, total=event.total)

    def _say_once(self, key: object, text: str, style: str = "") -> None:
        if key not in self._said:
            self._said.add(key)
            self._console.print(plain(text, style), soft_wrap=True)
