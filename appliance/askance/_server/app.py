"""The routes, put together behind the guard."""

from importlib.metadata import version

from fastapi import APIRouter, FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from askance._errors import AskanceError
from askance._server import questions
from askance._server.guard import HEALTH, Guard
from askance._server.replies import error_reply, json_reply
from askance._server.service import Service

router = APIRouter()


@router.get(HEALTH)
async def health() -> Response:
    return json_reply({"status": "ok"})


def application(service: Service, token: str) -> ASGIApp:
    async def refuse(_: Request, error: Exception) -> Response:
        return error_reply(error)

    app = FastAPI(title="askance", version=version("askance"), docs_url=None, redoc_url=None)
    app.state.service = service
    for kind in (AskanceError, HTTPException):
        app.add_exception_handler(kind, refuse)
    for each in (questions.router, router):
        app.include_router(each)
    return Guard(app, token, service.metrics)
