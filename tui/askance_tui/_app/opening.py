"""Hands a document to the desktop's viewer, unless that could run it."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

# No script, web page or format that has macros.
_PASSIVE = """.bmp .csv .docx .eml .epub .jpeg .jpg .log .markdown .md .ods .odt .pdf .png .pptx .rst .text
    .tif .tiff .tsv .txt .webp .xlsx"""
_PROGRAM_MARKS = (b"#!", b"\x7fELF", b"MZ", b"[Desktop Entry]")  # some desktops go by these, not by the name


def open_in_viewer(document: str) -> str | None:
    """Gives the reason why it was not opened, if it was not."""
    path = Path(os.path.realpath(document))
    if not Path(document).is_absolute() or not path.is_file():
        return "It has no file of its own here"
    if path.suffix.lower() not in _PASSIVE.split() or _may_be_a_program(path):
        return "A file that could run as a program is never opened"
    if sys.platform == "win32":
        os.startfile(path)
        return None
    if not (opener := _opener()):
        return "There is no desktop to open it on"
    quiet = subprocess.DEVNULL
    viewer = subprocess.Popen([opener, path], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    threading.Thread(target=viewer.wait, daemon=True).start()
    return None


def _may_be_a_program(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(64).lstrip()
    return start.startswith(_PROGRAM_MARKS) or bool(path.stat().st_mode & 0o111)


def _opener() -> str | None:
    if sys.platform == "darwin":
        return None if "SSH_CONNECTION" in os.environ else shutil.which("open")
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return shutil.which("xdg-open") if has_display else None
