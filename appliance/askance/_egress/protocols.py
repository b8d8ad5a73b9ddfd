"""OpenAI's chat completions and Anthropic's messages, both streamed as server-sent events."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec
from msgspec import Struct

from askance._egress.policy import Endpoint

_ANTHROPIC_VERSION = "2023-06-01"
# Their reasoning models refuse `max_tokens`. Mistral refuses the newer name, and Ollama ignores it.
_WITH_THE_NEWER_FIELD = (".openai.com", ".openai.azure.com", ".cognitiveservices.azure.com")
_LINE_END = re.compile(r"\r\n|\n|\r(?!\Z)")  # a last CR may be half of a CRLF
# A chat template may have written the opening tag itself, and a reply that is cut lacks the closing one.
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)

_REFUSED = "it refused to answer"
_OUT_OF_TOKENS = ("length", "max_tokens")
_UNFINISHED = {
    **dict.fromkeys(_OUT_OF_TOKENS, "its reply was cut off at the limit; raise `reply_tokens`"),
    **dict.fromkeys(
        ("model_length", "model_context_window_exceeded"), "its reply was cut off where its context ends"
    ),
    **dict.fromkeys(("tool_calls", "tool_use", "pause_turn"), "it broke off to use a tool"),
    "content_filter": "its content filter stopped the reply",
    "refusal": _REFUSED,
    "error": "it reported an error in the middle of its reply",
}


class BadReplyError(Exception):
    """Its message is ours, and never the server's, which might repeat a key."""


class _Part(Struct):
    type: str | None = None
    text: str | None = None


class _Delta(_Part):
    """Anthropic's has a `text` or a `stop_reason`. Reasoning comes in other fields, which are not read."""

    stop_reason: str | None = None
    content: str | list[_Part] | None = None  # a list from Mistral's reasoning models
    refusal: str | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Event(Struct):
    choices: list[_Choice] | None = None  # OpenAI's
    type: str | None = None  # Anthropic's, with `delta`
    delta: _Delta | None = None
    error: object = None


@dataclass
class Reply:
    """`ending` is the server's reason for stopping."""

    parts: list[str] = field(default_factory=list)
    ending: str | None = None
    has_refused: bool = False

    @property
    def text(self) -> str:
        whole = "".join(self.parts)
        return _THOUGHTS.sub("", whole).strip() if "think>" in whole else whole

    @property
    def shortfall(self) -> str | None:
        """Why the text is no whole answer, if it is none."""
        if self.has_refused:
            return _REFUSED
        # OpenAI shows nothing of its reasoning, so only the lack of any other text tells.
        if self.ending in _OUT_OF_TOKENS and not self.text.strip():
            return "it spent all of `reply_tokens` on reasoning; raise that"
        return _UNFINISHED.get(self.ending or "")

    def take(self, delta: _Delta | None, ending: str | None = None) -> None:
        if delta:
            if isinstance(delta.content, list):
                self.parts += [part.text or "" for part in delta.content if part.type == "text"]
            else:
                self.parts.append(delta.content or delta.text or "")
            self.has_refused |= bool(delta.refusal)
        self.ending = ending or (delta.stop_reason if delta else None) or self.ending


def url_of(endpoint: Endpoint) -> str:
    base, mark, query = endpoint.url.partition("?")
    if endpoint.api == "openai":
        return f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"
    return f"{base.rstrip('/').removesuffix('/v1')}/v1/messages{mark}{query}"


def headers_of(endpoint: Endpoint, key: str | None) -> dict[str, str]:
    headers = {
        "accept": "text/event-stream",
        "accept-encoding": "identity",
        "content-type": "application/json",
        "user-agent": "askance",
    }
    if endpoint.api == "anthropic":
        return headers | {"anthropic-version": _ANTHROPIC_VERSION} | ({"x-api-key": key} if key else {})
    if not key:
        return headers
    is_azure = "?api-version=" in endpoint.url
    return headers | ({"api-key": key} if is_azure else {"authorization": f"Bearer {key}"})


def body_of(endpoint: Endpoint, instruction: str, message: str) -> bytes:
    asked, most = {"role": "user", "content": message}, endpoint.reply_tokens
    if endpoint.api == "openai":
        usual = "max_completion_tokens" if endpoint.host.endswith(_WITH_THE_NEWER_FIELD) else "max_tokens"
        messages = [{"role": "system", "content": instruction}, asked]
        rest = {endpoint.reply_tokens_field or usual: most, "messages": messages}
    else:
        rest = {"max_tokens": most, "system": instruction, "messages": [asked]}
    return msgspec.json.encode({"model": endpoint.model, "stream": True, **rest})


def reply_of(stream: Iterable[bytes]) -> Reply:
    """In either protocol. A stream that stops short is no reply."""
    reply = Reply()
    for data in _events(stream):
        if data == "[DONE]":
            return reply
        try:
            event = msgspec.json.decode(data, type=_Event)
        except (msgspec.MsgspecError, RecursionError):
            raise BadReplyError("its reply was not the JSON of its protocol") from None
        if event.error:
            raise BadReplyError(_UNFINISHED["error"])
        if event.type == "message_stop":
            return reply
        reply.take(event.delta)
        for choice in (event.choices or [])[:1]:
            reply.take(choice.delta, choice.finish_reason)
    if not reply.ending:
        raise BadReplyError("its reply was cut off, or was no stream of events")
    return reply


def hint_in(rejection: bytes) -> str:
    """What the body of a status 400 or 422 points at, in our own words."""
    if b'"content_filter"' in rejection:
        return ", as its content filter stopped the request"
    if b"max_tokens" in rejection or b"max_completion_tokens" in rejection:
        return "; check `reply_tokens` and `reply_tokens_field`"
    return ""


def _events(stream: Iterable[bytes]) -> Iterator[str]:
    """The data of each. httpx-sse reads the response itself, which would pass by the client's limits."""
    rest, data = "", list[str]()
    for text in codecs.iterdecode(stream, "utf-8-sig", errors="replace"):
        *lines, rest = _LINE_END.split(rest + text)
        for line in lines:
            if line.startswith("data:"):
                data.append(line[len("data:") :].removeprefix(" "))
            elif not line and data:
                yield "\n".join(data)
                data = []
