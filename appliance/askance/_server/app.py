"""The routes, put together behind the guard, with those that report on the daemon itself."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from askance._engine import core_of
from askance._errors import AskanceError, SetupError
from askance._ingest.survey import why_kept
from askance._server import chat, documents, questions
from askance._server.guard import HEALTH, METHODS, Guard
from askance._server.service import CallersBox, Service, TheService, TheToken
from askance._server.shapes import described, error_reply, json_reply, schemas
from askance._values import Problem, Status

router = APIRouter()


@dataclass(frozen=True, kw_only=True)
class DaemonStatus(Status):
    """As `askance status`, with the watched folders and the files there that could not be read."""

    watched: tuple[str, ...]
    skipped: tuple[Problem, ...]


@router.get(HEALTH, openapi_extra={"security": []})
async def health(service: TheService) -> Response:
    """Whether the daemon is running, on a sound database. It needs no token, and so gives no cause."""
    try:
        await asyncio.to_thread(core_of(service.box).library.require_sound)
    except SetupError:
        return json_reply({"status": "damaged"}, 503)
    return json_reply({"status": "ok"})


# These two wait in no queue, since they matter most when the queues are full.
@router.get("/v1/status", openapi_extra=described(gives=DaemonStatus))
async def status(service: TheService, box: CallersBox, token: TheToken) -> Response:
    """What the library holds, and what needs attention."""
    found, follower = asdict(await asyncio.to_thread(box.status)), service.follower
    if token.labels:  # these name files and folders
        return json_reply(found | {"problems": (), "watched": (), "skipped": ()})
    found["problems"] += tuple(map(why_kept, sorted(follower.missing)))
    watched, skipped = tuple(map(str, follower.survey.roots)), follower.skipped
    return json_reply(asdict(DaemonStatus(**found, watched=watched, skipped=skipped)))


@router.get("/metrics", response_class=Response)
async def metrics(service: TheService, token: TheToken) -> Response:
    """In Prometheus's text format."""
    if token.labels:
        raise HTTPException(403, "The metrics are of the whole library. Use a token that has no labels.")
    text = service.metrics.text(await asyncio.to_thread(service.box.status))
    return Response(text, media_type=CONTENT_TYPE_LATEST)


@router.get("/openapi.json", include_in_schema=False)
async def description(request: Request) -> Response:
    whole = request.app.openapi()
    token = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    return json_reply(whole | {"components": {"schemas": schemas(), **token}, "security": [{"token": []}]})


def application(service: Service, token: str, *, is_local: bool, origins: Sequence[str] = ()) -> ASGIApp:
    async def refuse(_: Request, error: Exception) -> Response:
        return error_reply(error)

    async def leave_to_the_guard(_: Request, error: Exception) -> Response:
        raise error

    app = FastAPI(
        title="askance",
        version=version("askance"),
        openapi_url=None,  # and with it FastAPI's pages, which load scripts from a CDN
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Else a variable could make it export requests and errors.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for kind in (AskanceError, HTTPException):
        app.add_exception_handler(kind, refuse)
    app.add_exception_handler(Exception, leave_to_the_guard)
    for each in (questions.router, documents.router, chat.router, router):
        app.include_router(each)
    guard = Guard(app, token, core_of(service.box).tokens.with_secret, service.metrics, is_local)
    if not origins:
        return guard
    # Outside the guard, since a browser asks for leave without the token.
    return CORSMiddleware(
        guard,
        allow_origins=origins,
        allow_methods=METHODS,
        allow_headers=["*"],
        allow_private_network=True,
        expose_headers=["Retry-After"],
    )
