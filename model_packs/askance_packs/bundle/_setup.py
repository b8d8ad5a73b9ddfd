"""Makes a release from a verified bundle, beside any others, and switches to it once it has answered."""

import itertools
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib import resources
from pathlib import Path
from typing import Any

from askance_packs.bundle._releases import (
    RELEASES,
    ReleaseError,
    in_use,
    launcher_of,
    python_of,
    quoted,
    switch,
)
from askance_packs.bundle.install import LIBRARY, WHEELS

_SHARED = "share/askance"  # askance._places looks for the pack here
_SITE = "import sysconfig; print(sysconfig.get_path('purelib'))"


def set_up(bundle: Path, description: dict[str, Any], prefix: Path) -> int:
    os.umask(0o022)  # the daemon's user must read what root installs
    try:
        release = _install(bundle, description, prefix)
    except ReleaseError as error:
        _say(f"Error: {error}")
        return 3
    except OSError as error:
        _say(f"Error: {error}.\nCheck the path, its permissions and the free disk space.")
        return 3
    except KeyboardInterrupt:
        _say("Interrupted.")
        return 130
    print(f"askance {description['version']} is ready: {launcher_of(prefix)}")
    current, previous = in_use(prefix)
    if previous:
        print(
            f"Restart any daemon. To go back to {previous}, run {quoted(prefix / 'rollback.py')} with Python."
        )
    if (bundle / LIBRARY).exists():
        print(
            f"To take in the bundled library: {quoted(launcher_of(prefix))} import {quoted(bundle / LIBRARY)}"
        )
    for other in sorted(release.parent.iterdir()):
        if other.name not in (current, previous):  # not deleted here, as a daemon may still run from it
            print(f"No longer needed, and yours to delete: {other}")
    return 0


def _install(bundle: Path, description: dict[str, Any], prefix: Path) -> Path:
    current, previous = in_use(prefix)
    name = f"{description['version']}-{description['sha256'][:8]}"
    release = _new_folder(prefix / RELEASES, name)
    try:
        _fill(release, bundle)
        _say("Running the self-test")
        _say(_run(release, "The self-test", "-m", "askance_packs.bundle._self_test"))
        rollback = resources.files("askance_packs.bundle").joinpath("_releases.py").read_bytes()
        (prefix / "rollback.py").write_bytes(rollback)
        if sync := shutil.which("sync"):  # or a power cut could leave the launcher pointing at empty files
            subprocess.run([sync, "-f", release], capture_output=True)
    except BaseException:
        shutil.rmtree(release, ignore_errors=True)
        raise
    is_repair = current is not None and current.startswith(name)
    switch(prefix, release.name, previous if is_repair else current)
    return release


def _new_folder(releases: Path, name: str) -> Path:
    """Never one that exists, so two installers at once, or a killed one, can harm nothing."""
    releases.mkdir(parents=True, exist_ok=True)
    folder, numbers = releases / name, itertools.count(2)
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = releases / f"{name}-{next(numbers)}"
        else:
            return folder


def _fill(release: Path, bundle: Path) -> None:
    _say(f"Installing into {release}")
    venv.create(release, with_pip=False, symlinks=os.name != "nt")  # Debian's Python comes without ensurepip
    site = Path(_run(release, "Starting Python", "-c", _SITE))
    for wheel in sorted((bundle / WHEELS).iterdir()):
        _unpack(wheel, site)
    # Not copytree, which would carry over the permissions of the stick. The library is not for all to read.
    for file in bundle.rglob("*"):
        name = file.relative_to(bundle)
        if file.is_file() and name.parts[0] not in (WHEELS, LIBRARY):
            (release / _SHARED / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, release / _SHARED / name)
    # A read-only system could not keep bytecode. Some wheels hold files that are not meant to compile.
    subprocess.run([python_of(release), "-I", "-m", "compileall", "-qq", "-j0", site], capture_output=True)


def _unpack(wheel: Path, site: Path) -> None:
    """Its modules and libraries. The scripts and headers of dependencies are of no use here."""
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            top, _, below = member.filename.partition("/")
            if top.endswith(".data"):
                scheme, _, member.filename = below.partition("/")
                if scheme not in ("purelib", "platlib") or not member.filename:
                    continue
            unpacked = Path(archive.extract(member, site))  # which keeps every path inside `site`
            if member.external_attr >> 16 & 0o111:
                unpacked.chmod(0o755)


def _run(release: Path, what: str, *arguments: str) -> str:
    # The operator's own settings would point the self-test at their library or another pack.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ASKANCE_")}
    command = [str(python_of(release)), "-I", "-X", "utf8", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        cause = "\n".join(done.stderr.splitlines()[-2:]) or f"it ended with status {done.returncode}"
        raise ReleaseError(f"{what} failed, so nothing was changed: {cause}")
    return done.stdout.strip()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
