"""The greeting and the page of keys."""

from textual.content import Content

from askance_tui._app.backend import Backend
from askance_tui._app.words import MUTED, lines, text

KEYS = {
    "Everywhere": {
        "F2 F3 F4 F5": "Ask, Documents, Graph, Audit",
        "Esc": "Cancel, close, go back, or stop indexing",
        "Ctrl+P": "Every command, by name",
        "Ctrl+Q": "Quit. Indexing can be finished later",
    },
    "Ask": {
        "Enter": "Ask, follow up, or pick the reply that is lit",
        "↑ ↓": "Choose a reply, or an earlier answer",
        "Tab, Shift+Tab": "Show the source; step through the citations",
        "Shift+↑ ↓, PgUp PgDn": "Scroll the source; scroll the conversation",
        "Ctrl+Y, Ctrl+O": "Copy the answer with its source; open the file",
        "Ctrl+R, Ctrl+X": "Mark it right or wrong. Again, to undo",
        "Ctrl+N": "Tick off a procedure's steps",
        "Ctrl+T": "What each stage did",
        "Ctrl+S": "Have the answer written, if the policy allows",
        "Ctrl+L": "A new conversation",
    },
    "Documents": {
        "A, D, L": "Add; remove; label",
        "Space, *, /": "Select one; select all that are listed; filter",
        "Enter, S, O": "Read its text; read one section; open the file",
        "U": "Finish indexing that was stopped",
    },
    "Graph": {
        "Type, Tab": "Search for a name; go between the lists",
        "Enter, Backspace": "Go to a neighbour; go back",
    },
    "Audit": {"V, P, Tab": "Verify the chain; read the policy; scroll a record"},
}


def keys_page() -> Content:
    width = 2 + max(len(key) for group in KEYS.values() for key in group)
    parts: list[Content | str] = []
    for heading, group in KEYS.items():
        rows = (text(key.ljust(width), "$text-accent") + text(use) for key, use in group.items())
        parts += ["", text(heading, "bold"), *rows]
    return lines(*parts[1:])


def greeting(backend: Backend) -> Content:
    if backend.is_empty:
        now = [text("The library is empty. ") + text("Press Enter to add documents.", "bold $text-accent")]
    else:
        now = [
            text("Type a question below, and press Enter."),
            text("An answer comes with its source. If the documents do not say, nor will I.", MUTED),
        ]
    problems = backend.status.problems if backend.status and not backend.chores.count else ()
    return lines(
        text("askance", "bold $text-accent") + text("  answers from your documents, on this machine", MUTED),
        "",
        *now,
        *(text(f"\n{problem}", "$text-warning") for problem in problems),
    )
