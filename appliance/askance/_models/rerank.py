"""How well a text answers a question, by a cross-encoder."""

from collections.abc import Sequence

from askance._models.encoder import Encoder, windows
from askance._runtime.workers import Workers


class Reranker:
    def __init__(self, encoder: Encoder, workers: Workers) -> None:
        self._encoder = encoder
        self._workers = workers

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """One logit for each text. A text past the token limit scores as its best window."""
        asked = self._encoder.question_ids(question)

        def score(text: str) -> float:
            ids = self._encoder.tokens(text).ids
            parts = windows(len(ids), self._encoder.room(beside=asked))
            return max(float(self._encoder.run(asked, ids[part])[0][0][0]) for part in parts)

        return self._workers.map(score, texts)
