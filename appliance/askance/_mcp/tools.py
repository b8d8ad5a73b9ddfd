"""What the tools do. They use only the documents that may leave, as if there were no others."""

import json
import shlex
import sys
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from askance._audit_values import Proposal
from askance._egress.gateway import NotSentError
from askance._egress.mcp_gateway import Item, McpGateway, PreparedReply, Reply
from askance._egress.payload import Excerpt
from askance._engine.core import Core, with_staleness
from askance._errors import InputError
from askance._escalation.picks import labels_now, people_in
from askance._graph_values import Fact
from askance._ingest.names import documents_named
from askance._kg.path import find_path
from askance._kg.show import USUAL_PASSAGES, describe
from askance._mcp.calls import Call, GraphPath, GraphShow, Search, call_of
from askance._mcp.filter import LabelFilter, quote_of
from askance._models.calibration import Calibration
from askance._places import StrPath
from askance._qa import escalate, pipeline
from askance._qa.outcomes import as_passages
from askance._qa.question import as_question
from askance._qa.request import Request, checked_request
from askance._qa.state import State, grounds_of
from askance._store.library import Store
from askance._store.views import GraphView
from askance._text.clean import one_line
from askance._values import Abstention, Event, Notice, Outcome, ignore

HOW_TO_ALLOW = (
    "To allow more, the user can label documents, with `askance add PATH --label public`, and let that label "
    'leave in the library\'s policy.toml: a table [mcp] with mode = "auto" and labels = ["public"].'
)


def reply(core: Core, tool: str, arguments: dict[str, Any]) -> str:
    """An error holds nothing from a document."""
    call = call_of(tool, arguments)
    try:
        gateway, prepared = _prepared(core, call)
        if gateway.wants_approval(prepared.proposal, call.approve):
            raise InputError(_how_to_approve(core, tool, arguments))
        return gateway.release(prepared, call.approve)
    except NotSentError as error:
        raise InputError(f"Nothing can be given. {error}\n{HOW_TO_ALLOW}") from error


def preview(core: Core, text: str) -> Proposal:
    """For a person: what a call, as `_how_to_approve` writes it, would be given."""
    try:
        arguments = json.loads(text if text.lstrip().startswith("{") else urlsafe_b64decode(text))
        call = call_of(arguments["tool"], arguments)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError('That is not a call.\nWrite {"tool": "ask", "question": "…"}.') from None
    try:
        return _prepared(core, call)[1].proposal
    except NotSentError as error:
        raise InputError(f"Nothing would be given. {error}\n{HOW_TO_ALLOW}") from error


def _command(core: Core, call: str) -> str:
    library, pack = core.library.folder.as_posix(), core.pack_folder.as_posix()
    if sys.platform == "win32":  # no quoting keeps a client's text from both cmd and PowerShell
        encoded = urlsafe_b64encode(call.encode()).decode()
        return f'askance mcp --library "{library}" --pack "{pack}" --preview "{encoded}"'
    return shlex.join(["askance", "mcp", "--library", library, "--pack", pack, "--preview", call])


def _how_to_approve(core: Core, tool: str, arguments: dict[str, Any]) -> str:
    """The client is not told the approval, or it could give it itself."""
    given = {name: value for name, value in arguments.items() if name != "approve"}
    command = _command(core, json.dumps({**given, "tool": tool}))
    other = " The approval given is for another reply." if arguments.get("approve") else ""
    return (
        f"The policy wants a person to approve this very reply.{other} Ask the user to run the command "
        "below themselves. If they give you the approval that it prints, call again with it as "
        f"`approve`.\n{command}"
    )


def _prepared(core: Core, call: Call) -> tuple[McpGateway, PreparedReply]:
    if isinstance(call, GraphShow):
        tool = _Tool(core, "graph", Request(as_question(one_line(call.name)), purpose=call.purpose))
        return tool.gateway, tool.entities(one_line(call.name))
    if isinstance(call, GraphPath):
        start, end = one_line(call.start), one_line(call.end)
        tool = _Tool(core, "graph", Request(as_question(f"{start}; {end}"), purpose=call.purpose))
        return tool.gateway, tool.chain(start, end)
    request = checked_request(call.question, call.within or (), call.history or (), call.purpose)
    tool = _Tool(core, "search" if isinstance(call, Search) else "ask", replace(request, escalate=False))
    return tool.gateway, tool.hits(call.top) if isinstance(call, Search) else tool.outcome()


