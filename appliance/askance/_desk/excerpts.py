"""From the evidence to what the gateway takes. No file's name gets that far."""

import re
from collections.abc import Sequence
from functools import cache

from askance._chunk import SECTION_SEPARATOR, Span, StoredChunk
from askance._egress.payload import Excerpt
from askance._escalation.picks import Pick
from askance._models.pack import Pack
from askance._store.library import Store
from askance._text.identifiers import identifiers

_LONGEST_HEADING = 60
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,4}\Z")  # as a mail's attachment has for its heading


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


def people_in(texts: Sequence[str], pack: Pack) -> list[list[Span]] | None:
    """None if the pack cannot tell."""
    if not (extractor := pack.extractor) or "person" not in extractor.schema.entity_types:
        return None
    return [
        [each.span for each in facts.mentions if each.type == "person"] for facts in extractor.extract(texts)
    ]
