"""OpenAI's protocol, so that a chat tool can use the appliance as its model."""

import secrets
import time
from functools import partial
from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from msgspec import Struct
from starlette.exceptions import HTTPException

from askance._server import shapes
from askance._server.questions import event_stream, outcome_of, with_notices
from askance._server.service import CallersBox, TheService
from askance._server.shapes import Ask, body_of, described, event, json_reply
from askance._server.transcript import conversation, housekeeping_reply, message_for
from askance._values import Listener, Turn

MODEL = "askance"

_LISTED = {"id": MODEL, "object": "model", "created": 0, "owned_by": MODEL}
_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}  # nothing is generated here

router = APIRouter()


class Part(Struct):
    type: str
    text: str = ""


class Message(Struct):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        content = self.content or ""
        return content if isinstance(content, str) else " ".join(part.text for part in content)


class StreamOptions(Struct):
    include_usage: bool | None = None


class Chat(Struct):
    """Only the text of the user's and the assistant's messages is read. The last four are as for /v1/ask."""

    messages: list[Message]
    model: str = MODEL
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    within: list[str] | None = None
    purpose: str | None = None
    escalate: bool | None = None
    approve: str | None = None


class Choice(Struct):
    index: int
    message: Message
    finish_reason: Literal["stop"]


class Completion(Struct):
    id: str
    object: Literal["chat.completion"]
    created: int
    model: str
    choices: list[Choice]
    usage: dict[str, int]
    askance: shapes.Outcome | None


class Model(Struct):
    id: str
    object: Literal["model"]
    created: int
    owned_by: str


class Models(Struct):
    object: Literal["list"]
    data: list[Model]


@router.get("/v1/models", openapi_extra=described(gives=Models))
async def list_models() -> Response:
    return json_reply({"object": "list", "data": [_LISTED]})


@router.get(f"/v1/models/{MODEL}", openapi_extra=described(gives=Model))
async def model() -> Response:
    return json_reply(_LISTED)


@router.post("/v1/chat/completions", openapi_extra=described(Chat, Completion, may_stream=True))
async def complete(request: Request, service: TheService, box: CallersBox) -> Response:
    """Ask, as a chat. A clarifying question is an ordinary message from the assistant."""
    chat = await body_of(request, Chat)
    if chat.model != MODEL:
        raise HTTPException(404, f"There is no such model. Ask for {MODEL!r}.")

    def reply(asked: Ask, listener: Listener) -> dict[str, Any]:
        outcome = outcome_of(asked, service, box, listener)
        return {"content": message_for(outcome), "id": None, **outcome.to_dict()}

    outcome = None
    if not (content := chat.messages and housekeeping_reply(chat.messages[-1].text)):
        outcome = await service.questions.run(partial(with_notices, partial(reply, _asked(chat))), request)
        content = outcome.pop("content")
    message = {"role": "assistant", "content": content}
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": MODEL}
    if not chat.stream:
        whole = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": _USAGE}
        return json_reply({**head, "object": "chat.completion", **whole, "askance": outcome})
    # No word can be shown before the whole has been checked, so it comes in one piece.
    chunks: list[dict[str, Any]] = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "askance": outcome},
    ]
    if chat.stream_options and chat.stream_options.include_usage:
        chunks.append({"choices": [], "usage": _USAGE})
    events = [event({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return event_stream([*events, "data: [DONE]\n\n"])


def _asked(chat: Chat) -> Ask:
    turns = [
        Turn(role=each.role, text=each.text) for each in chat.messages if each.role in ("user", "assistant")
    ]
    history, question, approval = conversation(turns)
    return Ask(question, chat.within, history, chat.purpose, chat.approve or approval, escalate=chat.escalate)
