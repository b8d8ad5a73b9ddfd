"""An answer before the gate has judged it."""

from dataclasses import dataclass

from askance._ask.candidate import Candidate
from askance._chunk import Span, StoredChunk
from askance._language.sentences import sentences_around
from askance._values import Citation


@dataclass(frozen=True, kw_only=True)
class Draft:
    """`is_read` if it grew from the reader's best span, and not from the document's structure alone."""

    form: str
    text: str
    guess: str
    candidate: Candidate
    citations: tuple[Citation, ...]
    is_read: bool = False


def cite(chunk: StoredChunk, span: Span) -> Citation:
    """Quotes the sentences that the span stands in, or the whole of a table row."""
    quote = Span(0, len(chunk.text)) if chunk.kind == "row" else sentences_around(chunk.text, span)
    return Citation(
        document=chunk.document,
        title=chunk.title,
        page=chunk.page,
        section=chunk.section,
        quote=quote.of(chunk.text),
        span=(span.start - quote.start, span.end - quote.start),
    )
