"""`/v1/ask` and `/v1/search`."""

from collections.abc import AsyncIterator, Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

from askance._engine import Appliance
from askance._server import shapes
from askance._server.service import CallersBox, Service, TheService
from askance._server.shapes import Ask, Hits, Search, body_of, described, event, explained, json_reply
from askance._values import Event, Listener, Notice, Outcome
from askance._wire import hits_json

router = APIRouter()


@router.post("/v1/ask", openapi_extra=described(Ask, shapes.Outcome, may_stream=True))
async def ask(request: Request, service: TheService, box: CallersBox) -> Response:
    """Answer with a quote, ask which thing is meant, or say that the documents do not tell."""
    asked = await body_of(request, Ask)

    def reply(listener: Listener) -> dict[str, Any]:
        return {"id": asked.id, **outcome_of(asked, service, box, listener).to_dict()}

    if not asked.stream:
        return json_reply(await service.questions.run(partial(with_notices, reply), request))
    events = service.questions.events(partial(with_notices, reply), request)
    # Until the first event, a refusal can still have its own status.
    return event_stream(_as_events(await anext(events), events))


@router.post("/v1/search", openapi_extra=described(Search, Hits))
async def search(request: Request, service: TheService, box: CallersBox) -> Response:
    """The passages that ask would consider, best first."""
    asked = await body_of(request, Search)

    def reply(listener: Listener) -> dict[str, Any]:
        hits = box.search(
            asked.question,
            top=asked.top,
            within=asked.within or (),
            history=asked.history or (),
            purpose=asked.purpose,
            on_event=listener,
        )
        return {"id": asked.id, **hits_json(hits)}

    return json_reply(await service.questions.run(partial(with_notices, reply), request))


def outcome_of(asked: Ask, service: Service, box: Appliance, listener: Listener) -> Outcome:
    outcome = box.ask(
        asked.question,
        within=asked.within or (),
        history=asked.history or (),
        risk=asked.risk,
        escalate=asked.escalate,
        approve=asked.approve,
        purpose=asked.purpose,
        cache=asked.cache,
        on_event=listener,
    )
    service.metrics.count_outcome(outcome)
    return outcome


def event_stream(events: AsyncIterator[str] | list[str]) -> Response:
    unbuffered = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(events, media_type="text/event-stream", headers=unbuffered)


def with_notices(
    reply: Callable[[Listener], dict[str, Any]], listener: Listener | None = None
) -> dict[str, Any]:
    notices: list[str] = []

    def noting(each: Event) -> None:
        if isinstance(each, Notice):
            notices.append(each.text)
        if listener:
            listener(each)

    return {**reply(noting), "notices": notices}


async def _as_events(
    first: Event | dict[str, Any], rest: AsyncIterator[Event | dict[str, Any]]
) -> AsyncIterator[str]:
    def written(each: Event | dict[str, Any]) -> str:
        if isinstance(each, dict):
            return event(each, "outcome")
        return event(asdict(each), type(each).__name__.lower())

    yield written(first)
    try:
        async for each in rest:
            yield written(each)
    except ClientDisconnect:
        return
    except Exception as error:  # noqa: BLE001  (the status has gone, so only an event can tell)
        yield event(explained(error)[1], "error")
