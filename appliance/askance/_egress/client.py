"""One attempt at one request. No other network client sees a library's text, and only the door calls it."""

import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from askance._egress.policy import Endpoint
from askance._egress.protocols import BadReplyError, text_of, url_of

_WORTH_A_RETRY = (408, 429, 500, 502, 503, 504, 529)
_LONGEST_CONNECT = 10  # seconds
_TIMEOUTS_TO_A_REPLY = 10
_LARGEST_REPLY, _LONGEST_TOKEN = 4 * 2**20, 32  # bytes of the stream; characters of its text
_HINTS = {401: "; check the key", 403: "; check the key", 404: "; check the `url` and the `model`"}


@dataclass(frozen=True, kw_only=True)
class Result:
    """A reply or a failure. `retry_after` is in seconds, and None if trying again is no use."""

    text: str = ""
    failure: str | None = None
    status: int | None = None
    retry_after: float | None = None


def attempt(endpoint: Endpoint, headers: Mapping[str, str], body: bytes) -> Result:
    silence = endpoint.timeout_seconds
    try:
        with (
            httpx.Client(
                verify=ssl.create_default_context(cafile=endpoint.ca_file) if endpoint.ca_file else True,
                trust_env=False,  # no proxy, .netrc or certificate that the policy does not name
                follow_redirects=False,
                timeout=httpx.Timeout(silence, connect=min(silence, _LONGEST_CONNECT)),
            ) as client,
            client.stream("POST", url_of(endpoint), headers=headers, content=body) as response,
        ):
            if (status := response.status_code) == httpx.codes.OK:
                return _reply(text_of(_bounded(response, _TIMEOUTS_TO_A_REPLY * silence)), endpoint)
            hint = ", and redirects are not followed" if response.is_redirect else _HINTS.get(status, "")
            return Result(
                failure=f"it answered with status {status}{hint}",
                status=status,
                retry_after=_wait(response.headers.get("retry-after", ""))
                if status in _WORTH_A_RETRY
                else None,
            )
    except BadReplyError as error:
        return Result(failure=str(error), status=httpx.codes.OK)
    except httpx.ConnectError as error:
        return Result(failure=f"it could not be reached ({error})")
    except httpx.TimeoutException:
        return Result(failure="it was silent for too long")
    except httpx.HTTPError:  # whose message may quote a header
        return Result(failure="the connection broke")
    except (OSError, ValueError, httpx.InvalidURL):
        return Result(failure="its `url` or `ca_file` cannot be used")


def _reply(text: str, endpoint: Endpoint) -> Result:
    if len(text) > _LONGEST_TOKEN * endpoint.reply_tokens:
        raise BadReplyError("its reply went on for too long")
    return Result(text=text, status=httpx.codes.OK)


def _bounded(response: httpx.Response, seconds: float) -> Iterator[bytes]:
    deadline = time.monotonic() + seconds
    for data in response.iter_raw():
        if response.num_bytes_downloaded > _LARGEST_REPLY or time.monotonic() > deadline:
            raise BadReplyError("its reply went on for too long")
        yield data


def _wait(retry_after: str) -> float:
    """The header has seconds or a date."""
    with suppress(ValueError):
        return max(0, float(retry_after))
    with suppress(ValueError, TypeError, OverflowError):
        return max(0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    return 0
