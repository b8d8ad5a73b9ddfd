#!/usr/bin/env python3
"""Installs the development tools into .venv-check and runs every check. Arguments go to pytest."""

import os
import subprocess
import sys

from _environment import ROOT, prepare


def main() -> int:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start askance hundreds of times
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # or torch's idle threads spin on the other worker's core
    programs = prepare(".venv-check", "[dev,forge,mcp,ocr]")
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports"],
        ["cog", "--check", "-I", "scripts", "docs/commands.md"],  # with -r for --check, it mends the page
        ["pytest", "--numprocesses=2", *sys.argv[1:]],
    ]
    failed = []
    for program, *arguments in checks:
        name = " ".join([program, *arguments])
        print(f"\n== {name}", flush=True)
        if subprocess.call([str(programs / program), *arguments], cwd=ROOT):
            failed.append(name)
    print(f"\nFailed: {', '.join(failed)}" if failed else "\nAll checks passed.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
