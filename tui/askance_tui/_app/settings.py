"""Where questions are looked for, and how sure an answer must be."""

from collections import Counter
from pathlib import Path
from typing import Any

from textual.app import App

from askance_tui._app.backend import Backend
from askance_tui._app.dialogs import Choice
from askance_tui._app.threads import in_thread
from askance_tui._app.words import FAILURES, file_name, home_path, shortened
from askance_tui._text import counted

_MOST_LISTED = 500
_RISKS = {0.1: "fewer answers, and surer", None: "as usual", 0.25: "more answers", 0.4: "a best guess"}
_ABOUT_RISK = "The share of answers that may be wrong. Below that, the closest text is shown instead."


async def choose_scope(app: App[Any], backend: Backend) -> None:
    try:
        ids = [each.id for each in await in_thread(lambda _: backend.box.documents())]
    except FAILURES as error:
        backend.say(error, "error")
        return
    folders = Counter(str(Path(id_).parent) for id_ in ids if Path(id_).is_absolute())
    places = {"": "The whole library"}
    places |= {
        folder: f"{home_path(folder)}  ({counted(count, 'document')})"
        for folder, count in sorted(folders.items())
        if count < len(ids)
    }
    places |= {id_: file_name(id_) for id_ in ids[:_MOST_LISTED]}
    choice = Choice(
        "Look only in…", "Until you choose again.", *(shortened(each, 66) for each in places.values())
    )
    if (at := await app.push_screen_wait(choice)) is not None:
        backend.within = tuple(filter(None, [list(places)[at]]))


async def choose_risk(app: App[Any], backend: Backend) -> None:
    options = (f"{risk or backend.host.usual_risk:.0%}: {meaning}" for risk, meaning in _RISKS.items())
    if (at := await app.push_screen_wait(Choice("The risk", _ABOUT_RISK, *options))) is not None:
        backend.risk = list(_RISKS)[at] or backend.host.usual_risk
