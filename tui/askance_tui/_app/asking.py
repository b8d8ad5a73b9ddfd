"""Puts questions to the engine in turn, with the purpose and the approval that it asks for."""

import asyncio
from collections.abc import Callable
from typing import Any

from textual.app import App

from askance import Answer, Clarification, Event, Notice, Outcome, Progress, Turn
from askance_tui._app.approval import Approval
from askance_tui._app.backend import PURPOSE_PROMPT, Backend
from askance_tui._app.card import Card
from askance_tui._app.threads import in_thread
from askance_tui._app.words import FAILURES

_TURNS_SENT, _SENT_OF_A_TURN = 100, 2000
_UNFINISHED = "Indexing is not finished, so this may have missed something."
_WAITING = Progress(task="Waiting for the first document", done=0, total=1)
_MAY_HAVE_LEFT = " A request may have left already: the audit trail shows it."


class Conversation:
    """The engine keeps none, so each question is sent with what has been said."""

    def __init__(self) -> None:
        self._said: list[tuple[str, Outcome]] = []

    def record(self, typed: str, outcome: Outcome) -> None:
        self._said.append((typed, outcome))

    def history_for(self, typed: str) -> tuple[Turn, ...]:
        """None for a repeat of a question that stood alone, so that the cache can serve it."""
        answered = (outcome.question for _, outcome in self._said if isinstance(outcome, Answer))
        if typed.split() in (question.split() for question in answered):
            return ()
        turns: list[Turn] = []
        for question, outcome in self._said:
            turns += [
                Turn(role="user", text=question),
                Turn(role="assistant", text=_reply(outcome)[:_SENT_OF_A_TURN]),
            ]
        return tuple(turns[-_TURNS_SENT:])


def _reply(outcome: Outcome) -> str:
    if isinstance(outcome, Answer):
        return outcome.answer
    return outcome.prompt if isinstance(outcome, Clarification) else ""


class Asking:
    """One conversation. `on_change` is called whenever a card has something new to show."""

    def __init__(self, app: App[Any], backend: Backend, on_change: Callable[[Card], None]) -> None:
        self._app, self._backend, self._on_change = app, backend, on_change
        self._conversation, self._turn = Conversation(), asyncio.Lock()

    async def put(self, card: Card, *, escalate: bool | None = None) -> None:
        """A card that has an outcome is asked again as it was, and keeps its place in the conversation."""
        is_new = card.outcome is None
        card.begin()
        try:
            async with self._turn:
                while self._backend.is_starting:
                    card.hear(_WAITING)
                    await asyncio.sleep(0.2)
                if is_new:
                    card.history = self._conversation.history_for(card.typed)
                    card.within = self._backend.within
                try:
                    await self._see_through(card, escalate)
                finally:
                    if is_new and card.outcome:
                        self._conversation.record(card.typed, card.outcome)
        except FAILURES as error:
            card.end(str(error))
        except asyncio.CancelledError:
            card.end("Cancelled." + _MAY_HAVE_LEFT * card.may_send)
            raise
        self._on_change(card)

    async def _see_through(self, card: Card, escalate: bool | None) -> None:
        outcome = await self._call(card, escalate)
        if isinstance(outcome, Clarification) and outcome.prompt == PURPOSE_PROMPT:
            if not await self._backend.ask_purpose(outcome.reason):
                card.end("This is not shown without a purpose.")
                return
            outcome = await self._call(card, escalate)
        await card.show(outcome)
        self._on_change(card)
        while outcome.proposal:  # a second one, if the documents changed meanwhile
            if not await self._app.push_screen_wait(Approval(outcome.proposal)):
                return
            await card.show(outcome := await self._call(card, escalate, outcome.proposal.approval))

    async def _call(self, card: Card, escalate: bool | None, approval: str | None = None) -> Outcome:
        box, purpose, is_indexing = self._backend.box, self._backend.purpose, bool(self._backend.chores.count)

        def hear(event: Event) -> None:
            # The engine would tell the user to run the `add` that is running.
            is_moot = is_indexing and isinstance(event, Notice) and "`askance add`" in event.text
            if not is_moot:
                card.hear(event)

        card.begin()
        card.notes += [_UNFINISHED] * is_indexing
        card.may_send = approval is not None or self._backend.policy_mode == "auto"
        return await in_thread(
            lambda listener: box.ask(
                card.typed,
                within=card.within,
                history=card.history,
                risk=self._backend.risk,
                escalate=escalate,
                approve=approval,
                purpose=purpose,
                on_event=listener,
            ),
            hear,
        )
