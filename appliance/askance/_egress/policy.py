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

# Narrower than a URL may be, so that no parser could find another host in it: no user or escape.
# The one query that it may have is Azure's.
_URL = re.compile(
    r"(?P<scheme>https?)://(?:(?P<name>[A-Za-z0-9][A-Za-z0-9._-]*)|\[(?P<address>[0-9A-Fa-f:]+)\])"
    r"(?::(?P<port>[0-9]{1,5}))?(?P<path>(?:/[A-Za-z0-9._~-]+)*)/?"
    r"(?P<query>\?api-version=[A-Za-z0-9.-]+)?"
)
_Variable = Annotated[str, Meta(pattern=r"\A[A-Za-z_][A-Za-z0-9_]*\Z")]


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
    key_env: _Variable | None = None
    allow_http: bool = False
    ca_file: Annotated[str, Meta(pattern=r"\A[^\x00]+\Z")] | None = None
    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 30
    reply_tokens: Annotated[int, Meta(ge=1, le=100_000)] = 600
    reply_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    proxy: str | None = None
    proxy_login_env: _Variable | None = None

    def __post_init__(self) -> None:
        if not (url := _parsed(self.url)):
            raise ValueError(
                "`url` must be like https://host:port/v1, with no user, password or query but ?api-version="
            )
        if url["scheme"] == "http" and not (self.allow_http or _is_loopback(url)):
            raise ValueError("`url` must be https, unless it is on loopback or `allow_http` is true")
        if self.api == "anthropic" and self.reply_tokens_field == "max_completion_tokens":
            raise ValueError("`reply_tokens_field` can only be max_tokens in the anthropic protocol")
        if self.proxy is None:
            if self.proxy_login_env:
                raise ValueError("`proxy_login_env` needs a `proxy`")
        elif not (proxy := _parsed(self.proxy)) or proxy["path"] or proxy["query"]:
            raise ValueError("`proxy` must be like http://host:port, with no user, password or path")
        elif url["scheme"] == "http" and not (self.allow_http or _is_loopback(proxy)):
            raise ValueError("`url` must be https to go by a `proxy` elsewhere, unless `allow_http` is true")

    @property
    def host(self) -> str:
        url = _parsed(self.url)
        assert url, "it was checked"
        return (url["name"] or url["address"]).lower()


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


def _parsed(url: str) -> re.Match[str] | None:
    found = _URL.fullmatch(url)
    return found if found and 0 < int(found["port"] or 1) < 2**16 else None


def _is_loopback(url: re.Match[str]) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(url["name"] or url["address"]).is_loopback
    return (url["name"] or "").lower() == "localhost"
