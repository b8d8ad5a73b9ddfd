"""Exact checks on identifiers. To the models, XR-200 and XR-300 are all but the same word."""

from collections.abc import Iterable
from typing import NamedTuple

from askance._language.identifiers import identifiers, identifiers_and_parts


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
    asked = [identifier for identifier in identifiers(question) if identifier.family]
    if not asked:
        return None
    held = identifiers_and_parts(text)
    asked_keys = {identifier.key for identifier in identifiers_and_parts(question)}
    for wanted in asked:
        siblings = [identifier for identifier in held if identifier.family == wanted.family]
        if siblings and not any(sibling.key in asked_keys for sibling in siblings):
            return NearMiss(wanted.span.of(question), siblings[0].span.of(text))
    return None


def has_sibling(question: str, text: str) -> bool:
    """Whether the text names a sibling of an identifier in the question, even beside the right one."""
    asked = identifiers_and_parts(question)
    families, keys = {each.family for each in asked} - {None}, {each.key for each in asked}
    return any(each.family in families and each.key not in keys for each in identifiers(text))
