"""The extractor's first step: what it is told of each token, and the names that its tags mark out."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from askance._chunk import Span
from askance._runtime.session import Floats

# The columns of a token's tags. One for each entity type follows them.
INSIDE, BEGINS, ENDS, TYPES = range(4)
SHAPES = 30

Offsets = Sequence[tuple[int, int]]

_LONGEST_NAME = 32  # tokens


def marks_of(text: str, offsets: Offsets) -> dict[str, list[int]]:
    """The model's inputs besides the ids. An uncased vocabulary hides capitals, and any hides line ends."""
    shapes, capitals, last_end = list[int](), list[int](), 0
    for start, end in offsets:
        token, gap = text[start:end], text[last_end:start]
        kinds = (token.isupper() and len(token) > 1, token[:1].isupper(), token.isdigit(), token.isalpha())
        kind = (*kinds, True).index(True)
        is_piece = not is_word_boundary(text, start)
        spacing = 0 if "\n" in gap or not shapes else 1 if gap else 2
        capitals.append(capitals[-1] if is_piece and capitals else int(kind < 2))
        shapes.append(6 * kind + (3 + capitals[-1] if is_piece else spacing))
        last_end = end
    return {"shapes": shapes, "token_type_ids": capitals}


def is_word_boundary(text: str, place: int) -> bool:
    return not (0 < place < len(text) and text[place - 1 : place + 1].isalnum())


def likely_names(text: str, offsets: Offsets, tags: Floats, threshold: float) -> dict[Span, float]:
    """Runs of tokens, in order and apart, each with the chance of the least certain of its tags."""
    inside, begins, ends = sigmoid(tags[:, :TYPES]).T
    may_begin = np.array([is_word_boundary(text, start) for start, _ in offsets])
    may_end = np.array([is_word_boundary(text, end) for _, end in offsets])
    shares_a_letter = [before[1] > after[0] for before, after in pairwise(offsets)]  # as in Korean
    may_begin[1:][shares_a_letter] = may_end[:-1][shares_a_letter] = False
    # The model is often unsure of a rare word's last piece, which would lose the whole name.
    opens_word = np.append(True, may_begin[1:])
    inside = np.maximum.reduceat(inside, np.flatnonzero(opens_word))[opens_word.cumsum() - 1]
    ends = np.maximum(ends, inside - np.append(inside[1:], 0))
    goes_on = np.minimum(inside[1:], np.where(may_begin[1:], 1 - (ends[:-1] + begins[1:]) / 2, 1))
    found = []
    for first in map(int, np.flatnonzero(may_begin & (np.minimum(inside, begins) >= threshold))):
        chance = min(inside[first], begins[first])
        for last in range(first, min(first + _LONGEST_NAME, len(offsets))):
            if may_end[last] and ends[last] >= threshold:
                found.append((float(min(chance, ends[last])), Span(first, last + 1)))
            if last == len(goes_on) or (chance := min(chance, goes_on[last])) < threshold:
                break
    names, taken = {}, np.zeros(len(offsets), dtype=bool)
    for confidence, run in sorted(found, reverse=True):
        if not taken[slice(*run)].any():
            taken[slice(*run)] = True
            names[run] = confidence
    return dict(sorted(names.items()))


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = (1 + np.tanh(logits / 2)) / 2
    return chances
