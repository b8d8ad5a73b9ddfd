"""An answer before the gate has judged it."""

from dataclasses import dataclass
from typing import Literal

from askance._chunk import StoredChunk
from askance._qa.candidate import Candidate
from askance._values import Citation

# The first three are narrowed. A `sentence` holds the value asked for, and a `statement` is any other text.
Form = Literal["value", "cell", "named cell", "sentence", "statement"]


@dataclass(frozen=True, kw_only=True)
class Draft:
    form: Form
    text: str
    guess: str
    candidate: Candidate
    citations: tuple[Citation, ...]
    others: tuple[StoredChunk, ...] = ()  # further passages that it quotes

    @property
    def chunks(self) -> list[StoredChunk]:
        return [self.candidate.chunk, *self.others]

    @property
    def quote(self) -> str:
        """What it quotes of its own passage."""
        own = (each.quote for each in self.citations if each.quote in self.candidate.chunk.text)
        return max(own, key=lambda quote: (self.guess in quote, len(quote)), default=self.citations[0].quote)
