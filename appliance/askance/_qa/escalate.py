"""Good evidence that needs writing goes to a large model, if the policy allows."""

from dataclasses import dataclass, replace
from functools import partial

from askance._access import asking_why
from askance._egress.gateway import NotSentError
from askance._egress.payload import UNKNOWN, Payload
from askance._egress.policy_file import PolicyFile
from askance._egress.remote_gateway import NoReplyError, PreparedRequest, RemoteGateway
from askance._escalation.answers import UNSUPPORTED, of_reply, of_sentences
from askance._escalation.picks import Pick, excerpts_of, labels_now, labels_of, people_in
from askance._escalation.tasks import Task, summary_of, task_in
from askance._models.pack import Pack
from askance._qa.editions import in_force
from askance._qa.evidence import Need, evidence_for, spans_documents
from askance._qa.lookup import CHOSEN, is_overview
from askance._qa.outcomes import noted
from askance._qa.settings import SETTINGS
from askance._qa.state import State, grounds_of
from askance._store.journal import Journal
from askance._store.library import Library
from askance._values import Abstention, Clarification, Outcome


@dataclass(frozen=True)
class Escalation:
    """`sent` are the picks in the request. It `is_partial` if others were left out for their labels."""

    why: str
    prepared: PreparedRequest
    sent: list[Pick]
    is_partial: bool


def prepare(state: State, local: Outcome) -> tuple[Outcome, Escalation | None]:
    """The best that the caller may be shown from here, and what could be sent for better."""
    wish = state.request.escalate
    need = None if state.request.is_declined else _need_in(local, is_asked=bool(wish))
    # Whoever has written no policy, and asked for nothing, need not hear of escalation.
    may_matter = state.access.file.exists if wish is None else wish
    if not need or not (may_matter or (need.task and need.task.spans_readings)):
        return _shown(state, local), None
    if not (picks := evidence_for(need, local, in_force(state.asking(local.question)))):
        return _shown(state, noted(local, "Nothing is sent without evidence.") if wish else local), None
    local = _shown(state, _stand_in(state, need.task, picks, local) if need.task else local)
    if isinstance(local, Clarification) or wish is False:
        return local, None
    try:
        return _with_request(state, need, picks, local)
    except NotSentError as error:
        state.trace.report("policy", f"nothing is sent. {error}")
        return noted(local, f"{need.why} Nothing was sent. {error}"), None


def send(state: State, local: Outcome, escalation: Escalation) -> Outcome:
    """The reply as a checked answer."""
    gateway, trace, approval = _gateway(state), state.trace, state.request.approve
    why, proposal = escalation.why, escalation.prepared.proposal
    if gateway.wants_approval(proposal, approval):
        other = "" if approval is None else ", and the one given is for another request"
        return replace(
            noted(local, f"{why} Nothing was sent: it needs an approval (--approve){other}."),
            proposal=proposal,
        )
    try:
        reply = gateway.send(escalation.prepared, {"why": why, **grounds_of(state.entry(local))}, approval)
    except NotSentError as error:
        return noted(local, f"{why} Nothing was sent. {error}")
    except NoReplyError as error:
        trace.report("escalate", str(error))
        return noted(local, f"{why} {error}")
    trace.tokens_sent = proposal.tokens
    trace.report("escalate", f"{proposal.tokens:,} tokens to {proposal.url}")
    told = f"{why} {proposal.tokens:,} tokens were sent to {gateway.model}."
    if reply.strip(" \n.*\"'").upper() in ("", UNKNOWN):
        return noted(local, f"{told} It found no answer in them.")

    answer, cited, unsupported = of_reply(reply, escalation.sent, state.pack, local)
    trace.opened((pick.chunk for pick in cited), "cited")
    trace.report("support", f"quotes cited: {len(cited)}; sentences unsupported: {unsupported}")
    told += " Some evidence was kept here because of its label." if escalation.is_partial else ""
    told += f" What is marked {UNSUPPORTED} was not found in what was sent." if unsupported else ""
    if unsupported and "entail" not in state.pack.manifest.models:
        told += " A free rewording is marked too, unless the pack `escalation` checks it."
    return replace(answer, reason=told)


def gateway_of(library: Library, journal: Journal, pack: Pack, file: PolicyFile) -> RemoteGateway:
    return RemoteGateway(
        library.folder, file, journal, partial(labels_now, library=library), partial(people_in, pack=pack)
    )


def _gateway(state: State) -> RemoteGateway:
    return gateway_of(state.library, state.journal, state.pack, state.access.file)


def _need_in(local: Outcome, *, is_asked: bool) -> Need | None:
    task = task_in(local.question)
    if isinstance(local, Clarification) and not (local.stage == "after" and task and task.spans_readings):
        return None
    if task:
        return Need(f"{'An' if task.kind == 'explanation' else 'A'} {task.kind} needs writing.", task)
    if is_asked:
        return Need("A written answer was asked for.", None)
    if isinstance(local, Abstention) and (local.confidence or 0) >= SETTINGS.credible:
        return Need("The evidence looks sufficient, but the reader is unsure.", None, is_doubt=True)
    return None


def _shown(state: State, outcome: Outcome) -> Outcome:
    return state.access.outcome(outcome, state.trace.openings.values(), state.store)


def _stand_in(state: State, task: Task, picks: list[Pick], local: Outcome) -> Outcome:
    if (
        not task.spans_readings
        or is_overview(local)
        or (task.kind == "comparison" and spans_documents(local))
    ):
        return local
    sentences = summary_of(task, picks)
    state.trace.opened((pick.chunk for pick in sentences), "cited")
    state.trace.report("choose", f"{len(sentences)} of {len(picks)} sentences, by their words")
    return replace(of_sentences(sentences, local), reason=CHOSEN)


def _with_request(
    state: State, need: Need, picks: list[Pick], local: Outcome
) -> tuple[Outcome, Escalation | None]:
    """Lesser evidence is left out if it may not go. Without the best, nothing goes."""
    store, access, gateway, thread = state.store, state.access, _gateway(state), state.request.thread
    typed = " ".join([thread.question, *(reply for _, reply in thread.exchanges)])
    excerpts = dict(zip(picks, excerpts_of(picks, local.question, store), strict=True))
    has_two_sides = need.task.kind == "comparison" if need.task else spans_documents(local)
    vital = labels_of([excerpts[pick] for pick in picks[: 2 if has_two_sides else 1]], store)
    vital |= store.labels.quoted_in(f"{typed} {local.question}", access.may_leave)
    gateway.require(vital)
    if closed := access.closed(vital):
        return asking_why(local, closed), None
    kept = [pick for pick in picks if labels_of([excerpts[pick]], store) <= access.may_leave]
    prepared = gateway.prepare(
        Payload(question=local.question, typed=typed, excerpts=tuple(excerpts[p] for p in kept))
    )
    sent = kept[: len(prepared.payload.excerpts)]
    state.trace.opened((pick.chunk for pick in sent), "read")
    state.trace.report("policy", f"{len(sent)} of {len(picks)} sentences may go")
    return local, Escalation(need.why, prepared, sent, is_partial=len(kept) < len(picks))
