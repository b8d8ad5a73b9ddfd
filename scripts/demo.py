#!/usr/bin/env python3
"""From a fresh clone to answered questions: installs askance into .venv and runs `askance demo`."""

import os
import subprocess
import sys

from _environment import prepare


def main() -> int:
    programs = prepare(".venv")
    status = subprocess.call([str(programs / "askance"), "demo", *sys.argv[1:]])
    if status == 0:
        activate = os.path.relpath(programs / "activate")
        command = activate if os.name == "nt" else f"source {activate}"
        print(f"\nTo put `askance` on your PATH first:\n  {command}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
