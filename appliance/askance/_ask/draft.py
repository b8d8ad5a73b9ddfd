"""An answer before the gate has judged it."""

from dataclasses import dataclass
from typing import Literal

from askance._ask.candidate import Candidate
from askance._chunk import Span, StoredChunk
from askance._language.sentences import sentences_around
from askance._values import Citation

# The first three grow from the reader's span, and the others from the document's structure.
Form = Literal["value", "cell", "sentence", "statement", "named cell", "procedure"]


@dataclass(frozen=True, kw_only=True)
class Draft:
    form: Form
    text: str
    guess: str
    candidate: Candidate
    citations: tuple[Citation, ...]
    bridging: StoredChunk | None = None  # the other passage of an answer that took two

    @property
    def chunks(self) -> list[StoredChunk]:
        return [self.candidate.chunk, *filter(None, [self.bridging])]

    @property
    def quote(self) -> str:
        return self.citations[0].quote


def cite(chunk: StoredChunk, span: Span) -> Citation:
    """Quotes the sentences that the span stands in, or the whole of a table row."""
    quote = Span(0, len(chunk.text)) if chunk.kind == "row" else sentences_around(chunk.text, span)
    return Citation(
        document=chunk.document,
        title=chunk.title,
        page=chunk.page,
        page_label=chunk.page_label,
        section=chunk.section,
        quote=quote.of(chunk.text),
        span=(span.start - quote.start, span.end - quote.start),
    )
