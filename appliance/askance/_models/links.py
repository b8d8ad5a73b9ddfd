"""The extractor's second step: what it is told of each pair of things in a text."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from askance._chunk import Span
from askance._facts import Mention
from askance._models.mentions import Offsets

FEATURES, LEVELS = 12, 16  # what is counted for each pair, and how many values each count may take
MOST_THINGS = 64  # in one window. The work grows with their cube.

Thing = dict[Span, Mention]  # its mentions, by their tokens; the one that names it in full comes first

_DISTANCES = (1, 2, 3, 5, 9, 17, 41)
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])[.!?][\"”)]?\s+(?=[A-Z\"“])|\n")


def things_of(text: str, mentions: Mapping[Span, Mention]) -> list[Thing]:
    """A heuristic: equal names are one thing, and so are a person and a later first or last name."""
    things: dict[str, Thing] = {}
    short_forms: dict[str, str] = {}
    for run, mention in mentions.items():
        words = mention.span.of(text).casefold().split()
        name = " ".join(words)
        if mention.type == "person" and words and name not in things:
            name = short_forms.get(name, name)
            short_forms = {words[0]: name, words[-1]: name} | short_forms
        things.setdefault(name, {})[run] = mention
    return list(things.values())


def pair_inputs(text: str, offsets: Offsets, things: Sequence[Thing]) -> dict[str, NDArray[np.generic]]:
    """Where each thing is, and for each pair its counts and the tokens between its nearest mentions."""
    pooling = np.zeros((len(things), len(offsets)), dtype=np.float32)
    for row, thing in zip(pooling, things, strict=True):
        for start, end in thing:
            row[start:end] = 1 / (end - start) / len(thing)
    starts, ends = np.array([run for thing in things for run in thing]).T
    counts = np.array([len(thing) for thing in things])
    firsts = counts.cumsum() - counts
    breaks = [found.end() for found in _SENTENCE_END.finditer(text, offsets[0][0], offsets[-1][1])]
    sentences = np.searchsorted(breaks, [offsets[start][0] for start in starts], side="right")

    gaps = np.maximum(starts[:, None], starts) - np.minimum(ends[:, None], ends)
    apart = abs(sentences[:, None] - sentences)
    # Each pair of mentions carries its own index in the low digits, so that the least also says which it is.
    ranked = (gaps.clip(0) + len(offsets) * (apart > 0)) * gaps.size + np.arange(gaps.size).reshape(
        gaps.shape
    )
    nearest = np.minimum.reduceat(np.minimum.reduceat(ranked, firsts), firsts, axis=1) % gaps.size
    head, tail = np.divmod(nearest, len(starts))
    places = starts.argsort().argsort()
    of_things = [np.arange(len(things)).clip(max=6), counts.clip(max=6), sentences[firsts].clip(max=4)]
    features = [
        np.digitize(gaps[head, tail], _DISTANCES) + 8 * (starts[head] > starts[tail]),
        (sentences[tail] - sentences[head]).clip(-5, 5) + 5,
        (places[tail] - places[head]).clip(-7, 7) + 7,
        np.add.reduceat(np.add.reduceat((apart == 0).astype(int), firsts), firsts, axis=1).clip(max=4),
        *_likeness([next(iter(thing.values())).span.of(text) for thing in things]),
        *(side for count in of_things for side in (count[:, None], count[None])),
    ]
    between = np.minimum(ends[head], ends[tail]), np.maximum(starts[head], starts[tail])
    return {
        "pooling": pooling,
        "features": np.stack(np.broadcast_arrays(*features), axis=-1).astype(np.int64),
        "between": np.stack([np.minimum(*between), between[1]]).astype(np.int64),
    }


def _likeness(names: Sequence[str]) -> list[NDArray[np.int_]]:
    """How two names share words, as a family's do, or their beginnings, as Canada and Canadian do."""
    words = [re.findall(r"\w{3,}", name.casefold()) for name in names]
    levels = []
    for length in (None, 4):
        sets = [{word[:length] for word in name} for name in words]
        levels.append(np.array([[1 + (a <= b) + 2 * (b <= a) if a & b else 0 for b in sets] for a in sets]))
    return levels
