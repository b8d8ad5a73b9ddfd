"""A place in a passage, as a citation."""

from askance._chunk import Span, StoredChunk
from askance._text.sentences import sentences_around
from askance._values import Citation


def cite(chunk: StoredChunk, span: Span, quote: Span | None = None) -> Citation:
    """By default it quotes the sentences that the span stands in, or the whole of a table row."""
    quote = quote or (Span(0, len(chunk.text)) if chunk.kind == "row" else sentences_around(chunk.text, span))
    return Citation(
        document=chunk.document,
        title=chunk.title,
        page=chunk.page,
        page_label=chunk.page_label,
        section=chunk.section,
        quote=quote.of(chunk.text),
        span=(span.start - quote.start, span.end - quote.start),
    )
