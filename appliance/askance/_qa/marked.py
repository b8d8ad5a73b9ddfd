"""Text that someone marked as the answer is given to whoever asks the same, for as long as it stands."""

from collections.abc import Sequence

from askance._qa import outcomes
from askance._qa.sections import quoted
from askance._qa.state import State
from askance._qa.units import Unit, units_of
from askance._store.documents import Documents
from askance._values import Abstention, Answer, Excerpt, Outcome

_REASON = "Someone marked this as the answer to this question."


def marked_answer(state: State, question: str) -> Answer | None:
    """It is cited like any other text, so labels and purposes hold for it."""
    document, text = state.marked.get(question_key(question), ("", ""))
    is_searched = document not in state.hidden and (not state.within or document in state.within)
    if not (text and is_searched and (units := units_making(text, document, state.store.documents))):
        return None
    state.trace.opened((unit.chunk for unit in units), "cited")
    state.trace.report("mark", _REASON)
    return outcomes.composed(state, text, tuple(quoted(units)), _REASON)


def markable(outcome: Outcome) -> Answer | Excerpt | None:
    """An answer that came of a mark is marked as the excerpt that it was, so that anyone can overrule it."""
    if not isinstance(outcome, Answer):
        return outcome.excerpt if isinstance(outcome, Abstention) else None
    if _REASON not in (outcome.reason or ""):
        return outcome
    place = outcome.citations[0]
    return Excerpt(
        document=place.document,
        title=place.title,
        page=place.page,
        section=place.section,
        text=outcome.answer,
    )


def question_key(question: str) -> str:
    return " ".join(question.casefold().split()).rstrip("?.! ")


def units_making(text: str, document: str, documents: Documents) -> Sequence[Unit]:
    """Whole units, in order, that spell the text. So "costs 10" is not found in "costs 100"."""
    wanted, reached = "".join(text.split()), {0: list[Unit]()}
    for unit in (unit for chunk in documents.chunks_of(document) for unit in units_of(chunk)):
        own = "".join(unit.text.split())
        reached |= {
            at + len(own): [*units, unit] for at, units in reached.items() if wanted.startswith(own, at)
        }
        if len(wanted) in reached:
            return reached[len(wanted)]
    return ()
