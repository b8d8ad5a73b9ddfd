import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

from askance import SetupError
from askance._files import sha256_of
from askance._models.manifest import ModelCard
from askance._models.pack import Pack
from askance._values import Progress, ignore
from askance_packs._blueprint import Blueprint, SourceFile, read_blueprint
from askance_packs._build import build_pack
from askance_packs._download import fetch_sources
from askance_packs._recipe import read_recipe, shipped_recipes
from conftest import FIXTURES


@pytest.fixture
def own_packs(monkeypatch, tmp_path):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    return tmp_path / "packs"


def folders_in(path):
    return sorted(child.name for child in path.iterdir() if child.is_dir())


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_the_standard_pack_passes_its_probes_and_is_small(standard, cli):
    assert cli("pack", "verify", "--json").json["ok"]
    (listed,) = [pack for pack in cli("pack", "list", "--json").json["packs"] if pack["name"] == "standard"]
    assert 100e6 < listed["bytes"] < 300e6


@pytest.mark.parametrize("name", shipped_recipes())
def test_shipped_recipes_are_pinned_and_calibrated(name):
    recipe = read_recipe(name)
    assert recipe.calibration.span.weights
    assert all(len(read_blueprint(folder).card.revision) == 40 for folder in recipe.blueprints.values())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_large_pack_builds_in_2_gb_without_torch(own_packs):
    code = (
        "import sys; from askance._cli import run; assert run(['pack', 'build', 'large']) == 0;"
        "assert not {'torch', 'onnx', 'peft', 'transformers'} & set(sys.modules);"
        "import askance; assert askance.Appliance.open(pack='large').status().calibration;"
        "print(open('/proc/self/status').read())"  # getrusage would include this process's peak
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert int(re.search(r"VmHWM:\s*(\d+) kB", done.stdout)[1]) * 1024 < 2e9


def test_an_interrupted_build_keeps_the_old_pack_and_leaves_no_half_one(standard, own_packs):
    def interrupt(event):
        if isinstance(event, Progress) and "select" in event.task:
            raise KeyboardInterrupt

    shutil.copytree(standard, own_packs / "standard")
    (own_packs / "standard" / "mark").touch()
    with pytest.raises(KeyboardInterrupt):
        build_pack(read_recipe("standard"), "int8", interrupt)
    assert folders_in(own_packs) == ["standard"]
    assert (own_packs / "standard" / "mark").exists()


def test_a_killed_build_is_no_pack_and_the_next_gives_the_same_bytes(standard, own_packs, cli):
    command = [sys.executable, "-m", "askance", "pack", "build"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as build:
        assert any("Building" in line for line in build.stderr)
        build.kill()
    assert cli("pack", "list", "--json").json["packs"] == []
    assert cli("pack", "build").status == 0
    assert folders_in(own_packs) == ["standard"]
    assert sha256_of(own_packs / "standard/manifest.json") == sha256_of(standard / "manifest.json")


def test_an_altered_file_is_refused_by_name(tiny, tmp_path, cli, write):
    copy = shutil.copytree(tiny, tmp_path / "copy")
    with (copy / "embed/weights.bin").open("ab") as weights:
        weights.write(b"x")
    assert cli("pack", "verify", copy).status == 1
    refused = cli("add", write("a.txt", "Text."), "--pack", copy)
    assert refused.status == 3
    assert "embed/weights.bin" in refused.err


def test_a_model_that_computes_wrongly_is_refused_though_its_hashes_match(standard, tmp_path, own_packs, cli):
    copy = shutil.copytree(standard, tmp_path / "copy")
    weights = np.memmap(copy / "embed/weights.bin", dtype=np.int8, mode="r+")
    slots = (read_recipe("standard").blueprints["embed"] / "int8.slots.jsonl").read_text().splitlines()
    for slot in map(json.loads, slots):
        if slot.get("encoding") == "int8-columns":
            matrix = weights[slot["offset"] : slot["scales_offset"]]
            matrix[:] = matrix.clip(-16, 16)  # what saturation does
    weights.flush()
    rehashed = {"weights.bin": sha256_of(copy / "embed/weights.bin")}
    edit_manifest(copy, lambda manifest: manifest["models"]["embed"]["files"].update(rehashed))

    refused = cli("pack", "import", shutil.make_archive("bad", "zip", copy))
    assert refused.status == 3
    assert "fails its probes" in refused.err
    assert folders_in(own_packs) == []


def test_the_shipped_calibration_fits_the_shipped_models(box):
    assert box.status().problems == ()
    assert box.status().calibration.startswith("the pack's, from")


def test_a_newer_format_is_refused(tiny, tmp_path, cli):
    copy = shutil.copytree(tiny, tmp_path / "copy")
    edit_manifest(copy, lambda manifest: manifest.update(format=99, models=None))
    assert "Upgrade askance" in cli("pack", "verify", copy).err


def test_export_and_import(tiny, own_packs, cli):
    assert cli("pack", "export", "carry.zip", "--pack", tiny).status == 0
    assert cli("pack", "import", "carry.zip", "--json").json["path"] == str(own_packs / "tiny")
    assert cli("pack", "verify", "tiny").status == 0
    with zipfile.ZipFile("carry.zip") as archive:
        assert b"embed: tiny-random-bert\n  Licence: " in archive.read("licences/MODELS.txt")
        assert b"Apache License" in archive.read("licences/Apache-2.0.txt")


def test_import_refuses_what_is_no_pack(tiny, own_packs, tmp_path, cli, write):
    cli("pack", "export", "carry.zip", "--pack", tiny)
    write("cut.zip", (tmp_path / "carry.zip").read_bytes()[:-500])
    with zipfile.ZipFile("carry.zip", "a") as archive:
        archive.writestr("../outside.txt", "x")
    assert [cli("pack", "import", name).status for name in ("cut.zip", "carry.zip", "absent.zip")] == [
        2,
        2,
        2,
    ]
    assert not list(tmp_path.rglob("outside.txt"))
    assert cli("pack", "list", "--json").json["packs"] == []


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ('embed = "a"\nrerank = "b"\nread = "c"\nraed = "d"', "unknown field"),
        ('extends = "mine.toml"', "must be one of escalation, large, standard"),
        ('embed = "absent"\nrerank = "b"\nread = "c"', "not a blueprint"),
        ('embed = "tinyroberta-squad2"\nrerank = "b"\nread = "c"', "exported to read"),
    ],
)
def test_a_faulty_recipe_is_explained(cli, write, recipe, cause):
    refused = cli("pack", "build", write("mine.toml", recipe))
    assert refused.status == 2
    assert cause in refused.err


