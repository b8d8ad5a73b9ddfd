#!/usr/bin/env python3
"""Verifies this askance bundle and installs it. It needs no network, compiler or root."""

# No other file of the bundle runs before every hash has matched, so the checks all stand here.
# The syntax is that of Python 3.6, so that an old system Python can say that it is too old.

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"askance needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    # Or a stray json.py beside this file would run, instead of being refused.
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(os.path.realpath(__file__))]  # noqa: PTH120

import argparse
import hashlib
import json
import platform
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Any

FORMAT = 1
HASHES, SIGNATURE, DESCRIPTION = "SHA256SUMS", "SHA256SUMS.sig", "bundle.json"
WHEELS, PACKS, LIBRARY = "wheels", "packs", "library.zip"

ONLY_HASHES = "That rules out damage, but not forgery: whoever can alter a file can alter its hash."
_OWN_CHECK = (
    "The signature matches your key, by the bundle's own check, which a forger could have replaced.\n"
    "For proof, check it with a program that you already trust: see docs/air-gap.md."
)
_COPY_AGAIN = "Nothing was changed. Remove what is extra, or copy the bundle again."
_DESCRIBED = ("version", "wheel", "pack", "extras", "platform", "python", "system", "machine", "oldest")
_MOST_NAMED = 20
_MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}
_SIGNATURE_WHEELS = ("cryptography-", "cffi-")
_CHECK_SIGNATURE = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_pem_public_key
key, signature, hashes = (pathlib.Path(name).read_bytes() for name in sys.argv[2:])
try:
    load_pem_public_key(key).verify(signature, hashes)
except InvalidSignature:
    sys.exit("the signature was not made with that key, or the list of hashes has changed since")
except (AttributeError, TypeError, UnsupportedAlgorithm, ValueError):
    sys.exit("that is no Ed25519 public key in PEM form")
"""


class RefusalError(Exception):
    """The bundle is not what it should be, or not for this machine."""


def hashes_in(bundle: Path) -> dict[str, str | None]:
    """By name. A link, a device or a pipe has none."""
    found: dict[str, str | None] = {}
    for path in sorted(bundle.rglob("*")):
        name = path.relative_to(bundle).as_posix()
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            found[name] = None
        elif path.is_file() and name not in (HASHES, SIGNATURE):
            with path.open("rb") as file:
                found[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return found


def check_files(bundle: Path) -> dict[str, Any]:
    """Returns the bundle's description, with `sha256`, the hash of its list of hashes."""
    if not (bundle / HASHES).is_file():
        raise RefusalError(f"{HASHES} is missing from {bundle}.\nCopy the whole bundle again.")
    hashes = (bundle / HASHES).read_bytes()
    lines = [
        re.fullmatch(r"([0-9a-f]{64})  (.+)", line) for line in hashes.decode(errors="replace").splitlines()
    ]
    listed = {line[2]: line[1] for line in lines if line}
    if len(listed) != len(lines) or DESCRIPTION not in listed:
        raise RefusalError(f"{HASHES} in {bundle} is damaged.\nCopy the whole bundle again.")
    found = hashes_in(bundle)
    faults = [
        f"  {name!a} is {'missing' if name not in found else 'altered' if name in listed else 'extra'}"
        for name in sorted({*listed, *found})
        if name not in listed or listed[name] != found.get(name)
    ]
    if faults:
        more = [f"  and {len(faults) - _MOST_NAMED} more"] if len(faults) > _MOST_NAMED else []
        heading = f"The bundle {bundle} does not match {HASHES}:"
        raise RefusalError("\n".join([heading, *faults[:_MOST_NAMED], *more, _COPY_AGAIN]))
    return {**_description_of(bundle), "sha256": hashlib.sha256(hashes).hexdigest()}


def _description_of(bundle: Path) -> dict[str, Any]:
    try:
        description = json.loads((bundle / DESCRIPTION).read_bytes())
        if description["format"] > FORMAT:
            raise RefusalError(f"{bundle} is from a newer askance.\nCheck it with openssl and sha256sum.")
        return {name: description[name] for name in _DESCRIBED}
    except (KeyError, TypeError, ValueError):
        raise RefusalError(f"{DESCRIPTION} in {bundle} is damaged.\nBuild the bundle again.") from None


