"""The stages of a question, in order. Cheap ones come first, and costly ones run only while in doubt."""

from askance._qa import escalate
from askance._qa.ambiguity.entries import by_entry
from askance._qa.ambiguity.resolve import follow_reply, resolve
from askance._qa.ambiguity.rivals import find_rivals
from askance._qa.cache import SemanticCache
from askance._qa.clarify import clarify
from askance._qa.compare import compare
from askance._qa.compute import compute, vet
from askance._qa.conflicts import note_conflicts
from askance._qa.decide import decide
from askance._qa.editions import across_editions, in_force
from askance._qa.extract import extract, with_suspects
from askance._qa.lookup import look_up
from askance._qa.marked import marked_answer
from askance._qa.multihop.answers import multihop
from askance._qa.multihop.hops import with_hops
from askance._qa.poisoning import screen
from askance._qa.references import follow_references, note_missing
from askance._qa.rerank import rerank
from askance._qa.retrieve import retrieve
from askance._qa.retry import retry
from askance._qa.rewrite import rewrite
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._values import Outcome


def ask(state: State) -> Outcome:
    with state.snapshot:  # ends before anything is sent, so that a slow endpoint keeps no `remove` waiting
        cache = SemanticCache(state)
        if cached := cache.recall():
            return cached
        state.load_models()
        local, request = escalate.prepare(state, respond(state))
    return cache.keep(escalate.send(state, local, request) if request else local)


def respond(state: State) -> Outcome:
    """To one turn of a conversation, on this machine. `eval` and `calibrate` begin here."""
    if outcome := look_up(state, respond) or clarify(state):
        return outcome
    rewritten = rewrite(state)
    return across_editions(
        rewritten,
        lambda state: (
            marked_answer(state, rewritten.asked)
            or by_entry(state)
            or compute(state)
            or follow_reply(state, answer)
            or vet(state, compare(state, answer) or retry(state, answer))
        ),
    )


def answer(state: State) -> Outcome:
    """One plain question that stands alone."""
    if outcome := compute(state):
        return outcome
    state = rerank(screen(retrieve(state)))
    rivals = find_rivals(state)
    if rivals.split and (outcome := resolve(state, rivals)):
        return outcome
    first = extract(state)  # judge, select, read, narrow
    attempts = follow_references(first, multihop(first, with_suspects(first))) if first else ()
    return note_conflicts(state, note_missing(state, decide(state, attempts, rivals)))


def search(state: State, top: int) -> State:
    """The passages that `answer` would consider."""
    state = in_force(rewrite(state))
    return with_hops(rerank(screen(retrieve(state.asking(state.asked), top)), SETTINGS.depth), top)
