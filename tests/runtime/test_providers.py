"""Choosing a provider, and falling back from one. The CPU's own stands in for an accelerator here."""

import gc
import json
import shutil
import sys
import zipfile
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from askance import Appliance, Notice, SetupError
from askance._models.manifest import read_manifest, write_json
from askance._models.pack import Pack
from askance._runtime import providers, session
from askance._runtime.providers import Provider, choose, provider_in_use
from askance_packs._static.variant import make_static

STAND_IN = Provider("Stand-in", "CPUExecutionProvider", ("NPU",), "this test")
LONG = "ab " * 50

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate provider", "ignore:Specified provider")


@pytest.fixture(scope="module")
def tiny_static(tiny, tmp_path_factory):
    folder = shutil.copytree(tiny, tmp_path_factory.mktemp("static") / "tiny")
    manifest = read_manifest(folder)
    for role, model in manifest.models.items():
        with pytest.MonkeyPatch.context() as patch:  # its tokens are letters, so its probes are long
            patch.setattr("askance_packs._static.variant._SHORTER_LENGTHS", (64, 96))
            manifest.models[role] = make_static(role, model, folder / role)
    write_json(folder / "manifest.json", manifest)
    return folder


@pytest.fixture
def accelerate(monkeypatch):
    """`spoil` takes the accelerator's outputs for one model, and gives what it returns instead."""
    real = session._open

    def accelerate(role=None, spoil=None):
        def opened(graph, accelerator, tuning):
            inner = real(graph, accelerator, tuning)
            if accelerator and graph.parent.name == role:
                run = inner.run
                inner.run = lambda names, feed: spoil(run(names, feed), feed)
            return inner

        monkeypatch.setattr(session, "_open", opened)
        monkeypatch.setattr(providers, "_PROVIDERS", {"qnn": STAND_IN})
        monkeypatch.setattr(providers, "_in_use", type(providers._in_use)())

    return accelerate


@pytest.fixture
def kiln(write_rows):
    return write_rows("kiln.jsonl", [{"id": "kiln", "text": "The kiln is hot."}])


def notices(box, question="Is the kiln hot?"):
    events = []
    assert box.ask(question, cache=False, on_event=events.append).guess
    return [event.text for event in events if isinstance(event, Notice) and "CPU" in event.text]


def places(box):
    return {check.part.split()[0]: check.detail for check in box.doctor() if check.part.endswith(" model")}


def test_auto_takes_an_accelerator_for_a_static_pack_only(accelerate, monkeypatch):
    accelerate()
    assert [str(choose(graphs).accelerator) for graphs in ("static", "dynamic", "float")] == [
        "Stand-in (NPU)",
        "None",
        "None",
    ]
    monkeypatch.setenv("ASKANCE_PROVIDER", "CPU")
    assert choose("static") == providers.Choice()


def test_the_default_graphs_never_reach_an_accelerator(accelerate, monkeypatch):
    accelerate()
    monkeypatch.setenv("ASKANCE_PROVIDER", "qnn")
    assert choose("float").accelerator
    assert choose("dynamic").accelerator is None
    assert "pack build --static" in choose("dynamic").complaint


@pytest.mark.parametrize("name", ["vitisai", "coreml"])
def test_a_provider_that_wants_floats_is_not_sent_to_the_static_pack(monkeypatch, name):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: [providers._PROVIDERS[name].name])
    assert choose("static") == providers.Choice()
    monkeypatch.setenv("ASKANCE_PROVIDER", name)
    assert "pack build --fp32" in choose("dynamic").complaint
    assert choose("float").accelerator


def test_a_missing_provider_is_named_once_and_the_cpu_answers(tiny_static, kiln, monkeypatch, cli):
    monkeypatch.setenv("ASKANCE_PROVIDER", "vitisai")
    with Appliance.open(pack=tiny_static) as box:
        events = []
        box.add(kiln, on_event=events.append)
        said = [event.text for event in events if isinstance(event, Notice)] + notices(box) + notices(box)
        assert [text.split(",")[0] for text in said] == ["Vitis AI is not installed"]
    assert "Vitis AI is not installed" in cli("doctor", "--pack", tiny_static).out


def test_a_plugin_that_does_not_load_is_named(monkeypatch, write, tmp_path):
    write("plugins/onnxruntime_qnn.py", "def get_library_path(): return '/absent/library.so'")
    monkeypatch.syspath_prepend(tmp_path / "plugins")
    monkeypatch.setenv("ASKANCE_PROVIDER", "qnn")
    try:
        assert choose("static").complaint.startswith("The QNN plugin does not load")
    finally:
        del sys.modules["onnxruntime_qnn"]


