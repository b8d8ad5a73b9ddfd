"""Real daemons on free loopback ports, and MCP sessions with the official client.

Each uses the library and the pack that the environment names.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

import httpx
from anyio.from_thread import start_blocking_portal

from askance import Appliance
from askance._server.daemon import Address, Daemon
from askance._server.library import follower_of
from askance._server.service import Service

TOKEN = "a-token-for-tests"
PATIENCE = 120  # seconds
COMMAND = [sys.executable, "-m", "askance"]


def until(condition):
    """Waits for it, and returns what it gave."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Http(httpx.Client):
    """A client that has the token."""

    def __init__(self, url, token=TOKEN, **more):
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(
            base_url=url, headers=headers, timeout=PATIENCE, trust_env=False, limits=httpx.Limits(), **more
        )
        self.url, self.token = url, token

    def ask(self, question, **more):
        return self.post("/v1/ask", json={"question": question, **more}).raise_for_status().json()

    def search(self, question, **more):
        return self.post("/v1/search", json={"question": question, **more}).raise_for_status().json()

    def upload(self, files, **fields):
        return self.post("/v1/documents", files=[("file", each) for each in files.items()], data=fields)

    def labels(self):
        """By the file's name."""
        documents = self.get("/v1/documents").raise_for_status().json()["documents"]
        return {Path(each["id"]).name: each["label"] for each in documents}


@dataclass
class Running:
    process: subprocess.Popen
    log_file: Path
    http: Http = None

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8")

    def stop(self):
        """Gives its exit status."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(PATIENCE)


@contextmanager
def daemon(*flags, **client_options):
    """`askance serve` in a process of its own."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen([*COMMAND, "serve", "--port", "0", *flags], stderr=log)
        running = Running(process, Path(log.name))
        try:
            until(lambda: "Serving on" in running.log or process.poll() is not None)
            url = re.search(r"Serving on (\S+)", running.log)
            assert url, running.log
            kept = Path(os.environ["ASKANCE_LIBRARY"], "token")
            token = os.environ.get("ASKANCE_TOKEN") or kept.read_text().strip()
            with Http(url[1], token, **client_options) as running.http:
                yield running
        finally:
            process.kill()
            process.wait()


@contextmanager
def daemon_here(*folders, label=None, exclude=(), origins=()):
    """The same server on a thread, which starts at once and shares this process's models. Gives a client."""
    with Appliance.open() as box:
        service = Service(box, follower_of(box, folders, label, exclude))
        server = Daemon(service, Address(host=ip_address("127.0.0.1"), port=0, origins=origins), TOKEN)
        (thread := threading.Thread(target=server.serve_until_stopped)).start()
        try:
            with Http(server.url) as http:
                http.service = service
                yield http
        finally:
            service.stopping.set()
            server.should_exit = True
            thread.join()


class Mcp:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def text(self, tool, **arguments):
        """All that the client gets, and whether it is an error."""
        result = self._portal.call(self._client.call_tool, tool, arguments)
        (content,) = result.content
        assert not result.structured_content
        return content.text, result.is_error

    def call(self, tool, **arguments):
        text, is_error = self.text(tool, **arguments)
        assert not is_error, text
        return json.loads(text)

    def refusal(self, tool, **arguments):
        text, is_error = self.text(tool, **arguments)
        assert is_error, text
        return text

    def ask(self, question, **more):
        return self.call("ask", question=question, **more)


@contextmanager
def mcp_session():
    """`askance mcp` in a process of its own, over stdio. It gives nothing until there is a policy."""
    from mcp import StdioServerParameters
    from mcp.client.stdio import stdio_client

    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
    with _session(stdio_client(server, errlog=sys.__stderr__)) as session:
        yield session


@contextmanager
def mcp_here():
    """The same server in this process, with its models."""
    from askance._mcp.server import server_for

    with Appliance.open() as box, _session(server_for(box)) as session:
        yield session


def allow_mcp(access=None, **rules):
    """Writes a policy that lets MCP's client have public text, and has no endpoint."""
    tables = {"mcp": {"mode": "auto", "labels": ["public"], **rules}, "access": {"ask_purpose": access or []}}
    Path(os.environ["ASKANCE_LIBRARY"], "policy.toml").write_text(
        "".join(
            f"[{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())
            for name, table in tables.items()
        )
    )


@contextmanager
def _session(server):
    from mcp import Client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield Mcp(portal, client)
