"""One attempt at one request. No other network client sees a library's text. Only the gateway calls it."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import certifi
import httpx

from askance._egress.policy import Endpoint
from askance._egress.protocols import BadReplyError, hint_in, reply_of, url_of
from askance._runtime.cancellation import safe_point

_WORTH_A_RETRY = (408, 429, 500, 502, 503, 504, 529)
_LONGEST_CONNECT = 10  # seconds
_TIMEOUTS_TO_A_REPLY = 10
_LARGEST_REPLY, _LONGEST_TOKEN = 4 * 2**20, 32  # bytes of the stream; characters of its text
_LARGEST_EVENT = 512  # bytes around a token, which count too in the stream of a model that reasons at length
_HINTS = {
    401: "; check the key",
    403: "; check the key",
    404: "; check the `url` and the `model`",
    407: "; check `proxy_login_env`",
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """A reply or a failure. `retry_after` is in seconds, and None if trying again is no use.

    With both, the `text` is what came of a reply that was refused or not finished.
    """

    text: str | None = None
    failure: str | None = None
    status: int | None = None
    retry_after: float | None = None


def attempt(endpoint: Endpoint, headers: Mapping[str, str], body: bytes, proxy_login: str | None) -> Result:
    silence = endpoint.timeout_seconds
    try:
        with (
            httpx.Client(
                verify=(trust := _trust(endpoint.ca_file)),
                proxy=_proxy(endpoint.proxy, proxy_login, trust) if endpoint.proxy else None,
                trust_env=False,  # no proxy, .netrc or certificate that the policy does not name
                follow_redirects=False,
                timeout=httpx.Timeout(silence, connect=min(silence, _LONGEST_CONNECT)),
            ) as client,
            client.stream("POST", url_of(endpoint), headers=headers, content=body) as response,
        ):
            return (_reply if response.status_code == httpx.codes.OK else _rejection)(response, endpoint)
    except BadReplyError as error:
        return Result(failure=str(error), status=response.status_code)
    except httpx.ConnectError as error:
        return Result(
            failure=f"it{' or its `proxy`' if endpoint.proxy else ''} could not be reached ({error})"
        )
    except httpx.ProxyError:
        return Result(failure="the `proxy` would not connect to it; check that, and `proxy_login_env`")
    except httpx.TimeoutException:
        return Result(failure="it was silent for too long")
    except httpx.HTTPError:  # whose message may quote a header
        return Result(failure="the connection broke")
    except (OSError, ValueError, httpx.InvalidURL):
        return Result(failure="its `url` or `ca_file` cannot be used")


def _trust(ca_file: str | None) -> ssl.SSLContext:
    """The same on every Python.

    The default context would write its keys to $SSLKEYLOGFILE. From Python 3.13 it also refuses an authority
    that lacks an extension such as key usage, as many a private one does.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # which checks the chain and the host's name
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so that the file may hold an intermediate
    context.load_verify_locations(ca_file or certifi.where())
    return context


def _proxy(url: str, login: str | None, trust: ssl.SSLContext) -> httpx.Proxy:
    user, _, password = (login or "").partition(":")
    return httpx.Proxy(
        url, auth=(user, password) if login else None, ssl_context=trust if url.startswith("https") else None
    )


def _reply(response: httpx.Response, endpoint: Endpoint) -> Result:
    reply = reply_of(_bounded(response, endpoint))
    if len(reply.text) > _LONGEST_TOKEN * endpoint.reply_tokens:
        raise BadReplyError("its reply went on for too long")
    return Result(text=reply.text, failure=reply.shortfall, status=httpx.codes.OK)


def _rejection(response: httpx.Response, endpoint: Endpoint) -> Result:
    if (status := response.status_code) in (400, 422):
        hint = hint_in(b"".join(_bounded(response, endpoint)))
    else:
        hint = ", and redirects are not followed" if response.is_redirect else _HINTS.get(status, "")
    return Result(
        failure=f"it answered with status {status}{hint}",
        status=status,
        retry_after=_wait(response.headers.get("retry-after", "")) if status in _WORTH_A_RETRY else None,
    )


def _bounded(response: httpx.Response, endpoint: Endpoint) -> Iterator[bytes]:
    deadline = time.monotonic() + _TIMEOUTS_TO_A_REPLY * endpoint.timeout_seconds
    largest = max(_LARGEST_REPLY, _LARGEST_EVENT * endpoint.reply_tokens)
    for data in response.iter_raw():
        safe_point()  # hanging up is what stops the endpoint
        if response.num_bytes_downloaded > largest or time.monotonic() > deadline:
            raise BadReplyError("its reply went on for too long")
        yield data


def _wait(retry_after: str) -> float:
    """The header has seconds or a date."""
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError, TypeError, OverflowError):
        return max(0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    return 0
