"""Exact checks on identifiers and names. To the models, XR-200 and XR-300 are all but the same word."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from askance._chunk import Span
from askance._text.identifiers import identifiers, identifiers_and_parts

# An address, a path, or the name of a host or an account, as in a pasted error.
_ASKERS_OWN = re.compile(
    r"\b\d{1,3}(?:\.\d{1,3}){3}\b(?<!\b\d\.\d\.\d\.\d)|(?<!\S)(?:[\"'~.]*/|[A-Z]:\\|\w+://|[^\s@]{1,64}@)\S+"
    r"|\b(?i:host|hostname|server|user|username|account|role|database)[ =:]+[\"'`]?[a-z][\w.-]*"
)
_EDITIONS = "Plus|Pro|Max|Mini|Lite|Ultra|XL|II|III"
_EDITION = re.compile(rf"\b([A-Z][\w-]{{0,40}}) (?:{_EDITIONS})\b")


class NearMiss(NamedTuple):
    """An identifier that the question names, and the sibling that a text has in its place."""

    asked: str
    found: str

    @property
    def objection(self) -> str:
        return f"The closest passages are about {self.found}, not {self.asked}."


def respelt(question: str, texts: Iterable[str]) -> tuple[str, set[str]]:
    """The question with `e47` written as the texts' `E-047`, and those of its identifiers that they have."""
    asked = identifiers(question)
    spellings: dict[str, str] = {}
    for text in texts if asked else ():
        for identifier in identifiers_and_parts(text):
            spellings.setdefault(identifier.key, identifier.span.of(text))
    held = set()
    for identifier in reversed(asked):
        if spelling := spellings.get(identifier.key):
            question = question[: identifier.span.start] + spelling + question[identifier.span.end :]
            held.add(spelling)
    return question, held


def near_miss(question: str, text: str) -> NearMiss | None:
    return _other_identifier(question, text) or _other_edition(question, text)


def _other_identifier(question: str, text: str) -> NearMiss | None:
    own = [found.span() for found in _ASKERS_OWN.finditer(question)]
    asked = [
        identifier
        for identifier in identifiers(question)
        if identifier.family and not any(identifier.span.overlaps(Span(*span)) for span in own)
    ]
    if not asked:
        return None
    held = identifiers_and_parts(text)
    asked_keys = {identifier.key for identifier in identifiers_and_parts(question)}
    for wanted in asked:
        siblings = [identifier for identifier in held if identifier.family == wanted.family]
        if siblings and not any(sibling.key in asked_keys for sibling in siblings):
            return NearMiss(wanted.span.of(question), siblings[0].span.of(text))
    return None


def _other_edition(question: str, text: str) -> NearMiss | None:
    """A name, and the same name with Plus or Pro, are two things."""
    for name in {found[1] for each in (question, text) for found in _EDITION.finditer(each)}:
        pattern = re.compile(rf"\b{re.escape(name)}\b(?: (?:{_EDITIONS})\b)?", re.IGNORECASE)
        asked, held = pattern.findall(question), pattern.findall(text)
        if asked and held and {each.lower() for each in asked}.isdisjoint(each.lower() for each in held):
            return NearMiss(asked[0], held[0])
    return None


def has_sibling(question: str, text: str) -> bool:
    """Whether the text names a sibling of an identifier in the question, even beside the right one."""
    asked = identifiers_and_parts(question)
    families, keys = {each.family for each in asked} - {None}, {each.key for each in asked}
    return any(each.family in families and each.key not in keys for each in identifiers(text))
