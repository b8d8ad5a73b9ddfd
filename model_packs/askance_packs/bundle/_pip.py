"""Runs the user's own pip, so that their index, proxy, certificates and constraints all apply."""

import importlib.util
import json
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from askance._errors import SetupError
from askance_packs.bundle._targets import Target


def find_checkout() -> Path:
    """The one that is running, or that this askance was installed from, or else the working folder."""
    records = [found.read_text("direct_url.json") for found in distributions(name="askance")]
    origins = [Path(json.loads(record)["url"].removeprefix("file://")) for record in records if record]
    for folder in (Path(__file__).parents[3], *origins, Path.cwd()):
        if (folder / "packaging/askance.service").is_file() and (folder / "pyproject.toml").is_file():
            project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8")).get("project", {})
            if project.get("name") == "askance":
                return folder
    raise SetupError("A bundle is built from a checkout of askance.\nRun this command in one.")


def build_wheel(checkout: Path, folder: Path) -> Path:
    if complaint := _pip("wheel", "--no-deps", "--wheel-dir", str(folder), str(checkout)):
        raise SetupError(
            f"pip cannot build askance's wheel: {complaint}\nCheck pip's connection and settings."
        )
    (wheel,) = folder.glob("askance-*.whl")
    return wheel


def download(requirements: Iterable[str], target: Target, folder: Path) -> str | None:
    """The newest wheel for each, or pip's complaint. Not their dependencies: pip would evaluate
    the markers for the machine that it runs on, whatever `--platform` says."""
    options = [
        *(f"--platform={tag}" for tag in target.platform.tags),
        f"--python-version={target.python}",
        "--implementation=cp",
        f"--abi=cp{target.python.replace('.', '')}",
    ]
    return _pip("download", "--no-deps", "--only-binary=:all:", f"--dest={folder}", *options, *requirements)


def _pip(*arguments: str) -> str | None:
    if importlib.util.find_spec("pip"):
        program = [sys.executable, "-P", "-m", "pip"]
    elif other := shutil.which("pip3") or shutil.which("pip"):  # any will do, as the target is spelt out
        program = [other]
    else:
        raise SetupError("Building a bundle needs pip.\nInstall it, for instance with `python -m ensurepip`.")
    command = [*program, "--quiet", "--no-input", "--disable-pip-version-check", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if not done.returncode:
        return None
    lines = done.stderr.strip().splitlines() or [f"it ended with status {done.returncode}"]
    errors = [line.strip().removeprefix("ERROR: ") for line in lines if "ERROR: " in line] or lines
    unreachable = " (its index cannot be reached)" if "Retrying" in done.stderr else ""
    return f"{errors[-1].rstrip('.')}{unreachable}."
