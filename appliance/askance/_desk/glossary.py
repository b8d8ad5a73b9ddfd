"""A library's `glossary.txt`: on each line, what people type and what the documents say."""

import re
from pathlib import Path

from askance._formats.blocks import UnreadableError
from askance._formats.decode import decode
from askance._text.clean import clean, one_line
from askance._values import Listener, Notice

FILE = "glossary.txt"

_ENTRY = re.compile(r"(.{1,80}?)\s*[=:\t]\s*(\S.{0,160})")


def read_glossary(library: Path, listener: Listener) -> dict[str, str]:
    """A fault is reported, and keeps no question from being answered."""
    try:
        lines = clean(decode((library / FILE).read_bytes())[0]).split("\n")
    except FileNotFoundError:
        return {}
    except (OSError, UnreadableError):
        listener(
            Notice(text=f"The library's {FILE} cannot be read. Save it as UTF-8, and check its permissions.")
        )
        return {}
    entries = {
        at: _ENTRY.fullmatch(text)
        for at, line in enumerate(lines, 1)
        if (text := line.strip()) and text[0] != "#"
    }
    if faulty := next((at for at, entry in entries.items() if not entry), None):
        listener(
            Notice(text=f"Line {faulty} of the library's {FILE} is passed over. Write `term = meaning`.")
        )
    return {one_line(entry[1]): one_line(entry[2]) for entry in entries.values() if entry}
