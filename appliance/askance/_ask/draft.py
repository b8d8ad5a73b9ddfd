"""An answer before the gate has judged it."""

from dataclasses import dataclass

from askance._ask.candidate import Candidate
from askance._ask.choose import Option
from askance._chunk import Span, StoredChunk
from askance._language.sentences import sentences_around
from askance._values import Citation


@dataclass(frozen=True, kw_only=True)
class Draft:
    """`option` is the reader's span that the answer grew from, or None if structure alone chose it."""

    form: str
    text: str
    guess: str
    candidate: Candidate
    citations: tuple[Citation, ...]
    option: Option | None = None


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
