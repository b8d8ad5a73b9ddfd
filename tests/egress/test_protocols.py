"""Each maker's ways, against servers on loopback that imitate what its documentation shows."""

import datetime
import ipaddress
import json
import select
import socket
import ssl
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from askance._egress.policy import Endpoint
from askance._egress.policy_file import parse_policy
from askance._egress.protocols import body_of
from askance._egress.remote_gateway import NoReplyError
from recorder import Recorder, allow, policy_text
from test_gateway import KEY, send  # noqa: F401
from works import PRESSURE

# ruff: noqa: F811  (`send` is a fixture)


def chunks(*deltas, ending="stop"):
    rows = [*({"delta": each} for each in deltas), {"delta": {}, "finish_reason": ending}]
    events = [f"data: {json.dumps({'choices': [row]})}\n\n" for row in rows]
    # Azure's stream opens with an event that has no choices.
    return lambda handler: handler.stream(['data: {"choices": []}\n\n', *events, "data: [DONE]\n\n"])


@pytest.mark.parametrize(
    ("api", "text", "ending", "reason"),
    [
        ("openai", "It is 16 bar, unless", "length", "cut off at the limit"),
        ("openai", "It is 16 bar, unless", "model_length", "where its context ends"),
        ("openai", "It is 16 bar, unless", "content_filter", "content filter"),
        ("openai", "", "length", "on reasoning"),
        ("openai", "<think>It is 16 bar, unless", "length", "on reasoning"),
        ("anthropic", "It is 16 bar, unless", "max_tokens", "cut off at the limit"),
        ("anthropic", "It is 16 bar, unless", "refusal", "refused"),
        ("anthropic", "", "max_tokens", "on reasoning"),
    ],
)
def test_an_unfinished_reply_is_named_and_neither_shown_nor_cached(
    works, box, server, api, text, ending, reason
):
    allow(server, api=api)
    server.script = [lambda handler: handler.stream(handler.events(text, ending))]
    answer = box.ask(PRESSURE, escalate=True)
    assert (answer.by, "unless" in answer.answer, reason in answer.reason) == ("local", False, True)
    assert reason in next(each.fields["failure"] for each in box.records() if each.kind == "result")
    assert box.ask(PRESSURE, escalate=True).by == "remote"


def test_a_refusal_is_no_answer(send, server):
    server.reply = chunks({"role": "assistant", "content": None, "refusal": "I cannot help with that."})
    with pytest.raises(NoReplyError, match="refused"):
        send()


@pytest.mark.parametrize(
    "deltas",
    [
        [{"content": "<thi"}, {"content": "nk>At noon?</think>\n\n"}, {"content": "At dawn."}],
        [{"content": "At noon?</think>At dawn."}],
        [
            {"reasoning_content": "At noon?"},
            {"reasoning": "At dusk?", "content": ""},
            {"content": "At dawn."},
        ],
        [
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "At noon?"}]}]},
            {"content": [{"type": "text", "text": "At dawn."}]},
        ],
    ],
)
def test_reasoning_is_not_the_answer(send, server, deltas):
    server.reply = chunks(*deltas)
    assert send() == "At dawn."


def test_anthropics_thinking_is_not_the_answer(send, server):
    thought = {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "At noon?"}}
    server.reply = lambda handler: handler.stream(
        [f"data: {json.dumps(thought)}\n\n", *handler.events("At dawn.")]
    )
    assert send(api="anthropic") == "At dawn."


@pytest.mark.parametrize(
    ("url", "field"),
    [
        ("https://api.openai.com/v1", "max_completion_tokens"),
        ("https://ours.openai.azure.com/openai/v1", "max_completion_tokens"),
        ("https://api.mistral.ai/v1", "max_tokens"),
        ("http://localhost:11434/v1", "max_tokens"),
    ],
)
def test_each_maker_gets_the_limit_by_the_name_that_it_takes(url, field):
    body = json.loads(body_of(Endpoint("openai", url, "any"), "", ""))
    assert {name: value for name, value in body.items() if name.startswith("max")} == {field: 600}


@pytest.mark.parametrize(
    ("refused", "status", "setting"),
    [("max_completion_tokens", 422, None), ("max_tokens", 400, "max_completion_tokens")],
)
def test_a_server_that_refuses_one_name_can_be_given_the_other(send, server, refused, status, setting):
    def strict(handler):
        if refused in json.loads(server.log[-1].body):
            handler.respond(status)
            handler.wfile.write(json.dumps({"error": {"param": refused, "message": KEY}}).encode())
        else:
            handler.stream(handler.events("At dawn."))

    server.reply = strict
    assert send(endpoint={"reply_tokens_field": setting}) == "At dawn."
    with pytest.raises(NoReplyError, match="check `reply_tokens` and `reply_tokens_field`"):
        send(endpoint={"reply_tokens_field": refused})


