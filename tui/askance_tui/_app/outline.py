"""A document's headings, each of which opens its section."""

from typing import Any

from textual.app import App

from askance_tui._app.backend import Backend
from askance_tui._app.dialogs import Choice, Page
from askance_tui._app.words import FAILURES, file_name, shortened, text


async def browse_sections(app: App[Any], backend: Backend, document: str) -> None:
    box = backend.box
    try:
        if not (paths := await backend.read(lambda why, _: box.outline(document, purpose=why))):
            backend.say(f"{file_name(document)} has no headings.")
            return
        options = ("  " * (len(path) - 1) + shortened(path[-1], 56) for path in paths)
        if (
            at := await app.push_screen_wait(Choice(file_name(document), "Read which section?", *options))
        ) is not None:
            name = " > ".join(paths[at])
            section = await backend.read(lambda why, _: box.show(document, section=name, purpose=why))
            app.push_screen(Page(shortened(paths[at][-1], 60), text(section)))
    except FAILURES as error:
        backend.say(error, "error")