def test_a_missing_blueprint_is_named_where_the_user_would_put_it(cli, write, tmp_path):
    refused = cli("pack", "build", write("mine.toml", 'extends = "standard"\nverify = "own"'))
    assert f"{tmp_path / 'own'} is not a blueprint" in refused.err


def test_a_recipe_that_extends_another_changes_only_what_it_names(write):
    large, mine = (
        read_recipe("large"),
        read_recipe(str(write("mine.toml", 'extends = "large"\nread = "tinyroberta-squad2"'))),
    )
    assert mine.blueprints == large.blueprints | {"read": read_recipe("standard").blueprints["read"]}
    assert mine.calibration == large.calibration


def test_a_pack_of_format_4_extracts_with_its_own_schema(own_packs, cli):
    assert cli("pack", "import", FIXTURES / "pack-format-4.zip").status == 0
    text = "so Ab owns Cd no"
    with closing(Pack(own_packs / "tiny-4")) as pack:
        (facts,) = pack.extractor.extract([text])
        assert not pack.extractor.is_general
    assert [(link.head.span.of(text), link.relation, link.tail.span.of(text)) for link in facts.links] == [
        ("Ab", "owns", "Cd")
    ]


def test_a_recipe_has_from_the_standard_one_every_role_that_it_does_not_name(write):
    mine = read_recipe(str(write("mine.toml", 'embed = "e5-small-v2"')))
    embedder = read_recipe("large").blueprints["embed"]
    assert mine.blueprints == read_recipe("standard").blueprints | {"embed": embedder}


@pytest.mark.parametrize("role", ["select", "verify", "extract"])
def test_a_pack_that_lacks_a_role_is_refused(tiny, tmp_path, cli, role):
    copy = shutil.copytree(tiny, tmp_path / "copy")
    edit_manifest(copy, lambda manifest: manifest["models"].pop(role))
    assert f"the {role} model must list" in cli("pack", "verify", copy).err


