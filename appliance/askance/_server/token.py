"""The main token: `ASKANCE_TOKEN`, or else a file in the library that only its owner can read."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from askance._audit_values import Token
from askance._errors import InputError, SetupError

VARIABLE, FILE = "ASKANCE_TOKEN", "token"
MAIN = Token(name="(main token)", labels=(), write=True, created="")  # no other can have this name

_TOKEN = re.compile(r"[!-~]+")  # what a header can carry


def token_for(library: Path) -> tuple[str, str]:
    """The token, and where it is kept."""
    if token := os.environ.get(VARIABLE, "").strip():
        if not _TOKEN.fullmatch(token):
            raise InputError(f"{VARIABLE} cannot go in a header.\nUse printable ASCII, with no spaces.")
        return token, f"${VARIABLE}"
    path = library / FILE
    try:
        _create(path)
        is_shared = os.name == "posix" and path.stat().st_mode & 0o077
        token = path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError as error:
        raise SetupError(f"Cannot keep a token in {path}: {error.strerror}.\nSet {VARIABLE}.") from error
    if is_shared or not _TOKEN.fullmatch(token):
        fault = "is open to other users" if is_shared else "holds no token"
        raise SetupError(f"{path} {fault}.\nDelete it to get a new token.")
    return token, str(path)


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        suppress(FileExistsError),
        open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file,
    ):
        file.write(f"{secrets.token_urlsafe(32)}\n")
