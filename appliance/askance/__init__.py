"""Ask your documents a question and get a cited answer, offline.

    with askance.Appliance.open("library") as box:
        box.add("manuals/")
        outcome = box.ask("What does E-047 mean?")

The names below are the whole public API.
"""

from askance._access import is_a_purpose
from askance._audit_values import (
    PolicyCheck,
    Proposal,
    ReaderComparison,
    ReaderScore,
    Record,
    Token,
    Verification,
)
from askance._engine import Appliance
from askance._errors import AskanceError, InputError, PurposeError, SetupError
from askance._graph_values import Conflict, Entity, Extraction, Fact, Named, StatedValue, Triple
from askance._values import (
    Abstention,
    AddReport,
    Answer,
    Check,
    Citation,
    Clarification,
    ConfidenceBand,
    Coverage,
    Document,
    Evaluation,
    Event,
    Excerpt,
    Exchange,
    JournalEntry,
    Notice,
    Opening,
    Outcome,
    Passage,
    Problem,
    Progress,
    Status,
    Step,
    Turn,
)

__all__ = [
    "Abstention",
    "AddReport",
    "Answer",
    "Appliance",
    "AskanceError",
    "Check",
    "Citation",
    "Clarification",
    "ConfidenceBand",
    "Conflict",
    "Coverage",
    "Document",
    "Entity",
    "Evaluation",
    "Event",
    "Excerpt",
    "Exchange",
    "Extraction",
    "Fact",
    "InputError",
    "JournalEntry",
    "Named",
    "Notice",
    "Opening",
    "Outcome",
    "Passage",
    "PolicyCheck",
    "Problem",
    "Progress",
    "Proposal",
    "PurposeError",
    "ReaderComparison",
    "ReaderScore",
    "Record",
    "SetupError",
    "StatedValue",
    "Status",
    "Step",
    "Token",
    "Triple",
    "Turn",
    "Verification",
    "is_a_purpose",
]
