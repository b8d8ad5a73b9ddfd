"""Whether some documents are all about one thing, which "it" or "the company" then means. A heuristic."""

import re
from collections import Counter
from collections.abc import Sequence

from askance._store.library import Store
from askance._text.terms import query_terms

_PASSAGES = 20
_OPENING = 20_000  # characters of a document
_MOST = 0.7  # of the documents
_NAME = re.compile(r"(?<=[a-z,] )[A-Za-z]*[A-Z][A-Za-z]{2,}\b|(?<=[a-z,] )[A-Z][a-z]+[A-Z]\w*")


def is_one_thing(wording: str, store: Store, within: Sequence[str]) -> bool:
    """Whether the passages that best fit these words are from one document, or from some with one name."""
    found = store.keywords.search(query_terms(wording), _PASSAGES, within)
    documents = {chunk.document for chunk in store.documents.chunks(list(found))}
    if len(documents) < 2:
        return bool(documents)
    texts = [store.documents.text(document)[:_OPENING] for document in documents]
    counts = Counter(name for text in texts for name in set(_NAME.findall(text)))
    common = set(re.findall(r"\b[a-z]+\b", " ".join(texts)))
    spread = (
        sum(name in text for text in texts)
        for name, _ in counts.most_common(_PASSAGES)
        if name.lower() not in common or not name.istitle()
    )
    return max(spread, default=0) >= _MOST * len(documents)
