"""Whether an outcome calls for a written answer, and the evidence for one. With none, there is no writing."""

from dataclasses import dataclass, replace
from typing import TypeGuard

from askance._escalation.picks import Pick, picks_in, trusted
from askance._escalation.prune import pruned
from askance._escalation.sections import widened
from askance._escalation.tasks import Task, task_in
from askance._qa.lookup import is_overview
from askance._qa.pipeline import Inquiry
from askance._qa.question import as_question
from askance._qa.retrieve import Retrieved
from askance._values import Abstention, Answer, Clarification, Outcome

# Logits of relevance. On training questions, the five best passages held the answer nine times in ten from
# the first up, and seldom below the last.
_SUFFICIENT, _RELEVANT, _IRRELEVANT = 4, 2, -5
_MANY_OF_THE_WORDS = 0.4
_A_FAIR_CHANCE = 0.2  # the gate's confidence


@dataclass(frozen=True)
class Need:
    """`why` is for people. A `task` needs whole sections, and a question only some sentences."""

    why: str
    task: Task | None
    is_doubt: bool = False


def need_in(local: Outcome, *, is_asked: bool) -> Need | None:
    task = task_in(local.question)
    if isinstance(local, Clarification) and not (local.stage == "after" and task and task.spans_readings):
        return None
    if task:
        return Need(f"{'An' if task.kind == 'explanation' else 'A'} {task.kind} needs writing.", task)
    if is_asked:
        return Need("A written answer was asked for.", None)
    if isinstance(local, Abstention) and (local.confidence or 0) >= _A_FAIR_CHANCE:
        return Need("The evidence looks sufficient, but the reader is unsure.", None, is_doubt=True)
    return None


def evidence_for(need: Need, local: Outcome, inquiry: Inquiry) -> list[Pick]:
    """The most useful first."""
    if need.task and need.task.topic and is_overview(local):  # the subject has named a document or a section
        title, first = local.answer.partition("\n")[0], local.citations[0]
        inquiry = replace(inquiry, within=[first.document])
        need = replace(
            need, task=replace(need.task, subject="the document" if title == first.title else title)
        )
    found = inquiry.find(as_question(need.task.subject if need.task else local.question))
    documents = inquiry.store.documents
    if not found.judged:
        return []
    if need.task and not need.task.topic:  # "this document", which only a narrow scope explains
        has_evidence = bool(inquiry.within) or documents.count() == 1
    elif need.is_doubt:
        has_evidence = (found.judged[0].logit or 0) >= _SUFFICIENT
    else:
        has_evidence = (isinstance(local, Answer) and not need.task) or _is_relevant(found)
    if not has_evidence or found.judged[0].near_miss:
        return []
    rest = widened(need.task, found, documents.chunks_of) if need.task else pruned(found, inquiry)
    return list(dict.fromkeys([*_across_documents(local, inquiry), *rest]))


def spans_documents(local: Outcome) -> TypeGuard[Answer]:
    return isinstance(local, Answer) and len({citation.document for citation in local.citations}) > 1


def _across_documents(local: Outcome, inquiry: Inquiry) -> list[Pick]:
    """What an answer of two hops or two sides has quoted, of which one search may find only half."""
    quotes = [citation.quote for citation in local.citations] if spans_documents(local) else []
    cited = [opening.passage for opening in inquiry.trace.openings if opening.use == "cited"]
    picks = (pick for chunk in inquiry.store.documents.chunks(cited) for pick in picks_in(chunk))
    return [pick for pick in picks if any(pick.text in quote for quote in quotes)]


def _is_relevant(found: Retrieved) -> bool:
    best = trusted(found)
    has_the_words = found.wording.coverage(" ".join(c.chunk.with_context for c in best)) >= _MANY_OF_THE_WORDS
    return any((c.logit or 0) >= (_IRRELEVANT if has_the_words else _RELEVANT) for c in best)
