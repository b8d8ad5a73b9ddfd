"""The gateway and the client, against servers that the tests start on loopback."""

import hashlib
import json
import logging
import shutil
import ssl
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askance._chunk import Span
from askance._egress.payload import Excerpt, Payload
from askance._egress.policy_file import read_policy
from askance._egress.protocols import reply_of
from askance._egress.remote_gateway import MOST_ATTEMPTS, NoReplyError, NotSentError, RemoteGateway
from askance._store.journal import Journal
from recorder import Recorder, allow

KEY = "key-that-must-stay-unlogged"
LINES = [f"Valve {number} opens at dawn." for number in range(40)]
APIS = pytest.mark.parametrize("api", ["openai", "anthropic"])


def payload(count=1):
    excerpts = (
        Excerpt(document="d", position=(at, 0), headings=(), passage=line, span=Span(0, len(line)))
        for at, line in enumerate(LINES[:count])
    )
    return Payload(question="When?", typed="When?", excerpts=tuple(excerpts))


def gateway_of(folder, labels=frozenset(["public"])):
    return RemoteGateway(folder, read_policy(folder), Journal(folder), lambda _: labels, lambda _: None)


@pytest.fixture
def send(tmp_path, server, monkeypatch):
    monkeypatch.setenv("FAR_KEY", KEY)

    def send(to=server, endpoint=None, **settings):
        allow(to, tmp_path, endpoint={"key_env": "FAR_KEY", **(endpoint or {})}, **settings)
        gateway = gateway_of(tmp_path)
        return gateway.send(gateway.prepare(payload()), {"original": "When?"})

    return send


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr("askance._egress.remote_gateway.time.sleep", (taken := []).append)
    return taken


def recorded(folder, kind):
    return [record.fields for record in Journal(folder).records() if record.kind == kind]


@pytest.mark.parametrize(
    ("api", "path", "headers", "keys"),
    [
        ("openai", "/v1/chat/completions", {"authorization": f"Bearer {KEY}"}, {"max_tokens"}),
        (
            "anthropic",
            "/v1/messages",
            {"x-api-key": KEY, "anthropic-version": "2023-06-01"},
            {"max_tokens", "system"},
        ),
    ],
)
def test_each_protocol_sends_what_is_recorded_and_no_more(send, server, tmp_path, api, path, headers, keys):
    server.reply = "At dawn, «früh»."
    assert send(api=api) == server.reply
    ((received,), (record,)) = server.log, recorded(tmp_path, "request")
    assert set(json.loads(received.body)) == {"model", "stream", "messages", *keys}
    assert headers.items() <= received.headers.items()
    usual = {
        "host",
        "connection",
        "content-length",
        "content-type",
        "accept",
        "accept-encoding",
        "user-agent",
    }
    assert set(received.headers) == {*usual, *headers}
    assert (received.path, record["url"]) == (path, server.url.removesuffix("/v1") + path)
    assert (record["body"].encode(), record["sha256"]) == (
        received.body,
        hashlib.sha256(received.body).hexdigest(),
    )
    assert record["policy"] == hashlib.sha256((tmp_path / "policy.toml").read_bytes()).hexdigest()


def test_the_record_is_committed_before_the_request_arrives(send, server, tmp_path):
    server.script = [lambda handler: handler.stream(handler.events(str(len(recorded(tmp_path, "request")))))]
    assert send() == "1"


def test_nothing_goes_if_the_journal_cannot_be_written(server, tmp_path):
    allow(server, tmp_path)
    prepared = (gateway := gateway_of(tmp_path)).prepare(payload())
    (tmp_path / "journal.db").mkdir()
    with pytest.raises(NotSentError, match="off the record"):
        gateway.send(prepared, {})
    assert server.log == []


FAULTS = {
    "401": ((401,), "status 401; check the key", 1),
    "429": ((429,), "status 429", MOST_ATTEMPTS),
    "500": ((500,), "status 500", MOST_ATTEMPTS),
    "a long wait": ((429, {"retry-after": "3600"}), "status 429", 1),
    "a cut stream": (lambda h: h.stream(h.events("It opens at dawn.")[:-2]), "cut off", 1),
    "a cut body": (lambda h: h.respond(200, {"content-length": "99"}), "connection broke", 1),
    "bad JSON": (lambda h: h.stream(['data: {"choices": [\n\n']), "not the JSON", 1),
    "another shape": (lambda h: h.stream(['data: {"choices": 3}\n\n']), "not the JSON", 1),
    "a web page": (lambda h: h.stream(["<html>Sign in</html>"]), "no stream", 1),
    "an error event": (
        lambda h: h.stream([f'data: {{"type": "error", "error": "{KEY}"}}\n\n']),
        "an error",
        1,
    ),
    "no end": (lambda h: h.stream(h.events("and so on " * 2000)), "too long", 1),
    "silence": (lambda h: h.server.is_closing.wait(), "silent", 1),
}


