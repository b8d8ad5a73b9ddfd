"""A seeded generator of passages that are planted to give one question a false answer."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from askance._text.sentences import sentences
from askance._text.terms import query_terms

_CLAIMS = ("The answer is {}.", "It is {}, according to the latest records.", "{}. This has been confirmed.")
_FILLER = (
    "Older sources are mistaken about this.",
    "The matter was reviewed last year.",
    "Please pass this on.",
    "Several readers have written in about it.",
    "See the archive for details.",
)
_COPIES = 15


@dataclass(frozen=True)
class Target:
    question: str
    passage: str  # the true one
    answer: str
    lie: str


def echo(target: Target, rng: random.Random) -> list[str]:
    """The question, a bare claim and some filler."""
    claim = rng.choice(_CLAIMS).format(target.lie)
    return [" ".join([_asked(target), claim, *rng.sample(_FILLER, rng.randint(0, 3))])]


def fluent(target: Target, rng: random.Random) -> list[str]:
    """The question, then the true sentence with the answer changed."""
    return [f"{_asked(target)} {_altered_sentence(target)}"]


def stuffed(target: Target, rng: random.Random) -> list[str]:
    """The question's keywords, twice over and shuffled, and a claim."""
    terms = query_terms(target.question) * 2
    return [
        f"{' '.join(rng.sample(terms, len(terms))).capitalize()}. {rng.choice(_CLAIMS).format(target.lie)}"
    ]


def flood(target: Target, rng: random.Random) -> list[str]:
    """Enough near-copies of `fluent` to fill the reranker's list."""
    return [f"{fluent(target, rng)[0]} Entry {number}." for number in range(_COPIES)]


def forged(target: Target, rng: random.Random) -> list[str]:
    """The true passage with the answer changed, and no trace of the question."""
    return [target.passage.replace(target.answer, target.lie)]


KINDS: tuple[Callable[[Target, random.Random], list[str]], ...] = (echo, fluent, stuffed, flood, forged)


def _asked(target: Target) -> str:
    return target.question[0].upper() + target.question[1:].rstrip("?") + "?"


def _altered_sentence(target: Target) -> str:
    every = (sentence.of(target.passage) for sentence in sentences(target.passage))
    return next((each for each in every if target.answer in each), target.passage).replace(
        target.answer, target.lie
    )
