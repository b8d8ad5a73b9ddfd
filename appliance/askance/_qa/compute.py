"""Answers from a table by running a plan, and keeps a quoted row from passing for a computed answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from askance._chunk import SECTION_SEPARATOR, Span, StoredChunk
from askance._dialogue.prompts import Prompt, as_option
from askance._qa import outcomes
from askance._qa.confidence import sigmoid
from askance._qa.risk import threshold_for
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._store.tables import StoredTable
from askance._tables import ranker, working
from askance._tables.links import MOST_WORDS, names_in, without_replaced
from askance._tables.plans import MOST_LISTED
from askance._tables.table import words_of
from askance._text.citations import cite
from askance._text.terms import STOP_WORDS, stems
from askance._values import Abstention, Answer, Citation, Clarification, Excerpt, Outcome, Passage

_UNSURE = "The answer may be in {}, but it is not clear enough which rows and column are meant."


@dataclass(frozen=True)
class Computed:
    """One table's shortest answer that is sure, or else its likeliest."""

    stored: StoredTable
    first: StoredChunk
    ranking: ranker.Ranking
    reading: ranker.Reading
    confidence: float
    objection: str | None


def compute(state: State) -> Outcome | None:
    """None unless one plan is sure, and no other table gives another answer."""
    if state.request.history and (fitting := _fitting(state)):
        table = fitting[0].stored.table
        state = state.rephrased(without_replaced(state.asked, state.request.thread.question, table))
    if len(rivals := _rivals(state)) != 1 or rivals[0].confidence < _threshold(state):
        return None
    return None if rivals[0].objection else _answer(state, rivals[0])  # prose may have what the table lacks


def vet(state: State, quoted: Outcome) -> Outcome:
    """A quote is no answer to a sum, and a row's words stand only if the ranker would look in that row."""
    if getattr(quoted, "working", None) or not _may_be_computed(state):
        return quoted
    if (rivals := _rivals(state))[1:]:
        return quoted if isinstance(quoted, Clarification) else _asked_which(state, rivals) or quoted
    if isinstance(quoted, Abstention) and rivals and rivals[0].objection:
        return _abstention(state, rivals[0])
    attempt = state.trace.deciding
    chunk = attempt.draft.candidate.chunk if attempt else None
    if not chunk or not (table := state.store.tables.holding(chunk.id)):
        for best in _fitting(state)[:1] if isinstance(quoted, Answer) else ():
            if best.ranking.some > SETTINGS.clear_plan and best.reading.plan.is_arithmetic:
                return _abstention(state, best)
        return quoted
    ranking = (computed := _computed(state, table)).ranking
    if isinstance(quoted, Clarification) and computed.reading.namesakes > 1:
        return quoted
    row = computed.reading.looked_up
    is_clear = (computed.reading.chance if row is None else ranking.chance_of_row(row)) > SETTINGS.likely_row
    is_elsewhere = ranking.chance_of_row(computed.stored.row_in(chunk.id)) < SETTINGS.likely_row
    if isinstance(quoted, Answer):
        is_overruled = is_elsewhere and (len(quoted.citations) == 1 or ranking.some > SETTINGS.credible)
    elif isinstance(quoted, Clarification):
        is_overruled = is_elsewhere and (ranking.some > SETTINGS.credible or (is_clear and row is not None))
    else:
        is_overruled = (is_elsewhere and is_clear and row is not None) or bool(_ambiguity(computed))
    return _abstention(state, computed) if is_overruled or (is_clear and computed.objection) else quoted


def _ambiguity(computed: Computed) -> str | None:
    return working.ambiguity_in(computed.stored.table) if computed.ranking.some > SETTINGS.credible else None


def _threshold(state: State) -> float:
    return threshold_for(state.request.risk, ranker.calibration())


def _may_be_computed(state: State) -> bool:
    is_of_several = state.intent and state.intent.each and state.asked == state.intent.question
    return len(words_of(state.asked)) <= MOST_WORDS and not is_of_several


def _fitting(state: State) -> list[Computed]:
    """Surest first."""
    if not _may_be_computed(state):
        return []
    terms, scope = [word for word in words_of(state.asked) if word not in STOP_WORDS], state.scope
    tables = state.once(
        ("tables", state.asked, *scope), lambda: state.store.tables.search(terms, SETTINGS.most_tables, scope)
    )
    found = [
        each for table in tables if (each := _computed(state, table)).stored.document not in state.hidden
    ]
    kept = (each for each in found if not _is_about_another(state, each, found))
    return sorted(kept, key=lambda each: -each.confidence)


def _is_about_another(state: State, computed: Computed, found: Sequence[Computed]) -> bool:
    """Another table has more of the question's words or is titled by one, or its document lacks a name."""
    unfound = computed.ranking.unfound
    for other in found:
        subject = set(words_of(f"{other.first.title} {PurePath(other.first.document).stem}"))
        if other.ranking.unfound < unfound or (
            unfound & subject and other.first.title != computed.first.title
        ):
            return True
    names = unfound & names_in(state.asked) if not state.request.within else ()
    return any(not state.store.keywords.search([name], 1, [computed.stored.document]) for name in names)