WEIGHTS = bytes(range(256)) * 1024
BLUEPRINT = Blueprint(
    role="embed",
    card=ModelCard(source="maker/model", revision="abc", licence="mit", token_limit=64),
    files={"model.safetensors": SourceFile(hashlib.sha256(WEIGHTS).hexdigest(), len(WEIGHTS))},
)


class Hub(BaseHTTPRequestHandler):
    def handle(self):
        """It is also a SOCKS5 proxy, which connects everyone to itself."""
        if self.rfile.peek(1)[:1] == b"\5":
            self.rfile.read(3)
            self.wfile.write(b"\5\0")
            self.server.requests.append(("socks", self.rfile.read(10)[4:8]))
            self.wfile.write(b"\5\0\0\1" + bytes(6))
        super().handle()

    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Range"]))
        self.server.logins.append(self.headers["Authorization"])
        if self.server.detours:
            status, headers = self.server.detours.pop(0)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            return
        start = int((self.headers["Range"] or "0").strip("bytes=-"))
        body = self.server.body[start:]
        self.send_response(self.server.status or (206 if start else 200))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:1000] if self.server.cuts and not start else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.body, server.status, server.cuts = [], WEIGHTS, None, False
        server.logins, server.detours = [], []
        monkeypatch.delenv("HF_TOKEN", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr("askance_packs._download.downloads_folder", lambda: tmp_path / "downloads")
        yield server
        server.shutdown()


def test_a_cut_download_resumes_and_is_then_cached(hub):
    hub.cuts = True
    for _ in range(2):
        assert fetch_sources(BLUEPRINT, ignore)["model.safetensors"].read_bytes() == WEIGHTS
    path = "/maker/model/resolve/abc/model.safetensors"
    assert hub.requests == [(path, None), (path, "bytes=1000-")]


def test_a_download_with_another_hash_is_discarded(hub, tmp_path):
    hub.body = WEIGHTS[::-1]
    with pytest.raises(SetupError, match="pinned SHA-256"):
        fetch_sources(BLUEPRINT, ignore)
    assert {path.suffix for path in (tmp_path / "downloads").iterdir()} <= {".lock"}


def test_a_refused_download_names_the_status_and_the_way_round(hub):
    hub.status = 404
    with pytest.raises(SetupError, match=r"404.*\n.*pack import"):
        fetch_sources(BLUEPRINT, ignore)


def test_a_busy_hub_is_asked_again_when_it_says(hub, monkeypatch):
    monkeypatch.setattr("askance_packs._download.time", SimpleNamespace(sleep=(waits := []).append))
    hub.detours = [(429, {"Retry-After": "7"}), (429, {"RateLimit": '"resolvers";r=0;t=42'}), (429, {})]
    with pytest.raises(SetupError, match=r"429.*\n.*HF_TOKEN"):
        fetch_sources(BLUEPRINT, ignore)
    hub.detours = [(503, {"Retry-After": "86400"})]
    assert fetch_sources(BLUEPRINT, ignore)["model.safetensors"].read_bytes() == WEIGHTS
    assert waits == [7, 42, 300]


def test_the_token_goes_to_the_hub_alone_and_is_never_shown(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret\nmore")
    with pytest.raises(SetupError, match="HF_TOKEN has a character"):
        fetch_sources(BLUEPRINT, ignore)
    monkeypatch.setenv("HF_TOKEN", "hf_secret\n")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    hub.detours = [(302, {"Location": f"http://localhost:{hub.server_port}/elsewhere"})]
    fetch_sources(BLUEPRINT, ignore)
    assert hub.logins == ["Bearer hf_secret", None]


def test_a_socks_proxy_is_used_and_another_kind_is_explained(hub, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("ALL_PROXY", f"socks4://127.0.0.1:{hub.server_port}")
    with pytest.raises(SetupError, match=r"socks4.*\n.*socks5"):
        fetch_sources(BLUEPRINT, ignore)
    monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{hub.server_port}")
    assert fetch_sources(BLUEPRINT, ignore)["model.safetensors"].read_bytes() == WEIGHTS
    assert hub.requests[0] == ("socks", bytes([127, 0, 0, 1]))
