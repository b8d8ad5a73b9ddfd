"""Text to a unit vector."""

from collections.abc import Iterator, Sequence

import numpy as np

from askance._models.encoder import Encoder, windows
from askance._runtime.session import Floats
from askance._runtime.workers import Workers


class Embedder:
    def __init__(self, encoder: Encoder, workers: Workers) -> None:
        self._encoder = encoder
        self._workers = workers

    @property
    def room(self) -> int:
        """How many tokens of a passage the model sees at once."""
        return self._encoder.room() - len(self._encoder.tokens(self._encoder.card.passage_prefix).ids)

    def token_offsets(self, text: str) -> list[tuple[int, int]]:
        return self._encoder.tokens(text).offsets

    def knows(self, word: str) -> bool:
        """Whether its vocabulary has the word whole, as it has the common ones."""
        return len(self._encoder.tokens(word).ids) == 1

    def question(self, text: str) -> Floats:
        return self._embed(self._encoder.card.query_prefix + text)

    def questions(self, texts: Sequence[str]) -> Iterator[Floats]:
        """The work begins at once, and goes on while the caller does other things."""
        return self._workers.stream(self.question, texts)

    def passages(self, texts: Sequence[str]) -> list[Floats]:
        return list(self.stream(texts))

    def stream(self, texts: Sequence[str]) -> Iterator[Floats]:
        """For passages, what `questions` is for questions."""
        return self._workers.stream(self._embed, [self._encoder.card.passage_prefix + text for text in texts])

    def _embed(self, text: str) -> Floats:
        """Text past the token limit is embedded in windows and averaged, not cut off."""
        ids = self._encoder.tokens(text).ids
        states = [self._encoder.run(ids[window])[0][0] for window in windows(len(ids), self._encoder.room())]
        pooled = [state[0] if self._encoder.card.pooling == "cls" else state.mean(axis=0) for state in states]
        vector: Floats = np.mean(pooled, axis=0)
        return vector / max(float(np.linalg.norm(vector)), 1e-9)
