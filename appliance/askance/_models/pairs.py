"""One logit for a pair of texts, by a cross-encoder: the reranker, or a model that the forge trained."""

from collections.abc import Iterator, Sequence

from askance._models.encoder import Encoder, windows
from askance._runtime.workers import Workers


class PairScorer:
    def __init__(self, encoder: Encoder, workers: Workers) -> None:
        self._encoder = encoder
        self._workers = workers

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        return list(self.stream(question, texts))

    def stream(self, question: str, texts: Sequence[str]) -> Iterator[float]:
        """The work begins at once, and goes on while the caller does other things."""
        return self._workers.stream(lambda text: self.score(question, text), texts)

    def score(self, question: str, text: str) -> float:
        """A text past the token limit scores as its best window."""
        asked, ids = self._encoder.question_ids(question), self._encoder.tokens(text).ids
        parts = windows(len(ids), self._encoder.room(beside=asked))
        return max(float(self._encoder.run(asked, ids[part])[0][0][0]) for part in parts)