@pytest.mark.parametrize("tail", ["", "/chat/completions"])
def test_azure_gets_its_version_and_its_key_and_its_filter_is_named(send, server, tail):
    url = f"{server.url.removesuffix('/v1')}/openai/deployments/ours{tail}?api-version=2024-10-21"
    assert send(endpoint={"url": url}) == server.reply
    (received,) = server.log
    assert received.path == "/openai/deployments/ours/chat/completions?api-version=2024-10-21"
    assert (received.headers["api-key"], "authorization" in received.headers) == (KEY, False)
    server.reply = lambda h: (h.respond(400), h.wfile.write(b'{"error": {"code": "content_filter"}}'))
    with pytest.raises(NoReplyError, match="content filter stopped the request"):
        send(endpoint={"url": url})


@pytest.mark.parametrize(
    "endpoint",
    [
        {"url": "https://llm.example/v1?api-version=1&key=secret"},
        {"proxy": "http://user:secret@proxy.example:3128"},
        {"proxy": "socks5://proxy.example"},
        {"proxy": "http://proxy.example", "url": "http://127.0.0.1:8080/v1"},
        {"proxy_login_env": "LOGIN"},
    ],
)
def test_a_policy_holds_no_secret_and_sends_no_plain_text_to_a_proxy(endpoint):
    assert parse_policy(policy_text("https://llm.example/v1", endpoint=endpoint).encode()).fault


@pytest.fixture
def secure(write):
    """A server whose private authority has no key usage and no key identifiers, as Python 3.13 would want."""
    now, day, pem = (
        datetime.datetime.now(datetime.UTC),
        datetime.timedelta(days=1),
        serialization.Encoding.PEM,
    )
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))

    def certificate(name, own, extension):
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("ours", name))
        draft = x509.CertificateBuilder(issuer, subject, own.public_key(), len(name), now - day, now + day)
        return draft.add_extension(extension, False).sign(ca_key, hashes.SHA256()).public_bytes(pem)

    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(write("server.pem", certificate("server", key, address) + private))
    with Recorder(tls) as server:
        server.ca_file = str(write("ca.pem", certificate("ours", ca_key, x509.BasicConstraints(True, None))))
        yield server


def test_the_policy_names_a_private_authority_and_the_environment_cannot(send, secure, monkeypatch, tmp_path):
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.setenv(name, secure.ca_file)
    monkeypatch.setenv("SSLKEYLOGFILE", str(tmp_path / "keys"))
    with pytest.raises(NoReplyError, match="certificate"):
        send(secure)
    assert send(secure, {"ca_file": secure.ca_file}) == secure.reply
    with pytest.raises(NoReplyError, match="certificate"):
        send(secure, {"ca_file": secure.ca_file, "url": secure.url.replace("127.0.0.1", "localhost")})
    assert (len(secure.log), (tmp_path / "keys").exists()) == (1, False)


@contextmanager
def proxy_to(server, login):
    """Tunnels to that one server. Gives its URL, and all that passes through."""
    passed = []

    class Tunnel(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            is_known = self.headers["proxy-authorization"] == f"Basic {b64encode(login.encode()).decode()}"
            self.send_response(200 if is_known else 407)
            self.end_headers()
            if is_known:
                with socket.create_connection(server.server_address) as far:
                    other = {self.connection: far, far: self.connection}
                    while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                        passed.append(data)
                        other[ready].sendall(data)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}", passed
        proxy.shutdown()


def test_the_policy_names_a_proxy_which_sees_no_text(send, secure, monkeypatch, tmp_path):
    with proxy_to(secure, "ana:open:sesame") as (url, passed):
        monkeypatch.setenv("HTTPS_PROXY", url)
        monkeypatch.setenv("LOGIN", "ana:open:sesame")
        assert (send(secure, {"ca_file": secure.ca_file}), passed) == (secure.reply, [])
        monkeypatch.setenv("NO_PROXY", "*")
        endpoint = {"ca_file": secure.ca_file, "proxy": url}
        with pytest.raises(NoReplyError, match="proxy_login_env"):
            send(secure, endpoint)
        assert send(secure, endpoint | {"proxy_login_env": "LOGIN"}) == secure.reply
    assert passed
    assert b"Valve" not in b"".join(passed)
    assert "proxy-authorization" not in secure.log[-1].headers
    assert b"sesame" not in (tmp_path / "journal.db").read_bytes()


def test_nothing_can_reorder_or_hide_what_a_person_approves(works, box, server, cli, write):
    text = "The kiln fires at \u202e042,1\u202c degrees\U000e0041."
    box.add(write("ki\u202eln.md", f"# Kiln\n\n{text}"), label="public")
    allow(server, mode="confirm")
    asked = ("ask", "At what temperature does the kiln fire?", "--escalate")
    proposal, shown = cli(*asked, "--json").json["proposal"], cli(*asked).out
    assert r"fires at \u202e042,1\u202c degrees\udb40\udc41." in shown
    assert "\u202e" not in shown + proposal["text"] + proposal["body"]
    cli(*asked, "--approve", proposal["approval"])
    assert (server.log[0].body.decode(), text in server.log[0].message) == (proposal["body"], True)
