"""Switches PREFIX/bin/askance back to the version that it ran before. Run it again to undo that."""

# The installer uses this module, and leaves a copy as PREFIX/rollback.py. The launcher names both the
# current release and the one before, so one rename switches over and no crash can part the two.
# Later installers read that line, which makes it a stored format.

import argparse
import os
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

RELEASES = "releases"
_WINDOWS = os.name == "nt"
_NOTE = re.compile(r"^(?:#|@rem) askance release (\S+)(?: after (\S+))?$", re.MULTILINE)


class ReleaseError(Exception):
    """The prefix was left as it was."""


class InUse(NamedTuple):
    current: str | None
    previous: str | None


def quoted(path: Path) -> str:
    """For this system's shell."""
    return f'"{path}"' if _WINDOWS else shlex.quote(str(path))


def launcher_of(prefix: Path) -> Path:
    return prefix / "bin" / ("askance.cmd" if _WINDOWS else "askance")


def python_of(release: Path) -> Path:
    return release / ("Scripts/python.exe" if _WINDOWS else "bin/python")


def in_use(prefix: Path) -> InUse:
    launcher = launcher_of(prefix)
    if not os.path.lexists(launcher):
        return InUse(None, None)
    if not (note := launcher.is_file() and _NOTE.search(launcher.read_text("utf-8", "replace"))):
        raise ReleaseError(
            f"{launcher} was not put there by a bundle.\nMove it away, or name another folder."
        )
    return InUse(note[1], note[2])


def switch(prefix: Path, current: str, previous: str | None) -> None:
    note = f"askance release {current}{f' after {previous}' if previous else ''}"
    # -I keeps PYTHONPATH, the user's own packages and the working folder from shadowing what was verified.
    if _WINDOWS:
        script = f'@rem {note}\n@"{python_of(Path("%~dp0..", RELEASES, current))}" -I -m askance %*\n'
    else:
        python = quoted(python_of(prefix / RELEASES / current))
        script = f'#!/bin/sh\n# {note}\nexec {python} -I -m askance "$@"\n'
    launcher = launcher_of(prefix)
    launcher.parent.mkdir(exist_ok=True)
    draft = launcher.with_name(f".{launcher.name}.{os.getpid()}.draft")
    try:
        with draft.open("w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(script)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(0o755)
        draft.replace(launcher)
    finally:
        draft.unlink(missing_ok=True)


def roll_back(prefix: Path) -> str:
    current, previous = in_use(prefix)
    if not previous or not python_of(prefix / RELEASES / previous).exists():
        raise ReleaseError(f"{prefix} holds no earlier version.\nInstall the older bundle again.")
    switch(prefix, previous, current)
    return f"{launcher_of(prefix)} now runs {previous}, instead of {current}. Restart any daemon."


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    try:
        print(roll_back(Path(__file__).resolve().parent))
    except (ReleaseError, OSError) as error:
        sys.exit(f"Error: {error}")