@APIS
@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_is_named_and_each_attempt_is_on_the_record(
    send, server, tmp_path, pauses, caplog, api, fault
):
    server.reply, named, attempts = FAULTS[fault]
    with caplog.at_level(logging.DEBUG), pytest.raises(NoReplyError, match=named) as raised:
        send(api=api, endpoint={"timeout_seconds": 0.3 if fault == "silence" else 30})
    requests, results = recorded(tmp_path, "request"), recorded(tmp_path, "result")
    assert [each["attempt"] for each in requests] == list(range(1, attempts + 1))
    assert [named in each["failure"] for each in results] == [True] * attempts
    assert fault == "silence" or len(server.log) == attempts
    assert KEY not in f"{raised.value}{caplog.text}{(tmp_path / 'journal.db').read_bytes()}"


def test_retries_honour_retry_after_as_seconds_or_a_date(send, server, pauses):
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=30), usegmt=True)
    server.script = [(429, {"retry-after": "7"}), (503, {"retry-after": soon})]
    assert send() == server.reply
    assert pauses[0] == 7
    assert 7 < pauses[1] <= 30


def test_neither_a_redirect_nor_an_ambient_proxy_takes_it_elsewhere(send, server, monkeypatch):
    with Recorder() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, elsewhere.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.script = [(307, {"location": f"{elsewhere.url}/chat/completions"})]
        with pytest.raises(NoReplyError, match="redirects are not followed"):
            send()
    assert (len(server.log), elsewhere.log) == (1, [])


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_is_verified(send, tmp_path):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("ca.pem", "key.pem")
    with Recorder(tls) as secure:
        with pytest.raises(NoReplyError, match="certificate"):
            send(secure)
        assert secure.log == []
        assert send(secure, {"ca_file": str(tmp_path / "ca.pem")}) == secure.reply


@pytest.mark.parametrize("key", ["", "two\nlines"])
def test_nothing_goes_without_a_usable_key(send, server, monkeypatch, key):
    monkeypatch.setenv("FAR_KEY", key)
    with pytest.raises(NotSentError, match="key_env"):
        send()
    assert server.log == []


def test_people_are_not_left_unredacted_for_want_of_a_model(send, server):
    with pytest.raises(NotSentError, match="pack build"):
        send(redact=["person"])
    assert server.log == []


def test_the_gateway_judges_again_at_the_last_moment(server, tmp_path):
    allow(server, tmp_path, mode="confirm")
    gateway = gateway_of(tmp_path, labels := {"public"})
    prepared, other = gateway.prepare(payload()), gateway.prepare(payload(2))
    for approval in (None, other.proposal.approval):
        with pytest.raises(NotSentError, match="approved"):
            gateway.send(prepared, {}, approval)
    labels.add("private")
    with pytest.raises(NotSentError, match="labelled private"):
        gateway.send(prepared, {}, prepared.proposal.approval)
    labels.remove("private")
    allow(server, tmp_path, mode="never")
    with pytest.raises(NotSentError, match="just changed"):
        gateway.send(prepared, {}, prepared.proposal.approval)
    assert (server.log, recorded(tmp_path, "request")) == ([], [])


def test_a_budget_cuts_the_least_useful_excerpts_or_refuses(server, tmp_path):
    allow(server, tmp_path, tokens_per_question=200)
    proposal = gateway_of(tmp_path).prepare(payload(40)).proposal
    assert 190 < proposal.tokens <= 200
    assert (LINES[0] in proposal.body, LINES[-1] in proposal.body) == (True, False)
    allow(server, tmp_path, tokens_per_question=20)
    with pytest.raises(NotSentError, match="allows 20 a question"):
        gateway_of(tmp_path).prepare(payload(40))


RACE = """
import sys, contextlib, pathlib
sys.path.append("..")
import test_gateway as here
gateway = here.gateway_of(pathlib.Path(sys.argv[1]))
prepared = gateway.prepare(here.payload())
print(flush=True), input()
for _ in range(4):
    with contextlib.suppress(here.NotSentError):
        gateway.send(prepared, {})
"""


def test_the_days_budget_holds_across_processes(server, tmp_path):
    allow(server, tmp_path)
    tokens = gateway_of(tmp_path).prepare(payload()).proposal.tokens
    allow(server, tmp_path, tokens_per_day=5 * tokens + 1)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": Path(__file__).parent}
    racers = [subprocess.Popen([sys.executable, "-c", RACE, tmp_path], **pipes) for _ in range(3)]
    for racer in racers:  # each has seen the whole budget unspent
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
        racer.stdin.flush()
    assert [(racer.communicate()[0], racer.returncode) for racer in racers] == [(b"", 0)] * 3
    assert len(server.log) == len(recorded(tmp_path, "request")) == 5


@given(st.text(), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9))
def test_a_stream_may_be_split_anywhere(text, end, size):
    chunk = json.dumps({"choices": [{"delta": {"content": text}}]}, ensure_ascii=False)
    stream = f"data:{chunk}{end}{end}: note{end}data: [DONE]{end}{end}: bye".encode()
    assert reply_of(stream[at : at + size] for at in range(0, len(stream), size)).text == text