def check_machine(wanted: dict[str, Any]) -> None:
    system, machine = platform.system(), platform.machine().lower()
    if system == "Windows":  # which runs an x64 Python on Arm too, and then names the Arm
        machine = sysconfig.get_platform().removeprefix("win-")
    machine = _MACHINES.get(machine, machine) if sys.maxsize > 2**32 else f"a 32-bit Python on {machine}"
    if (system, machine) != (wanted["system"], wanted["machine"]):
        raise RefusalError(
            f"This bundle is for {wanted['platform']}, and this is {system} with {machine}.\n"
            "Build one for this machine with `askance bundle build DIR --platform P`."
        )
    kind = "free-threaded " if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    python = f"{kind}{platform.python_implementation()} {sys.version_info[0]}.{sys.version_info[1]}"
    if python != f"CPython {wanted['python']}":
        raise RefusalError(
            f"This bundle is for CPython {wanted['python']}, and this is {python}.\n"
            f"Run it with python{wanted['python']}, or build one with `askance bundle build DIR --python V`."
        )
    if wanted["oldest"]:
        libc, libc_version = platform.libc_ver()
        needed, have = ("macOS", platform.mac_ver()[0]) if system == "Darwin" else ("glibc", libc_version)
        version = [int(part) for part in re.findall(r"\d+", have)]
        if version < wanted["oldest"] or (system == "Linux" and libc != "glibc"):
            raise RefusalError(
                f"This bundle needs {needed} {'.'.join(map(str, wanted['oldest']))} or later, which this "
                f"system lacks ({libc or needed} {have or 'not found'}).\nInstall it on a newer system."
            )


def check_signature(bundle: Path, key: Path, prefix: Path) -> None:
    """The standard library has no Ed25519, so this borrows the bundle's `cryptography`."""
    if not key.is_file():
        raise RefusalError(f"There is no key {key}.\nName the signer's public key, such as release.key.pub.")
    if not (bundle / SIGNATURE).is_file():
        raise RefusalError(f"The bundle is not signed: {SIGNATURE} is missing.\nAsk for a signed one.")
    # Hardened systems run nothing from /tmp.
    beside = next(folder for folder in (prefix, *prefix.parents) if folder.is_dir())
    with tempfile.TemporaryDirectory(prefix=".askance-", dir=beside) as scratch:
        for wheel in (bundle / WHEELS).iterdir():
            if wheel.name.startswith(_SIGNATURE_WHEELS):
                with zipfile.ZipFile(wheel) as archive:
                    archive.extractall(scratch)
        command = [sys.executable, "-I", "-S", "-c", _CHECK_SIGNATURE, scratch]
        files = [key, bundle / SIGNATURE, bundle / HASHES]
        done = subprocess.run([*command, *files], capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise RefusalError(
            f"{SIGNATURE} fails against {key}: {cause}.\nCheck the key, or get the bundle again."
        )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="To go back to the earlier version: python3 PREFIX/rollback.py"
    )
    parser.add_argument(
        "prefix", metavar="PREFIX", type=Path, help="the folder to install into, or to upgrade"
    )
    parser.add_argument("--key", type=Path, help="refuse a bundle that this public key's owner did not sign")
    arguments = parser.parse_args()
    bundle, prefix = Path(__file__).absolute().parent.resolve(), arguments.prefix.resolve()
    try:
        if prefix.is_relative_to(bundle):
            raise RefusalError(f"{prefix} lies inside the bundle.\nName a folder elsewhere.")
        description = check_files(bundle)
        check_machine(description)
        if arguments.key:
            check_signature(bundle, arguments.key, prefix)
    except RefusalError as refusal:
        print(f"Error: {refusal}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"Error: {error}.\nCheck the path, its permissions and the free disk space.", file=sys.stderr)
        return 3
    unchecked = "Its signature was not checked, for want of --key."
    signed = unchecked if (bundle / SIGNATURE).exists() else "It is not signed."
    print(f"Every file matches {HASHES}, whose own SHA-256 is {description['sha256']}.", file=sys.stderr)
    print(_OWN_CHECK if arguments.key else f"{ONLY_HASHES} {signed}", file=sys.stderr)

    sys.path.insert(0, str(bundle / WHEELS / description["wheel"]))
    from askance_packs.bundle._setup import set_up

    return set_up(bundle, description, prefix)


if __name__ == "__main__":
    sys.exit(main())
