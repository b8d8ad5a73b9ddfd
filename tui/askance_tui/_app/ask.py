"""The conversation, with the source beside it or below it."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual import work
from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll
from textual.message import Message
from textual.widgets import Input, OptionList, Static

from askance import Abstention, Answer, Clarification, Passage
from askance_tui._app.asking import Asking
from askance_tui._app.backend import Backend
from askance_tui._app.card import Card
from askance_tui._app.checklist import Checklist
from askance_tui._app.dialogs import Page
from askance_tui._app.help import greeting
from askance_tui._app.outcomes import Mark, sources_of, steps_in_full, words_of
from askance_tui._app.source import Source, Spot, opened
from askance_tui._app.threads import in_thread
from askance_tui._app.view import View
from askance_tui._app.words import FAILURES, Line, text
from askance_tui._reports import table
from askance_tui._text import counted

_MOST_CARDS = 100
_ASK, _REPLY = "Ask a question", "Pick one with ↑↓ and Enter, or reply in your own words"
_COMMANDS = {
    "copy": ("Copy the answer", "With its source (Ctrl+Y)"),
    "open": ("Open the file", "That the source is in (Ctrl+O)"),
    "mark(True)": ("Mark it right", "The answer, or the text that is shown as its source (Ctrl+R)"),
    "mark(False)": ("Mark it wrong", "As an example for calibrate (Ctrl+X)"),
    "checklist": ("Checklist", "Tick off the steps one by one (Ctrl+N)"),
    "explain": ("Explain", "What each stage did (Ctrl+T)"),
    "escalate": ("Have the answer written", "By a large model, if the policy allows (Ctrl+S)"),
    "clear": ("New conversation", "Forget the topic and the purpose (Ctrl+L)"),
}


class Ask(View):
    class DocumentsWanted(Message):
        """Enter was pressed in an empty library."""

    # The input keeps the focus, so that typing always works.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "Cancel"),
        Binding("tab", "step(1)", "Source"),
        Binding("shift+tab", "step(-1)", show=False),
        Binding("ctrl+y", "copy", "Copy"),
        Binding("ctrl+o", "open", "Open"),
        Binding("ctrl+r", "mark(True)", "Right"),
        Binding("ctrl+x", "mark(False)", "Wrong"),
        Binding("ctrl+n", "checklist", "Checklist"),
        Binding("ctrl+s", "escalate", show=False),
        Binding("ctrl+t", "explain", show=False),
        Binding("ctrl+l", "clear", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("shift+up", "nudge(-2)", show=False),
        Binding("shift+down", "nudge(2)", show=False),
    ]

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, id="ask")
        self.card: Card | None = None  # the one that keys act on
        self._position = 0  # of its source
        self._marking = asyncio.Lock()  # so that the last key pressed is the mark that stays
        self._line, self._source = Line(placeholder=_ASK, select_on_focus=False), Source(backend)
        self._talk, self._greeting = VerticalScroll(id="talk", can_focus=False), Static(id="greeting")
        self._offers, self._offered = OptionList(id="offers", compact=True), list[str]()
        self._offers.can_focus = self._offers.display = self._source.display = False

    @property
    def cards(self) -> list[Card]:
        return list(self._talk.query_children(Card))

    def compose(self) -> ComposeResult:
        with Container(id="panes"):
            with self._talk:
                yield self._greeting
            yield self._source
        yield from (self._offers, self._line)

    def on_mount(self) -> None:
        self._asking = Asking(self.app, self.backend, self._changed)

    def enter(self) -> None:
        self._line.focus()

    def library_changed(self) -> None:
        self._greeting.update(greeting(self.backend))

    def commands(self) -> Iterator[SystemCommand]:
        for action, (title, about) in _COMMANDS.items():
            if self.check_action(action.partition("(")[0], ()):
                yield SystemCommand(title, about, partial(self.run_action, action))

    def offer(self, replies: Sequence[str]) -> None:
        """Enter alone sends the one that is lit."""
        self._offered = list(replies)
        self._offers.set_options(map(text, replies))
        self._offers.display, self._offers.highlighted = bool(replies), 0 if replies else None
        self._line.placeholder = (_REPLY if self.card else f"{_ASK}, or pick one above") if replies else _ASK

    def on_input_changed(self, event: Input.Changed) -> None:
        self._offers.set_class(bool(event.value), "passed-over")

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        if self.backend.is_empty and not self._offered:  # the offers may be newer than the status
            self.post_message(self.DocumentsWanted())
        elif typed := event.value.strip():
            self._line.clear()
            await self._say(typed)
        else:
            self._offers.action_select()

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self._offered):  # a second Enter may find the list gone
            await self._say(self._offered[event.option_index])

    def on_card_picked(self, event: Card.Picked) -> None:
        self._select(event.card, event.source or 0, reveal=event.source is not None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        card = self.card
        is_done = card is not None and card.outcome is not None and not card.is_working
        needs = {
            "cancel": self._is_working,
            "step": bool(self._spot),
            "open": bool(self._spot),
            "copy": bool(self._spot),
            "mark": is_done and bool(self._spot) and not (self._passage and parameters == (False,)),
            "checklist": is_done and card is not None and card.procedure is not None,
            "escalate": is_done and bool(self._spot),
            "explain": is_done,
        }
        return needs.get(action, True)

    def action_cancel(self) -> None:
        self.workers.cancel_group(self, "questions")
        self.call_after_refresh(self.refresh_bindings)

    def go_back(self) -> bool:
        """Puts away one thing, if there is any."""
        if self._offered:
            self.offer(())
        elif self._line.value:
            self._line.clear()
        elif self._source.display:
            self._source.display = False
            self._select(self.card, self._position)
        else:
            return False
        return True

    def action_step(self, by: int) -> None:
        if self.card:
            position = (self._position + by * self._source.display) % len(self.card.spots)
            self._select(self.card, position, reveal=True)

    def action_move(self, by: int) -> None:
        if self._offered:
            self._offers.highlighted = ((self._offers.highlighted or 0) + by) % len(self._offered)
        elif self.card:
            cards = self.cards
            self._select(cards[min(max(cards.index(self.card) + by, 0), len(cards) - 1)])

    def action_page(self, by: int) -> None:
        self._talk.scroll_relative(y=by * (self._talk.size.height - 2), animate=False)

    def action_nudge(self, rows: int) -> None:
        self._source.scroll_relative(y=rows, animate=False)

    def action_copy(self) -> None:
        if self.card and (spot := self._spot):
            outcome = self.card.outcome
            answer = [outcome.answer] if isinstance(outcome, Answer) else []
            quote = [] if answer == [spot.quote] else [f"“{spot.quote}”"]
            self.app.copy_to_clipboard(text("\n".join([*answer, *quote, spot.caption.plain])).plain)
            self.backend.say("Copied with its source, if the terminal allows it.")

    @work(group="open", exclusive=True)
    async def action_open(self) -> None:
        if self._spot and (reader := await opened(self.backend, self._spot)):
            self.app.push_screen(reader)

    @work(group="marks")
    async def action_mark(self, is_right: bool) -> None:
        if not (card := self.card) or not isinstance(outcome := card.outcome, Answer | Abstention):
            return
        wanted = Mark(is_right, self._position if isinstance(outcome, Abstention) else 0)
        passage = self._passage
        async with self._marking:
            before, right = card.mark, None if card.mark == wanted else is_right
            card.set_mark(None if right is None else wanted)
            try:
                count = await in_thread(
                    lambda _: self.backend.box.mark(outcome, right=right, within=card.within, passage=passage)
                )
            except FAILURES as error:
                card.set_mark(before)
                self.backend.say(error, "error")
                return
        given = "Whoever asks this next gets that text. " * (isinstance(outcome, Abstention) and bool(right))
        self.backend.say(f"{given}{counted(count, 'marked answer')} for `askance calibrate`.")

    def action_checklist(self) -> None:
        if self.card and self.card.procedure and self.card.outcome:
            doubt = "Not sure. The closest text: " * isinstance(self.card.outcome, Abstention)
            self.app.push_screen(Checklist(text(doubt + self.card.outcome.question), self.card.procedure))

    def action_escalate(self) -> None:
        if self.card:
            self.run_worker(self._asking.put(self.card, escalate=True), group="questions")
            self.call_after_refresh(self.refresh_bindings)

    def action_explain(self) -> None:
        if self.card:
            self.app.push_screen(Page("The stages", table(("", "", ""), steps_in_full(self.card.steps))))

    async def action_clear(self) -> None:
        self.action_cancel()
        self._asking, self.backend.purpose = Asking(self.app, self.backend, self._changed), None
        self._source.display, self._greeting.display = False, True
        self._select(None)
        self.offer(())
        await self._talk.remove_children(Card)

    @property
    def _is_working(self) -> bool:
        return any(card.is_working for card in self.cards)

    @property
    def _spot(self) -> Spot | None:
        return next(iter(self.card.spots[self._position :]), None) if self.card else None

    @property
    def _passage(self) -> Passage | None:
        """The source that is pointed at, if it is only one of the nearest passages."""
        sources = sources_of(self.card.outcome)[self._position :] if self.card else ()
        return sources[0] if sources and isinstance(sources[0], Passage) else None

    async def _say(self, typed: str) -> None:
        self.offer(())
        self._greeting.display = False
        await self._talk.remove_children([card for card in self.cards[:-_MOST_CARDS] if not card.is_working])
        await self._talk.mount(card := Card(typed))
        self._select(card)
        self.run_worker(self._asking.put(card), group="questions")

    def _changed(self, card: Card) -> None:
        if card is self.card:
            # Passages that are merely the nearest may be about anything.
            is_worth_it = bool(card.spots and card.outcome and words_of(card.outcome))
            self._select(card, reveal=is_worth_it and not self.screen.has_class("-narrow", "-short"))
        if card in self.cards[-1:] and isinstance(asked := card.outcome, Clarification):
            has_answers = asked.stage == "after" and len(asked.options) > 1
            self.offer([*asked.options, *["All of them"] * has_answers])
        self.refresh_bindings()

    def _select(self, card: Card | None, position: int = 0, *, reveal: bool = False) -> None:
        self.card, self._position = card, position
        self._source.display |= reveal
        for each in self.cards:
            each.set_class(each is card, "selected")
            each.point_at(position if each is card and self._source.display else None)
        if card:
            self.call_after_refresh(self._talk.scroll_to_widget, card, animate=False)
        if card and self._source.display:
            self._source.show(self._spot, "" if card.is_working else "This has no source.")
            self._source.border_subtitle = f"{position + 1} of {len(card.spots)}" if self._spot else None
        self.refresh_bindings()
