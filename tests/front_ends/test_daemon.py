"""The routes, on a real server on loopback."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from askance import Appliance
from recorder import allow
from serving import TOKEN, Http, daemon_here, until
from works import ALARM, PRESSURE, SALARY

LARGEST_BODY, MOST_QUESTIONS = 2**20, 128  # as docs/daemon.md promises
# Public surface: only add to it.
ROUTES = {
    "GET /healthz": "",
    "GET /metrics": "",
    "GET /v1/status": "",
    "POST /v1/ask": "approve cache escalate history id purpose question risk stream within",
    "POST /v1/search": "approve history id purpose question top within",
    "GET /v1/documents": "purpose",
    "POST /v1/documents": "file label paths replace",
    "GET /v1/documents/{id}": "id purpose",
    "DELETE /v1/documents/{id}": "id",
    "GET /v1/models": "",
    "GET /v1/models/askance": "",
    "POST /v1/chat/completions": "approve escalate messages model purpose stream stream_options within",
}
KILN = b"# Kiln\n\nThe kiln fires at 1,240 degrees."


@pytest.fixture
def http(works):
    with daemon_here() as client:
        yield client


def document(id_):
    return f"/v1/documents/{quote(str(id_), safe='')}"


def events_of(reply):
    assert reply.headers["content-type"].startswith("text/event-stream")
    blocks = (block.split("\n") for block in reply.text.strip().split("\n\n"))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in blocks]


def test_the_routes_are_the_snapshot_and_are_documented(http):
    from test_promises import DOCS

    whole = http.get("/openapi.json").json()

    def fields(route):
        yield from (parameter["name"] for parameter in route.get("parameters", ()))
        for body in route.get("requestBody", {}).get("content", {}).values():
            name = body["schema"].get("$ref", "").rpartition("/")[2]
            yield from whole["components"]["schemas"].get(name, body["schema"])["properties"]

    found = {
        f"{method.upper()} {path}": " ".join(sorted(fields(route)))
        for path, routes in whole["paths"].items()
        for method, route in routes.items()
    }
    assert found == ROUTES
    manual = (DOCS / "daemon.md").read_text(encoding="utf-8")
    assert [name for name in {*ROUTES, *" ".join(ROUTES.values()).split()} if f"`{name}`" not in manual] == []


def test_every_route_but_the_health_check_needs_the_token(http):
    for token in ("", "wrong", TOKEN[:-1], TOKEN + "x"):
        with Http(http.url) as stranger:
            stranger.headers["Authorization"] = f"Bearer {token}".strip()
            for route in (*ROUTES, "GET /openapi.json", "GET /nowhere"):
                reply = stranger.request(*route.split())
                assert reply.status_code == (200 if route == "GET /healthz" else 401), route
    assert reply.headers["www-authenticate"] == "Bearer"
    assert http.get("/v1/models", headers={"Authorization": "Bearer é".encode()}).status_code == 401
    assert [http.get(page).status_code for page in ("/docs", "/redoc", "/")] == [404] * 3


def test_the_shapes_are_those_of_a_batch(http, cli, write_rows, works):
    history = [{"role": "user", "text": PRESSURE}, {"role": "assistant", "text": "16 bar"}]
    rows = [
        {"id": "a", "question": PRESSURE},
        {"id": 2, "question": "How much does it weigh?", "history": history},
        {"id": None, "question": SALARY, "within": [str(works / "lathe.md")]},
    ]
    for command in ("ask", "search"):
        batch = cli(command, "--batch", write_rows("rows.jsonl", rows)).rows
        served = [getattr(http, command)(**row) for row in rows]
        assert [row | {"ms": 0} for row in served] == [row | {"ms": 0, "notices": []} for row in batch]
    assert http.ask(PRESSURE)["by"] == "cache"
    assert http.ask(PRESSURE, cache=False)["by"] == "local"
    assert len(http.search(PRESSURE, top=2)["hits"]) == 2


def test_a_stream_has_the_stages_and_then_the_outcome(http):
    *steps, (name, outcome) = events_of(http.post("/v1/ask", json={"question": PRESSURE, "stream": True}))
    assert (name, outcome["guess"]) == ("outcome", "16 bar")
    assert {"retrieve", "read", "gate"} <= {step["stage"] for name, step in steps if name == "step"}
    assert http.post("/v1/ask", json={"question": " ", "stream": True}).status_code == 422


@pytest.mark.parametrize("stream", [False, True])
def test_a_fault_is_a_500_that_quotes_nothing(http, monkeypatch, caplog, stream):
    def ask(self, question, *, on_event, **_):
        self.search(question, on_event=on_event)
        raise KeyError(question)

    monkeypatch.setattr(Appliance, "ask", ask)
    reply = http.post("/v1/ask", json={"question": PRESSURE, "stream": stream})
    body = events_of(reply)[-1][1] if stream else reply.json()
    assert (reply.status_code, body["error"]["code"]) == (200 if stream else 500, "fault")
    assert "KeyError" in caplog.text
    assert "Halvex" not in caplog.text + json.dumps(body)


def test_bad_input_is_refused_with_its_cause(http):
    for body, named in [
        (b"", "not a request"),
        (b"\xff", "UTF-8"),
        (b"[" * 100_000, "not a request"),
        (b'{"text": "Why?"}', "question"),
        (b'{"question": "Why?", "risk": NaN}', "risk"),
        (b'{"question": "Why?", "history": [{"role": "system", "text": ""}]}', "role"),
        (b'{"question": "Why?", "within": ["\\ud800"]}', "no document"),
        (json.dumps({"question": "Why?", "within": ["x" * 5000]}), "no document"),
        (json.dumps({"question": "x" * 2001}), "2,000"),
    ]:
        reply = http.post("/v1/ask", content=body)
        assert (reply.status_code, named in reply.json()["error"]["message"]) == (422, True), reply.text
    assert http.post("/v1/ask", content=b'{"id": "\\ud800", "question": "\\ud800?"}').json()["id"] == "\ud800"


def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_length(http, monkeypatch):
    body = json.dumps({"question": PRESSURE}).encode()
    assert http.post("/v1/ask", content=body.ljust(LARGEST_BODY)).status_code == 200
    assert http.post("/v1/ask", content=body.ljust(LARGEST_BODY + 1)).status_code == 413
    assert http.post("/v1/ask", content=iter([body, b" " * LARGEST_BODY])).status_code == 413
    monkeypatch.setattr("askance._server.guard.LARGEST_UPLOAD", 3 * LARGEST_BODY)
    assert http.upload({"large.txt": b"\n" * 3 * LARGEST_BODY}).status_code == 413
    assert http.upload({"unknown.xyz": b"\0" * 2 * LARGEST_BODY}).status_code == 422


def test_a_full_queue_says_when_to_come_back_and_then_drains(http, monkeypatch):
    may_go = threading.Event()
    monkeypatch.setattr(Appliance, "search", lambda *_, **__: may_go.wait() and ())
    with ThreadPoolExecutor(MOST_QUESTIONS) as pool:
        waiting = [pool.submit(http.search, "Why?") for _ in range(MOST_QUESTIONS)]
        try:
            until(lambda: f'queued{{queue="questions"}} {MOST_QUESTIONS}' in http.get("/metrics").text)
            refused = http.post("/v1/ask", json={"question": PRESSURE, "stream": True})
        finally:
            may_go.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
    assert all(each.result()["hits"] == [] for each in waiting)
    assert "16 bar" in http.ask(PRESSURE)["answer"]


def test_metrics_count_by_route_and_outcome(http, works):
    http.ask(PRESSURE)
    http.get(document(works / "pay.md"))
    text = http.get("/metrics").text
    assert 'askance_outcomes_total{by="local",outcome="answer"} 1.0' in text
    assert 'askance_requests_total{route="/v1/documents/{id}",status="200"} 1.0' in text
    assert "askance_library_documents 8.0" in text
    assert "pay.md" not in text


def test_an_upload_is_answered_from_and_leaves_no_trace_when_deleted(http, box, tmp_path):
    report = http.upload({"kiln.md": KILN, "broken.pdf": b"no"}, label="public").json()
    assert (report["added"], len(report["skipped"])) == (1, 1)
    (citation,) = http.ask("At what temperature does the kiln fire?")["citations"]
    assert "1,240" in http.get(document(citation["document"])).json()["text"]
    assert box.add(tmp_path).removed == 0  # though its file has gone, and the library is in this folder
    assert http.labels()["kiln.md"] == "public"

    assert http.delete(document(citation["document"])).json()["removed"] == 1
    assert http.delete(document(citation["document"])).status_code == 404
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"1,240" in path.read_bytes()] == []


def test_an_upload_cannot_name_a_place(http, tmp_path):
    for name in ("../policy.toml", str(tmp_path / "x.md"), "a/b.md", "..", "x" * 300 + ".md"):
        assert http.upload({name: KILN}).status_code == 422, name
    assert "Cannot add kiln.xyz" in http.upload({"kiln.xyz": KILN}).text
    assert http.upload({"kiln.md": KILN}, label="two words").status_code == 422
    assert sorted(path.name for path in tmp_path.rglob("*") if path.suffix in (".md", ".toml", ".xyz")) == []


def test_no_route_reads_a_path_that_is_not_watched_or_takes_a_folder_for_a_document(http, write, works):
    for path in (write("elsewhere.md", KILN), works / "pay.md", works / "absent.md"):
        assert http.post("/v1/documents", json={"paths": [str(path)]}).status_code == 403
    assert http.get(document(write("elsewhere.md", KILN))).status_code == 404
    assert http.delete(document(works)).status_code == 404
    assert len(http.labels()) == 8


def test_guarded_text_needs_a_purpose_on_every_route(http, server, works, box):
    allow(server, access=["restricted"])
    vault, asked = document(works / "vault.md"), {"question": ALARM}
    replies = [
        http.post("/v1/ask", json=asked),
        http.post("/v1/ask", json=asked | {"stream": True}),
        http.post("/v1/chat/completions", json={"messages": [{"role": "user", "content": ALARM}]}),
        http.post("/v1/search", json=asked),
        http.get(vault),
    ]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 403, 403]
    assert [reply.text for reply in replies if "7741" in reply.text] == []
    assert replies[-1].json()["error"]["code"] == "needs_purpose"

    assert "7741" in http.ask(ALARM, purpose="a drill")["answer"]
    assert "7741" in http.search(ALARM, purpose="an audit")["hits"][0]["text"]
    assert "7741" in http.get(vault, params={"purpose": "a repair"}).text
    purposes = [record.fields["purpose"] for record in box.records() if record.kind == "access"]
    assert purposes == ["a drill", "an audit", "a repair"]


def test_a_caller_cannot_loosen_the_policy(http, server):
    allow(server, mode="confirm")
    loosened = {"escalate": True, "mode": "auto", "labels": ["private"], "approve": "0" * 64}
    assert "labelled private" in http.ask(SALARY, **loosened)["reason"]
    approval = http.ask(PRESSURE, **loosened)["proposal"]["approval"]
    assert http.ask("How much does the Corvin lathe weigh?", escalate=True, approve=approval)["proposal"]
    assert http.ask(PRESSURE, escalate=False, approve=approval)["by"] == "local"
    assert not server.log
    assert http.ask(PRESSURE, escalate=True, approve=approval)["by"] == "remote"


def test_schemathesis_finds_no_500_and_no_reply_that_breaks_the_schema(http):
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    operations, statuses = [each.ok() for each in schema.get_all_operations()], set()
    assert len(operations) == len(ROUTES)
    for operation in operations:
        modes = list(schemathesis.GenerationMode)[: 2 if operation.body or operation.path_parameters else 1]
        for mode in modes:

            @settings(max_examples=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(generation_mode=mode))
            def check(case):
                reply = case.call(base_url=http.url, headers={"Authorization": f"Bearer {TOKEN}"})
                case.validate_response(reply, checks=[not_a_server_error, response_schema_conformance])
                has_token = reply.request.headers.get("Authorization") == f"Bearer {TOKEN}"  # it may drop it
                assert not (has_token and reply.status_code == 401)
                statuses.add(reply.status_code)

            check()
    assert {200, 404, 422} <= statuses


def test_on_loopback_it_answers_only_to_its_own_name(http):
    assert http.get("/v1/documents", headers={"host": "rebound.example"}).status_code == 403
    assert http.get("/v1/documents", headers={"host": "localhost:8471"}).status_code == 200
