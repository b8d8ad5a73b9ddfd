"""One question in the conversation, from its first stage to its outcome."""

from itertools import cycle, groupby

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalGroup
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from askance import Event, Notice, Outcome, Progress, Step, Turn
from askance_tui._app import outcomes
from askance_tui._app.checklist import Procedure
from askance_tui._app.source import Spot
from askance_tui._app.words import MUTED, lines, shortened, text

_SHOWN_OF_A_QUESTION = 400
_SPINNER, _FRAME = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", 0.1  # seconds


class Card(VerticalGroup):
    class Picked(Message):
        """A click on the card, or on one of its sources."""

        def __init__(self, card: "Card", source: int | None) -> None:
            super().__init__()
            self.card, self.source = card, source

    def __init__(self, typed: str) -> None:
        super().__init__()
        self.typed = typed
        self.history: tuple[Turn, ...] = ()
        self.within: tuple[str, ...] = ()
        self.outcome: Outcome | None = None
        self.steps: list[Step] = []
        self.notes: list[str] = []
        self.mark: outcomes.Mark | None = None
        self.procedure: Procedure | None = None
        self.is_working, self.may_send = True, False
        self._doing, self._frames = "", cycle(_SPINNER)
        self._headline, self._verdict, self._sources = Static(), Static(), VerticalGroup()
        self._stages = Static()

    @property
    def spots(self) -> list[Spot]:
        passages = self.outcome.passages if self.outcome else ()
        return [Spot.of(source, passages) for source in outcomes.sources_of(self.outcome)]

    def compose(self) -> ComposeResult:
        yield Static(text(shortened(self.typed, _SHOWN_OF_A_QUESTION)), classes="question")
        yield from (self._headline, self._sources, self._verdict, self._stages)

    def on_mount(self) -> None:
        self._spinner = self.set_interval(_FRAME, self._draw_stages)
        self._draw_verdict()

    def on_click(self) -> None:
        self.post_message(self.Picked(self, None))

    def begin(self) -> None:
        self.is_working, self.may_send = True, False
        self.steps, self.notes, self._doing = [], [], ""
        self._spinner.resume()
        self._draw_stages()

    def hear(self, event: Event) -> None:
        self._doing = f"{event.task.lower()}…" if isinstance(event, Progress) else ""
        if isinstance(event, Step):
            self.steps.append(event)
        elif isinstance(event, Notice) and event.text not in self.notes:
            self.notes.append(event.text)
        self._draw_stages()

    async def show(self, outcome: Outcome) -> None:
        self.outcome, self.mark = outcome, None
        self.procedure = Procedure.of(outcomes.words_of(outcome))
        shown = [outcomes.source_line(source, outcome) for source in outcomes.sources_of(outcome)]
        # The parts of one procedure all stand in the same place, which is named once.
        rows = [
            _SourceRow(self, list(run), line) for line, run in groupby(range(len(shown)), shown.__getitem__)
        ]
        async with self.batch():
            self._headline.update(outcomes.headline(outcome, self.typed))
            await self._sources.remove_children()
            await self._sources.mount_all(rows)
            self.end()

    def end(self, note: str | None = None) -> None:
        self.is_working = False
        self.notes += [note] if note else []
        self._spinner.pause()
        self._draw_verdict()
        self._draw_stages()

    def set_mark(self, mark: outcomes.Mark | None) -> None:
        self.mark = mark
        self._draw_verdict()

    def point_at(self, source: int | None) -> None:
        for row in self.query(_SourceRow):
            row.set_class(source in row.positions, "shown")

    def _draw_verdict(self) -> None:
        notes = lines(*(text(note, "$text-warning") for note in self.notes))
        verdict = outcomes.verdict(self.outcome, self.mark, self.notes) if self.outcome else notes
        self._verdict.update(verdict)
        self._verdict.display, self._headline.display = bool(verdict), self.outcome is not None

    def _draw_stages(self) -> None:
        self._stages.display = self.is_working
        if self.is_working:
            doing = text(self._doing or ("" if self.steps else "getting ready…"), MUTED)
            spinner = text(f"{next(self._frames)} ", "$text-accent")
            self._stages.update(spinner + (doing or outcomes.trail(self.steps)))


class _SourceRow(Horizontal):
    def __init__(self, card: Card, positions: list[int], line: Content) -> None:
        numbers = "–".join(str(at + 1) for at in sorted({positions[0], positions[-1]}))
        super().__init__(Static(text(f"[{numbers}]"), classes="number"), Static(line), classes="cited")
        self._card, self.positions = card, positions

    def on_click(self, event: Message) -> None:
        event.stop()
        self.post_message(Card.Picked(self._card, self.positions[0]))
