"""Both protocols against llama.cpp's own server. Its model is tiny, so only the protocol is judged."""

import os
import socket
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from recorder import allow
from works import PRESSURE

FOLDER = Path(os.environ.get("ASKANCE_LLAMA") or Path(__file__).parents[2] / ".venv-llama")
KEY = "key-of-this-test"

pytestmark = pytest.mark.skipif(
    not (FOLDER / "model.gguf").exists(), reason="needs llama-server: run scripts/llama_server.py"
)


@pytest.fixture(scope="module")
def llama():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --temp 0 --threads 1 --ctx-size 2048 --offline"
    command = [FOLDER / "env/bin/llama-server", "--model", FOLDER / "model.gguf", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_ready(f"http://127.0.0.1:{port}/health"):
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.2)
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}/v1")
        finally:
            process.terminate()


def is_ready(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_real_server_streams_an_answer_and_refuses_a_wrong_key(works, box, llama, monkeypatch, api):
    allow(llama, api=api, endpoint={"key_env": "LLAMA_KEY", "reply_tokens": 200, "timeout_seconds": 120})
    monkeypatch.setenv("LLAMA_KEY", "another")
    assert "status 401" in box.ask(PRESSURE, escalate=True).reason
    monkeypatch.setenv("LLAMA_KEY", KEY)
    answer = box.ask(PRESSURE, escalate=True)
    assert (answer.by, "pressure" in answer.answer) == ("remote", True)
    assert [record.fields["status"] for record in box.records() if record.kind == "result"] == [401, 200]
