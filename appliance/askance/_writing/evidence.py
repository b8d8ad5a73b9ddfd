"""Whether an outcome calls for a written answer, and the evidence for one. With none, there is no writing."""

from dataclasses import dataclass

from askance._ask.pipeline import Inquiry
from askance._ask.question import as_question
from askance._ask.retrieve import Retrieved
from askance._values import Abstention, Answer, Clarification, Outcome
from askance._writing.picks import Pick, trusted
from askance._writing.prune import pruned
from askance._writing.sections import widened
from askance._writing.tasks import Task, task_in

# The reranker's logits. On training questions, the five best passages held the answer nine times in ten from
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
    return widened(need.task, found, documents.chunks_of) if need.task else pruned(found, inquiry)


def _is_relevant(found: Retrieved) -> bool:
    best = trusted(found)
    has_the_words = found.wording.coverage(" ".join(c.chunk.with_context for c in best)) >= _MANY_OF_THE_WORDS
    return any((c.logit or 0) >= (_IRRELEVANT if has_the_words else _RELEVANT) for c in best)