class _Tool:
    """One call. Each method gives a prepared reply, which only the `gateway` turns into text."""

    def __init__(self, core: Core, command: str, request: Request) -> None:
        self._core, self._request, self._notices = core, request, list[str]()
        self._access = core.access(command, request.purpose)
        labels, people = partial(labels_now, library=core.library), partial(people_in, pack=core.pack)
        self.gateway = McpGateway(core.library.folder, self._access.file, core.journal, labels, people)
        self.gateway.require(set())

    def hits(self, top: int) -> PreparedReply:
        with self._narrowed() as (state, allowed, named):
            found = as_passages(pipeline.search(state, top).candidates)
            items = allowed.passages(self._access.hits(found, state.store, self._note))
        return self._packed(Reply(Item({}), "hits", items), "search", self._recorded(state, None, named))

    def outcome(self) -> PreparedReply:
        """Not escalated, since the client can write. Not cached, which would show others' questions."""
        said = " ".join([self._request.question.text, *(turn.text for turn in self._request.history)])
        with self._narrowed(self._core.calibration(ignore)) as (state, allowed, named):
            state.load_models()
            outcome, _ = escalate.prepare(state, pipeline.respond(state))
            opened = state.store.documents.chunks(list(state.trace.openings))
            head = allowed.outcome(with_staleness(outcome, state.store), opened, said)
            nearest = allowed.passages(outcome.passages if isinstance(outcome, Abstention) else ())
        return self._packed(Reply(head, "passages", nearest), "ask", self._recorded(state, outcome, named))

    def entities(self, name: str) -> PreparedReply:
        def made(store: Store, sources: _Sources) -> Reply:
            entities = describe(store, name, USUAL_PASSAGES)
            named = [{"name": each.name, "type": each.type, "aliases": each.aliases} for each in entities]
            names = [name for each in entities for name in (each.name, *each.aliases)]
            facts = [sources.fact(fact) for each in entities for fact in each.facts]
            return Reply(Item({"entities": named}, sources.of_names(names)), "facts", facts)

        return self._from_graph("graph_show", made)

    def chain(self, start: str, end: str) -> PreparedReply:
        def made(store: Store, sources: _Sources) -> Reply:
            facts = [sources.fact(fact) for fact in find_path(store, start, end)]
            return Reply(Item({}), "facts", facts, may_cut=False)  # half a chain is none

        return self._from_graph("graph_path", made)

    @contextmanager
    def _narrowed(
        self, calibration: Calibration | None = None
    ) -> Iterator[tuple[State, LabelFilter, tuple[str, ...]]]:
        """Also gives the documents that the client named, which are all that the journal need list."""
        labels = self.gateway.rules.labels
        with self._core.state(
            replace(self._request, within=()), self._access, self._note, calibration
        ) as state:
            store = state.store
            if not (open_ := store.views.documents(labels)):
                raise NotSentError("No document has a label that the policy lets leave.")
            named = _among(open_, self._request.within, store)
            if is_partial := not store.labels.in_use <= labels:
                self._notices.append(
                    f"Only text labelled {' or '.join(sorted(labels))} was used. {HOW_TO_ALLOW}"
                )
            scope = named or (tuple(open_) if is_partial else ())
            yield replace(state, within=scope), LabelFilter(store, labels), named

    def _from_graph(self, tool: str, make: Callable[[Store, "_Sources"], Reply]) -> PreparedReply:
        with self._narrowed() as (state, allowed, _):
            store = copy(state.store)
            self._access.require(store.labels.in_use & allowed.labels)

            def is_open(passage: int) -> bool:
                (chunk,) = store.documents.chunks([passage])
                return allowed.is_open(chunk.document, chunk.text)

            store.graph = view = store.views.graph(state.within, is_open)
            try:
                reply = replace(make(store, _Sources(allowed, view)), people=view.people)
            except InputError as error:  # that a name is unknown also tells something, so it goes as a reply
                reason = str(error).partition("\n")[0]
                reply = Reply(Item({"reason": reason}), "facts", [])
        return self._packed(reply, tool, {"original": state.asked, "purpose": self._access.purpose})

    def _note(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._notices.append(event.text)

    def _recorded(self, state: State, outcome: Outcome | None, within: tuple[str, ...]) -> dict[str, object]:
        self._core.record_entry(
            entry := replace(state.entry(outcome), within=within), self._access, self._note
        )
        return grounds_of(entry)

    def _packed(self, reply: Reply, tool: str, intent: dict[str, object]) -> PreparedReply:
        return self.gateway.prepare(
            replace(reply, notices=tuple(self._notices)), {"why": f"MCP's client called {tool}.", **intent}
        )


@dataclass(frozen=True)
class _Sources:
    """The passages that a graph's names and facts were taken from."""

    allowed: LabelFilter
    view: GraphView

    def fact(self, fact: Fact) -> Item:
        value = {**asdict(fact), "source": quote_of(fact.source)}
        quoted = self.allowed.excerpts(fact.source.document, fact.source.quote)
        return Item(value, [*quoted, *self.of_names([fact.head, fact.tail])])

    def of_names(self, names: Iterable[str]) -> list[Excerpt]:
        passages = dict.fromkeys(self.view.named_in[name].passage for name in names)
        chunks = self.allowed.store.documents.chunks(list(passages))
        return [excerpt for chunk in chunks for excerpt in self.allowed.excerpts(chunk.document, chunk.text)]


def _among(open_: Sequence[str], names: Iterable[StrPath], store: Store) -> tuple[str, ...]:
    """A closed document is refused in the same words as one that does not exist."""
    ids, allowed = list[str](), set(open_)
    for name in map(str, names):
        if not (found := [each for each in documents_named(store, name) if each in allowed]):
            raise InputError(f"There is no document {name!r} that may leave.\nName one that a result gave.")
        ids += found
    return tuple(dict.fromkeys(ids))
