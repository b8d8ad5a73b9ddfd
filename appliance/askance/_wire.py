"""The JSON shapes that `--batch`, the daemon and MCP share."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, TypeVar

import msgspec

from askance._errors import InputError
from askance._values import Passage, Turn

Shape = TypeVar("Shape", bound=msgspec.Struct)


class Request(msgspec.Struct, frozen=True):
    """A question, with the conversation before it."""

    question: str
    within: list[str] | None = None
    history: list[Turn] | None = None
    purpose: str | None = None
    approve: str | None = None


def parsed(data: bytes, shape: type[Shape], name: str) -> tuple[Any, Shape | InputError]:
    """The `id`, which even a faulty request may have, and the request or its fault."""
    row = None
    try:
        row = json.loads(data.decode("utf-8-sig"))
        request: Shape | InputError = msgspec.convert(row, shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        example = f'{{"{shape.__struct_fields__[0]}": "…"}}'
        request = InputError(f"{name} is not a request: {error}.\nWrite {example} in UTF-8.")
    return row.get("id") if isinstance(row, dict) else None, request


def hits_json(hits: Sequence[Passage]) -> dict[str, Any]:
    return {"hits": [asdict(hit) for hit in hits]}
