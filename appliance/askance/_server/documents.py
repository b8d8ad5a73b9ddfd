"""`/v1/documents`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, BinaryIO

import fastapi
from fastapi import APIRouter, Request, Response
from msgspec import Meta, Struct
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from askance._engine import Appliance
from askance._errors import InputError, in_one_line
from askance._ingest.walk import is_gone
from askance._places import absolute
from askance._server import library
from askance._server.guard import DOCUMENTS, is_upload
from askance._server.service import MAY_WRITE, CallersBox, Service, TheService, TheToken, log_notice
from askance._server.shapes import body_of, described, json_reply
from askance._store.library import StillInUseError
from askance._values import AddReport, Document

MOST_FILES = 100

_LONGEST_NAME = 200  # bytes
_NOTHING = AddReport(added=0, updated=0, unchanged=0, removed=0, skipped=(), warnings=())
_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {
        "file": {"type": "array", "items": {"type": "string", "format": "binary"}, "maxItems": MOST_FILES},
        "label": {"type": "string"},
        "replace": {"type": "boolean"},
    },
}

Id = Annotated[str, fastapi.Path(alias="id", description="As listed, and percent-encoded")]
router = APIRouter()


class Documents(Struct):
    documents: list[Document]


class Paths(Struct, forbid_unknown_fields=True):
    """Files or folders to read now, all in the watched folders. They cannot be given a label."""

    paths: Annotated[list[str], Meta(min_length=1, max_length=MOST_FILES)]


class Text(Struct):
    text: str


class Removed(Struct):
    removed: int
    ids: list[str]
    notices: list[str]


def _or_a_form(route: dict[str, Any]) -> dict[str, Any]:
    route["requestBody"]["content"]["multipart/form-data"] = {"schema": _FORM}
    return route


@router.get(DOCUMENTS, openapi_extra=described(gives=Documents))
async def list_documents(
    request: Request, service: TheService, box: CallersBox, purpose: str | None = None
) -> Response:
    documents = await service.questions.run(partial(box.documents, purpose=purpose), request)
    return json_reply({"documents": [asdict(each) for each in documents]})


@router.post(DOCUMENTS, openapi_extra=_or_a_form(described(Paths, AddReport)), dependencies=[MAY_WRITE])
async def add(request: Request, service: TheService, box: CallersBox, token: TheToken) -> Response:
    """Add uploaded files, or refresh watched ones. Replies when they are indexed."""
    service.changes.require_room()  # before a large body is taken in
    if is_upload(request.scope):
        async with request.form(max_files=MOST_FILES, max_fields=MOST_FILES) as form:
            report = await service.changes.run(partial(_uploaded, form, service, box), request)
    elif token.labels:
        raise HTTPException(403, "A token that is limited by label cannot name `paths`. Upload the files.")
    else:
        paths = (await body_of(request, Paths)).paths
        report = await service.changes.run(partial(_refreshed, paths, service, box), request)
    return json_reply(asdict(report))


@router.get(DOCUMENTS + "/{id:path}", openapi_extra=described(gives=Text))
async def show(
    id_: Id, request: Request, service: TheService, box: CallersBox, purpose: str | None = None
) -> Response:
    """The text that was extracted from a document."""

    def text() -> str:
        shown = box.show(_known(id_, box), purpose=purpose)
        library.record_call(box, "show", [id_], log_notice)
        return shown

    return json_reply({"text": await service.questions.run(text, request)})


@router.delete(DOCUMENTS + "/{id:path}", openapi_extra=described(gives=Removed), dependencies=[MAY_WRITE])
async def remove(id_: Id, request: Request, service: TheService, box: CallersBox) -> Response:
    """Forget a document. A watched file is left alone."""

    def removed() -> list[str]:
        notices = []
        try:
            library.unlimited(box).remove(_known(id_, box))
        except StillInUseError as error:
            notices.append(in_one_line(error))
        library.record_call(box, "remove", [id_], log_notice)
        return notices

    return json_reply({"removed": 1, "ids": [id_], "notices": await service.removals.run(removed, request)})


def _known(id_: str, box: Appliance) -> str:
    if not library.holds(box, id_):
        raise HTTPException(404, f"There is no document {id_!r}. See the ids at {DOCUMENTS}.")
    return id_


def _refreshed(names: list[str], service: Service, box: Appliance) -> AddReport:
    paths = []
    for name in names:
        is_a_path = name.isprintable() and Path(name).is_absolute()
        if not (is_a_path and service.follower.survey.may_read(path := absolute(name))):
            raise HTTPException(403, f"{name!r} is no absolute path in a watched folder. Upload it instead.")
        if is_gone(str(path)):
            raise HTTPException(404, f"There is no file or folder {name!r}. Check the path.")
        paths.append(path)
    library.record_call(box, "add", list(map(str, paths)), log_notice)
    with service.changing():
        return service.follow(paths) or _NOTHING


def _uploaded(form: FormData, service: Service, box: Appliance) -> AddReport:
    files: dict[str, BinaryIO] = {}
    for _, part in form.multi_items():
        if isinstance(part, UploadFile):
            files[_checked_name(part.filename or "", files)] = part.file
    if not files or isinstance(label := form.get("label"), UploadFile):
        raise InputError(
            "The form has no file.\nSend each as `file`, with its name, and any `label` as text."
        )
    replace = str(form.get("replace")).lower() in ("true", "1", "yes", "on")
    with service.changing(), service.writing:
        report = library.add_uploads(box, files, label or None, log_notice, replace=replace)
    if report.skipped and not report.added + report.updated + report.unchanged:
        raise InputError(f"Cannot add {Path(report.skipped[0].path).name}: {report.skipped[0].reason}.")
    return report


def _checked_name(name: str, taken: dict[str, BinaryIO]) -> str:
    is_bare = PureWindowsPath(name).name == name and not name.startswith(".")  # which knows both slashes
    if not (name and is_bare and name.isprintable() and len(name.encode()) <= _LONGEST_NAME) or name in taken:
        raise InputError(
            f"A file cannot be called {name[:_LONGEST_NAME]!r}.\n"
            f"Give each a name of its own, of up to {_LONGEST_NAME} bytes, with no folder or leading dot."
        )
    return name
