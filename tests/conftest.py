import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from msgspec.structs import replace

import askance
from askance import Appliance, _cli
from askance._engine.core import Core
from askance._eval.in_force import basis_of
from askance._models.calibration import Linear
from askance._models.encoder import Encoder
from askance._models.manifest import MANIFEST, read_manifest, write_json
from askance._models.pack import Pack
from askance._values import ignore
from askance_packs._archive import import_pack
from askance_packs._build import build_pack
from askance_packs._recipe import read_recipe
from recorder import Recorder

pytest_plugins = ["works"]

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLE = Path(askance.__file__).with_name("_sample")
ERASED = "[erased with its document]"  # as the journal shows it

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def packs_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("packs")


@pytest.fixture(autouse=True)
def private_places(monkeypatch, tmp_path, packs_folder):
    """No test touches the user's library or packs. Only the download cache is shared."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("ASKANCE_LIBRARY", str(tmp_path / "library"))
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(packs_folder))
    monkeypatch.setenv("ASKANCE_PACK", "standard")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def standard(packs_folder):
    """The real pack, built afresh for each run unless ASKANCE_TEST_PACK names a built one."""
    if built := os.environ.get("ASKANCE_TEST_PACK"):
        return shutil.copytree(built, packs_folder / "standard")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASKANCE_PACKS_DIR", str(packs_folder))
        return build_pack(read_recipe("standard"), "int8", ignore)


@pytest.fixture(scope="session")
def tiny(packs_folder):
    """A pack with random weights: real graphs, meaningless outputs, and a gate that lets them all through."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASKANCE_PACKS_DIR", str(packs_folder))
        folder = import_pack(FIXTURES / "pack-format-5.zip", ignore)
    manifest, shipped = read_manifest(folder), read_recipe("standard").calibration
    sure = {name: Linear(4, dict.fromkeys(getattr(shipped, name).weights, 0)) for name in ("span", "passage")}
    write_json(
        folder / MANIFEST, replace(manifest, calibration=replace(shipped, **sure, basis=basis_of(manifest)))
    )
    return folder


@pytest.fixture(scope="session")
def models(standard):
    pack = Pack(standard)
    yield pack
    pack.close()


@pytest.fixture
def loaded(models, monkeypatch):
    """Every appliance with the standard pack, the command's too, shares models that are already loaded."""
    own = Core.pack.fget
    monkeypatch.setattr(
        Core, "pack", property(lambda core: models if core.pack_folder == models.folder else own(core))
    )


def _run_once(encoder, *texts, run=Encoder.run, outputs={}, **more):  # noqa: B006
    if (key := (encoder, repr((texts, more)))) not in outputs:
        outputs[key] = run(encoder, *texts, **more)
    return outputs[key]


@pytest.fixture
def remembered(loaded, monkeypatch):
    """The real models run once on each text, for tests that ask the same few questions hundreds of times."""
    monkeypatch.setattr(Encoder, "run", _run_once)


@pytest.fixture
def box(loaded):
    with Appliance.open() as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def write_rows(write):
    return lambda name, rows: write(name, "".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def server():
    with Recorder() as started:
        yield started


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    def cli(*arguments):
        status = _cli.run([os.fspath(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return cli
