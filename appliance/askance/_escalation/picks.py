"""The unit of evidence for a written answer, and what the gateway takes of it. No file's name goes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from askance._chunk import SECTION_SEPARATOR, Span, StoredChunk
from askance._egress.payload import Excerpt
from askance._models.pack import Pack
from askance._store.library import Library, Store
from askance._text.identifiers import identifiers
from askance._text.sentences import sentences

_LONGEST_HEADING = 60
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,4}\Z")  # as a mail's attachment has for its heading


@dataclass(frozen=True)
class Pick:
    """A sentence, an item of a list, or a row of a table."""

    chunk: StoredChunk
    span: Span

    @property
    def text(self) -> str:
        return self.span.of(self.chunk.text)


def picks_in(chunk: StoredChunk) -> list[Pick]:
    """All of it but its heading."""
    spans = [Span(0, len(chunk.text))] if chunk.kind == "row" else sentences(chunk.text)
    return [Pick(chunk, span) for span in spans if span.start >= chunk.body]


def excerpts_of(picks: Sequence[Pick], question: str, store: Store) -> list[Excerpt]:
    own_title, asked = cache(store.documents.own_title), {each.key for each in identifiers(question)}

    def is_wanted(heading: str) -> bool:
        """A long one is worth its tokens only if it says which model this is."""
        is_telling = any(each.key in asked for each in identifiers(heading))
        return (is_telling or 0 < len(heading) <= _LONGEST_HEADING) and not _FILE_NAME.search(heading)

    def headings(chunk: StoredChunk) -> tuple[str, ...]:
        every = (own_title(chunk.document) or "", *(chunk.section or "").split(SECTION_SEPARATOR))
        return tuple(filter(is_wanted, every))

    return [
        Excerpt(
            document=pick.chunk.document,
            position=(pick.chunk.id, pick.span.start),
            headings=headings(pick.chunk),
            passage=pick.chunk.text,
            span=pick.span,
        )
        for pick in picks
    ]


def labels_of(excerpts: Sequence[Excerpt], store: Store) -> set[str]:
    return {label for each in excerpts for label in store.labels.of(each.document, each.passage, each.text)}


def labels_now(excerpts: Sequence[Excerpt], library: Library) -> set[str]:
    """Afresh, since a label may have changed after the excerpts were chosen."""
    with library.reading() as store:
        return labels_of(excerpts, store)


def people_in(texts: Sequence[str], pack: Pack) -> list[list[Span]] | None:
    """None if the pack cannot tell."""
    if not (extractor := pack.extractor) or "person" not in extractor.schema.entity_types:
        return None
    return [
        [each.span for each in facts.mentions if each.type == "person"] for facts in extractor.extract(texts)
    ]
