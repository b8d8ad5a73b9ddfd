"""The reply to "Tell me about X": the graph's best facts on it, each with its quote."""

from itertools import islice

from askance._kg.extract.reading import REFERS_TO
from askance._kg.show import USUAL_PASSAGES, chunks_by_id, fact, names_in, passages_on, sheet
from askance._qa import outcomes
from askance._qa.state import State
from askance._values import Answer

_FEWEST_FACTS, _MOST_FACTS = 2, 8
_REASON = "These facts were picked out by a model. The quotes have the documents' own words."


def fact_sheet(state: State, name: str) -> Answer | None:
    """None if the graph knows too little of it, or knows several things by that name."""
    store, scope, sheets = state.store, set(state.scope), []
    for entity in store.graph.entities_named([name]).get(name, ()):
        every = chunks_by_id(store, passages_on(store, entity, USUAL_PASSAGES))
        chunks = {id_: chunk for id_, chunk in every.items() if not scope or chunk.document in scope}
        own = (r for r in sheet(store, entity, chunks) if r.head == entity and r.relation != REFERS_TO)
        if len(best := list(islice(own, _MOST_FACTS))) >= _FEWEST_FACTS:
            sheets.append([(chunks[each.passage], each) for each in best])
    if len(sheets) != 1:
        return None
    state.trace.opened((chunk for chunk, _ in sheets[0]), "cited")
    state.trace.report("lookup", _REASON)
    names = names_in(store, [chunk.id for chunk, _ in sheets[0]])
    facts = [fact(c, r, names[c.id, r.head], names[c.id, r.tail]) for c, r in sheets[0]]
    lines = [f"- {f.relation}: {', '.join(filter(None, (f.tail, f.condition)))}" for f in facts]
    citations = tuple(dict.fromkeys(each.source for each in facts))
    return outcomes.composed(state, "\n".join([facts[0].head, *lines]), citations, _REASON)
