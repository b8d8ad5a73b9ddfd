"""A call by MCP's client. It is answered from the documents that may leave, as if there were no others."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial

from askance._desk.desk import INTENT, Desk, dated
from askance._desk.excerpts import people_in
from askance._desk.request import Request
from askance._desk.sieve import Sieve, quote_of
from askance._egress.checkpoint import NotSentError
from askance._egress.mcp_gateway import Item, McpGateway, Packet, Reply
from askance._egress.payload import Excerpt
from askance._errors import InputError
from askance._graph_values import Fact
from askance._ingest.names import documents_named
from askance._kg.path import find_path
from askance._kg.show import USUAL_PASSAGES, describe
from askance._models.calibration import Calibration
from askance._places import StrPath
from askance._qa.conversation import Conversation
from askance._qa.pipeline import Inquiry
from askance._store.library import Store
from askance._store.views import GraphView
from askance._values import Abstention, Outcome

HOW_TO_ALLOW = (
    "To allow more, the user can label documents, with `askance add PATH --label public`, and let that label "
    'leave in the library\'s policy.toml: a table [mcp] with mode = "auto" and labels = ["public"].'
)


@dataclass(frozen=True)
class Handover(Desk):
    """Each method gives a packet, which only the `gateway` turns into text. `notices` go with it."""

    notices: list[str] = field(default_factory=list)

    @cached_property
    def mcp_gateway(self) -> McpGateway:
        people = partial(people_in, pack=self.pack)
        return McpGateway(self.library.folder, self.access.file, self.journal, self._labels_now, people)

    def hits(self, request: Request, top: int) -> Packet:
        with self._narrowed(request.within) as (inquiry, sieve, named):
            conversation = Conversation(request.question, request.history, inquiry)
            items = sieve.passages(self.access.hits(conversation.search(top), inquiry.store, self.listener))
        intent = self._recorded(conversation, None, named)
        return self._packed(Reply(Item({}), "hits", items), "search", intent)

    def outcome(self, request: Request, calibration: Calibration) -> Packet:
        """Not escalated, since the client can write. Not cached, which would show others' questions."""
        said = " ".join([request.question.text, *(turn.text for turn in request.history)])
        with self._narrowed(request.within) as (inquiry, sieve, named):
            conversation = Conversation(request.question, request.history, inquiry)
            outcome, _ = self._planned(replace(request, escalate=False), conversation, inquiry, calibration)
            opened = inquiry.store.documents.chunks([each.passage for each in inquiry.trace.openings])
            head = sieve.outcome(dated(outcome, inquiry.store), opened, said)
            nearest = sieve.passages(outcome.passages if isinstance(outcome, Abstention) else ())
        intent = self._recorded(conversation, outcome, named)
        return self._packed(Reply(head, "passages", nearest), "ask", intent)

    def entities(self, name: str) -> Packet:
        def reply(store: Store, sources: _Sources) -> Reply:
            entities = describe(store, name, USUAL_PASSAGES)
            named = [{"name": each.name, "type": each.type, "aliases": each.aliases} for each in entities]
            names = [name for each in entities for name in (each.name, *each.aliases)]
            facts = [sources.fact(fact) for each in entities for fact in each.facts]
            return Reply(Item({"entities": named}, sources.of_names(names)), "facts", facts)

        return self._from_graph("graph_show", [name], reply)

    def chain(self, start: str, end: str) -> Packet:
        def reply(store: Store, sources: _Sources) -> Reply:
            facts = [sources.fact(fact) for fact in find_path(store, start, end)]
            return Reply(Item({}), "facts", facts, may_cut=False)  # half a chain is none

        return self._from_graph("graph_path", [start, end], reply)

    @contextmanager
    def _narrowed(self, within: Iterable[StrPath]) -> Iterator[tuple[Inquiry, Sieve, tuple[str, ...]]]:
        """Also gives the documents that the client named, which are all that the journal need list."""
        labels = self.mcp_gateway.rules.labels
        with self.inquiry(()) as inquiry:
            store = inquiry.store
            if not (open_ := store.views.documents(labels)):
                raise NotSentError("No document has a label that the policy lets leave.")
            named = _among(open_, within, store)
            if is_partial := not store.labels.in_use <= labels:
                self.notices.append(
                    f"Only text labelled {' or '.join(sorted(labels))} was used. {HOW_TO_ALLOW}"
                )
            scope = named or (tuple(open_) if is_partial else ())
            yield replace(inquiry, within=scope), Sieve(store, labels), named

    def _from_graph(
        self, tool: str, names: Sequence[str], make: Callable[[Store, "_Sources"], Reply]
    ) -> Packet:
        with self._narrowed(()) as (inquiry, sieve, _):
            store = copy(inquiry.store)
            self.access.require(store.labels.in_use & sieve.labels)

            def is_open(passage: int) -> bool:
                (chunk,) = store.documents.chunks([passage])
                return sieve.is_open(chunk.document, chunk.text)

            store.graph = view = store.views.graph(inquiry.within, is_open)
            try:
                reply = replace(make(store, _Sources(sieve, view)), people=view.people)
            except InputError as error:  # that a name is unknown also tells something, so it goes as a reply
                reason = str(error).partition("\n")[0]
                reply = Reply(Item({"reason": reason}), "facts", [])
        return self._packed(reply, tool, {"original": "; ".join(names), "purpose": self.access.purpose})

    def _recorded(
        self, conversation: Conversation, outcome: Outcome | None, within: tuple[str, ...]
    ) -> dict[str, object]:
        self._record(entry := replace(self._entry(conversation, outcome), within=within))
        return {name: value for name, value in asdict(entry).items() if name in INTENT}

    def _packed(self, reply: Reply, tool: str, intent: dict[str, object]) -> Packet:
        return self.mcp_gateway.prepare(
            replace(reply, notices=tuple(self.notices)), {"why": f"MCP's client called {tool}.", **intent}
        )


@dataclass(frozen=True)
class _Sources:
    """The passages that a graph's names and facts were taken from."""

    sieve: Sieve
    view: GraphView

    def fact(self, fact: Fact) -> Item:
        value = {**asdict(fact), "source": quote_of(fact.source)}
        quoted = self.sieve.excerpts(fact.source.document, fact.source.quote)
        return Item(value, [*quoted, *self.of_names([fact.head, fact.tail])])

    def of_names(self, names: Iterable[str]) -> list[Excerpt]:
        passages = dict.fromkeys(self.view.named_in[name].passage for name in names)
        chunks = self.sieve.store.documents.chunks(list(passages))
        return [excerpt for chunk in chunks for excerpt in self.sieve.excerpts(chunk.document, chunk.text)]


def _among(open_: Sequence[str], names: Iterable[StrPath], store: Store) -> tuple[str, ...]:
    """A closed document is refused in the same words as one that does not exist."""
    ids, allowed = list[str](), set(open_)
    for name in map(str, names):
        if not (found := [each for each in documents_named(store, name) if each in allowed]):
            raise InputError(f"There is no document {name!r} that may leave.\nName one that a result gave.")
        ids += found
    return tuple(dict.fromkeys(ids))
