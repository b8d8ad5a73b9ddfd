"""The program: four tabs, a status line, and the commands that belong to none of them."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial
from itertools import count
from typing import ClassVar

from textual import on, work
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.theme import Theme
from textual.widgets import ContentSwitcher, Footer, Static, Tab, Tabs

from askance import Appliance
from askance_tui._app.adding import Adding, Pick, Picker
from askance_tui._app.ask import Ask
from askance_tui._app.audit import Audit
from askance_tui._app.backend import Backend
from askance_tui._app.bars import ChoreBar, StatusBar
from askance_tui._app.dialogs import Choice, Page
from askance_tui._app.documents import Documents
from askance_tui._app.graph import Graph
from askance_tui._app.help import keys_page
from askance_tui._app.host import Host
from askance_tui._app.settings import choose_risk, choose_scope
from askance_tui._app.threads import in_thread, wait_for_threads
from askance_tui._app.view import View
from askance_tui._app.words import FAILURES, MUTED, text
from askance_tui._policy import policy_view
from askance_tui._reports import status_view
from askance_tui._text import counted, plain

_TABS = {"ask": "f2", "documents": "f3", "graph": "f4", "audit": "f5"}
_TICK, _TICKS_TO_A_STATUS = 2, 5  # seconds; counting a large library takes a moment
_THEME = Theme(
    name="askance",
    primary="#5b9dd9",
    accent="#6cc4d8",
    success="#7bc88a",
    warning="#e5b567",
    error="#ec7279",
    foreground="#dde1e8",
    background="#14171c",
    surface="#1b1f26",
    panel="#252b35",
)


class AskanceApp(App[None]):
    TITLE = "askance"
    CSS_PATH = "app.tcss"
    AUTO_FOCUS = "Input, OptionList, VerticalScroll"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1", "help", "Help"),
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("escape", "go_back", show=False),
        *(Binding(key, f"show('{name}')", show=False) for name, key in _TABS.items()),
    ]

    def __init__(self, box: Appliance, host: Host) -> None:
        super().__init__()
        self.animation_level = "none"  # each frame costs a slow link dear
        self.backend = backend = Backend(self, box, host)
        self._adding = Adding(self, backend, self._look_again)
        self.ask = Ask(backend)
        self._views: list[View] = [self.ask, Documents(backend), Graph(backend), Audit(backend)]
        self._switcher, self._holdings = ContentSwitcher(*self._views, initial="ask"), Static(id="holdings")
        self._tabs = Tabs(*(Tab(f"{key.upper()} {name.title()}", id=name) for name, key in _TABS.items()))
        self._tabs.can_focus = False
        self._status_bar, self._fault = StatusBar(backend), ""

    def compose(self) -> ComposeResult:
        yield Horizontal(self._tabs, self._holdings, id="top")
        yield from (self._switcher, ChoreBar(self.backend.chores), self._status_bar, Footer(compact=True))

    def on_mount(self) -> None:
        self.register_theme(_THEME)
        self.theme = _THEME.name
        self._begin()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for name in _TABS:
            yield SystemCommand(
                name.title(), f"Go to this tab ({_TABS[name].upper()})", partial(self.action_show, name)
            )
        yield SystemCommand("Add documents", "Index a folder or a file", self.action_add)
        if self._adding.has_unfinished:
            yield SystemCommand("Finish indexing", "Go on where it was stopped", self.action_finish)
        if self.backend.chores.count:
            yield SystemCommand("Stop indexing", "What is done so far is kept", self._offer_to_stop)
        yield from self.ask.commands() if self.ask.display else ()
        for title, about, choose in (
            ("Narrow", "Look only in one document or folder", choose_scope),
            ("Risk", "How many answers may be wrong", choose_risk),
        ):
            yield SystemCommand(title, about, partial(self._set, choose))
        yield SystemCommand("Policy", "What may leave this machine", self.action_policy)
        yield SystemCommand("Status", "The library, the pack and the calibration", self._show_status)
        yield SystemCommand("Help", "Every key (F1)", self.action_help)
        yield SystemCommand("Theme", "Change the colours", self.search_themes)
        yield SystemCommand("Quit", "Leave askance (Ctrl+Q)", self.action_quit)

    def action_show(self, name: str) -> None:
        self._tabs.active = name

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        self._switcher.current = event.tab.id
        self._view.enter()

    async def action_quit(self) -> None:
        words = self._adding.parting_words
        self.exit(message=plain(words) if words else None)

    def action_help(self) -> None:
        self.push_screen(Page("Keys", keys_page()))

    def action_go_back(self) -> None:
        if self._view.go_back():
            return
        if self._view is not self.ask:
            self.action_show("ask")
        elif self.backend.chores.count:
            self._offer_to_stop()

    @on(Ask.DocumentsWanted)
    @work(group="adding")
    async def action_add(self) -> None:
        is_first = self.backend.is_empty
        if not await self._adding.has_pack():
            return
        if pick := await (self._adding.first_pick() if is_first else self.push_screen_wait(Picker())):
            self.run_worker(self._add(pick), group="chores")

    @work(group="chores")
    async def action_finish(self) -> None:
        if self._adding.has_unfinished and await self._adding.has_pack():
            await self._adding.finish()

    @work
    async def action_policy(self) -> None:
        check = await in_thread(lambda _: self.backend.box.check_policy())
        self.push_screen(Page("The policy", policy_view(check)))

    async def on_documents_changed(self, event: Documents.Changed) -> None:
        if event.removed:  # it may quote them
            self.backend.within = ()
            await self.ask.action_clear()
        self._look_again()

    @property
    def _view(self) -> View:
        return next(view for view in self._views if view.id == self._switcher.current)

    @work
    async def _begin(self) -> None:
        await self._look()
        self.set_interval(_TICK, partial(self._tick, count(1)))
        if self.backend.is_empty:
            self.action_add()
        else:
            await self._adding.has_pack()

    async def _add(self, pick: Pick) -> None:
        self.call_after_refresh(self.ask.library_changed)
        host = self.backend.host
        if await self._adding.add(pick) and pick.path == host.sample and not self.ask.cards:
            self.ask.offer(host.sample_questions)

    @work
    async def _set(self, choose: Callable[[App[None], Backend], Awaitable[None]]) -> None:
        await choose(self, self.backend)
        await self._look(with_status=False)

    @work
    async def _offer_to_stop(self) -> None:
        title, kept = self.backend.chores.title, "What is done is kept. U, in Documents, goes on from there."
        if await self.push_screen_wait(Choice(f"{title}: stop?", kept, "Go on", "Stop")):
            for worker in self.workers:
                if worker.group == "chores":
                    worker.cancel()

    def _show_status(self) -> None:
        if self.backend.status:
            self.push_screen(Page("Status", status_view(self.backend.status)))

    def _tick(self, ticks: Iterator[int]) -> None:
        if not any(worker.group == "look" for worker in self.workers):
            is_due = (
                next(ticks) % _TICKS_TO_A_STATUS == 0 or self.backend.chores.count or self.backend.is_empty
            )
            self.run_worker(self._look(with_status=bool(is_due)), group="look")

    def _look_again(self) -> None:
        if self.is_running:
            self.run_worker(self._look(is_changed=True), group="look", exclusive=True)

    async def _look(self, *, with_status: bool = True, is_changed: bool = False) -> None:
        """Another process, such as a daemon, may change the library or the policy at any time."""
        backend, before = self.backend, self.backend.status
        policy, machine = await in_thread(lambda _: self._status_bar.measured())
        backend.policy_mode = policy.mode
        self._status_bar.show(policy, machine)
        if not with_status:
            return
        try:
            backend.status = status = await in_thread(lambda _: backend.box.status())
        except FAILURES as error:
            self._holdings.update(text("unreadable", "$text-error"))
            if self._fault != str(error):
                backend.say(error, "error")
            self._fault = str(error)
            return
        self._holdings.update(text(counted(status.documents, "document"), MUTED))
        if is_changed or status != before:
            for view in self._views:
                view.library_changed()


def run(box: Appliance, host: Host) -> int:
    """Returns the exit status."""
    app = AskanceApp(box, host)
    try:
        app.run()
    finally:
        wait_for_threads(3)
    return app.return_code or 0
