"""A question, and the kind of answer that its wording calls for. The kinds are an English heuristic."""

import re
from dataclasses import dataclass
from typing import Literal

from askance._errors import InputError
from askance._language.clean import one_line

LONGEST_QUESTION = 2000

Kind = Literal["yes_no", "why", "how", "amount", "other"]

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
_PLACE = re.compile(
    rf"(?!.*\b(?:when|date|year)\b)(?:where {_AUXILIARY}|what \w+ the (?:birth ?)?place)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Question:
    text: str
    kind: Kind

    @property
    def asks_for_a_place(self) -> bool:
        return bool(_PLACE.match(self.text))


def parse_question(raw: str) -> Question:
    if len(raw) > LONGEST_QUESTION:
        raise InputError(f"The question has {len(raw):,} characters.\nShorten it to {LONGEST_QUESTION:,}.")
    if not (text := one_line(raw)):
        raise InputError("The question is empty.\nAsk something, such as: What is the warranty period?")
    return as_question(text)


def as_question(text: str) -> Question:
    kinds = (kind for kind, pattern in _KINDS if re.search(pattern, text, re.IGNORECASE))
    return Question(text, next(kinds, "other"))
