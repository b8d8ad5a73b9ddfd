"""The tools. Each one's docstring and fields are what the client is told."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from askance._errors import InputError
from askance._wire import Request

MOST_HITS = 20

Name = Annotated[str, Meta(min_length=1, max_length=300)]


class Ask(Request, frozen=True):
    """Answer a question from the user's documents, with a quote. The outcome is answer, clarify or abstain.

    After clarify, ask the user, and call again with their reply as the question and the exchange as history.
    After abstain, `excerpt` is the closest text, and no answer.
    """


class Search(Request, frozen=True):
    """Find the passages of the user's documents that bear on a question, best first."""

    top: Annotated[int, Meta(ge=1, le=MOST_HITS)] = 5


class GraphShow(Struct, frozen=True):
    """Give the other names of a person, firm, part or code, and the facts about it, each with a quote."""

    name: Name
    purpose: str | None = None
    approve: str | None = None


class GraphPath(Struct, frozen=True):
    """Give a chain of facts that links two named things, each with a quote. It is empty if none is found."""

    start: Name
    end: Name
    purpose: str | None = None
    approve: str | None = None


Call = Ask | Search | GraphShow | GraphPath

TOOLS: dict[str, type[Call]] = {
    "ask": Ask,
    "search": Search,
    "graph_show": GraphShow,
    "graph_path": GraphPath,
}


def call_of(tool: object, arguments: dict[str, Any]) -> Call:
    if not isinstance(tool, str) or tool not in TOOLS:
        raise InputError(f"There is no tool {tool!r}.\nUse one of {', '.join(TOOLS)}.")
    try:
        call: Call = msgspec.convert(arguments, TOOLS[tool])
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"The arguments are faulty: {error}.\nSee the tool's schema.") from error
    return call


def schema_of(shape: type[Call]) -> dict[str, Any]:
    """With the object at the top, where MCP wants it."""
    parts = msgspec.json.schema(shape)["$defs"]
    whole: dict[str, Any] = parts.pop(shape.__name__)
    return whole | ({"$defs": parts} if parts else {})
