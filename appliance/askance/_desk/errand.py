"""Sends a request, and makes a checked answer of the reply. Whatever goes wrong, the local result stands."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from askance._egress.checkpoint import NotSentError
from askance._egress.gateway import Gateway, NoReplyError, Parcel
from askance._egress.payload import UNKNOWN
from askance._escalation.answers import UNSUPPORTED, of_reply
from askance._escalation.picks import Pick
from askance._models.pack import Pack
from askance._qa.trace import Trace
from askance._values import Outcome


@dataclass(frozen=True)
class Errand:
    """`sent` are the picks in the parcel. It `is_partial` if others were left out for their labels."""

    why: str
    parcel: Parcel
    sent: list[Pick]
    is_partial: bool

    def carried_out(
        self,
        gateway: Gateway,
        local: Outcome,
        intent: Mapping[str, object],
        approval: str | None,
        pack: Pack,
        trace: Trace,
    ) -> Outcome:
        proposal = self.parcel.proposal
        if gateway.wants_approval(proposal, approval):
            other = "" if approval is None else ", and the one given is for another request"
            return replace(
                noted(local, f"{self.why} Nothing was sent: it needs an approval (--approve){other}."),
                proposal=proposal,
            )
        try:
            reply = gateway.send(self.parcel, {"why": self.why, **intent}, approval)
        except NotSentError as error:
            return noted(local, f"{self.why} Nothing was sent. {error}")
        except NoReplyError as error:
            trace.report("escalate", str(error))
            return noted(local, f"{self.why} {error}")
        trace.report("escalate", f"{proposal.tokens:,} tokens to {proposal.url}")
        told = f"{self.why} {proposal.tokens:,} tokens were sent to {gateway.model}."
        if reply.strip(" \n.*\"'").upper() in ("", UNKNOWN):
            return noted(local, f"{told} It found no answer in them.")

        answer, cited, unsupported = of_reply(reply, self.sent, pack, local)
        trace.opened((pick.chunk for pick in cited), "cited")
        trace.report("support", f"quotes cited: {len(cited)}; sentences unsupported: {unsupported}")
        told += " Some evidence was kept here because of its label." if self.is_partial else ""
        told += f" What is marked {UNSUPPORTED} was not found in what was sent." if unsupported else ""
        if unsupported and "entail" not in pack.manifest.models:
            told += " A free rewording is marked too, unless the pack `escalation` checks it."
        return replace(answer, reason=told)


def noted(outcome: Outcome, note: str) -> Outcome:
    return replace(outcome, reason=f"{outcome.reason} {note}" if outcome.reason else note)
