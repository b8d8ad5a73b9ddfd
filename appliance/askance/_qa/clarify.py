"""Asks back before any search, where a question is vague or points at nothing or at several things."""

import re
from collections import Counter
from collections.abc import Sequence

from askance._dialogue.comparisons import comparison_in
from askance._dialogue.entries import wanted_by
from askance._dialogue.gaps import gap_before
from askance._dialogue.intent import topic_after
from askance._dialogue.shown import as_history
from askance._qa import outcomes
from askance._qa.confidence import sigmoid
from askance._qa.state import State
from askance._store.library import Store
from askance._text.terms import query_terms
from askance._values import Outcome

_PASSAGES = 20
_OPENING = 20_000  # characters of a document
_MOST = 0.7  # of the documents
_NAME = re.compile(r"(?<=[a-z,] )[A-Za-z]*[A-Z][A-Za-z]{2,}\b|(?<=[a-z,] )[A-Z][a-z]+[A-Z]\w*")


def clarify(state: State) -> Outcome | None:
    if state.request.is_declined:
        return outcomes.abstention(state, "No purpose was given, so this is not shown.")
    if not _may_lack(state):
        return None
    question, chance = state.request.thread.question, lack(state)
    topic = topic_after(state.request.threads[:-1])
    gap = gap_before(question, topic, chance, has_setting=_has_setting(state))
    if gap and gap.may_be_the_subject and is_one_thing(question, state.store, ()):
        gap = None
    opinion = "" if chance is None else f" (clarifier: {chance:.2f} that it lacks something)"
    state.trace.report("clarify", f"{'ask back' if gap else 'clear enough to search for'}{opinion}")
    return outcomes.clarification(state, gap.prompt, gap.reason) if gap else None


def lack(state: State) -> float | None:
    """The clarifier's chance that the question lacks something which the history does not supply."""
    if not _may_lack(state) or _has_setting(state):
        return None
    pair = state.request.thread.question, as_history(state.request.history)
    return state.once(("lack", pair), lambda: sigmoid(state.pack.clarifier.score(*pair)))


def _may_lack(state: State) -> bool:
    """A reply has been asked about already, and a comparison or an option such as `-s` names its things."""
    thread = state.request.thread
    is_named = comparison_in(thread.question) or ((wanted := wanted_by(thread.question)) and wanted.option)
    return bool(state.store.documents.count()) and not thread.exchanges and not is_named


def _has_setting(state: State) -> bool:
    """Naming a document, or having only one, says what "it" and "this study" mean."""
    return bool(state.within) or state.store.documents.count() == 1


def is_one_thing(wording: str, store: Store, within: Sequence[str]) -> bool:
    """A heuristic: the passages that best fit the words are from one document, or some with one name."""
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
