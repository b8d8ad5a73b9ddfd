"""OpenAI's chat completions and Anthropic's messages, both streamed as server-sent events."""

import codecs
import re
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from askance._egress.policy import Endpoint

_ANTHROPIC_VERSION = "2023-06-01"
_LINE_END = re.compile(r"\r\n|\n|\r(?!\Z)")  # a last CR may be half of a CRLF


class BadReplyError(Exception):
    """Its message is ours, and never the server's, which might repeat a key."""


class _Delta(Struct):
    content: str | None = None  # OpenAI's
    text: str | None = None  # Anthropic's


class _Choice(Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Event(Struct):
    choices: list[_Choice] | None = None  # OpenAI's
    type: str | None = None  # Anthropic's, with `delta`
    delta: _Delta | None = None
    error: object = None


def url_of(endpoint: Endpoint) -> str:
    base = endpoint.url.rstrip("/")
    return (
        f"{base}/chat/completions" if endpoint.api == "openai" else f"{base.removesuffix('/v1')}/v1/messages"
    )


def headers_of(endpoint: Endpoint, key: str | None) -> dict[str, str]:
    headers = {
        "accept": "text/event-stream",
        "accept-encoding": "identity",
        "content-type": "application/json",
        "user-agent": "askance",
    }
    if endpoint.api == "openai":
        return headers | ({"authorization": f"Bearer {key}"} if key else {})
    return headers | {"anthropic-version": _ANTHROPIC_VERSION} | ({"x-api-key": key} if key else {})


def body_of(endpoint: Endpoint, instruction: str, message: str) -> bytes:
    asked, most = {"role": "user", "content": message}, endpoint.reply_tokens
    rest = (
        {"max_completion_tokens": most, "messages": [{"role": "system", "content": instruction}, asked]}
        if endpoint.api == "openai"
        else {"max_tokens": most, "system": instruction, "messages": [asked]}
    )
    return msgspec.json.encode({"model": endpoint.model, "stream": True, **rest})


def text_of(stream: Iterable[bytes]) -> str:
    """The whole reply, in either protocol. One that stops short is no reply."""
    parts, is_finished = list[str](), False
    for data in _events(stream):
        if data == "[DONE]":
            return "".join(parts)
        try:
            event = msgspec.json.decode(data, type=_Event)
        except (msgspec.MsgspecError, RecursionError):
            raise BadReplyError("its reply was not the JSON of its protocol") from None
        if event.error:
            raise BadReplyError("it reported an error in the middle of its reply")
        if event.type == "message_stop":
            return "".join(parts)
        if event.type == "content_block_delta" and event.delta:
            parts.append(event.delta.text or "")
        for choice in (event.choices or [])[:1]:
            parts.append((choice.delta.content if choice.delta else None) or "")
            is_finished |= choice.finish_reason is not None
    if not is_finished:
        raise BadReplyError("its reply was cut off, or was no stream of events")
    return "".join(parts)


def _events(stream: Iterable[bytes]) -> Iterator[str]:
    """The data of each. Names, ids and comments add nothing to it."""
    rest, data = "", list[str]()
    for text in codecs.iterdecode(stream, "utf-8-sig", errors="replace"):
        *lines, rest = _LINE_END.split(rest + text)
        for line in lines:
            if line.startswith("data:"):
                data.append(line[len("data:") :].removeprefix(" "))
            elif not line and data:
                yield "\n".join(data)
                data = []
