"""What `policy.toml` may say, and whether it lets a request leave. Nothing here reads a file or a clock."""

import ipaddress
import re
from collections.abc import Set
from contextlib import suppress
from pathlib import PurePath
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from askance._label_rules import LABEL

Label = Annotated[str, Meta(pattern=LABEL)]
Tokens = Annotated[int, Meta(ge=0)]
Sensitive = Literal["email", "phone", "card", "iban", "secret", "person"]

# Narrower than a URL may be, so that no parser could find another host in it: no user, query or escape.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<name>[A-Za-z0-9][A-Za-z0-9._-]*)|\[(?P<address>[0-9A-Fa-f:]+)\])"
    r"(?::(?P<port>[0-9]{1,5}))?(?:/[A-Za-z0-9._~-]+)*/?"
)


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Escalation(_Table, frozen=True):
    mode: Literal["never", "confirm", "auto"]
    labels: frozenset[Label] = frozenset()
    tokens_per_question: Tokens = 4000
    tokens_per_day: Tokens = 200_000
    redact: frozenset[Sensitive] = frozenset({"email", "phone", "card", "iban", "secret"})
    redact_terms: tuple[Annotated[str, Meta(pattern=r"[^\W_]", max_length=200)], ...] = ()

    def __post_init__(self) -> None:
        force_setattr(self, "labels", frozenset(map(str.lower, self.labels)))
        if self.mode != "never" and not self.labels:
            raise ValueError("`labels` must name the labels that may leave")


class Endpoint(_Table, frozen=True):
    api: Literal["openai", "anthropic"]
    url: str
    model: Annotated[str, Meta(min_length=1, max_length=200)]
    key_env: Annotated[str, Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_]*\Z")] | None = None
    allow_http: bool = False
    ca_file: Annotated[str, Meta(pattern=r"\A[^\x00]+\Z")] | None = None
    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 30
    reply_tokens: Annotated[int, Meta(ge=1, le=100_000)] = 600

    def __post_init__(self) -> None:
        if not (url := _URL.fullmatch(self.url)) or not 0 < int(url["port"] or 1) < 2**16:
            raise ValueError("`url` must be like https://host:port/v1, with no user, password or query")
        if url["scheme"] == "http" and not (self.allow_http or _is_loopback(url["name"] or url["address"])):
            raise ValueError("`url` must be https, unless it is on loopback or `allow_http` is true")


class Access(_Table, frozen=True):
    ask_purpose: frozenset[Label] = frozenset()

    def __post_init__(self) -> None:
        force_setattr(self, "ask_purpose", frozenset(map(str.lower, self.ask_purpose)))


class Retention(_Table, frozen=True):
    keep_records: Annotated[int, Meta(ge=10)] | None = None
    keep_days: Annotated[int, Meta(ge=1, le=36_500)] | None = None


class Policy(_Table, frozen=True):
    """With no arguments, it lets nothing leave."""

    escalation: Escalation = Escalation(mode="never")
    endpoint: Endpoint | None = None
    access: Access = Access()
    journal: Retention = Retention()
    mcp: Escalation | None = None  # for MCP's client, in the place of `escalation`
    labels: dict[str, Label] = {}

    def __post_init__(self) -> None:
        if self.escalation.mode != "never" and not self.endpoint:
            raise ValueError("there must be an [endpoint] unless the mode is never")
        if relative := [path for path in self.labels if "\0" in path or not PurePath(path).is_absolute()]:
            raise ValueError(f"[labels] takes absolute paths in quotes, and {relative[0]!r} is none")


def refusal(rules: Escalation, *, labels: Set[str], tokens: int, spent: int, is_approved: bool) -> str | None:
    """Why a request may not leave, or None if it may. `labels` are those of all the text in it."""
    if rules.mode == "never":
        return "The policy's mode is never."
    if forbidden := labels - rules.labels:
        return f"The evidence is labelled {' and '.join(sorted(forbidden))}, which the policy keeps here."
    if tokens > rules.tokens_per_question:
        return f"It takes {tokens:,} tokens, and the policy allows {rules.tokens_per_question:,} a question."
    if spent + tokens > rules.tokens_per_day:
        return f"It takes {tokens:,} tokens, and {spent:,} of the day's {rules.tokens_per_day:,} are spent."
    if rules.mode == "confirm" and not is_approved:
        return "The policy wants this very request approved first."
    return None


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"
