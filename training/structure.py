"""Questions that a document's own structure labels, and near misses made from labelled ones."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from fetch import SOURCES
from questions import Asked

from askance._qa.units import Unit, units_of
from askance._store.library import Store

_OF_CLAUSES = (
    "What does clause {} say?",
    "section {}",
    "what is in {}?",
    "Show me rule {}",
    "What does {} provide?",
)
_OF_TERMS = ("What does {} do?", "{}", "what is {}", "{} meaning", "explain {}")
_OF_DEFAULTS = (
    "{} default",
    "What is the default of {}?",
    "default value for {}",
    "what is {} set to by default",
)
_OPPOSITES = (
    ("minimum", "maximum"), ("min", "max"), ("lowest", "highest"), ("smallest", "largest"),
    ("shortest", "longest"), ("earliest", "latest"), ("oldest", "newest"), ("inlet", "outlet"),
)  # fmt: skip
_OPPOSITE = dict([*_OPPOSITES, *(pair[::-1] for pair in _OPPOSITES)])
_MOST_UNITS = 8


def with_structure(asked: list[Asked], store: Store, rng: random.Random, most: int) -> list[Asked]:
    """The questions, and some more on our documents among theirs."""
    documents = {each.document: each for each in asked if each.source in SOURCES}
    made = [new for like in documents.values() for new in _from_structure(like, store, rng)]
    return asked + rng.sample(made, min(len(made), most))


def _from_structure(like: Asked, store: Store, rng: random.Random) -> Iterator[Asked]:
    """For the document of `like`: a numbered clause by its number, and a term or its default by name."""
    units = [unit for chunk in store.documents.chunks_of(like.document or "") for unit in units_of(chunk)]

    def asked(templates: tuple[str, ...], name: str, marked: list[Unit]) -> Asked:
        return replace(
            like,
            source="structure",
            question=rng.choice(templates).format(name),
            within=(like.document or "",),
            marked=[marked],
            answers=("\n".join(unit.text for unit in marked),),
            kind="",
            also_right=(),
        )

    for node, group in groupby(units, lambda unit: unit.node):
        own = list(group)
        below = [unit for unit in units if unit.node.parent == node.number]
        name = own[0].text.split()[0].rstrip(".,")
        if node.kind == "clause" and "." in name and len(own + below) <= _MOST_UNITS:
            yield asked(_OF_CLAUSES, name, own + below)
        elif node.kind == "term" and below and len(name) > 3 and own[0].words < 4:
            defaults = [unit for unit in below if re.search(r"\b(?:default is|defaults to)\b", unit.text)]
            yield (
                asked(_OF_DEFAULTS, name, own + defaults)
                if defaults
                else asked(_OF_TERMS, name, own + below[:1])
            )


def opposite(asked: Asked) -> str | None:
    """The question for the minimum where it was for the maximum, if its answer does not give both."""
    for word in re.findall(r"\w+", asked.question.lower()):
        if (
            (other := _OPPOSITE.get(word))
            and asked.answers
            and other[:3] not in " ".join(asked.answers).lower()
        ):
            return re.sub(rf"\b{word}\b", other, asked.question, flags=re.IGNORECASE)
    return None
