"""Named things in real passages, each with the words that its first sentence defines it by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from public_data import rows_of

from askance._text.sentences import sentences

_SETS = ("nq", "hotpotqa", "musique", "2wiki")
_DEFINITION = re.compile(
    r" (?:is|was) (?:an?|the) ((?:[\w-]+ ){0,6}?[a-z]{3,})"
    r"(?=[,.(]| (?:of|in|by|and|who|that|which|from|for|on|with|at|to|about"
    r"|best|known|written|\w+ed|\w+ing)\b)"
)
_LIFE = re.compile(r"\bborn\b|\d{4} ?[–-] ?\w+ \w+,? \d{4}")
_ASIDE = re.compile(r" ?\([^)]*\)")
_FACT = (
    r"(is|was|has|had|won|made|became|began|took|wrote|[a-z]+ed) ((?:[^\s,;]+ ){2,13}[^\s,;]+?)[,;.](?: |$)"
)
_NO_KIND = re.compile(
    r"first|second|third|most|one|only|former|list|part|term|name|type|form|.*(?:ly|est|ed|al)"
)


@dataclass(frozen=True)
class Entity:
    name: str
    description: tuple[str, ...]  # such as "German film director"
    is_person: bool
    sentence: str
    facts: tuple[tuple[str, str], ...]  # such as ("was", "released in 2008")

    @property
    def kind(self) -> str:
        return self.description[-1]


def entities(data: Path) -> list[Entity]:
    """From the passages that `-train` files cite, and no others."""
    found = (_entity(title, text) for title, text in _passages(data))
    return list({entity.name: entity for entity in found if entity}.values())


def _passages(data: Path) -> Iterator[tuple[str, str]]:
    for name in _SETS:
        cited = {id_ for row in rows_of(data / name / "questions-train.jsonl.gz") for id_ in row["evidence"]}
        corpus = rows_of(data / name / "corpus.jsonl.gz")
        yield from ((row["title"], row["text"]) for row in corpus if row["id"] in cited)
    yield from ((row["id"], row["text"]) for row in rows_of(data / "redocred" / "triples-train.jsonl.gz"))


def _entity(title: str, text: str) -> Entity | None:
    name, sentence = re.sub(r" ?\(.*", "", title), sentences(text)[0].of(text)
    definition = _DEFINITION.search(sentence)
    if not name or not definition or name.split()[-1].lower() not in sentence[: definition.start()].lower():
        return None
    description = tuple(word for word in definition[1].split() if not word[0].isdigit())
    if _NO_KIND.fullmatch(description[-1]):
        return None
    is_person = bool(_LIFE.search(sentence[: definition.start()]))
    subject = rf"(?:It|He|She|The {description[-1]}|{re.escape(name)}|{re.escape(name.split()[-1])})"
    later = (_ASIDE.sub("", each.of(text)) for each in sentences(text)[1:])
    facts = (re.match(rf"{subject} {_FACT}", each) for each in later)
    return Entity(
        name, description, is_person, _ASIDE.sub("", sentence), tuple((f[1], f[2]) for f in facts if f)
    )
