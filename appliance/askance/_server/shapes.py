"""Requests, replies, events and errors. One definition both checks a body and describes it in OpenAPI."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec
from fastapi import Request
from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.responses import Response

from askance import _wire
from askance._audit_values import Proposal
from askance._engine.questions import MOST_HITS
from askance._errors import InputError, PurposeError, SetupError, in_one_line
from askance._log import log_fault
from askance._qa.risk import DEFAULT_RISK
from askance._runtime.cancellation import CancelledError
from askance._values import Citation, Excerpt, Passage

Id = str | int | float | None

_REFERENCE = "#/components/schemas/{name}"
_SCHEMAS: dict[str, Any] = {}

RETRY_AFTER = 5  # seconds

_CODES = {
    400: "bad_request",
    401: "no_token",
    403: "forbidden",
    404: "not_found",
    405: "wrong_method",
    408: "too_slow",
    413: "too_large",
    422: "refused",
    503: "unavailable",
}


class Ask(_wire.Request, frozen=True):
    """A question. `escalate` asks for a written answer or forbids one, and the policy has the last word."""

    id: Id = None
    risk: Annotated[float, Meta(gt=0, lt=1)] = DEFAULT_RISK
    escalate: bool | None = None
    cache: bool = True
    stream: bool = False


class Search(_wire.Request, frozen=True):
    id: Id = None
    top: Annotated[int, Meta(ge=1, le=MOST_HITS)] = 10


class AskedBack(Struct):
    stage: Literal["before", "after"]
    question: str
    options: list[str]
    answers: list[str]


class Outcome(Struct):
    id: Id
    outcome: Literal["answer", "clarify", "abstain"]
    question: str
    answer: str | None
    guess: str | None
    confidence: float | None
    by: Literal["local", "remote", "cache"]
    citations: list[Citation]
    clarification: AskedBack | None
    reason: str | None
    excerpt: Excerpt | None
    working: str | None
    rows: list[list[str]]
    passages: list[Passage]
    proposal: Proposal | None
    ms: float
    notices: list[str]


class Hits(Struct):
    id: Id
    hits: list[Passage]
    notices: list[str]


class Fault(Struct):
    message: str
    type: str
    code: str


class Error(Struct):
    error: Fault


async def body_of(request: Request, shape: type[_wire.Shape]) -> _wire.Shape:
    _, body = _wire.parsed(await request.body(), shape, "The body")
    if isinstance(body, InputError):
        raise body
    return body


def described(
    takes: type | None = None, gives: type | None = None, *, may_stream: bool = False
) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    success: dict[str, Any] = _content(gives) | ({"text/event-stream": {}} if may_stream else {})
    refusal = {"description": "The cause and the remedy", "content": _content(Error)}
    responses = {"200": {"content": success}, "422": refusal, "default": refusal}
    body = {"requestBody": {"required": True, "content": _content(takes)}} if takes else {}
    return {"responses": responses, **body}


def schemas() -> dict[str, Any]:
    """Of all that has been `described`."""
    return dict(_SCHEMAS)


def _content(shape: type | None) -> dict[str, Any]:
    if not shape:
        return {}
    (schema,), parts = msgspec.json.schema_components([shape], ref_template=_REFERENCE)
    _SCHEMAS.update(parts)
    return {"application/json": {"schema": schema}}


def json_reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # As ASCII, since a request may hold half a surrogate pair, and its id comes back.
    return Response(json.dumps(value), status, headers, "application/json")


def event(value: object, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(value)}\n\n"


def error_reply(error: Exception) -> Response:
    status, body = explained(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    return json_reply(body, status, headers | ({"Retry-After": str(RETRY_AFTER)} if status == 503 else {}))


def explained(error: Exception) -> tuple[int, dict[str, object]]:
    """In the shape that OpenAI's clients read."""
    match error:
        case HTTPException():
            status, message = error.status_code, error.detail
        case PurposeError():
            status, message = 403, in_one_line(error).replace("--purpose", "`purpose`")
        case InputError():
            status, message = 422, in_one_line(error)
        case SetupError() | CancelledError():
            status, message = 503, in_one_line(error)
        case _:
            log_fault(error)
            status, message = 500, "askance has a fault. The daemon's log says where."
    code = "needs_purpose" if isinstance(error, PurposeError) else _CODES.get(status, "fault")
    return status, {"error": {"message": message, "type": code, "code": code}}
