"""One pass over a question and a passage: is it relevant, does it answer, and which of its units do?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askance._chunk import Span
from askance._models.encoder import Encoder, windows
from askance._runtime.workers import Workers

_QUESTION_START, _QUESTION_END = 56, 24  # tokens of a long question, which opens and closes with its point
_LINE_ENDS = re.compile(r"\n+")
_UNREAD = -20.0  # the logit of a unit that has no token


@dataclass(frozen=True)
class Selection:
    """Logits. `relevance` is on a reranker's scale. `units` suppose that the passage does answer.

    A judge's `relevance` only repeats `answers`, and one that was trained on pairs of texts has no `units`.
    """

    relevance: float
    answers: float
    units: tuple[float, ...]


class Selector:
    def __init__(self, encoder: Encoder, workers: Workers) -> None:
        self._encoder = encoder
        self._workers = workers

    def select(self, question: str, passages: Sequence[tuple[str, Sequence[Span]]]) -> list[Selection]:
        """Each passage comes with the spans of its units."""
        asked = shortened(self._encoder.tokens(question).ids)[: self._encoder.room() // 2]
        return self._workers.map(lambda passage: self._select(asked, *passage), passages)

    def _select(self, asked: list[int], text: str, units: Sequence[Span]) -> Selection:
        """A text past the token limit scores as its best window."""
        tokens = self._encoder.tokens(with_line_ends_shown(text))
        whole, each = np.full(2, -np.inf), np.full(len(tokens.ids), -np.inf)
        for window in windows(len(tokens.ids), self._encoder.room(beside=asked)):
            ids = tokens.ids[window]
            (of_passage, *of_tokens), first = self._encoder.run(asked, ids)
            whole = np.maximum(whole, of_passage)
            for found in of_tokens:
                each[window] = np.maximum(each[window], found[first : first + len(ids)])
        pooled = (each[part] for part in tokens_within(units if of_tokens else (), tokens.offsets))
        logits = tuple(float(part.mean()) if len(part) else _UNREAD for part in pooled)
        return Selection(float(whole[0]), float(whole[1]), logits)


def shortened(question: list[int]) -> list[int]:
    return question[:_QUESTION_START] + question[_QUESTION_START:][-_QUESTION_END:]


def with_line_ends_shown(text: str) -> str:
    """A tokenizer drops white space, and a line may have no full stop. Offsets stay as they are."""
    return _LINE_ENDS.sub(lambda ends: "|".ljust(len(ends[0])), text)


def tokens_within(spans: Sequence[Span], offsets: Sequence[tuple[int, int]]) -> list[slice]:
    starts = [start for start, _ in offsets]
    return [slice(*map(int, np.searchsorted(starts, span))) for span in spans]