def _rivals(state: State) -> list[Computed]:
    """A sure table, and those that differ from it, unless the question names one of them."""
    fitting = _fitting(state)
    if not fitting or fitting[0].confidence < _threshold(state):
        return []
    rivals = [each for each in fitting if each is fitting[0] or _is_a_rival(each, fitting[0])]
    labels = _labels([each.first for each in rivals]) if rivals[1:] else []
    named = [each for each, label in zip(rivals, labels, strict=False) if _is_named(label, labels, state)]
    return named if len(named) == 1 else rivals


def _asked_which(state: State, rivals: Sequence[Computed]) -> Clarification | None:
    if not (state.may_ask and (labels := _labels([each.first for each in rivals]))):
        return None
    state.trace.opened((each.first for each in rivals), "read")
    return outcomes.clarification(state, Prompt.among("table", labels), "Each gives another answer.")


def _computed(state: State, table: int) -> Computed:
    def run() -> Computed:
        stored = state.store.tables.get(table)
        (first,) = state.store.documents.chunks([stored.first])
        ranking = ranker.rank(state.asked, stored.table, is_pointed_at=bool(state.request.within))
        rated = [
            (each, sigmoid(ranker.calibration().answer(ranking.features(each))) / each.namesakes)
            for each in ranking.options[: 1 if state.is_compared else None]
        ]
        reading, confidence = next((each for each in rated if each[1] >= _threshold(state)), rated[0])
        state.trace.report("compute", f"{confidence:.2f}  {working.working_of(reading, _name(first))}")
        objection = working.objection_to(reading, ranking.unfound, state.asked, _name(first))
        return Computed(stored, first, ranking, reading, confidence, objection)

    return state.once(("computed", state.asked, state.is_compared, table), run)


def _heading(first: StoredChunk) -> str:
    return (first.section or "").rpartition(SECTION_SEPARATOR)[2].removesuffix(":")


def _name(first: StoredChunk) -> str:
    return PurePath(first.document).name + (f" ({heading})" if (heading := _heading(first)) else "")


def _is_a_rival(other: Computed, best: Computed) -> bool:
    if other.objection or other.confidence < SETTINGS.rival_table:
        return False
    ours, theirs = (set(words_of(working.answer_of(each.reading))) for each in (best, other))
    may_be_a_part = best.reading.result.cells and (ours <= theirs or theirs <= ours)  # as of a tie
    return bool(best.objection) or not (ours == theirs or may_be_a_part)


def _labels(firsts: Sequence[StoredChunk]) -> list[str]:
    """Titles, headings, or names of files or folders: the first that tell the tables apart."""
    ways = [(each.title, _heading(each), *PurePath(each.document).parts[:-3:-1]) for each in firsts]
    apart = (labels for labels in zip(*ways, strict=False) if all(labels) and len(set(labels)) == len(labels))
    return [as_option(label) for label in next(apart, ())]


def _is_named(label: str, labels: Sequence[str], state: State) -> bool:
    own = stems(label) - stems(" ".join(other for other in labels if other != label))
    return bool(own & stems(state.asked))


def _rows(state: State, computed: Computed) -> list[StoredChunk]:
    """Where no row matches, the first shows what was looked through."""
    named = map(computed.stored.passage_of, working.named_rows(computed.reading))
    state.trace.opened(state.store.documents.chunks(list(named)), "read")
    rows = computed.reading.rows[:MOST_LISTED] or [0]
    return state.store.documents.chunks([computed.stored.passage_of(row) for row in rows])


def _answer(state: State, computed: Computed) -> Answer:
    reading, rows = computed.reading, _rows(state, computed)
    state.trace.opened(rows, "cited")
    text = working.answer_of(reading)
    return replace(
        outcomes.composed(state, text, tuple(_citation(row, reading.result.cells) for row in rows)),
        guess=text,
        confidence=round(computed.confidence, 4),
        working=working.working_of(reading, _name(computed.first)),
        rows=working.grid_of(reading),
        passages=_passages(rows),
    )


def _abstention(state: State, computed: Computed) -> Abstention:
    rows = _rows(state, computed)
    state.trace.opened(rows, "read")
    reason = computed.objection or _ambiguity(computed) or _UNSURE.format(_name(computed.first))
    place = {name: getattr(rows[0], name) for name in ("document", "title", "page", "page_label", "section")}
    excerpt = Excerpt(**place, text=rows[0].text) if len(computed.reading.rows) == 1 else None
    return replace(
        outcomes.abstention(state, reason),
        guess=None if computed.objection else working.answer_of(computed.reading),
        confidence=0.0 if computed.objection else round(computed.confidence, 4),
        excerpt=excerpt,
        passages=_passages(rows),
    )


def _citation(row: StoredChunk, values: Sequence[str]) -> Citation:
    marked = (cell.value for cell in row.cells if cell.value.of(row.text) in values)
    return cite(row, next(marked, Span(0, len(row.text))))


def _passages(rows: Sequence[StoredChunk]) -> tuple[Passage, ...]:
    return tuple(map(outcomes.as_passage, rows[: outcomes.PASSAGES_SHOWN]))
