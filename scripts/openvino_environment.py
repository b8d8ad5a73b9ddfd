#!/usr/bin/env python3
"""Installs this checkout with onnxruntime-openvino, which replaces onnxruntime, in an environment of its own.

It needs a network, Linux or Windows on x86-64, and about 600 MB. The tests then use it as a second provider.
"""

import argparse
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from _environment import ROOT

PACKAGE = "onnxruntime-openvino==1.24.1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / ".venv-openvino")
    folder = parser.parse_args().folder.resolve()
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    others = [each for each in project["dependencies"] if not each.startswith("onnxruntime")]
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = [str(programs / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*install, PACKAGE, *others], check=True)
    subprocess.run([*install, "--no-deps", "--editable", ROOT], check=True)
    print(f"Try it with: ASKANCE_PROVIDER=openvino {programs / 'askance'} doctor --pack standard-static")


if __name__ == "__main__":
    main()
