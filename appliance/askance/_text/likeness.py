"""How alike two names are, where they are not the same. A heuristic."""

from functools import lru_cache

from askance._text.name_keys import name_key
from askance._text.terms import STOP_WORDS

ALIKE = 0.5

_SUFFIXES = ("jr", "sr", "ii", "iii")


@lru_cache(maxsize=2**12)
def name_words(name: str) -> tuple[str, ...]:
    """Without initials and small words, which come and go."""
    every = name_key(name).split()
    return tuple(w for w in every if w.isdigit() or (w[1:] and w not in STOP_WORDS and w not in _SUFFIXES))


def likeness(one: str, other: str) -> float:
    """The share of their words that two names have in common. Another number makes another thing."""
    first, second = name_words(one), name_words(other)
    ours, theirs = set(first), set(second)
    if ours.isdisjoint(theirs) or all(any(map(str.isdigit, own)) for own in (ours - theirs, theirs - ours)):
        return 0
    may_be_short_for = first[-1] == second[-1] and one[0] == other[0]  # Tim Story, for Timothy Kevin Story
    return max(2 * len(ours & theirs) / (len(ours) + len(theirs)), ALIKE * may_be_short_for)


def share_named(name: str, text: str) -> float:
    """How much of a name stands in a text."""
    own = set(name_words(name))
    return len(own.intersection(name_words(f"{text} ."))) / max(len(own), 1)
