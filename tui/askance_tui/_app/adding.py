"""From nothing to a library: the pack, a folder, and its indexing."""

import shlex
from collections.abc import Callable
from pathlib import Path

from textual.app import App

from askance import AddReport
from askance_tui._app.backend import Backend
from askance_tui._app.dialogs import Choice
from askance_tui._app.host import PackOffer
from askance_tui._app.picker import Pick, Picker
from askance_tui._app.threads import in_thread
from askance_tui._app.words import FAILURES, file_name
from askance_tui._text import counted

_WELCOME = "Welcome to askance"
_PITCH = "askance answers questions from your documents, and shows where each answer stands."


class Adding:
    """`on_change` is called when the library or the pack may have changed."""

    def __init__(self, app: App[None], backend: Backend, on_change: Callable[[], object]) -> None:
        self._app, self._backend, self._on_change = app, backend, on_change
        self._unfinished: list[Pick] = []

    @property
    def has_unfinished(self) -> bool:
        return not self._backend.chores.count and (bool(self._unfinished) or self._backend.is_unfinished)

    @property
    def parting_words(self) -> str | None:
        calls = [
            shlex.join(["askance", "add", str(pick.path), *(["--label", pick.label] if pick.label else [])])
            for pick in self._unfinished
        ]
        return "\n  ".join(["Indexing is unfinished. To go on:", *calls]) if calls else None

    async def has_pack(self) -> bool:
        """Or soon will: it is offered if it is missing, and built while the user goes on."""
        if self._backend.is_building or not (
            offer := await in_thread(lambda _: self._backend.host.pack_offer())
        ):
            return True
        message = (
            f"{_PITCH}\n\nIt needs a pack of small models, built once from {offer.megabytes:,} MB of "
            "downloads. After that it works with the network off.\n\n"
            "No network here? Bring a pack with `askance pack import FILE`."
        )
        choice = Choice(_WELCOME, message, f"Download and build the {offer.name} pack", "Not now")
        if await self._app.push_screen_wait(choice) != 0:
            return False
        self._backend.is_building = True
        self._app.run_worker(self._build(offer), group="chores")
        return True

    async def first_pick(self) -> Pick | None:
        opening = "The pack is being built meanwhile." if self._backend.is_building else _PITCH
        message = f"{opening}\n\nWhich documents? PDF, Word, Excel, mail, web pages, text and more are read."
        options = ("Pick a folder", "Try a small sample first", "Not now")
        while (choice := await self._app.push_screen_wait(Choice(_WELCOME, message, *options))) == 0:
            if pick := await self._app.push_screen_wait(Picker()):
                return pick
        return Pick(self._backend.host.sample, None) if choice == 1 else None

    async def add(self, pick: Pick | None) -> bool:
        """Without a pick, finishes what the library holds. False if it failed."""
        box, paths, label = self._backend.box, [pick.path] if pick else [], pick.label if pick else None
        title = f"Adding {file_name(str(pick.path))}" if pick else "Finishing the index"
        if pick and pick not in self._unfinished:
            self._unfinished.append(pick)
        try:
            report = await self._backend.chores.do(
                title, lambda hear: box.add(*paths, label=label, on_event=hear)
            )
        except FAILURES as error:
            self._backend.say(error, "error")
            report = None
        finally:
            self._on_change()
        self._unfinished = [each for each in self._unfinished if each != pick]
        if report:
            self._tell(report, paths)
        return report is not None

    async def finish(self) -> None:
        picks: list[Pick | None] = [*self._unfinished]
        for pick in picks or [None]:
            await self.add(pick)

    async def _build(self, offer: PackOffer) -> None:
        try:
            await self._backend.chores.do(f"Building the {offer.name} pack", offer.build)
        except FAILURES as error:
            self._backend.say(error, "error")
        finally:
            self._backend.is_building = False
            self._on_change()

    def _tell(self, report: AddReport, paths: list[Path]) -> None:
        backend = self._backend
        for known, new in ((backend.skipped, report.skipped), (backend.warnings, report.warnings)):
            known[:] = [*new, *(old for old in known if not any(map(Path(old.path).is_relative_to, paths)))]
        counts = {name: getattr(report, name) for name in ("added", "updated", "unchanged", "removed")}
        done = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        if done or not paths:
            backend.say(f"Indexing is finished{': ' * bool(done)}{done}.")
        elif not report.skipped:
            backend.say("No document was found there.", "warning")
        if report.skipped:
            backend.say(f"{counted(len(report.skipped), 'file')} could not be read. F3 says why.", "warning")
