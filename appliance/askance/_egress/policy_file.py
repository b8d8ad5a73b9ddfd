"""A library's `policy.toml`. Without one, or with any fault in it, nothing leaves."""

import hashlib
import re
import tomllib
from collections.abc import Iterator, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from askance._audit_values import PolicyCheck
from askance._egress.policy import Access, Escalation, Policy
from askance._label_rules import LabelRules
from askance._places import absolute

FILE = "policy.toml"

_LARGEST = 2**20
_ABOUT_ACCESS = re.compile(r"(?:access|purpose).*?(?=^\s*\[|\Z)", re.IGNORECASE | re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class PolicyFile:
    """`sha256` is of the file's bytes, if it could be read."""

    policy: Policy
    sha256: str | None = None
    fault: str | None = None
    is_unreadable: bool = False

    @property
    def exists(self) -> bool:
        return bool(self.sha256 or self.fault)

    @property
    def mode(self) -> str | None:
        return "faulty" if self.fault else self.policy.escalation.mode if self.exists else None

    @property
    def why_closed(self) -> str | None:
        """Why nothing at all may leave, if that is so."""
        if self.fault:
            return f"The library's {FILE} is faulty: {self.fault}."
        if not self.exists:
            return f"The library has no {FILE}."
        return "The policy's mode is never." if self.policy.escalation.mode == "never" else None

    @property
    def guards_any(self) -> bool:
        return self.is_unreadable or bool(self.policy.access.ask_purpose)

    @property
    def label_rules(self) -> LabelRules:
        policy = self.policy
        return LabelRules(
            folders={absolute(path): label.lower() for path, label in policy.labels.items()},
            leaving=policy.escalation.labels | (policy.mcp or policy.escalation).labels,
            guarded=policy.access.ask_purpose,
            are_in_doubt=bool(self.fault),
        )

    def guarded(self, labels: Set[str]) -> Set[str]:
        """Those that need a purpose. A file that cannot be read might name any."""
        return labels if self.is_unreadable else labels & self.policy.access.ask_purpose


def read_policy(library: Path) -> PolicyFile:
    path = library / FILE
    try:
        if path.is_file() and path.stat().st_size <= _LARGEST:
            return parse_policy(path.read_bytes())
        if path.exists() or path.is_symlink():
            return PolicyFile(Policy(), fault="it must be a file of up to 1 MB", is_unreadable=True)
    except OSError as error:
        return PolicyFile(Policy(), fault=f"it cannot be read ({error.strerror})", is_unreadable=True)
    return PolicyFile(Policy())


def parse_policy(data: bytes) -> PolicyFile:
    sha256 = hashlib.sha256(data).hexdigest()
    try:
        return PolicyFile(
            msgspec.convert(_inherited(tomllib.loads(data.decode("utf-8-sig"))), Policy), sha256
        )
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        fault = str(error).replace("`$.", "`").replace(" - at ", " at ")
    # A slip of the pen must not open what [access] was meant to guard, so every word near it is a label.
    near = " ".join(_ABOUT_ACCESS.findall(data.decode(errors="ignore").replace("\0", "")))
    return PolicyFile(Policy(access=Access(frozenset(re.findall(r"\w[\w.:-]*", near)))), sha256, fault)


def _inherited(tables: dict[str, Any]) -> dict[str, Any]:
    """[mcp] has what it does not name from [escalation]."""
    escalation, mcp = tables.get("escalation"), tables.get("mcp")
    return (
        tables | {"mcp": escalation | mcp}
        if isinstance(escalation, dict) and isinstance(mcp, dict)
        else tables
    )


def check_policy(library: Path, file: PolicyFile) -> PolicyCheck:
    return PolicyCheck(
        file=str(library / FILE),
        sha256=file.sha256,
        fault=file.fault,
        mode=file.policy.escalation.mode,
        rules=tuple(in_words(file)),
    )


def in_words(file: PolicyFile) -> Iterator[str]:
    rules, endpoint, kept = file.policy.escalation, file.policy.endpoint, file.policy.journal
    if file.why_closed or not endpoint:
        is_shut = not file.policy.mcp or file.policy.mcp.mode == "never"
        yield f"{'Nothing leaves' if is_shut else 'No question is escalated'}. {file.why_closed}"
    else:
        yield f"Questions, and text labelled {_listed(rules.labels)}, may leave {_when(rules)}."
        protection = "over TLS" if endpoint.url.startswith("https") else "unencrypted"
        yield f"They go {protection} to {endpoint.model} at {endpoint.url}, by the {endpoint.api} protocol."
        if endpoint.proxy:
            yield f"They go through the proxy {endpoint.proxy}."
        if endpoint.ca_file:
            yield f"Only the certificates in {endpoint.ca_file} are trusted."
        yield from _limits(rules)
        if not file.policy.mcp:
            yield "A client of `askance mcp` may have such text on the same terms, with its file's path."
    if (mcp := file.policy.mcp) and mcp.mode == "never":
        yield "A client of `askance mcp` gets nothing."
    elif mcp:
        given = f"text labelled {_listed(mcp.labels)}, with its file's path, {_when(mcp)}"
        yield " ".join([f"A client of `askance mcp` may have {given}.", *_limits(mcp)])
    if file.fault:
        yield "No record expires, and any label that it may mean to guard needs a purpose."
        return
    if guarded := file.policy.access.ask_purpose:
        yield f"Text labelled {_listed(guarded)} is shown only for a stated purpose."
    for path, label in file.label_rules.folders.items():
        yield f"Documents in {path} are labelled {label}."
    count = f"up to {kept.keep_records:,} records" if kept.keep_records else "every record"
    yield f"The journal keeps {count}{f', for {kept.keep_days:,} days' if kept.keep_days else ''}."


def _when(rules: Escalation) -> str:
    return "once each request is approved" if rules.mode == "confirm" else "without asking"


def _limits(rules: Escalation) -> Iterator[str]:
    budgets = {"for a question": rules.tokens_per_question, "in 24 hours": rules.tokens_per_day}
    for span, most in budgets.items():
        yield f"At most {most:,} tokens may go {span}."
    hidden = [*sorted(rules.redact), *(["the listed terms"] if rules.redact_terms else [])]
    yield f"Redacted, where found: {', '.join(hidden)}." if hidden else "Nothing is redacted."


def _listed(labels: Set[str]) -> str:
    return " or ".join(sorted(labels))
