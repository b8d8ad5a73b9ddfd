"""A question: the kind of answer that it calls for, by an English heuristic, and its wording."""

import math
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from askance._errors import InputError
from askance._text.clean import one_line
from askance._text.sentences import sentences
from askance._text.terms import STOP_WORDS, stem, stems, words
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


@dataclass(frozen=True)
class Question:
    text: str
    kind: Kind
    last_turn: str = ""  # of the conversation, in brief
    subject: str = ""  # that it may be about: a help to the search, and too unsure to be put in the text

    @property
    def with_subject(self) -> str:
        return f"{self.text} (about {self.subject})" if self.subject else self.text

    @property
    def with_last_turn(self) -> str:
        """What the selector and the judge are shown."""
        return f"{self.text} (before: {self.last_turn})" if self.last_turn else self.text

    @property
    def asks_for_a_value(self) -> bool:
        return self.kind == "amount" or (self.kind == "other" and bool(_ASKS_WHICH.search(self.text)))

    @property
    def may_have_a_span(self) -> bool:
        """Steps, or a yes or no, are not a few words that the reader could mark."""
        return self.kind not in ("how", "yes_no")

    @property
    def tells_a_story(self) -> bool:
        """As a report of a problem does, whatever it then asks."""
        return len(sentences(self.text)) > 1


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


class Wording:
    """How much of a question's own wording a text has. Rare words count for more."""

    def __init__(self, question: str, frequency: Callable[[str], int], passages: int) -> None:
        asked = words(question)
        self._pairs = set(pairwise(map(stem, asked)))
        counts = {word: frequency(word) for word in dict.fromkeys(asked) if word not in STOP_WORDS}
        rarity = {stem(word): math.log((passages + 1) / (count + 0.5)) for word, count in counts.items()}
        total = sum(rarity.values())
        self._weights = {term: value / total for term, value in rarity.items()}
        self.stems = frozenset(self._weights)

    def coverage(self, text: str) -> float:
        return self.share(stems(text))

    def share(self, held: Container[str]) -> float:
        """The same, for a text's stems."""
        return sum([weight for term, weight in self._weights.items() if term in held])

    def best_sentence_coverage(self, text: str) -> float:
        return max((self.coverage(sentence.of(text)) for sentence in sentences(text)), default=0)

    def phrasing(self, text: str) -> float:
        """The share of the question's adjacent words that are adjacent in the text too."""
        return len(self._pairs.intersection(pairwise(map(stem, words(text))))) / max(len(self._pairs), 1)

    def echo(self, text: str) -> float:
        """The share of the text that only repeats the question."""
        own = stems(text)
        return len(own & self.stems) / len(own) if own else 0
