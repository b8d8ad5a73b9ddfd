"""The unit of evidence for a written answer: a sentence, an item of a list, or a row of a table."""

import math
from dataclasses import dataclass

from askance._chunk import Span, StoredChunk
from askance._qa.candidate import Candidate
from askance._qa.retrieve import Retrieved
from askance._text.sentences import sentences

_PASSAGES = 5


@dataclass(frozen=True)
class Pick:
    chunk: StoredChunk
    span: Span

    @property
    def text(self) -> str:
        return self.span.of(self.chunk.text)


def picks_in(chunk: StoredChunk) -> list[Pick]:
    """All of it but its heading."""
    spans = [Span(0, len(chunk.text))] if chunk.kind == "row" else sentences(chunk.text)
    return [Pick(chunk, span) for span in spans if span.start >= chunk.body]


def trusted(found: Retrieved, *, behind: float = math.inf) -> list[Candidate]:
    """The best passages, up to so far `behind` in merit, without planted ones and those on a sibling."""
    best = found.judged[:_PASSAGES]
    return [c for c in best if c.merit > best[0].merit - behind and not c.suspicion and not c.near_miss]
