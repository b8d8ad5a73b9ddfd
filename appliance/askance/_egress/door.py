"""The one way out. Each attempt is judged afresh and put on the record, in that order, before it is made."""

import hashlib
import math
import os
import re
import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from askance._audit_values import Proposal
from askance._chunk import Span
from askance._egress.payload import Excerpt, Payload
from askance._egress.policy import Endpoint, refusal
from askance._egress.policy_file import PolicyFile, read_policy
from askance._egress.protocols import body_of, headers_of, url_of
from askance._egress.redaction import Find, Redactor, finds_in
from askance._errors import SetupError
from askance._store.journal import Journal

MOST_ATTEMPTS = 3

_BYTES_TO_A_TOKEN = 4  # the remote tokenizer is not known, and anyone can check this count
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30  # seconds


class NotSentError(Exception):
    """Nothing left, for the reason that the message gives."""


class NoReplyError(Exception):
    """A request left, or may have, and no reply came of it."""


@dataclass(frozen=True)
class Parcel:
    """A request that is ready to go, with what it was made of and what restores its reply."""

    payload: Payload
    proposal: Proposal
    redactor: Redactor


@dataclass(frozen=True)
class Door:
    """`labels_of` looks in the library as it is now. `people_in` gives None if the pack cannot find any."""

    library: Path
    file: PolicyFile
    journal: Journal
    labels_of: Callable[[Sequence[Excerpt]], Set[str]]
    people_in: Callable[[Sequence[str]], Sequence[Sequence[Span]] | None]

    @property
    def model(self) -> str:
        return self._endpoint.model

    def wants_approval(self, proposal: Proposal, approval: str | None) -> bool:
        return self.file.policy.escalation.mode == "confirm" and approval != proposal.approval

    def require(self, labels: Set[str], tokens: int = 0, spent: int = 0, *, is_approved: bool = True) -> None:
        """Raises unless so much text with these labels may leave."""
        reason = refusal(self.file.policy, labels=labels, tokens=tokens, spent=spent, is_approved=is_approved)
        if reason:
            raise NotSentError(self.file.why_closed or reason)

    def prepare(self, payload: Payload) -> Parcel:
        """Redacted, and with as many of the excerpts as the budgets allow. Raises if it could not leave."""
        endpoint, texts = self._endpoint, payload.texts()
        finds = finds_in(texts, self.file.policy.escalation, self._people(texts))
        with _on_the_record():
            spent = self.journal.spent()

        def cut(count: int) -> Parcel:
            return _parcel(endpoint, replace(payload, excerpts=payload.excerpts[:count]), finds)

        def is_too_much(count: int) -> bool:
            tokens = cut(count).proposal.tokens
            return bool(refusal(self.file.policy, labels=set(), tokens=tokens, spent=spent, is_approved=True))

        parcel = cut(1 + bisect_left(range(2, len(payload.excerpts) + 1), True, key=is_too_much))
        self.require(labels := self.labels_of(parcel.payload.excerpts), parcel.proposal.tokens, spent)
        return replace(parcel, proposal=replace(parcel.proposal, labels=tuple(sorted(labels))))

    def send(self, parcel: Parcel, intent: Mapping[str, object], approval: str | None = None) -> str:
        """The reply, with its placeholders restored. `intent` says why, for the record."""
        from askance._egress.client import attempt  # a question that stays here loads no network code

        headers, failure = headers_of(self._endpoint, self._key()), None
        for number in range(1, MOST_ATTEMPTS + 1):
            try:
                id_ = self._admit(parcel, {"attempt": number, **intent}, approval)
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

    def _admit(self, parcel: Parcel, intent: Mapping[str, object], approval: str | None) -> int:
        """Returns the id of the attempt's record, or raises."""
        proposal, is_approved = parcel.proposal, approval == parcel.proposal.approval

        def judged(spent: int) -> dict[str, object]:
            if read_policy(self.library) != self.file:
                raise NotSentError("The policy has just changed. Ask again.")
            labels = self.labels_of(parcel.payload.excerpts)
            self.require(labels, proposal.tokens, spent, is_approved=is_approved)
            return {
                "url": proposal.url,
                "body": proposal.body,
                "sha256": hashlib.sha256(proposal.body.encode()).hexdigest(),
                "tokens": proposal.tokens,
                "policy": self.file.sha256,
                "approval": approval if is_approved else None,
                "documents": proposal.documents,
                "labels": sorted(labels),
                **intent,
            }

        with _on_the_record():
            return self.journal.commit_request(judged)

    def _people(self, texts: Sequence[str]) -> Sequence[Sequence[Span]]:
        if "person" not in self.file.policy.escalation.redact:
            return [()] * len(texts)
        if (people := self.people_in(texts)) is None:
            raise NotSentError(
                "The policy redacts people, and this pack cannot find them: "
                "run `askance pack build standard` and use that, or take `person` out of `redact`."
            )
        return people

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
    proposal = Proposal(
        url=url,
        body=body.decode(),
        text=f"{payload.instruction}\n\n{message}",
        tokens=math.ceil(len(body) / _BYTES_TO_A_TOKEN),
        documents=payload.documents,
        labels=(),
        approval=hashlib.sha256(f"{url}\n".encode() + body).hexdigest(),
    )
    return Parcel(payload, proposal, redactor)


@contextmanager
def _on_the_record() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise NotSentError(f"Nothing leaves off the record. {' '.join(str(error).split())}") from error
