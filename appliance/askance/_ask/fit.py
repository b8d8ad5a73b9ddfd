"""How well the library bears out a question, by keywords alone. It guides the rewriting of follow-ups."""

from collections.abc import Sequence
from dataclasses import dataclass

from askance._ask.near_miss import near_miss
from askance._ask.wording import Wording
from askance._language.terms import query_terms
from askance._store.library import Store

_POOL = 20
_MENTIONED = 0.7  # of a subject's wording


@dataclass(frozen=True)
class LibraryFit:
    store: Store
    within: Sequence[str]

    def __call__(self, question: str, subject: str) -> float:
        """The most of the question's wording that one passage has, of those that mention any `subject`."""
        keywords, documents = self.store.keywords, self.store.documents
        chunks = documents.chunks(
            list(keywords.search(query_terms(f"{question} {subject}"), _POOL, self.within))
        )
        if not chunks:
            return 0
        asked, named = (
            Wording(text, keywords.frequency, documents.passage_count()) for text in (question, subject)
        )
        texts = [chunk.with_context for chunk in chunks]
        if named.stems:
            texts = [
                text for text in texts if named.coverage(text) >= _MENTIONED and not near_miss(subject, text)
            ]
        return max(map(asked.coverage, texts), default=0)
