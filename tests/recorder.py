"""A server on loopback that speaks both protocols, keeps all that it is sent, and fails when told to."""

import json
import os
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict
    body: bytes

    @property
    def message(self):
        return json.loads(self.body)["messages"][-1]["content"]


class Recorder(ThreadingHTTPServer):
    """`script` has what to do for the next requests, after which it replies with `reply`.

    Each is a reply, a status with headers, or a function of the handler.
    """

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}/v1"
        self.log, self.script, self.reply = [], [], "It is in the documents."
        self.is_closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.is_closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.log.append(Received(self.path, {k.lower(): v for k, v in self.headers.items()}, body))
        step = self.server.script.pop(0) if self.server.script else self.server.reply
        if callable(step):
            step(self)
        elif isinstance(step, str):
            self.stream(self.events(step))
        else:
            self.respond(*step)
            self.wfile.write(json.dumps({"error": {"message": f"Refused: {self.headers}"}}).encode())

    def respond(self, status, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self, events):
        self.respond(200, {"content-type": "text/event-stream"})
        self.wfile.write("".join(events).encode())

    def events(self, text, ending=None):
        """As each protocol's documentation shows them."""
        parts = [text[at : at + 7] for at in range(0, len(text), 7)]
        if "/chat/completions" in self.path:
            deltas = [
                ({"role": "assistant", "content": None}, None),
                *(({"content": p}, None) for p in parts),
            ]
            chunks = [
                {"choices": [{"index": 0, "delta": d, "finish_reason": r}]}
                for d, r in [*deltas, ({}, ending or "stop")]
            ]
            return [
                ": keep-alive\n\n",
                *(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks),
                "data: [DONE]\n\n",
            ]
        events = [
            {"type": "message_start", "message": {"role": "assistant", "content": []}},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "ping"},
            *(
                {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": p}}
                for p in parts
            ),
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": ending or "end_turn"}},
            {"type": "message_stop"},
        ]
        return [f"event: {event['type']}\r\ndata: {json.dumps(event)}\r\n\r\n" for event in events]

    def log_message(self, *_):
        pass


def policy_text(url, *, api="openai", endpoint=None, access=None, journal=None, **escalation):
    tables = {
        "escalation": {"mode": "auto", "labels": ["public"], **escalation},
        "endpoint": {"api": api, "url": url, "model": "far-model", **(endpoint or {})},
        "access": {"ask_purpose": access} if access else {},
        "journal": journal or {},
    }
    return "".join(
        f"[{name}]\n"
        + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items() if value is not None)
        for name, table in tables.items()
    )


def allow(server, library=None, **settings):
    """Writes a policy that lets public text go to this server."""
    path = Path(library or os.environ["ASKANCE_LIBRARY"], "policy.toml")
    path.parent.mkdir(exist_ok=True)
    path.write_text(policy_text(server.url, **settings))
    return path
