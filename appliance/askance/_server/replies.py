"""JSON replies, server-sent events, and the status and the body that each error gets."""

import json
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.responses import Response

from askance._errors import InputError, PurposeError, SetupError
from askance._log import log_fault
from askance._runtime.cancellation import CancelledError
from askance._wire import in_one_line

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
