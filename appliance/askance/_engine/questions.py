"""The appliance's methods that search and answer, and put that on the record."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from askance._audit_values import PolicyCheck
from askance._dialogue.threads import AnyTurn
from askance._egress.policy_file import check_policy
from askance._engine.core import Part, with_staleness
from askance._errors import InputError
from askance._maintenance.catch_up import UNFINISHED
from askance._models.calibration import Calibration
from askance._places import StrPath
from askance._qa import escalate, pipeline
from askance._qa.outcomes import as_passage, as_passages, noted
from askance._qa.request import Request, checked_request
from askance._qa.retrieve import with_phrase
from askance._qa.risk import DEFAULT_RISK, checked_risk
from askance._qa.state import State
from askance._runtime.cancellation import CancelledError, with_safe_points
from askance._values import (
    Clarification,
    Listener,
    Outcome,
    Passage,
    ignore,
)

MOST_HITS = 1000


class Questions(Part):
    def search(
        self,
        question: str,
        *,
        top: int = 10,
        phrase: bool = False,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> tuple[Passage, ...]:
        """The passages that `ask` would consider, best first, or those that have this very `phrase`."""
        if not 1 <= top <= MOST_HITS:
            raise InputError(f"Cannot give the top {top} passages.\nAsk for 1 to {MOST_HITS}.")
        request = checked_request(question, within, history, purpose)
        listener = with_safe_points(on_event or ignore)
        self._pack.load(
            *(role for role in ("embed", "select", "rerank") if role in self._pack.manifest.models)
        )
        with self._asking("search", request, listener) as state:
            if phrase:
                found = tuple(map(as_passage, with_phrase(state, top)))
            else:
                found = as_passages(pipeline.search(state, top).candidates)
            hits = state.access.hits(found, state.store, listener)
        self._core.record_entry(state.entry(None), state.access, listener)
        return hits

    def ask(
        self,
        question: str,
        *,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        risk: float = DEFAULT_RISK,
        escalate: bool | None = None,
        approve: str | None = None,
        purpose: str | None = None,
        cache: bool = True,
        on_event: Listener | None = None,
    ) -> Outcome:
        """Answers with a citation, asks back, or abstains. `within` limits the search to some documents.

        `history` is the conversation so far. A reply is a `question` whose history ends with the prompt.
        `risk` is the share of answers that may be wrong, on questions like those of the calibration.
        `escalate` asks for a written answer, or forbids one; the library's policy has the last word.
        `approve` is the `approval` of an earlier outcome's `proposal`.
        """
        request = checked_request(question, within, history, purpose)
        request = replace(request, risk=checked_risk(risk), escalate=escalate, approve=approve, cache=cache)
        calibration, listener = (
            self._core.calibration(on_event or ignore),
            with_safe_points(on_event or ignore),
        )
        with self._asking("ask", request, listener, calibration) as state:
            outcome = replace(pipeline.ask(state), ms=state.trace.ms)
        if not state.is_indexed and not isinstance(outcome, Clarification):
            outcome = noted(outcome, UNFINISHED)
        self._core.record_entry(state.entry(outcome), state.access, listener)
        with self._library.reading() as store:
            return with_staleness(outcome, store)

    def check_policy(
        self,
        question: str | None = None,
        *,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> PolicyCheck:
        """The policy in words and, for a question, what `ask` would send if told to escalate."""
        check = check_policy(self._library.folder, self._core.policy())
        if question is None:
            return check
        request = replace(checked_request(question, within, history, purpose), escalate=True)
        calibration, listener = (
            self._core.calibration(on_event or ignore),
            with_safe_points(on_event or ignore),
        )
        with self._asking("preview", request, listener, calibration) as state:
            local, escalation = escalate.prepare(state, pipeline.respond(state))
        entry = replace(state.entry(local), command="preview", outcome=None, by=None)
        self._core.record_entry(entry, state.access, listener)
        return (
            replace(check, proposal=escalation.prepared.proposal)
            if escalation
            else replace(check, reason=local.reason)
        )

    @contextmanager
    def _asking(
        self, command: str, request: Request, listener: Listener, calibration: Calibration | None = None
    ) -> Iterator[State]:
        """A cancelled call goes on the record too, since its steps may have shown what was opened."""
        access = self._core.access(command, request.purpose)
        with self._core.state(request, access, listener, calibration) as state:
            try:
                yield replace(state, marked=self._core.marks.given(state.within, listener))
            except CancelledError:
                entry = replace(state.entry(None), command=command, outcome="cancelled")
                self._core.record_entry(entry, access, listener)
                raise
