"""No connection attempt, DNS included, seen from outside the process with strace."""

import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image, ImageDraw, ImageFont

from conftest import SAMPLE

# onnxruntime's telemetry first calls home some 10 to 15 seconds after the import.
USE_AND_LINGER = """
import sys, time
from askance._cli import run
start = time.monotonic()
assert run(["add", *sys.argv[1:]]) == run(["ask", "How much oil does the generator hold?"]) == 0
assert not {"httpx", "torch"} & set(sys.modules)
time.sleep(max(0, start + 22 - time.monotonic()))
"""
CONNECT_TO_ITSELF = """
import socket
with socket.create_server(("127.0.0.1", 0)) as server:
    socket.create_connection(server.getsockname())
"""

pytestmark = pytest.mark.skipif(
    not shutil.which("strace") and not os.environ.get("CI"), reason="needs strace"
)


@pytest.fixture
def trace(tmp_path):
    def trace(code, *arguments):
        # `CI` would switch the telemetry off, and so would the variable that this process has set.
        environment = {name: value for name, value in os.environ.items() if name.startswith("ASKANCE")}
        (home := tmp_path / "home").mkdir()
        log = tmp_path / "calls.log"
        calls = "trace=connect,sendto,sendmsg,sendmmsg"
        # Without seccomp, strace stops at every call, and logs "???" for a thread that exits meanwhile.
        strace = [shutil.which("strace"), "-f", "--seccomp-bpf", "-qq"]
        command = [*strace, "-e", calls, "-e", "signal=none", "-o", log]
        done = subprocess.run(
            [*command, sys.executable, "-c", code, *arguments],
            env={**environment, "HOME": str(home)},
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout, log.read_text().splitlines(), list(home.iterdir())

    return trace


def test_add_and_ask_make_no_connection_attempt(standard, trace):
    scan = Image.new("RGB", (480, 120), "white")
    ImageDraw.Draw(scan).text((20, 40), "Close the lid.", "black", ImageFont.load_default(28))
    scan.save("scan.png")
    output, calls, written_at_home = trace(USE_AND_LINGER, SAMPLE, "scan.png")
    assert "4.7 litres" in output
    assert calls == []
    assert written_at_home == []  # the telemetry writes a device id there


def test_the_trace_sees_a_connection(trace):
    _, calls, _ = trace(CONNECT_TO_ITSELF)
    assert any("AF_INET" in call for call in calls)
