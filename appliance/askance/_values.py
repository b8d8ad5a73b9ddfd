"""The frozen values of the public API: passages, outcomes, reports and events."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal

from askance._audit_values import Proposal


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A stretch of a document, with its relevance to a question from 0 to 1."""

    document: str
    title: str
    page: int | None
    section: str | None
    text: str
    score: float
    page_label: str | None = None  # as printed, where that is not `page`


@dataclass(frozen=True, kw_only=True)
class Citation:
    """Where an answer stands. `quote[span[0]:span[1]]` is the answer's own words."""

    document: str
    title: str
    page: int | None
    section: str | None
    quote: str
    span: tuple[int, int]
    page_label: str | None = None


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """The text that came closest to answering. Each line is verbatim, and it is no answer."""

    document: str
    title: str
    page: int | None
    section: str | None
    text: str
    page_label: str | None = None


@dataclass(frozen=True, kw_only=True)
class Turn:
    """One earlier message of a conversation."""

    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True, kw_only=True)
class _Outcome:
    outcome: ClassVar[str]

    question: str
    guess: str | None
    confidence: float | None
    passages: tuple[Passage, ...]
    ms: float
    by: str = "local"
    proposal: Proposal | None = None  # what would be sent, if it only lacks an approval

    def to_dict(self) -> dict[str, Any]:
        """The JSON shape of `askance ask --json`, which has the same keys for every outcome."""
        absent: dict[str, Any] = {
            "answer": None,
            "citations": (),
            "clarification": None,
            "reason": None,
            "excerpt": None,
            "working": None,
            "rows": (),
        }
        return {"outcome": self.outcome, **absent, **asdict(self)}


@dataclass(frozen=True, kw_only=True)
class Answer(_Outcome):
    """The documents answer the question."""

    outcome: ClassVar[str] = "answer"

    answer: str
    citations: tuple[Citation, ...]
    reason: str | None = None  # why it was escalated or was not, or that it may be out of date or incomplete
    working: str | None = None  # how it was computed from a table, in words
    rows: tuple[tuple[str, ...], ...] = ()  # a header and the cited rows, in the columns that were used


@dataclass(frozen=True, kw_only=True)
class Abstention(_Outcome):
    """No answer was found that is likely enough to be right."""

    outcome: ClassVar[str] = "abstain"

    reason: str
    excerpt: Excerpt | None = None


@dataclass(frozen=True, kw_only=True)
class Clarification(_Outcome):
    """The question has several readings, and `prompt` asks which of `options` is meant."""

    outcome: ClassVar[str] = "clarify"

    stage: Literal["before", "after"]
    prompt: str
    options: tuple[str, ...]
    reason: str
    answers: tuple[str, ...] = ()  # one for each option, where they are few and short

    def to_dict(self) -> dict[str, Any]:
        shape = super().to_dict()
        asked = {
            "stage": shape.pop("stage"),
            "question": shape.pop("prompt"),
            "options": shape.pop("options"),
            "answers": shape.pop("answers"),
        }
        return {**shape, "clarification": asked}


Outcome = Answer | Clarification | Abstention


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """A clarifying question, and the user's reply. That is None while the question is open."""

    question: str
    reply: str | None


@dataclass(frozen=True, kw_only=True)
class Opening:
    """A passage that a search brought up, and how far it got: `ranked`, `read` or `cited`."""

    document: str
    passage: int
    page: int | None
    section: str | None
    use: str


@dataclass(frozen=True, kw_only=True)
class JournalEntry:
    """One `ask` or `search`, from the question as first put to the passages that it led to."""

    id: int
    time: str
    follows: int | None
    command: str
    original: str
    exchanges: tuple[Exchange, ...]
    question: str
    searches: tuple[str, ...]
    within: tuple[str, ...]
    passages: tuple[Opening, ...]
    outcome: str | None
    by: str | None = None
    purpose: str | None = None
    caller: str | None = None  # the name of the daemon's token that asked


@dataclass(frozen=True, kw_only=True)
class Document:
    """`rival_edition` is another edition of it, where nothing says which of the two is in force."""

    id: str
    title: str
    label: str
    passages: int
    superseded_by: str | None = None
    rival_edition: str | None = None


@dataclass(frozen=True, kw_only=True)
class Problem:
    path: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class AddReport:
    """Counts of documents, the files that were left out, and those read with a reservation."""

    added: int
    updated: int
    unchanged: int
    removed: int
    skipped: tuple[Problem, ...]
    warnings: tuple[Problem, ...]


@dataclass(frozen=True, kw_only=True)
class Status:
    """`pending` passages await a vector from this pack. `problems` each name their remedy."""

    library: str
    pack: str
    documents: int
    passages: int
    pending: int
    embedder: str | None
    problems: tuple[str, ...]
    calibration: str | None = None
    graph_pending: int = 0  # passages that this pack has yet to put in the graph
    policy: str | None = None  # its mode, `faulty`, or None if there is none
    tokens_sent: int = 0  # in the last 24 hours
    cache_hits: int = 0
    tokens_saved: int = 0
    files_changed: int = 0  # since they were added
    files_gone: int = 0


@dataclass(frozen=True, kw_only=True)
class Check:
    """What `doctor` found of one part. `detail` says what was mended, or the fault and its remedy."""

    part: str
    state: Literal["ok", "mended", "failed"]
    detail: str | None


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """What the gate answers if it needs a confidence of `threshold`, which is None if none is enough."""

    threshold: float | None
    answered: int
    wrong: int
    coverage: float
    error: float | None
    error_bound: float


@dataclass(frozen=True, kw_only=True)
class ConfidenceBand:
    """Questions of like confidence: its mean, and the share of them that were right."""

    questions: int
    confidence: float
    right: float


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """How labelled questions fared. `accuracy` is over the answerable ones, if the gate never abstained."""

    questions: int
    answerable: int
    risk: float
    at_risk: Coverage
    accuracy: float
    ece: float
    auroc: float | None
    curve: tuple[Coverage, ...]
    bands: tuple[ConfidenceBand, ...]


@dataclass(frozen=True, kw_only=True)
class Progress:
    """`done` of `total` units of a long task."""

    task: str
    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class Step:
    """What one stage of a question did. The wording is for people and may change."""

    stage: str
    summary: str
    details: tuple[str, ...]
    ms: float


@dataclass(frozen=True, kw_only=True)
class Notice:
    """Something that the user should know and that does not stop the work."""

    text: str


Event = Progress | Step | Notice
Listener = Callable[[Event], object]


def ignore(event: Event) -> None:
    """The listener of a caller who gave none."""
