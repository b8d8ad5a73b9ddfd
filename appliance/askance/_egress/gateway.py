"""The one way out. Whatever leaves is redacted, checked against the policy and recorded before it goes."""

import hashlib
import json
import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from askance._audit_values import Proposal
from askance._chunk import Span
from askance._egress.payload import Excerpt
from askance._egress.policy import Escalation, refusal
from askance._egress.policy_file import PolicyFile, read_policy
from askance._egress.redaction import Find, finds_in
from askance._errors import SetupError, in_one_line
from askance._store.journal import Journal

_BYTES_TO_A_TOKEN = 4  # the remote tokenizer is not known, and anyone can check this count
# Controls of direction can reorder what a person reads, and tag characters spell what none sees.
_UNSEEN = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")


class NotSentError(Exception):
    """Nothing left, for the reason that the message gives."""


@dataclass(frozen=True)
class Gateway:
    """`labels_of` looks in the library as it is now. `people_in` gives None if the pack cannot find any."""

    library: Path
    file: PolicyFile
    journal: Journal
    labels_of: Callable[[Sequence[Excerpt]], Set[str]]
    people_in: Callable[[Sequence[str]], Sequence[Sequence[Span]] | None]

    @property
    def rules(self) -> Escalation:
        return self.file.policy.escalation

    @property
    def why_closed(self) -> str | None:
        return self.file.why_closed

    def wants_approval(self, proposal: Proposal, approval: str | None) -> bool:
        return self.rules.mode == "confirm" and approval != proposal.approval

    def require(self, labels: Set[str], tokens: int = 0, spent: int = 0, *, is_approved: bool = True) -> None:
        """Raises unless so much text with these labels may leave."""
        if reason := refusal(self.rules, labels=labels, tokens=tokens, spent=spent, is_approved=is_approved):
            raise NotSentError(self.why_closed or reason)

    def _most_that_fit(self, parts: int, proposal_with: Callable[[int], Proposal]) -> int:
        """How many parts the budgets allow. One even if they do not, so that the refusal has its size."""
        spent = self._spent()

        def is_too_much(count: int) -> bool:
            tokens = proposal_with(count).tokens
            return bool(refusal(self.rules, labels=set(), tokens=tokens, spent=spent, is_approved=True))

        return 1 + bisect_left(range(2, parts + 1), True, key=is_too_much)

    def _labelled(self, proposal: Proposal, excerpts: Sequence[Excerpt]) -> Proposal:
        """Raises if it could not leave, even with an approval."""
        self.require(labels := self.labels_of(excerpts), proposal.tokens, self._spent())
        return replace(proposal, labels=tuple(sorted(labels)))

    def _admit(
        self,
        proposal: Proposal,
        excerpts: Sequence[Excerpt],
        intent: Mapping[str, object],
        approval: str | None,
    ) -> int:
        """Returns the id of its record, or raises."""
        is_approved = approval == proposal.approval

        def judged(spent: int) -> dict[str, object]:
            if read_policy(self.library) != self.file:
                raise NotSentError("The policy has just changed. Ask again.")
            labels = self.labels_of(excerpts)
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

    def _finds(self, texts: Sequence[str], names: Set[str] = frozenset()) -> dict[str, list[Find]]:
        """What is to be redacted in each. `names` are already known to be people's."""
        if "person" not in self.rules.redact:
            return finds_in(texts, self.rules, [()] * len(texts))
        if (found := self.people_in(texts)) is None:
            raise NotSentError(
                "The policy redacts people, and this pack cannot find them: "
                "run `askance pack build standard` and use that, or take `person` out of `redact`."
            )
        people = [
            [Span(0, len(text))] if text in names else each for text, each in zip(texts, found, strict=True)
        ]
        return finds_in(texts, self.rules, people)

    def _spent(self) -> int:
        with _on_the_record():
            return self.journal.spent()


def proposal_of(url: str, body: bytes, text: str, documents: tuple[str, ...]) -> Proposal:
    """The `body` is JSON, and so means the same with its escapes."""
    body = _spelt_out(body.decode()).encode()
    return Proposal(
        url=url,
        body=body.decode(),
        text=_spelt_out(text),
        tokens=math.ceil(len(body) / _BYTES_TO_A_TOKEN),
        documents=documents,
        labels=(),
        approval=hashlib.sha256(f"{url}\n".encode() + body).hexdigest(),
    )


def _spelt_out(text: str) -> str:
    return _UNSEEN.sub(lambda found: json.dumps(found[0]).strip('"'), text)


@contextmanager
def _on_the_record() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        raise NotSentError(f"Nothing leaves off the record. {in_one_line(error)}") from error
