"""Makes a follow-up or a reply a question that stands alone, in the documents' own words."""

from dataclasses import replace
from functools import partial

from askance._chunk import StoredChunk
from askance._dialogue.intent import intent_of, topic_after
from askance._dialogue.rewrite import is_plain_exchange, subject_put_in
from askance._dialogue.topic import Topic
from askance._qa.ambiguity.parallels import are_sibling_titles
from askance._qa.question import as_question
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._qa.vocabulary import corrected, glossed
from askance._text.identifiers import identifiers
from askance._text.near_miss import near_miss
from askance._text.terms import query_terms, stems

_POOL = 20
_MENTIONED = 0.7  # of a subject's wording


def rewrite(state: State) -> State:
    (*earlier, thread), fit = state.request.threads, partial(_fit, state)
    intent = intent_of(thread, topic := topic_after(earlier, fit), fit)
    subject = "" if thread.exchanges else _doubtful_subject(state, thread.question, intent.question, topic)
    if subject:  # the models do better with the history than with a garbled question
        intent = replace(intent, question=thread.question, unnarrowed=thread.question, borrowed=None)
    spelt = {
        text: corrected(glossed(text, state.glossary), state) for text in {intent.question, intent.unnarrowed}
    }
    intent = replace(intent, question=spelt[intent.question], unnarrowed=spelt[intent.unnarrowed])
    # A question whose gaps were filled from the history needs no more of it.
    is_filled = intent.question != thread.question and not intent.borrowed and not subject
    history = () if thread.exchanges or is_filled else state.request.history
    question = replace(as_question(intent.question, history), subject=subject)
    if question.with_subject != thread.question:
        state.trace.report("rewrite", question.with_subject)
    state.trace.question = question.with_subject
    return replace(
        state,
        asked=question.with_subject,
        question=question,
        intent=intent,
        may_ask=len(thread.exchanges) < SETTINGS.most_clarifications,
    )


def _doubtful_subject(state: State, typed: str, rewritten: str, topic: Topic) -> str:
    """What the rewrite put in, unless it is a code, is plain to see, or heads only some of the passages."""
    subject = subject_put_in(typed, rewritten, topic)
    if not subject or identifiers(subject) or is_plain_exchange(typed, topic):
        return ""
    ids = state.store.keywords.search(query_terms(f"{typed} {subject}"), _POOL, state.within)
    heads = {stems(subject) <= stems(chunk.context) for chunk in state.store.documents.chunks(list(ids))}
    return "" if heads == {True, False} else subject


def _fit(state: State, question: str, subject: str) -> float:
    """The most of the question's wording that one passage has, of those about `subject`, if any."""
    ids = state.store.keywords.search(query_terms(f"{question} {subject}"), _POOL, state.within)
    chunks = state.store.documents.chunks(list(ids))
    if chunks and stems(subject):
        chunks = _about(state, subject, chunks)
    return max((state.wording_of(question).coverage(chunk.with_context) for chunk in chunks), default=0)


def _about(state: State, subject: str, chunks: list[StoredChunk]) -> list[StoredChunk]:
    """A sibling's manual counts: what it covers is still being asked of the subject."""

    def mentions(text: str) -> bool:
        return state.wording_of(subject).coverage(text) >= _MENTIONED and not near_miss(subject, text)

    titles = {chunk.title for chunk in chunks if mentions(chunk.title)}
    return [
        c for c in chunks if mentions(c.with_context) or any(are_sibling_titles(c.title, t) for t in titles)
    ]
