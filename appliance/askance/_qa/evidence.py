"""The evidence for a written answer: whole sections, or the sentences that matter (after HiFi-RAG)."""

import math
from dataclasses import dataclass, replace
from typing import TypeGuard

from askance._escalation.picks import Pick, picks_in
from askance._escalation.tasks import Task, sections_of
from askance._models.calibration import Linear
from askance._qa.candidate import Candidate
from askance._qa.confidence import sigmoid
from askance._qa.lookup import is_overview
from askance._qa.outcomes import PASSAGES_SHOWN
from askance._qa.poisoning import screen
from askance._qa.question import Wording
from askance._qa.read import Reading, read
from askance._qa.rerank import rerank
from askance._qa.retrieve import retrieve
from askance._qa.select import evidence_in
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._values import Answer, Outcome

# Logits of relevance. On training questions, the five best passages held the answer nine times in ten from
# the first up, and seldom below the last.
_SUFFICIENT, _RELEVANT, _IRRELEVANT = 4, 2, -5
_CLOSE, _IN_SIGHT = 3, 8  # in score; the second thing of a comparison may be well behind the first
_MANY_OF_THE_WORDS = 0.4
# The log-odds that a sentence holds the answer, fitted on training questions of nq and covidqa.
_HOLDS_THE_ANSWER = Linear(
    bias=-2.32,
    weights={
        "passage_lead": 0.56,
        "reading_lead": 0.21,
        "has_span": 1.96,
        "is_beside_span": 0.64,
        "span_is_elsewhere": -0.33,
        "coverage": 0.6,
        "length": 0.27,
    },
)
_HOPELESS, _FARTHEST_READING, _SUREST_SENTENCE = 9, -15, 6
_WORTH_A_CHARACTER = 0.025 / 150  # in probability
_LARGEST_SHARE, _ALWAYS_ROOM = 0.36, 300  # of the five best passages; characters


@dataclass(frozen=True)
class Need:
    """`why` is for people. A `task` needs whole sections, and a question only some sentences."""

    why: str
    task: Task | None
    is_doubt: bool = False


def evidence_for(need: Need, local: Outcome, state: State) -> list[Pick]:
    """The most useful first."""
    if need.task and need.task.topic and is_overview(local):  # the subject has named a document or a section
        title, first = local.answer.partition("\n")[0], local.citations[0]
        state = replace(state, within=[first.document])
        need = replace(
            need, task=replace(need.task, subject="the document" if title == first.title else title)
        )
    state = rerank(
        screen(retrieve(state.asking(need.task.subject if need.task else local.question))), SETTINGS.depth
    )
    documents = state.store.documents
    if not state.reranked:
        return []
    if need.task and not need.task.topic:  # "this document", which only a narrow scope explains
        has_evidence = bool(state.within) or documents.count() == 1
    elif need.is_doubt:
        has_evidence = (state.reranked[0].relevance or 0) >= _SUFFICIENT
    else:
        has_evidence = (isinstance(local, Answer) and not need.task) or _is_relevant(state)
    if not has_evidence or state.reranked[0].near_miss:
        return []
    rest = _sections(state, need.task) if need.task else _pruned(state)
    return list(dict.fromkeys([*_across_documents(local, state), *rest]))


def spans_documents(local: Outcome) -> TypeGuard[Answer]:
    return isinstance(local, Answer) and len({citation.document for citation in local.citations}) > 1


def _across_documents(local: Outcome, state: State) -> list[Pick]:
    """What an answer of two hops or two sides has quoted, of which one search may find only half."""
    quotes = [citation.quote for citation in local.citations] if spans_documents(local) else []
    cited = [opening.passage for opening in state.trace.openings.values() if opening.use == "cited"]
    picks = (pick for chunk in state.store.documents.chunks(cited) for pick in picks_in(chunk))
    return [pick for pick in picks if any(pick.text in quote for quote in quotes)]


def _is_relevant(state: State) -> bool:
    best = _trusted(state)
    has_the_words = state.wording.coverage(" ".join(c.chunk.with_context for c in best)) >= _MANY_OF_THE_WORDS
    return any((c.relevance or 0) >= (_IRRELEVANT if has_the_words else _RELEVANT) for c in best)


def _sections(state: State, task: Task) -> list[Pick]:
    hits = [each.chunk for each in _trusted(state, behind=_CLOSE if task.kind == "summary" else _IN_SIGHT)]
    suspects = (each.chunk.id for each in state.candidates if each.suspicion)
    return sections_of(task, hits, suspects, state.store.documents.chunks_of)


def _pruned(state: State) -> list[Pick]:
    """The likeliest first."""
    if not (candidates := _trusted(state, behind=_HOPELESS)):
        return []
    if state.question.kind == "how" and candidates[0].chunk.kind == "list":  # a procedure keeps its warnings
        steps = evidence_in(candidates[0], state.question, state.store.documents)
        return [Pick(unit.chunk, unit.span) for unit in steps.units]
    readings = {reading.candidate.chunk.id: reading for reading in read(state, candidates)}
    best_reading = max((reading.score for reading in readings.values()), default=0)
    chances: dict[Pick, float] = {}
    for candidate in candidates:
        reading = readings.get(candidate.chunk.id)
        leads = {
            "passage_lead": candidate.score - candidates[0].score,
            "reading_lead": max(reading.score - best_reading if reading else -math.inf, _FARTHEST_READING),
        }
        for pick, signals in _of_sentences(candidate, reading, state.wording).items():
            chances[pick] = sigmoid(_HOLDS_THE_ANSWER({**leads, **signals}))

    room = max(_ALWAYS_ROOM, _LARGEST_SHARE * sum(len(c.chunk.text) for c in state.candidates[:5]))
    kept: list[Pick] = []
    for pick in sorted(chances, key=lambda pick: -chances[pick]):
        if not kept or len(pick.text) <= min(room, chances[pick] / _WORTH_A_CHARACTER):
            kept.append(pick)
            room -= len(pick.text)
    return kept


def _of_sentences(
    candidate: Candidate, reading: Reading | None, wording: Wording
) -> dict[Pick, dict[str, float]]:
    picks = picks_in(candidate.chunk)
    marked = next(
        (at for at, pick in enumerate(picks) if reading and pick.span.overlaps(reading.span)), math.inf
    )
    sureness = min(reading.sentence_lead, _SUREST_SENTENCE) if reading else 0
    return {
        pick: {
            "has_span": at == marked,
            "is_beside_span": abs(at - marked) == 1,
            "span_is_elsewhere": sureness * (at != marked),
            "coverage": wording.coverage(pick.text),
            "length": math.log(len(pick.text)),
        }
        for at, pick in enumerate(picks)
    }


def _trusted(state: State, *, behind: float = math.inf) -> list[Candidate]:
    """The best passages, up to so far `behind` in score, without planted ones and those on a sibling."""
    best = state.reranked[:PASSAGES_SHOWN]
    return [c for c in best if c.score > best[0].score - behind and not c.suspicion and not c.near_miss]
