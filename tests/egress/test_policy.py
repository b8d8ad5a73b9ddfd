"""The parser and the pure judgement. Nothing here opens a socket."""

import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance._egress.policy import Policy, refusal
from askance._egress.policy_file import parse_policy, read_policy
from recorder import policy_text

URL = "http://127.0.0.1:8080/v1"
GOOD = policy_text(URL, tokens_per_question=100, tokens_per_day=250, access=["restricted"])
LABELS = st.frozensets(st.sampled_from(["public", "private", "Public", "hr"]))


def judged(text, labels=("public",), tokens=1, spent=0, is_approved=False):
    policy = parse_policy(text.encode()).policy
    return refusal(policy.escalation, labels=set(labels), tokens=tokens, spent=spent, is_approved=is_approved)


def test_the_policy_in_the_manual_is_sound():
    from test_promises import DOCS

    text = (DOCS / "policy.md").read_text(encoding="utf-8").split("```toml\n")[1].split("```")[0]
    file = parse_policy(text.encode())
    assert (file.fault, file.sha256) == (None, hashlib.sha256(text.encode()).hexdigest())
    assert judged(text, is_approved=True) is None


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"auto"', '"always"', "escalation.mode"),
        ('mode = "auto"\n', "", "mode"),
        ('["public"]', '"public"', "escalation.labels"),
        ('["public"]', '["*"]', "escalation.labels"),
        ('["public"]', "[]", "labels"),
        ("tokens_per_day", "tokens_per_dya", "tokens_per_dya"),
        ("250", "-1", "tokens_per_day"),
        ("250", "true", "tokens_per_day"),
        ("250", '250\nredact = ["emails"]', "redact"),
        ("250", '250\nredact_terms = [" "]', "redact_terms"),
        ("[endpoint]", "[endpiont]", "endpiont"),
        ('"openai"', '"gemini"', "endpoint.api"),
        ('"far-model"', '"far-model"\nkey = "sk-pasted"', "key"),
        ('"far-model"', '"far-model"\nkey_env = "sk-pasted"', "key_env"),
        ('"far-model"', '"far-model', "line"),
        ("[journal]", "[journal]\nkeep_days = 0", "keep_days"),
    ],
)
def test_any_fault_lets_nothing_leave_and_is_named(old, new, named):
    file = parse_policy(GOOD.replace(old, new).encode())
    assert named in file.why_closed
    assert "pasted" not in file.why_closed
    assert judged(GOOD.replace(old, new), is_approved=True)
    assert file.guarded({"public", "restricted"}) == {"restricted"}


@pytest.mark.parametrize(
    ("url", "is_sound"),
    [
        *((url, True) for url in ("https://llm.example/v1", "http://localhost:1/", "http://[::1]:80", URL)),
        ("http://llm.example/v1", False),
        ("http://127.0.0.1.example/v1", False),
        ("http://localhost.example/v1", False),
        ("http://127.0.0.1@llm.example/v1", False),
        ("http://127.0.0.1\\@llm.example", False),
        ("http://192.0.2.1/v1", False),
        ("https://user:word@llm.example/v1", False),
        ("https://llm.example/v1?key=word", False),
        ("https://llm.example:99999", False),
        ("ftp://127.0.0.1/", False),
        ("127.0.0.1:8080", False),
    ],
)
def test_plain_http_is_for_loopback_and_a_url_holds_no_secret(url, is_sound):
    assert (parse_policy(policy_text(url).encode()).fault is None) == is_sound


def test_the_policy_may_allow_plain_http():
    assert judged(policy_text("http://llm.example/v1", endpoint={"allow_http": True})) is None


@pytest.mark.parametrize("slip", ["[acces]", "[access", "[Access]"])
def test_a_slip_in_the_access_table_still_guards_its_labels(slip):
    assert parse_policy(GOOD.replace("[access]", slip).encode()).guarded({"restricted"})


def test_a_policy_that_cannot_be_read_guards_every_label(tmp_path):
    assert (read_policy(tmp_path).exists, read_policy(tmp_path).guarded({"any"})) == (False, set())
    (tmp_path / "policy.toml").symlink_to("absent")
    assert read_policy(tmp_path).guarded({"any"}) == {"any"}
    assert "faulty" in read_policy(tmp_path).why_closed


@given(st.integers(0, len(GOOD)), st.integers(0, 9), st.binary(max_size=6))
def test_damage_gives_a_sound_policy_or_a_closed_one(at, cut, junk):
    file = parse_policy(GOOD.encode()[:at] + junk + GOOD.encode()[at + cut :])
    assert file.fault is None or (file.policy.escalation, file.policy.endpoint) == (Policy().escalation, None)
    assert refusal(file.policy.escalation, labels={"private"}, tokens=1, spent=0, is_approved=True)


@given(
    st.sampled_from(["never", "confirm", "auto"]),
    LABELS,
    LABELS,
    st.integers(90, 110),
    st.integers(140, 160),
    st.booleans(),
)
def test_a_request_leaves_only_if_every_rule_lets_it(mode, allowed, labels, tokens, spent, is_approved):
    text = policy_text(URL, mode=mode, labels=sorted(allowed), tokens_per_question=100, tokens_per_day=250)
    labels, allowed = ({each.lower() for each in named} for named in (labels, allowed))
    is_open = bool(allowed) and (mode == "auto" or (mode == "confirm" and is_approved))
    may_leave = is_open and labels <= allowed and tokens <= 100 and tokens + spent <= 250
    assert (judged(text, labels, tokens, spent, is_approved) is None) == may_leave


def test_a_bare_policy_redacts_and_has_budgets_and_mcp_inherits_them():
    bare = parse_policy(policy_text(URL).encode()).policy.escalation
    assert (bare.redact, bare.tokens_per_day) == ({"email", "phone", "card", "iban", "secret"}, 200_000)
    text = policy_text(URL, redact=["person"], tokens_per_day=9) + '[mcp]\nmode = "confirm"'
    mcp = parse_policy(text.encode()).policy.mcp
    assert (mcp.mode, mcp.labels, mcp.redact, mcp.tokens_per_day) == ("confirm", {"public"}, {"person"}, 9)
    assert not parse_policy(policy_text(URL, redact=[]).encode()).policy.escalation.redact
