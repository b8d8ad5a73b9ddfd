"""What a conversation is about. Heuristics."""

import re
from dataclasses import dataclass

from askance._chunk import Span
from askance._text.identifiers import identifiers
from askance._text.phrases import Phrase, name_in, phrases
from askance._text.terms import stems
from askance._text.word_classes import ARTICLES, ASPECTS

_JOINED = re.compile(r",? (?:and|or|vs\.?|versus) |, ")
_COMPARED = re.compile(r" (?:with|to|from|against|(?:\w+ ){1,2}(?:than|from|with|to)) ")
_COMPARISON = re.compile(r"\b(?:compar\w+|differ\w*|than)\b", re.IGNORECASE)
_SHORT_ANSWER_WORDS = 20


@dataclass(frozen=True)
class Topic:
    """`subjects` are several after "A and B". `question` is the last one, made to stand alone."""

    question: str = ""
    subjects: tuple[str, ...] = ()
    are_names: bool = False
    are_distinct: bool = False  # as "the red one or the blue one" are, and "health and safety" are not
    name: str | None = None  # the `Velorin` of a subject such as "the Velorin dose"
    answered: str | None = None  # a name that the last answer brought up

    @property
    def subject(self) -> str:
        return " and ".join(self.subjects)


def topic_of(question: str) -> Topic:
    """An identifier says more than a name, a name more than a bare noun, and that more than "the …"."""
    found = [phrase for phrase in phrases(question) if not phrase.is_aspect and phrase.determiner != "what"]
    if not found:
        return Topic(question)
    best = max(found, key=lambda p: (bool(identifiers(p.noun)), p.is_name, is_introduced(p), len(p.tokens)))
    fellows = _with_fellows(best, found, question)
    name = name_in(best) if len(fellows) == 1 else None
    return Topic(
        question=question,
        subjects=tuple(dict.fromkeys(_subject(phrase).of(question) for phrase in fellows)),
        are_names=best.is_name,
        are_distinct=all(phrase.is_name or phrase.determiner in ARTICLES for phrase in fellows),
        name=name.of(question) if name else None,
    )


def is_introduced(phrase: Phrase) -> bool:
    """ "Taurine" brings a subject of its own, where "the dose" and "its dose" lean on an earlier one."""
    return phrase.is_name or (not phrase.is_aspect and phrase.determiner in (None, "a", "an"))


def name_given(answer: str, question: str) -> str | None:
    """The one name that a short answer has and its question had not."""
    if len(answer.split()) > _SHORT_ANSWER_WORDS:
        return None
    found = phrases(answer)
    is_all_name = len(found) == 1 and answer[:1].isupper() and found[0].span.of(answer) == answer.rstrip(".")
    names = [p.noun for p in found if (p.is_name or is_all_name) and not p.noun[0].isdigit()]
    new = [name for name in names if not stems(name) <= stems(question)]
    return new[0] if len(new) == 1 else None


def _subject(phrase: Phrase) -> Span:
    is_about_name = identifiers(phrase.noun) or phrase.head.removesuffix("s") in ASPECTS
    return (name_in(phrase) if is_about_name else None) or phrase.span


def _with_fellows(best: Phrase, found: list[Phrase], question: str) -> list[Phrase]:
    def are_joined(one: Phrase, other: Phrase) -> bool:
        between = question[one.span.end : other.span.start]
        is_compared = _COMPARISON.search(question) and _COMPARED.fullmatch(between)
        return one.is_name == other.is_name and bool(_JOINED.fullmatch(between) or is_compared)

    first = last = found.index(best)
    while first and are_joined(found[first - 1], found[first]):
        first -= 1
    while found[last + 1 :] and are_joined(found[last], found[last + 1]):
        last += 1
    return found[first : last + 1]
