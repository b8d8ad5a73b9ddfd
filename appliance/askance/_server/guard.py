"""What every request passes: the host, the token and the limit on its body, then the metrics and the log."""

import asyncio
import hmac
import os
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from askance._audit_values import Token
from askance._errors import InputError, SetupError
from askance._log import log
from askance._server.lanes import StoppingError
from askance._server.metrics import Metrics
from askance._server.shapes import error_reply

HEALTH, DOCUMENTS = "/healthz", "/v1/documents"
METHODS = ("GET", "POST", "DELETE")
LARGEST_BODY, LARGEST_UPLOAD = 2**20, 100 * 2**20
LONGEST_SILENCE = 60  # seconds, within a body

_LOOPBACK = re.compile(r"(?:localhost\.?|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?", re.IGNORECASE)
_POLLED = (HEALTH, "/metrics")  # not worth a line each time
_CLIENT_LEFT = 499  # as proxies log it
VARIABLE, FILE = "ASKANCE_TOKEN", "token"
MAIN = Token(name="(main token)", labels=(), write=True, created="")  # no other can have this name

_TOKEN = re.compile(r"[!-~]+")  # what a header can carry


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str
    named_token: Callable[[str], Token | None]
    metrics: Metrics
    is_local: bool  # on loopback, with no certificate to vouch for its name

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), None

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            self._require_host(scope)
            if scope["path"] != HEALTH:
                scope.setdefault("state", {})["token"] = self._token_of(scope)
            await self.app(scope, _limited(scope, receive), noting_status)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:  # by uvicorn, which is stopping and would reply 500
            if status is None:
                await error_reply(StoppingError())(scope, receive, noting_status)
        except Exception as error:  # noqa: BLE001  (uvicorn would log its message)
            reply = error_reply(error)
            if status is None:
                await reply(scope, receive, noting_status)
        finally:
            self._note(scope, status or _CLIENT_LEFT, time.perf_counter() - began)

    def _require_host(self, scope: Scope) -> None:
        """A web page can point a name of its own at loopback, and then read the replies."""
        if self.is_local and not _LOOPBACK.fullmatch(Headers(scope=scope).get("host", "localhost")):
            raise HTTPException(403, "The header `Host` names another machine. Use 127.0.0.1 or localhost.")

    def _token_of(self, scope: Scope) -> Token:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if hmac.compare_digest(given.strip().encode(), self.token.encode()):
                return MAIN
            if token := self.named_token(given.strip()):
                return token
        message = "The token is missing or wrong. Send the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        """Nothing that the client wrote: a path may hold a document's name, and a query a purpose."""
        route = getattr(scope.get("route"), "path_format", "-")
        self.metrics.count_request(route, status, seconds)
        if route not in _POLLED:
            method = scope["method"] if scope["method"] in METHODS else "-"
            log.info("%s %s %d %.0f ms", method, route, status, 1000 * seconds)


def is_upload(scope: Scope) -> bool:
    kind = Headers(scope=scope).get("content-type", "")
    return scope["path"] == DOCUMENTS and kind.lower().startswith("multipart/form-data")


def _limited(scope: Scope, receive: Receive) -> Receive:
    """A body that says it is too large is refused unread, and any other as soon as it is."""
    largest, size, is_whole = LARGEST_UPLOAD if is_upload(scope) else LARGEST_BODY, 0, False
    too_large = HTTPException(413, f"The body is larger than {largest // 2**20} MB. Send less at once.")
    if int(Headers(scope=scope).get("content-length", 0)) > largest:
        raise too_large

    async def counting() -> Message:
        nonlocal size, is_whole
        try:
            async with asyncio.timeout(None if is_whole else LONGEST_SILENCE):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "The body stopped coming. Send it again.") from None
        is_whole = not message.get("more_body")
        if (size := size + len(message.get("body", b""))) > largest:
            raise too_large
        return message

    return counting


def token_for(library: Path) -> tuple[str, str]:
    """The main token and where it is kept: the variable, or a file that only its owner can read."""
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
