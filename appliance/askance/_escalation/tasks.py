"""Whether a request plainly needs writing, and about what. An English heuristic."""

import re
from dataclasses import dataclass
from typing import Literal

from askance._dialogue.lookups import ANY_DOCUMENT
from askance._text.terms import stems

Kind = Literal["summary", "comparison", "explanation"]

_POLITELY = r"(?:please,? |(?:can|could|would|will) you (?:please )?|briefly |now,? )*"
_GIVE = r"(?:(?:give|write|provide|make|draft|i need|i want|i'd like)(?: me| us)? )?(?:an? )?"
_WORDINGS: tuple[tuple[Kind, str], ...] = (
    ("summary", r"(?:summari[sz]e|sum up|recap|tl;? ?dr)\b:?(.*)"),
    ("summary", rf"{_GIVE}(?:short |brief |quick )?(?:summary|overview|outline) (?:of|for|on) (.+)"),
    ("comparison", r"(?:compare and contrast|compare|contrast) (.+ (?:and|with|to|against|vs\.?|versus) .+)"),
    ("comparison", rf"(?:compare (?=the |all |both |our |these )|{_GIVE}comparison (?:of|between) )(.+)"),
    ("explanation", r"(?:explain|describe|elaborate on|walk me through)(?: to me)? (.+)"),
    ("explanation", r"what(?:'s| is| are) the (?:\w+ )?differences? between (.+)"),
    ("explanation", r"how (?:do|does) (.+) (?:differ|compare)\b(.*)"),
)


@dataclass(frozen=True)
class Task:
    kind: Kind
    subject: str

    @property
    def spans_readings(self) -> bool:
        """No one quote can do it, and so neither is there a need to ask which is meant."""
        return self.kind != "explanation"

    @property
    def topic(self) -> frozenset[str]:
        """The stems that say more than "this document" does."""
        return stems(self.subject) - ANY_DOCUMENT


def task_in(question: str) -> Task | None:
    for kind, wording in _WORDINGS:
        if found := re.fullmatch(_POLITELY + wording, question, re.IGNORECASE):
            return Task(kind, "".join(found.groups()).strip(" .?!") or "the document")
    return None