def test_a_plugins_best_device_is_taken_unless_another_is_named(monkeypatch):
    def device(provider, kind):
        return SimpleNamespace(ep_name=provider, device=SimpleNamespace(type=SimpleNamespace(name=kind)))

    found = [device("OpenVINOExecutionProvider", kind) for kind in ("CPU", "NPU")] + [device("Other", "GPU")]
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name == "onnxruntime_ep_openvino")
    monkeypatch.setattr(providers, "_register", lambda *_: None)
    monkeypatch.setattr("onnxruntime.get_ep_devices", lambda: found)
    for setting, handle in (("auto", found[1]), ("openvino", found[1]), ("openvino:cpu", found[0])):
        monkeypatch.setenv("ASKANCE_PROVIDER", setting)
        assert choose("static").accelerator.handle is handle
    monkeypatch.setenv("ASKANCE_PROVIDER", "openvino:gpu")
    assert choose("static").complaint.startswith("OpenVINO finds no GPU")


def test_onnxruntimes_silent_fallback_is_noticed(tiny_static, monkeypatch):
    monkeypatch.setattr(providers, "_accelerators", lambda provider: [providers.Accelerator(provider, "NPU")])
    monkeypatch.setenv("ASKANCE_PROVIDER", "vitisai")
    with Appliance.open(pack=tiny_static) as box:
        assert set(places(box).values()) == {"Runs on CPU, as Vitis AI (NPU) did not start."}


def test_a_model_that_fails_its_probes_there_runs_on_the_cpu_and_says_so(tiny_static, accelerate, kiln):
    accelerate("read", lambda outputs, _: [-output for output in outputs])
    with Appliance.open(pack=tiny_static) as box:
        box.add(kiln)
        assert provider_in_use() == "Stand-in (NPU)"
        (said,) = notices(box)
        assert said.startswith("The read model runs on the CPU, as Stand-in (NPU) fails its probes")
        assert notices(box) == []
        assert provider_in_use() == "Stand-in (NPU) + CPU"
        assert places(box)["embed"] == "Runs on Stand-in (NPU)."
        assert places(box)["read"].startswith("Runs on CPU, as Stand-in (NPU) fails its probes")
    gc.collect()
    assert provider_in_use() == "CPU"


def test_each_length_is_probed(tiny_static, accelerate):
    accelerate("embed", lambda outputs, feed: [outputs[0] * (feed["input_ids"].shape[1] < 128)])
    with Appliance.open(pack=tiny_static) as box:
        assert places(box)["embed"].startswith("Runs on CPU, as Stand-in (NPU) fails its probes")


def lose_the_device(_):
    raise RuntimeError("device lost")


@pytest.mark.parametrize(
    ("fault", "cause"), [(lose_the_device, "device lost"), (lambda output: output + np.inf, "overflowed")]
)
def test_a_failure_after_the_probes_costs_no_result(tiny_static, accelerate, fault, cause):
    with closing(Pack(tiny_static)) as pack:
        expected = pack.embedder.passages([LONG])[0]
    accelerate(
        "embed", lambda outputs, feed: [fault(outputs[0])] if feed["attention_mask"].sum() > 90 else outputs
    )
    with closing(Pack(tiny_static)) as pack:
        pack.load("embed")
        assert all(np.array_equal(vector, expected) for vector in pack.embedder.passages([LONG] * 4))
        pack.announce((said := []).append)
        assert [cause in notice.text for notice in said] == [True]


def test_the_status_bar_claims_no_provider_that_has_not_run(accelerate, monkeypatch):
    accelerate()
    monkeypatch.setenv("ASKANCE_PROVIDER", "qnn")
    assert provider_in_use() == "Stand-in, not loaded"


def test_a_static_pack_travels_whole(tiny_static, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    assert cli("pack", "export", "carry.zip", "--pack", tiny_static).status == 0
    with zipfile.ZipFile("carry.zip") as archive:
        assert "read/model-96.onnx" in archive.namelist()
    assert cli("pack", "import", "carry.zip").status == 0


@pytest.mark.parametrize("lengths", [[], [96], [100, 128], ["../96", 128]])
def test_a_manifest_with_other_lengths_than_its_graphs_is_refused(tiny_static, write, lengths):
    manifest = json.loads((tiny_static / "manifest.json").read_text())
    manifest["models"]["read"]["static"]["lengths"] = lengths
    with pytest.raises(SetupError, match="is damaged"):
        read_manifest(write("pack/manifest.json", json.dumps(manifest)).parent)
