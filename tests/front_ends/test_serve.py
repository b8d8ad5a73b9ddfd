"""`askance serve` as a process: its token, TLS, log, signals and staying power."""

import datetime
import ipaddress
import json
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from askance import SetupError
from askance._server.guard import token_for
from serving import daemon, until
from works import PRESSURE

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "daemon_load.py"


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("ASKANCE_TOKEN", raising=False)


@pytest.fixture
def certificate(write):
    """For 127.0.0.1, with its key in the same file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=test"), datetime.timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return write("tls.pem", signed.public_bytes(pem) + private)


def test_the_token_is_made_once_and_kept_from_other_users(tmp_path, monkeypatch):
    token, place = token_for(tmp_path)
    assert len(token) > 40
    assert token_for(tmp_path) == (token, place)
    assert Path(place).stat().st_mode & 0o777 == 0o600
    Path(place).chmod(0o644)
    with pytest.raises(SetupError, match="open to other users"):
        token_for(tmp_path)
    monkeypatch.setenv("ASKANCE_TOKEN", "given")
    assert token_for(tmp_path)[0] == "given"


def test_a_wrong_call_is_refused_in_words(works, cli, write, monkeypatch):
    monkeypatch.setattr("askance._server.daemon.log_only_our_lines", lambda: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, status, named in [
            (["--port", str(taken.getsockname()[1])], 3, "in use"),
            (["--watch", "nowhere"], 2, "no folder"),
            (["--watch", "library"], 2, "library's own"),
            (["--watch", works, "--label", "a b"], 2, "cannot be a label"),
            (["--label", "public"], 2, "--watch"),
            (["--host", "a-name"], 2, "IP address"),
            (["--tls-cert", write("bad.pem", "no")], 2, "PEM"),
        ]:
            run = cli("serve", *flags)
            assert (run.status, named in run.err) == (status, True), run.err


def test_over_tls_it_shares_the_library_logs_no_text_and_stops_cleanly(works, certificate, cli, write, box):
    trust = ssl.create_default_context(cafile=certificate)
    with daemon("--tls-cert", certificate, verify=trust) as running, ThreadPoolExecutor() as pool:
        http = running.http
        assert http.url.startswith("https://127.0.0.1:")
        assert "16 bar" in http.ask(PRESSURE, purpose="canarypurpose")["answer"]
        assert http.get(f"/v1/documents/{works}/pay.md?purpose=canarypurpose").status_code == 200
        assert http.post("/v1/ask", json={"question": ["canaryasked"]}).status_code == 422
        assert http.request("CANARY", "/canaryroute").status_code == 404

        assert cli("add", write("kiln.md", "The kiln fires at 1,240 degrees.")).status == 0
        assert "1,240" in http.search("kiln")["hits"][0]["text"]
        assert cli("remove", "kiln.md").status == 0
        assert "1,240" not in json.dumps(http.search("kiln"))

        rows = (json.dumps({"id": f"note{n}", "text": f"Canary note {n} is filed."}) for n in range(3000))
        upload = pool.submit(http.upload, {"canarynotes.jsonl": "\n".join(rows)})
        until(lambda: box.status().documents > 8)
        with http.stream(
            "POST", "/v1/ask", json={"question": "How heavy is the lathe?", "stream": True}
        ) as asking:
            lines = asking.iter_lines()
            next(lines)
            assert running.stop() == 0
            assert "event: outcome" in list(lines)
        assert upload.result().status_code == 503
        assert "POST /v1/ask 200" in running.log
        assert running.log.endswith("Stopped\n")
        after_the_first_line = running.log.partition("\n")[2].lower()
        assert [
            word for word in ("canary", "halvex", "kiln", "traceback") if word in after_the_first_line
        ] == []
        assert http.token not in running.log
    assert 8 < box.status().documents < 3008
    assert box.verify_journal().fault is None


def test_64_clients_get_every_answer_right_during_an_ingest(standard):
    """So short a run says nothing of memory: the script's full run does."""
    run = subprocess.run(
        [sys.executable, SCRIPT, "--clients", "64", "--questions", "64", "--idle", "0"], capture_output=True
    )
    figures = json.loads(run.stdout or run.stderr)
    assert (figures["errors"], figures["outcomes"]) == ([], {"answer": 64})
    assert figures["changes"]
