"""From a local outcome to a request that may be sent, or else to the best local result and the reason."""

from dataclasses import dataclass, replace

from askance._desk.access import Access, asking_why
from askance._desk.errand import Errand, noted
from askance._desk.excerpts import excerpts_of, labels_of
from askance._egress.checkpoint import NotSentError
from askance._egress.gateway import Gateway
from askance._egress.payload import Payload
from askance._escalation.answers import of_sentences
from askance._escalation.evidence import Need, evidence_for, need_in, spans_documents
from askance._escalation.picks import Pick
from askance._escalation.summary import chosen
from askance._escalation.tasks import Task
from askance._qa.lookup import CHOSEN, is_overview
from askance._qa.pipeline import Inquiry
from askance._values import Clarification, Outcome


@dataclass(frozen=True)
class Escalation:
    """`wish` is True if the caller asked for a written answer, and False if they forbade one."""

    gateway: Gateway
    access: Access
    wish: bool | None
    inquiry: Inquiry

    def planned(self, local: Outcome, typed: str) -> tuple[Outcome, Errand | None]:
        """The best that can be done here, and what could be sent for better. Nothing is sent yet."""
        need = need_in(local, is_asked=bool(self.wish))
        # Whoever has written no policy, and asked for nothing, need not hear of escalation.
        may_matter = self.gateway.file.exists if self.wish is None else self.wish
        if not need or not (may_matter or (need.task and need.task.spans_readings)):
            return self._shown(local), None
        if not (picks := evidence_for(need, local, self.inquiry)):
            local = noted(local, "Nothing is sent without evidence.") if self.wish else local
            return self._shown(local), None
        local = self._shown(self._stand_in(need.task, picks, local) if need.task else local)
        if isinstance(local, Clarification) or self.wish is False:
            return local, None
        try:
            return self._with_errand(need, picks, local, typed)
        except NotSentError as error:
            self.inquiry.trace.report("policy", f"nothing is sent. {error}")
            return noted(local, f"{need.why} Nothing was sent. {error}"), None

    def _shown(self, outcome: Outcome) -> Outcome:
        return self.access.outcome(outcome, self.inquiry.trace.openings, self.inquiry.store)

    def _stand_in(self, task: Task, picks: list[Pick], local: Outcome) -> Outcome:
        if (
            not task.spans_readings
            or is_overview(local)
            or (task.kind == "comparison" and spans_documents(local))
        ):
            return local
        sentences = chosen(task, picks)
        self.inquiry.trace.opened((pick.chunk for pick in sentences), "cited")
        self.inquiry.trace.report("choose", f"{len(sentences)} of {len(picks)} sentences, by their words")
        return replace(of_sentences(sentences, local), reason=CHOSEN)

    def _with_errand(
        self, need: Need, picks: list[Pick], local: Outcome, typed: str
    ) -> tuple[Outcome, Errand | None]:
        """Lesser evidence is left out if it may not go. Without the best, nothing goes."""
        store, trace = self.inquiry.store, self.inquiry.trace
        excerpts = dict(zip(picks, excerpts_of(picks, local.question, store), strict=True))
        has_two_sides = need.task.kind == "comparison" if need.task else spans_documents(local)
        vital = picks[: 2 if has_two_sides else 1]
        typed_labels = store.labels.quoted_in(f"{typed} {local.question}", self.access.may_leave)
        self.gateway.require(
            vital_labels := typed_labels | labels_of([excerpts[pick] for pick in vital], store)
        )
        if closed := self.access.closed(vital_labels):
            return asking_why(local, closed), None
        kept = [pick for pick in picks if labels_of([excerpts[pick]], store) <= self.access.may_leave]
        payload = Payload(question=local.question, typed=typed, excerpts=tuple(excerpts[p] for p in kept))
        parcel = self.gateway.prepare(payload)
        sent = kept[: len(parcel.payload.excerpts)]
        trace.opened((pick.chunk for pick in sent), "read")
        trace.report("policy", f"{len(sent)} of {len(picks)} sentences may go")
        return local, Errand(need.why, parcel, sent, is_partial=len(kept) < len(picks))
