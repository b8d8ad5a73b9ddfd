"""The gateway to MCP's client. It is another model, so a reply to it leaves just as a request does."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from askance._audit_values import Proposal
from askance._chunk import Span
from askance._egress.gateway import Gateway, proposal_of
from askance._egress.payload import Excerpt
from askance._egress.policy import Escalation
from askance._egress.policy_file import FILE
from askance._egress.redaction import Redactor
from askance._text.clean import clean

URL = "mcp:stdio"
WITHHELD = "[withheld]"

_OUR_OWN = ("outcome", "by", "stage", "type", "notices")  # keys that never hold a document's words


@dataclass(frozen=True)
class PartlyWithheld:
    """The `runs` of a passage that may leave. None stands for one that may not."""

    passage: str
    runs: tuple[Span | None, ...]


class Item(NamedTuple):
    """JSON, in which a text may be `PartlyWithheld`, and the excerpts that it was made of."""

    value: Mapping[str, Any]
    excerpts: Sequence[Excerpt] = ()


@dataclass(frozen=True)
class Reply:
    """`items` go under `key`, the most useful first, for as long as the budgets allow."""

    head: Item
    key: str
    items: Sequence[Item]
    may_cut: bool = True
    people: Set[str] = frozenset()
    notices: Sequence[str] = ()

    def cut(self, count: int) -> Item:
        items = self.items[:count] if self.may_cut else self.items
        values = [item.value for item in items]
        excerpts = [excerpt for item in (self.head, *items) for excerpt in item.excerpts]
        return Item({**self.head.value, self.key: values, "notices": self.notices}, excerpts)


@dataclass(frozen=True)
class PreparedReply:
    """A reply that is ready to go, with what it was made of and what it was for."""

    proposal: Proposal
    excerpts: Sequence[Excerpt]
    intent: Mapping[str, object]


class McpGateway(Gateway):
    @property
    def rules(self) -> Escalation:
        return self.file.policy.mcp or self.file.policy.escalation

    @property
    def why_closed(self) -> str | None:
        if self.file.fault:  # which may quote the file
            return f"The library's {FILE} is faulty: `askance policy check` says how."
        return (self.file.why_closed or "The policy's mode is never.") if self.rules.mode == "never" else None

    def prepare(self, reply: Reply, intent: Mapping[str, object]) -> PreparedReply:
        """Redacted, and within the budgets. Raises if it could not leave."""
        whole, texts = reply.cut(len(reply.items)), list[str]()
        _reworded(whole.value, lambda text: texts.append(text if isinstance(text, str) else text.passage))
        around = [excerpt.passage for excerpt in whole.excerpts]
        finds = self._finds(list(dict.fromkeys([*texts, *around, *sorted(reply.people)])), reply.people)

        def proposal_with(count: int) -> Proposal:
            (value, excerpts), redactor = reply.cut(count), Redactor(finds)
            shown = _reworded(value, lambda text: _hidden(text, redactor))
            body, text = (clean(json.dumps(shown, ensure_ascii=False, indent=each)) for each in (None, 2))
            documents = tuple(dict.fromkeys(excerpt.document for excerpt in excerpts))
            return proposal_of(URL, body.encode(), text, documents)

        count = self._most_that_fit(len(reply.items), proposal_with)
        excerpts = reply.cut(count).excerpts
        return PreparedReply(self._labelled(proposal_with(count), excerpts), excerpts, intent)

    def release(self, prepared: PreparedReply, approval: str | None) -> str:
        """The text for the client, which is on the record by then."""
        self._admit(prepared.proposal, prepared.excerpts, prepared.intent, approval)
        return prepared.proposal.body


def _reworded(value: Any, reword: Callable[[str | PartlyWithheld], object]) -> Any:
    if isinstance(value, Mapping):
        return {key: each if key in _OUR_OWN else _reworded(each, reword) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_reworded(each, reword) for each in value]
    return reword(value) if isinstance(value, str | PartlyWithheld) else value


def _hidden(text: str | PartlyWithheld, redactor: Redactor) -> str:
    if isinstance(text, PartlyWithheld):
        return " ".join(redactor.hidden(text.passage, run) if run else WITHHELD for run in text.runs)
    # An answer may be a piece of a phone number, which only its surroundings show.
    places = list(_places(text, redactor))
    if places and all(any(span.overlaps(at) for span, _ in redactor.finds[whole]) for whole, at in places):
        return redactor.hidden(*places[0])
    return redactor.hidden(text)


def _places(text: str, redactor: Redactor) -> Iterator[tuple[str, Span]]:
    for whole in redactor.finds:
        if text and text != whole:
            yield from ((whole, Span(*found.span())) for found in re.finditer(re.escape(text), whole))
