"""Exact checks on identifiers. To the models, XR-200 and XR-300 are all but the same word."""

from collections.abc import Iterable
from typing import NamedTuple

from askance._language.identifiers import identifiers, identifiers_and_parts


class NearMiss(NamedTuple):
    """An identifier that the question names, and the sibling that a text has in its place."""

    asked: str
    found: str


def respelt(question: str, texts: Iterable[str]) -> str:
    """The question with each identifier as the documents write it: `e47` becomes `E-047`."""
    asked = identifiers(question)
    spellings: dict[str, str] = {}
    for text in texts if asked else ():
        for identifier in identifiers_and_parts(text):
            spellings.setdefault(identifier.key, identifier.span.of(text))
    for identifier in reversed(asked):
        if spelling := spellings.get(identifier.key):
            question = question[: identifier.span.start] + spelling + question[identifier.span.end :]
    return question


def near_miss(question: str, text: str) -> NearMiss | None:
    asked = [identifier for identifier in identifiers(question) if identifier.family]
    held = identifiers_and_parts(text) if asked else []
    asked_keys = {identifier.key for identifier in identifiers_and_parts(question)}
    for wanted in asked:
        siblings = [identifier for identifier in held if identifier.family == wanted.family]
        if siblings and not any(sibling.key in asked_keys for sibling in siblings):
            return NearMiss(wanted.span.of(question), siblings[0].span.of(text))
    return None
