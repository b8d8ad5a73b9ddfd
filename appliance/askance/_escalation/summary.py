"""What stands in for a summary on this machine: a few sentences, chosen by their words. A heuristic."""

from collections import Counter
from collections.abc import Sequence

from askance._escalation.picks import Pick
from askance._escalation.tasks import Task
from askance._text.terms import stems

_SENTENCES = 5
_TELLING = 8  # stems; a shorter sentence is scored as if it had so many
_ON_TOPIC, _OPENS_A_PASSAGE, _NEW_DOCUMENT = 1, 0.25, 0.5


def chosen(task: Task, picks: Sequence[Pick]) -> list[Pick]:
    """Those with the topic's words and the commonest others, each of which counts once (as in SumBasic).

    They are given in the documents' order.
    """
    terms = {pick: stems(pick.text) for pick in picks}
    counts = Counter(term for each in terms.values() for term in each)
    commonest = max(counts.values(), default=1)
    kept: list[Pick] = []

    def worth(pick: Pick) -> float:
        is_new = task.kind == "comparison" and all(k.chunk.document != pick.chunk.document for k in kept)
        return (
            sum(counts[term] for term in terms[pick]) / commonest / max(len(terms[pick]), _TELLING)
            + _ON_TOPIC * len(task.topic & terms[pick]) / max(len(task.topic), 1)
            + _OPENS_A_PASSAGE * (not pick.chunk.text[pick.chunk.body : pick.span.start].strip())
            + _NEW_DOCUMENT * is_new
        )

    while len(kept) < _SENTENCES and (rest := [pick for pick in terms if _is_news(pick, kept)]):
        kept.append(best := max(rest, key=worth))
        for term in terms[best]:
            counts[term] = 0
    return sorted(kept, key=lambda pick: (pick.chunk.id, pick.span))


def _is_news(pick: Pick, kept: Sequence[Pick]) -> bool:
    return all(pick.text != other.text for other in kept)
