"""The one way to an endpoint. Each attempt passes the checkpoint before it is made."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from askance._audit_values import Proposal
from askance._egress.checkpoint import Checkpoint, NotSentError, proposal_of
from askance._egress.payload import Payload
from askance._egress.policy import Endpoint
from askance._egress.protocols import body_of, headers_of, url_of
from askance._egress.redaction import Find, Redactor
from askance._errors import SetupError

MOST_ATTEMPTS = 3

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30  # seconds


class NoReplyError(Exception):
    """A request left, or may have, and no reply came of it."""


@dataclass(frozen=True)
class Parcel:
    """A request that is ready to go, with what it was made of and what restores its reply."""

    payload: Payload
    proposal: Proposal
    redactor: Redactor


class Door(Checkpoint):
    @property
    def model(self) -> str:
        return self._endpoint.model

    def prepare(self, payload: Payload) -> Parcel:
        """Redacted, and with as many of the excerpts as the budgets allow. Raises if it could not leave."""
        endpoint, finds = self._endpoint, self._finds(payload.texts())

        def cut(count: int) -> Parcel:
            return _parcel(endpoint, replace(payload, excerpts=payload.excerpts[:count]), finds)

        parcel = cut(self._most_that_fit(len(payload.excerpts), lambda count: cut(count).proposal))
        return replace(parcel, proposal=self._labelled(parcel.proposal, parcel.payload.excerpts))

    def send(self, parcel: Parcel, intent: Mapping[str, object], approval: str | None = None) -> str:
        """The reply, with its placeholders restored. `intent` says why, for the record."""
        from askance._egress.client import attempt  # a question that stays here loads no network code

        headers, failure = headers_of(self._endpoint, self._key()), None
        for number in range(1, MOST_ATTEMPTS + 1):
            try:
                id_ = self._admit(
                    parcel.proposal, parcel.payload.excerpts, {"attempt": number, **intent}, approval
                )
            except NotSentError as error:
                raise NoReplyError(f"{failure} {error}") if failure else error from None
            result = attempt(self._endpoint, headers, parcel.proposal.body.encode())
            with suppress(SetupError):  # what left is on the record, and the reply is not to be lost for this
                ending = {"request": id_, "status": result.status, "failure": result.failure}
                self.journal.commit("result", ending)
            if not result.failure:
                return parcel.redactor.restored(result.text)
            failure = f"{self.model} gave no answer: {result.failure}."
            if result.retry_after is None or result.retry_after > _LONGEST_PAUSE or number == MOST_ATTEMPTS:
                break
            time.sleep(max(result.retry_after, _FIRST_PAUSE * number))
        raise NoReplyError(failure)

    @property
    def _endpoint(self) -> Endpoint:
        if self.file.why_closed or not self.file.policy.endpoint:
            raise NotSentError(self.file.why_closed)
        return self.file.policy.endpoint

    def _key(self) -> str | None:
        if not (name := self._endpoint.key_env):
            return None
        # The name is not repeated, in case it is a key that was pasted in its place.
        if not re.fullmatch(r"[!-~]+", key := os.environ.get(name, "").strip()):
            raise NotSentError("The variable that `key_env` names is not set to a key.")
        return key


def _parcel(endpoint: Endpoint, payload: Payload, finds: Mapping[str, list[Find]]) -> Parcel:
    redactor = Redactor(finds)
    url, message = url_of(endpoint), payload.message(redactor)
    body = body_of(endpoint, payload.instruction, message)
    text = f"{payload.instruction}\n\n{message}"
    return Parcel(payload, proposal_of(url, body, text, payload.documents), redactor)
