"""The trained model's opinion on whether to ask back. A pack from before it has none."""

from collections.abc import Sequence

from askance._dialogue.shown import as_history, as_rivals
from askance._models.pack import Pack
from askance._qa.confidence import sigmoid
from askance._qa.draft import Draft
from askance._values import Turn


class Clarifier:
    def __init__(self, pack: Pack) -> None:
        self._model = pack.clarifier

    def lack(self, question: str, history: Sequence[Turn]) -> float | None:
        """How likely it is that the question lacks something which the history does not supply."""
        return sigmoid(self._model.score(question, as_history(history))) if self._model else None

    def finds_rivals(self, question: str, *drafts: Draft) -> bool:
        """Whether two quotes answer different readings of the question."""
        quotes = ((draft.candidate.chunk.context, _evidence(draft)) for draft in drafts)
        return self._model is not None and self._model.score(*as_rivals(question, quotes)) > 0


def _evidence(draft: Draft) -> str:
    row = draft.candidate.chunk
    return "; ".join(f"{cell.header}: {cell.value.of(row.text)}" for cell in row.cells) or draft.quote
