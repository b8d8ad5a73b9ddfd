"""The extractor's step for working documents: where a claim's tail begins, and where it points."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from askance._chunk import Span
from askance._facts import Claim, Mention
from askance._models.mentions import Offsets, is_word_boundary
from askance._runtime.session import Floats
from askance._text.sentences import sentences


class Pointer(IntEnum):
    """The first three lead from a tail's first token to another part's, or to itself if there is none.

    The others lead from a part's first token to its last.
    """

    HEAD, PROPERTY, CONDITION, NAME_END, TAIL_END, CONDITION_END = range(6)


KEY_WIDTH = 32
LONGEST_PART = 64  # tokens
PHRASE = "value"  # the type of a tail that names no thing

_TOKENS_APART = (1, 2, 3, 4, 5, 7, 10, 15, 23, 40, 80)
_SENTENCES_APART = 3
_NEAR = 2 * len(_TOKENS_APART) + 1
PLACES = _NEAR + 2 * _SENTENCES_APART + 1  # a query ends in a weight for each
_HEADS_TRIED = 6
_FAINTEST = 0.1  # a confidence


class Layout:
    """Where a pointer may lead in one text, and how far each token is from another."""

    def __init__(self, text: str, offsets: Offsets) -> None:
        self.may_begin = np.array([is_word_boundary(text, start) for start, _ in offsets])
        self._may_end = np.array([is_word_boundary(text, end) for _, end in offsets])
        ends = [sentence.end for sentence in sentences(text)]
        self._sentence = np.searchsorted(ends, [start for start, _ in offsets], side="right")

    def seen_from(self, pointer: Pointer, token: int) -> tuple[NDArray[np.int_], NDArray[np.bool_]]:
        """For each token, two of the `PLACES`, and whether it may be chosen."""
        ahead = np.arange(len(self._sentence)) - token
        near = len(_TOKENS_APART) + np.sign(ahead) * np.digitize(abs(ahead), _TOKENS_APART)
        apart = (self._sentence - self._sentence[token]).clip(-_SENTENCES_APART, _SENTENCES_APART)
        if pointer >= Pointer.NAME_END:
            allowed = self._may_end & (ahead >= 0) & (ahead < LONGEST_PART)
            allowed[token] |= not allowed.any()
        else:
            allowed = self.may_begin.copy()
        return np.stack([near, _NEAR + _SENTENCES_APART + apart]), allowed


@dataclass(frozen=True)
class Pointing:
    """One window of a text, and the model's outputs for each of its tokens."""

    text: str
    offsets: Offsets
    layout: Layout
    relations: Floats  # the first column is for none
    types: Floats  # of a head, and of a tail
    queries: Floats
    keys: Floats

    def claims(self, relations: Sequence[str], types: Sequence[str]) -> Iterator[Claim]:
        """A claim is as sure as its relation and its head together. The other parts are the likeliest."""
        chances = softmax(self.relations)[:, 1:] * self.layout.may_begin[:, None]
        for first in map(int, np.flatnonzero(chances.max(axis=1) >= _FAINTEST)):
            tail = self._part(first, Pointer.TAIL_END)
            start, head, sureness = self._head(first)
            confidence = float(chances[first].max()) * sureness
            if confidence >= _FAINTEST and not head.overlaps(tail):
                yield Claim(
                    head=Mention(span=head, type=types[self.types[start, 0].argmax()], confidence=confidence),
                    relation=relations[chances[first].argmax()],
                    tail=Mention(span=tail, type=types[self.types[first, 1].argmax()], confidence=confidence),
                    property=self._optional(first, Pointer.PROPERTY, Pointer.NAME_END),
                    condition=self._optional(first, Pointer.CONDITION, Pointer.CONDITION_END),
                    confidence=confidence,
                )

    def _head(self, tail: int) -> tuple[int, Span, float]:
        """Every place at which the same name stands counts for it."""
        starts = self._chances(Pointer.HEAD, tail)
        names: dict[str, list[tuple[float, int, Span]]] = defaultdict(list)
        for start in map(int, np.argsort(-starts)[:_HEADS_TRIED]):
            ends = self._chances(Pointer.NAME_END, start)
            for end in map(int, np.argsort(-ends)[:2]):
                span = Span(self.offsets[start][0], self.offsets[end][1])
                names[span.of(self.text).casefold()].append((float(starts[start] * ends[end]), start, span))
        total, (_, start, span) = max((sum(each[0] for each in own), max(own)) for own in names.values())
        return start, span, min(total, 1)

    def _optional(self, tail: int, pointer: Pointer, end: Pointer) -> Span | None:
        chances = self._chances(pointer, tail)
        if chances[tail] >= 0.5:
            return None
        chances[tail] = 0
        return self._part(int(chances.argmax()), end)

    def _part(self, first: int, end: Pointer) -> Span:
        return Span(self.offsets[first][0], self.offsets[int(self._chances(end, first).argmax())][1])

    def _chances(self, pointer: Pointer, token: int) -> Floats:
        places, allowed = self.layout.seen_from(pointer, token)
        query = self.queries[token, pointer]
        scores = self.keys[:, pointer] @ query[:KEY_WIDTH] + query[KEY_WIDTH:][places].sum(axis=0)
        return softmax(np.where(allowed, scores, -np.inf))


def softmax(logits: Floats) -> Floats:
    powers: Floats = np.exp(logits - logits.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers
