"""The appliance, and what every part of the screen shares about it."""

import asyncio
from collections.abc import Callable
from typing import Literal, TypeVar

from textual.app import App

from askance import Appliance, Problem, PurposeError, Status, is_a_purpose
from askance_tui._app.chores import Chores
from askance_tui._app.dialogs import Prompt
from askance_tui._app.host import Host, Listener
from askance_tui._app.threads import in_thread
from askance_tui._app.words import text

Result = TypeVar("Result")

PURPOSE_PROMPT = "What do you need this for?"  # as `ask` words it


class Backend:
    def __init__(self, app: App[None], box: Appliance, host: Host) -> None:
        self.box, self.host, self.chores = box, host, Chores(app)
        self.status: Status | None = None  # as last seen
        self.policy_mode = "never"  # likewise
        self.is_building = False  # the pack
        self.purpose: str | None = None  # holds until the conversation is cleared
        self.within: tuple[str, ...] = ()
        self.risk = host.usual_risk
        self.skipped: list[Problem] = []
        self.warnings: list[Problem] = []
        self._app = app
        self._no_prompt = asyncio.Event()
        self._no_prompt.set()

    @property
    def is_empty(self) -> bool:
        return self.status is not None and not self.status.documents and not self.chores.count

    @property
    def is_starting(self) -> bool:
        """The pack or the first document is on its way."""
        return self.is_building or (self.chores.count > 0 and not (self.status and self.status.documents))

    @property
    def is_unfinished(self) -> bool:
        return self.status is not None and bool(self.status.pending or self.status.graph_pending)

    async def read(self, call: Callable[[str | None, Listener], Result]) -> Result:
        """Calls it with the purpose, which the user is asked for if the policy wants one."""
        try:
            return await in_thread(lambda listener: call(self.purpose, listener))
        except PurposeError as error:
            why = str(error).partition("\n")[0]
            if not await self.ask_purpose(f"{why} Your reply goes on the record."):
                raise PurposeError(why) from None
        return await in_thread(lambda listener: call(self.purpose, listener))

    async def ask_purpose(self, why: str) -> bool:
        """Callers who come while it is being asked share the one reply."""

        def take(reply: str | None) -> None:
            self.purpose = reply if reply and is_a_purpose(reply) else self.purpose
            self._no_prompt.set()

        if self._no_prompt.is_set():
            self._no_prompt.clear()
            self._app.push_screen(Prompt(PURPOSE_PROMPT, why), take)
        await self._no_prompt.wait()
        return self.purpose is not None

    def say(
        self, message: object, severity: Literal["information", "warning", "error"] = "information"
    ) -> None:
        seconds = 3 if severity == "information" else 12
        self._app.notify(text(str(message)).plain, severity=severity, timeout=seconds, markup=False)
