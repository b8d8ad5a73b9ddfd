"""Says so when another document gives a different value for the one in an answer."""

from pathlib import PurePath

from askance._kg.conflicts import Comparer, conflicting, may_be_alike, values_in
from askance._qa import outcomes
from askance._qa.state import State
from askance._text.clean import one_line
from askance._values import Answer, Outcome

_MOST_VALUES = 3  # of an answer


def note_conflicts(state: State, outcome: Outcome) -> Outcome:
    """Only passages that the selector found relevant are compared, so a large library costs no more."""
    if not isinstance(outcome, Answer):
        return outcome
    cited, said = {each.document for each in outcome.citations}, one_line(outcome.answer)
    relevant = [c.chunk for c in state.reranked if (c.relevance or 0) > 0 and not c.is_distrusted]
    if not (others := [chunk for chunk in relevant if chunk.document not in cited]):
        return outcome
    quotes = " ".join(each.quote for each in outcome.citations)
    own = [
        value
        for value in values_in(state.store, [c.chunk for c in state.reranked if c.chunk.document in cited])
        if one_line(value.text) in said and value.quote.of(value.chunk.text) in quotes
    ][:_MOST_VALUES]
    among = [b for b in values_in(state.store, others if own else ()) if any(may_be_alike(a, b) for a in own)]
    compared = Comparer(state.store, state.pack.embedder).compared(own, among) if among else {}
    for _, other in conflicting(compared)[:1]:
        state.trace.opened([other.chunk], "cited")
        page = f", page {other.chunk.page_label or other.chunk.page}" if other.chunk.page else ""
        place = f"{PurePath(other.chunk.document).name}{page}"
        return outcomes.noted(outcome, f"The documents disagree: {place} gives {one_line(other.text)}.")
    return outcome
