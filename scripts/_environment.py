"""Makes a virtual environment with this checkout installed in it. Standard library only."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def prepare(name: str, extras: str = "") -> Path:
    """Returns the environment's folder of programs. Installs again only if pyproject.toml has changed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"askance needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    folder = ROOT / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    stamp = folder / "installed-from.txt"
    wanted = f"{ROOT}\n{extras}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return programs

    print(f"Installing askance into {folder} ...", file=sys.stderr, flush=True)
    if not shutil.which("pip", path=programs) and subprocess.call(
        [sys.executable, "-m", "venv", str(folder)]
    ):
        sys.exit("Cannot make a virtual environment. On Debian or Ubuntu, install python3-venv.")
    install = [str(programs / "python"), "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    install.append("--no-compile")  # Python compiles what is imported, which is a small part of it
    done = subprocess.run(install, cwd=ROOT, stderr=subprocess.PIPE, text=True, errors="replace", check=False)
    if done.returncode:
        sys.exit(f"{done.stderr[-3000:]}\nThe install failed. Check the connection and run this again.")
    stamp.write_bytes(wanted)
    return programs
