"""The real bundle, from its build to a running daemon, where there is no network; and the daemon's unit."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from askance._files import sha256_of
from askance._values import ignore
from askance_packs._signing import make_keys, signer_from
from askance_packs.bundle._build import build_bundle
from askance_packs.bundle._targets import target_of

if sys.platform != "linux":
    pytest.skip("needs Linux's namespaces", allow_module_level=True)

from air_gap import UNSHARE, beyond_loopback, cut_off

UNIT = Path(__file__).parents[2] / "packaging/askance.service"
SWITCH = 'os.environ["ORT_DISABLE_TELEMETRY"] = "1"\n'

pytestmark = pytest.mark.xdist_group("air-gap")  # so that only one worker builds the bundle


def need(what, *command):
    """In CI a proof that cannot run is a failure."""
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}: `{' '.join(command)}` fails")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("air-gap")


@pytest.fixture(scope="module")
def bundle(standard, folder):
    make_keys(folder / "key")
    signer = signer_from(folder / "key")
    build_bundle(folder / "bundle", target_of(None, None), standard, ignore, signer=signer)
    return folder / "bundle"


@pytest.fixture(scope="module")
def seen(request, folder):
    need("strace", "strace", "-o", os.devnull, "true")
    need("leave to make user, network and mount namespaces", *UNSHARE, "mount", "-t", "tmpfs", "none", "/run")
    bundle = request.getfixturevalue("bundle")
    return cut_off(folder / "use", folder / "the prefix", bundle, folder / "key.pub")


def test_the_bundle_is_at_most_420_mb(bundle):
    assert sum(file.stat().st_size for file in bundle.rglob("*") if file.is_file()) <= 420e6


def test_every_wheel_and_model_is_credited_and_no_index_is_named(bundle):
    text = (bundle / "sbom.cdx.json").read_text()
    assert "://" not in text + (bundle / "bundle.json").read_text()
    bill = json.loads(text)
    parts = [bill["metadata"]["component"], *bill["components"]]
    wheels = [part for part in parts if part["type"] != "machine-learning-model"]
    assert {part["properties"][0]["value"]: part["hashes"][0]["content"] for part in wheels} == {
        wheel.name: sha256_of(wheel) for wheel in (bundle / "wheels").iterdir()
    }
    licences = {file.stem for file in (bundle / "licences").iterdir()}
    assert licences == {"MODELS", "Apache-2.0", *(p["name"] for p in wheels)}
    needed = {name for entry in bill["dependencies"] for name in entry["dependsOn"]}
    assert needed == {part["bom-ref"] for part in bill["components"]}
    assert "Microsoft" in (bundle / "licences/onnxruntime.txt").read_text()
    credits_ = (bundle / "licences/MODELS.txt").read_text()
    assert all(words in credits_ for words in ("deepset/tinyroberta-squad2", "CC-BY-4.0", "quantised"))


def test_it_installs_and_answers_with_the_bundled_pack(seen, folder):
    assert "is ready" in seen["install"]
    assert seen["ask"].startswith("4.7 litres")
    assert seen["serve"]["answer"] == "4.7 litres"
    (pack,) = json.loads(seen["packs"])["packs"]
    assert Path(pack["path"]).is_relative_to(folder / "the prefix")


def test_nothing_tries_to_connect_beyond_loopback(seen):
    assert any("HTTP/1.1 200" in call for call in seen["calls"])  # so the daemon was being traced
    assert beyond_loopback(seen["calls"]) == []
    assert [file for file in seen["at_home"] if not file.startswith(".local/share/askance/library/")] == []


def test_without_the_telemetry_switch_the_same_trace_shows_a_look_up(seen, folder):
    (runtime,) = (folder / "the prefix").glob("releases/*/lib/*/site-packages/askance/_runtime/__init__.py")
    source = runtime.read_text()
    assert SWITCH in source
    runtime.write_text(source.replace(SWITCH, ""))
    unswitched = cut_off(folder / "unswitched", folder / "the prefix")
    assert beyond_loopback(unswitched["calls"])
    assert any("Microsoft" in file for file in unswitched["at_home"])  # its device id


@pytest.mark.parametrize(
    ("address", "is_beyond"),
    [
        ('AF_INET, sin_port=htons(8471), sin_addr=inet_addr("127.0.0.1")', False),
        ('AF_INET, sin_port=htons(53), sin_addr=inet_addr("127.0.0.1")', True),
        ('AF_INET, sin_port=htons(443), sin_addr=inet_addr("192.0.2.1")', True),
        ('AF_INET6, sin6_port=htons(443), inet_pton(AF_INET6, "2001:db8::1", &sin6_addr)', True),
        ('AF_UNIX, sun_path="/run/systemd/resolve/io.systemd.Resolve"', True),
    ],
)
def test_which_lines_of_a_trace_count(address, is_beyond):
    assert bool(beyond_loopback([f"7 connect(3, {{sa_family={address}}}, 16) = -1"])) == is_beyond


def analyse(*arguments):
    need("systemd", "systemd-analyze", "--version")
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_the_unit_passes_systemds_check_and_a_misspelt_one_does_not(write):
    verified = analyse("verify", "--recursive-errors=no", UNIT)  # without that option, a misspelt key passes
    assert (verified.returncode, verified.stderr) == (0, "")
    misspelt = write("askance.service", UNIT.read_text().replace("ProtectSystem", "ProtectSistem"))
    assert analyse("verify", "--recursive-errors=no", misspelt).returncode


def test_the_unit_hides_no_file_that_names_the_name_server():
    hidden = re.search("^InaccessiblePaths=(.*)", UNIT.read_text(), re.MULTILINE)[1].split()
    stub = Path("/run/systemd/resolve/stub-resolv.conf")  # to which /etc/resolv.conf links on Ubuntu
    assert not any(stub.is_relative_to(path.lstrip("-")) for path in hidden)


def test_the_unit_is_hardened():
    assert analyse("security", "--offline=true", "--threshold=15", UNIT).returncode == 0  # of 100
    settings = {"User=askance", "ProtectSystem=strict", "MemoryMax=2G", "IPAddressDeny=any"}
    assert settings < set(UNIT.read_text().splitlines())
