"""Uses a bundle as an operator would, on a machine with no network, and traces every system call that sends.

`cut_off` runs this file in new user, network and mount namespaces, where it prints what it saw as JSON.
"""

import fcntl
import json
import re
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
SERVING_SECONDS = 25  # onnxruntime's telemetry first calls home some 10 to 15 seconds after the import
QUESTION = "How much oil does the generator hold?"
SAMPLE = Path(__file__).parent.parent / "appliance/askance/_sample"

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
LOOPBACK = re.compile(r'"(127\.0\.0\.1|::1)"')


def cut_off(folder, *arguments):
    folder.mkdir()
    done = subprocess.run([*UNSHARE, sys.executable, __file__, *arguments], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def beyond_loopback(calls):
    """Every call that names an address, unless it is loopback and no name server. A local socket counts too,
    since resolvers listen on those."""
    addressed = [call for call in calls if "sa_family=" in call]
    return [call for call in addressed if not LOOPBACK.search(call) or "htons(53)" in call]


def seal_the_machine():
    assert not any(link.isup for link in psutil.net_if_stats().values()), "this is no new network namespace"
    # A resolver's socket is a file, and would carry a name out of the namespace.
    subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)
    if Path(
        "/etc/resolv.conf"
    ).exists():  # when it is empty, names are asked of 127.0.0.1, where nobody listens
        subprocess.run(["mount", "--bind", "/dev/null", "/etc/resolv.conf"], check=True)
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def start(step, *command):
    """With an empty HOME and no `CI`, which would switch the telemetry off."""
    environment = {"HOME": str(Path("home").absolute()), "PATH": "/usr/bin:/bin", "ASKANCE_TOKEN": "t" * 32}
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", calls, "-e", "signal=none", "-o", f"{step}.calls"]
    with Path(f"{step}.out").open("w") as out, Path(f"{step}.err").open("w") as err:
        return subprocess.Popen([*strace, *command], env=environment, stdout=out, stderr=err)


def finish(step, process):
    assert process.wait() == 0, Path(f"{step}.err").read_text()
    return Path(f"{step}.out").read_text()


def traced():
    return [call for log in sorted(Path().glob("*.calls")) for call in log.read_text().splitlines()]


def serve(askance):
    """Ends early only once the trace has what would fail the test."""
    tracer = start("serve", askance, "serve", "--port", "0")
    try:
        while not (serving := re.search(r"Serving on (http://[\d.:]+\d)\D", Path("serve.err").read_text())):
            assert tracer.poll() is None, Path("serve.err").read_text()
            time.sleep(0.1)
        end, headers = time.monotonic() + SERVING_SECONDS, {"Authorization": f"Bearer {'t' * 32}"}
        with httpx.Client(headers=headers, timeout=120, trust_env=False) as client:
            outcome = client.post(f"{serving[1]}/v1/ask", json={"question": QUESTION}).json()
        while time.monotonic() < end and not beyond_loopback(traced()):
            time.sleep(0.2)
        assert tracer.poll() is None
    finally:
        for daemon in psutil.Process(tracer.pid).children() if tracer.poll() is None else []:
            daemon.terminate()
    finish("serve", tracer)
    return outcome


def main(prefix, bundle=None, key=None):
    """With no bundle, it only serves from what is installed."""
    seal_the_machine()
    Path("home").mkdir()
    askance, seen = f"{prefix}/bin/askance", {}
    if bundle:
        # -S leaves the installer nothing but the standard library.
        for step, *command in (
            ("install", sys.executable, "-S", f"{bundle}/install.py", prefix, "--key", key),
            ("add", askance, "add", SAMPLE),
            ("ask", askance, "ask", QUESTION),
            ("packs", askance, "pack", "list", "--json"),
        ):
            seen[step] = finish(step, start(step, *command))
    seen["serve"] = serve(askance)
    at_home = [str(file.relative_to("home")) for file in Path("home").rglob("*") if file.is_file()]
    print(json.dumps({**seen, "calls": traced(), "at_home": at_home}))


if __name__ == "__main__":
    main(*sys.argv[1:])
