"""The gateway to the policy's endpoint. Each attempt is checked and recorded before it is made."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from askance._audit_values import Proposal
from askance._egress.gateway import Gateway, NotSentError, proposal_of
from askance._egress.payload import Payload
from askance._egress.policy import Endpoint
from askance._egress.protocols import body_of, headers_of, url_of
from askance._egress.redaction import Find, Redactor
from askance._errors import SetupError
from askance._runtime.cancellation import cancellable, safe_point

MOST_ATTEMPTS = 3

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30  # seconds


class NoReplyError(Exception):
    """A request left, or may have, and no reply came of it."""


class UnfinishedReplyError(NoReplyError):
    """The endpoint refused, or was stopped. `text` is what it had written, which is no answer."""

    def __init__(self, message: str, text: str) -> None:
        super().__init__(message)
        self.text = text


@dataclass(frozen=True)
class PreparedRequest:
    """A request that is ready to go, with what it was made of and what restores its reply."""

    payload: Payload
    proposal: Proposal
    redactor: Redactor


class RemoteGateway(Gateway):
    @property
    def model(self) -> str:
        return self._endpoint.model

    def prepare(self, payload: Payload) -> PreparedRequest:
        """Redacted, and with as many of the excerpts as the budgets allow. Raises if it could not leave."""
        endpoint, finds = self._endpoint, self._finds(payload.texts())

        def cut(count: int) -> PreparedRequest:
            return _prepared(endpoint, replace(payload, excerpts=payload.excerpts[:count]), finds)

        prepared = cut(self._most_that_fit(len(payload.excerpts), lambda count: cut(count).proposal))
        return replace(prepared, proposal=self._labelled(prepared.proposal, prepared.payload.excerpts))

    def send(
        self, prepared: PreparedRequest, intent: Mapping[str, object], approval: str | None = None
    ) -> str:
        """The reply, with its placeholders restored. `intent` says why, for the record."""
        from askance._egress.client import attempt  # a question that stays here loads no network code

        endpoint, failure = self._endpoint, None
        key, login = (
            _secret(endpoint.key_env, "key_env"),
            _secret(endpoint.proxy_login_env, "proxy_login_env"),
        )
        post = partial(attempt, endpoint, headers_of(endpoint, key), prepared.proposal.body.encode(), login)
        for number in range(1, MOST_ATTEMPTS + 1):
            safe_point()
            try:
                id_ = self._admit(
                    prepared.proposal, prepared.payload.excerpts, {"attempt": number, **intent}, approval
                )
            except NotSentError as error:
                raise NoReplyError(f"{failure} {error}") if failure else error from None
            result = cancellable(post)
            with suppress(SetupError):  # what left is on the record, and the reply is not to be lost for this
                ending = {"request": id_, "status": result.status, "failure": result.failure}
                self.journal.commit("result", ending)
            failure = f"{self.model} gave no answer: {result.failure}."
            if result.text is not None:
                text = prepared.redactor.restored(result.text)
                if result.failure:
                    raise UnfinishedReplyError(failure, text)
                return text
            if result.retry_after is None or result.retry_after > _LONGEST_PAUSE or number == MOST_ATTEMPTS:
                break
            cancellable(partial(time.sleep, max(result.retry_after, _FIRST_PAUSE * number)))
        raise NoReplyError(failure)

    @property
    def _endpoint(self) -> Endpoint:
        if self.file.why_closed or not self.file.policy.endpoint:
            raise NotSentError(self.file.why_closed)
        return self.file.policy.endpoint


def _secret(variable: str | None, setting: str) -> str | None:
    if not variable:
        return None
    # The name is not repeated, in case it is a key that was pasted in its place.
    if not re.fullmatch(r"[!-~]+", secret := os.environ.get(variable, "").strip()):
        raise NotSentError(f"The variable that `{setting}` names is not set, or holds more than one word.")
    return secret


def _prepared(endpoint: Endpoint, payload: Payload, finds: Mapping[str, list[Find]]) -> PreparedRequest:
    redactor = Redactor(finds)
    url, message = url_of(endpoint), payload.message(redactor)
    body = body_of(endpoint, payload.instruction, message)
    text = f"{payload.instruction}\n\n{message}"
    return PreparedRequest(payload, proposal_of(url, body, text, payload.documents), redactor)
