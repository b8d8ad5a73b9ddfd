"""The daemon's named tokens, each kept only as a hash. This is a stored format: see docs/daemon.md."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import msgspec
from filelock import FileLock

from askance._audit_values import Token
from askance._errors import InputError, SetupError
from askance._files import replacing
from askance._label_rules import checked_label
from askance._store.chain import moment
from askance._store.journal import Journal

FILE, FORMAT = "tokens.json", 1

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}")
_WAIT = 10  # seconds


class _AnyFile(msgspec.Struct):
    format: int


class _File(_AnyFile):
    tokens: dict[str, Token]  # by the SHA-256 of the secret, which is too random to need a slow hash


class Tokens:
    def __init__(self, folder: Path, journal: Journal) -> None:
        self._path, self._journal = folder / FILE, journal

    def all(self) -> list[Token]:
        return list(self._read().values())

    def with_secret(self, secret: str) -> Token | None:
        """The file is read each time, so that a revocation holds at once."""
        given = _hashed(secret)
        return next((token for kept, token in self._read().items() if hmac.compare_digest(kept, given)), None)

    def create(self, name: str, labels: Iterable[str], *, write: bool) -> str:
        """Returns the secret. A token that cannot be put on the record is not made."""
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a token.\nUse up to 64 letters and digits, with any of . _ @ - inside."
            )
        seen = tuple(sorted(set(map(checked_label, [labels] if isinstance(labels, str) else labels))))
        token = Token(name=name, labels=seen, write=write, created=moment())
        secret = f"askance_{secrets.token_urlsafe(32)}"
        with self._changing() as tokens:
            if any(each.name.lower() == name.lower() for each in tokens.values()):
                raise InputError(f"There is already a token {name!r}.\nRevoke it, or choose another name.")
            self._journal.commit("token", {"command": "create", **asdict(token)})
            tokens[_hashed(secret)] = token
        return secret

    def revoke(self, name: str) -> None:
        if name not in (each.name for each in self.all()):  # before the lock, which would create the library
            raise InputError(f"There is no token {name!r}.\nSee the names with `askance token list`.")
        with self._changing() as tokens:
            for kept in [kept for kept, token in tokens.items() if token.name == name]:
                del tokens[kept]

    def _read(self) -> dict[str, Token]:
        try:
            if msgspec.json.decode(data := self._path.read_bytes(), type=_AnyFile).format > FORMAT:
                raise SetupError(f"{self._path} was written by a newer askance.\nUpgrade askance to use it.")
            return msgspec.json.decode(data, type=_File).tokens
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, msgspec.MsgspecError) as error:
            raise SetupError(
                f"Cannot read the named tokens in {self._path}.\n"
                "Check its permissions, restore it, or delete it and create them again."
            ) from error

    @contextmanager
    def _changing(self) -> Iterator[dict[str, Token]]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._path.with_suffix(".lock"), timeout=_WAIT):
                yield (tokens := self._read())
                with replacing(self._path) as draft:
                    draft.write_bytes(msgspec.json.encode(_File(FORMAT, tokens)))
        except OSError as error:
            raise SetupError(
                f"Cannot write {self._path}: {error}.\nCheck its permissions and free space."
            ) from error


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
