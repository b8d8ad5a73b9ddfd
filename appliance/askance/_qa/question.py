"""A question, and the kind of answer that its wording calls for. The kinds are an English heuristic."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from askance._errors import InputError
from askance._text.clean import one_line
from askance._text.sentences import sentences
from askance._values import Turn

LONGEST_QUESTION = 2000

Kind = Literal["yes_no", "why", "how", "amount", "other"]

_TURN_WORDS = 18  # of each side
_AUXILIARY = (
    r"(?:am|is|are|was|were|do|does|did|can|could|may|might|must|shall|should|will|would|has|have|had|need)"
    r"(?:n?['’]t|not)?"
)
_ASKS_FOR_MORE = (
    r"(?:\w+ ){0,4}(?:how|what|which|why|who|where)\b|you (?:please )?(?:tell|give|show|list|explain|name)\b"
)
_KINDS: tuple[tuple[Kind, str], ...] = (
    ("yes_no", rf"(?:^|[.!] |^(?:if|when|after|before|for|on|in)\b[^,]*, ){_AUXILIARY} (?!{_ASKS_FOR_MORE})"),
    ("why", r"\b(?:why|how come|for what reason)\b"),
    ("how", rf"\bhow (?:to|{_AUXILIARY})\b|\bwhat (?:\w+ ){{1,2}}do\b"),
    ("amount", r"\bhow \w+"),
    ("how", r"\b(?:steps|procedure|instructions)\b"),
)
_ASKS_WHICH = re.compile(r"\b(?:what|which|who|whom|whose|when|where)\b", re.IGNORECASE)
_PLACE = re.compile(
    rf"(?!.*\b(?:when|date|year)\b)(?:where {_AUXILIARY}|what \w+ the (?:birth ?)?place)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Question:
    text: str
    kind: Kind
    last_turn: str = ""  # of the conversation, in brief

    @property
    def with_last_turn(self) -> str:
        """What the selector and the judge are shown."""
        return f"{self.text} (before: {self.last_turn})" if self.last_turn else self.text

    @property
    def asks_for_a_value(self) -> bool:
        return self.kind == "amount" or (self.kind == "other" and bool(_ASKS_WHICH.search(self.text)))

    @property
    def tells_a_story(self) -> bool:
        """As a report of a problem does, whatever it then asks."""
        return len(sentences(self.text)) > 1

    @property
    def asks_for_a_place(self) -> bool:
        return bool(_PLACE.match(self.text))


def parse_question(raw: str) -> Question:
    if len(raw) > LONGEST_QUESTION:
        raise InputError(f"The question has {len(raw):,} characters.\nShorten it to {LONGEST_QUESTION:,}.")
    if not (text := one_line(raw)):
        raise InputError("The question is empty.\nAsk something, such as: What is the warranty period?")
    return as_question(text)


def as_question(text: str, history: Sequence[Turn] = ()) -> Question:
    kinds = (kind for kind, pattern in _KINDS if re.search(pattern, text, re.IGNORECASE))
    said = {turn.role: " ".join(turn.text.split()[:_TURN_WORDS]) for turn in history}
    return Question(
        text, next(kinds, "other"), " ".join(said[role] for role in ("user", "assistant") if role in said)
    )
