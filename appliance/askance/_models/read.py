"""Where in a text the answer starts and ends, by an extractive reader."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askance._models.encoder import Encoder, windows
from askance._models.select import shortened
from askance._runtime.session import Floats
from askance._runtime.workers import Workers


@dataclass(frozen=True)
class TokenScores:
    """For each token: its characters, and its logits as the answer's first and last token.

    The logits are relative to "there is no answer here", which therefore scores zero.
    """

    offsets: list[tuple[int, int]]
    starts: Floats
    ends: Floats


class Reader:
    def __init__(self, encoder: Encoder, workers: Workers) -> None:
        self._encoder = encoder
        self._workers = workers

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[TokenScores]:
        """Scores for each pair of a question and a text."""
        return self._workers.map(lambda pair: self._read(*pair), pairs)

    def _read(self, question: str, text: str) -> TokenScores:
        asked = shortened(self._encoder.question_ids(question))
        tokens = self._encoder.tokens(text)
        best = np.full((2, len(tokens.ids)), -np.inf, dtype=np.float32)
        for window in windows(len(tokens.ids), self._encoder.room(beside=asked)):
            ids = tokens.ids[window]
            outputs, first = self._encoder.run(asked, ids)
            logits = np.stack(outputs)
            best[:, window] = np.maximum(best[:, window], logits[:, first : first + len(ids)] - logits[:, :1])
        return TokenScores(tokens.offsets, *best)
