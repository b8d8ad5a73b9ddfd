"""The frozen values of the public API that concern callers, escalation and the record."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """The exact request that a question would send. `approval` is a hash of its `url` and `body`."""

    url: str
    body: str
    text: str  # the messages in the body, as a person reads them
    tokens: int
    documents: tuple[str, ...]
    labels: tuple[str, ...]
    approval: str


@dataclass(frozen=True, kw_only=True)
class PolicyCheck:
    """The policy in words and, for a question, what it would send or the `reason` why nothing would go."""

    file: str
    sha256: str | None
    fault: str | None
    mode: str
    rules: tuple[str, ...]
    proposal: Proposal | None = None
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Token:
    """What a caller of the daemon may do. With no `labels`, it sees every document."""

    name: str
    labels: tuple[str, ...]
    write: bool
    created: str


@dataclass(frozen=True, kw_only=True)
class Record:
    """One link of the journal's chain. What `fields` holds depends on its `kind`."""

    id: int
    time: str
    kind: str
    fields: Mapping[str, Any]
    hash: str

    def to_dict(self) -> dict[str, Any]:
        """A line of `askance audit export`."""
        return {"id": self.id, "time": self.time, "kind": self.kind, **self.fields, "hash": self.hash}


@dataclass(frozen=True, kw_only=True)
class Verification:
    """`records` were found sound, up to `head`. `fault` says what is wrong, if anything is.

    `losses` counts the times that the journal was found deleted or replaced.
    """

    records: int
    expired: int
    erased: int
    head: str
    fault: str | None
    losses: int = 0


@dataclass(frozen=True, kw_only=True)
class ReaderScore:
    """A reader's shares of right answers under one kind of retrieval.

    `known` is over the questions that the remote model got right with no context, and `unknown` over the
    rest. `net_gain` is `accuracy` less that of the remote model with no context.
    """

    reader: str
    retrieval: str
    accuracy: float
    known: float | None
    unknown: float | None
    net_gain: float


@dataclass(frozen=True, kw_only=True)
class ReaderComparison:
    """`stopped` says why the rest of the questions were not asked, if they were not."""

    model: str
    questions: int
    known: int
    scores: tuple[ReaderScore, ...]
    stopped: str | None
