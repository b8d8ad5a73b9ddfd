"""Drives the full-screen program with Textual's pilot, and reads what is on its screen."""

import asyncio
import gc
import re
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import wraps
from xml.etree import ElementTree

from rich.cells import cell_len
from textual import events

from askance._cli.tui import host_for
from askance_tui._app.app import AskanceApp
from askance_tui._app.threads import wait_for_threads

_PATIENCE = 120  # seconds
_CELL = 12.2  # the width of a character in a screenshot


@dataclass
class User:
    app: AskanceApp
    pilot: object

    @property
    def screen(self):
        """As plain text, from the screenshot."""
        rows = defaultdict(str)
        for piece in ElementTree.fromstring(self.app.export_screenshot()).findall(".//{*}g/{*}text"):
            row = rows[float(piece.get("y"))]
            gap = round(float(piece.get("x")) / _CELL) - cell_len(row)
            rows[float(piece.get("y"))] = row + " " * gap + piece.text.replace("\xa0", " ").rstrip("\n")
        return "\n".join(rows[y].rstrip() for y in sorted(rows))

    def sees(self, *wanted):
        """Each is some words, wherever the lines break, or else a condition."""
        if not all(each() for each in wanted if callable(each)):
            return False
        phrases = [" ".join(each.split()) for each in wanted if not callable(each)]
        seen = " ".join(re.sub("[│█▌]", " ", self.screen).split()) if phrases else ""
        return all(phrase in seen for phrase in phrases)

    async def until(self, *wanted):
        deadline = time.monotonic() + _PATIENCE
        while not self.sees(*wanted):
            assert time.monotonic() < deadline, f"No {wanted} on this screen:\n{self.screen}"
            await asyncio.sleep(0.1)
        await self.pilot.pause(0)

    async def press(self, *keys):
        """The pilot's own `press` also waits for the processor to be idle, which the models prevent."""
        for key in keys:
            self.app.simulate_key(key)
            await self.pilot.pause(0.02)
            await self.pilot.pause(0)

    async def paste(self, words):
        """Far quicker than key by key."""
        self.app.post_message(events.Paste(words))
        await self.until(lambda: len(getattr(self.app.focused, "value", "")) >= len(words))

    async def begin(self, question):
        """Returns its card."""
        before = self.app.ask.card
        await self.paste(question)
        await self.press("enter")
        await self.until(lambda: self.app.ask.card is not before)
        return self.app.ask.card

    async def ask(self, question):
        card = await self.begin(question)
        await self.until(lambda: not card.is_working)
        return card.outcome


@asynccontextmanager
async def running(box, size=(80, 24), host=None):
    app = AskanceApp(box, host or host_for(None))
    gc.freeze()  # else Textual's many small objects have the collector walk all of pytest's
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(app, pilot)
            await user.until(lambda: app.backend.status)
            yield user
    finally:
        wait_for_threads(_PATIENCE)
        gc.unfreeze()


def driven(test):
    """Lets pytest run a test that is a coroutine."""

    @wraps(test)
    def run(*arguments, **named):
        asyncio.run(test(*arguments, **named))

    return run


def outcomes_in_the_tui(box, questions):
    """The outcome that was shown for each question, each in a new conversation."""

    async def put():
        outcomes = []
        async with running(box, (160, 60)) as user:
            for question in questions:
                await user.press("ctrl+l")
                outcome = await user.ask(question)
                assert outcome, user.screen
                said = getattr(outcome, "answer", None) or getattr(outcome, "prompt", outcome.reason)
                await user.until(" ".join(said.split()[:5]))
                outcomes.append(outcome)
        return outcomes

    return asyncio.run(put())
