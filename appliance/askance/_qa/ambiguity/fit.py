"""How well the library bears out a question, by keywords alone. It guides the rewriting of follow-ups."""

from collections.abc import Sequence
from dataclasses import dataclass

from askance._chunk import StoredChunk
from askance._qa.ambiguity.parallels import are_sibling_titles
from askance._qa.near_miss import near_miss
from askance._qa.wording import Wording
from askance._store.library import Store
from askance._text.terms import query_terms, stems

_POOL = 20
_MENTIONED = 0.7  # of a subject's wording


@dataclass(frozen=True)
class LibraryFit:
    store: Store
    within: Sequence[str]

    def __call__(self, question: str, subject: str) -> float:
        """The most of the question's wording that one passage has, of those about `subject`, if any."""
        ids = self.store.keywords.search(query_terms(f"{question} {subject}"), _POOL, self.within)
        chunks = self.store.documents.chunks(list(ids))
        if chunks and stems(subject):
            chunks = self._about(subject, chunks)
        texts = [chunk.with_context for chunk in chunks]
        return max(map(self._wording(question).coverage, texts)) if texts else 0

    def _about(self, subject: str, chunks: list[StoredChunk]) -> list[StoredChunk]:
        """A sibling's manual counts: what it covers is still being asked of the subject."""
        wording = self._wording(subject)

        def mentions(text: str) -> bool:
            return wording.coverage(text) >= _MENTIONED and not near_miss(subject, text)

        titles = {chunk.title for chunk in chunks if mentions(chunk.title)}
        return [
            c
            for c in chunks
            if mentions(c.with_context) or any(are_sibling_titles(c.title, t) for t in titles)
        ]

    def _wording(self, text: str) -> Wording:
        return Wording(text, self.store.keywords.frequency, self.store.documents.passage_count())
