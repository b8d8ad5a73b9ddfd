"""The static variant of the real pack: on the CPU, and through OpenVINO as a second provider."""

import json
import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import onnx
import pytest

from askance import Appliance, Notice
from askance._chunk import Span
from askance._cli import run
from askance._models.pack import Pack
from conftest import SAMPLE

OPENVINO = Path(os.environ.get("ASKANCE_OPENVINO") or Path(__file__).parents[2] / ".venv-openvino")
OIL = "How much oil does the generator hold?"

pytestmark = pytest.mark.xdist_group("static")


@pytest.fixture(scope="module")
def static(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASKANCE_PACKS_DIR", str(folder := tmp_path_factory.mktemp("static")))
        assert run(["pack", "build", "standard-static"]) == 0
    return folder / "standard-static"


def test_every_graph_has_fixed_shapes_standard_operators_and_quantised_products(static):
    graphs = sorted(static.glob("*/model*.onnx"))
    assert len(graphs) == 27
    for path in graphs:
        graph = onnx.load(path, load_external_data=False).graph
        assert all(
            size.dim_value
            for each in (*graph.input, *graph.output)
            for size in each.type.tensor_type.shape.dim
        )
        assert not [node for node in graph.node if node.domain or node.op_type.startswith("Dynamic")]
        made_by = {node.output[0]: node.op_type for node in graph.node}
        rounded = {node.input[0] for node in graph.node if node.op_type == "QuantizeLinear"}
        groups = [
            [made_by.get(name) for name in node.input]
            for node in graph.node
            if node.op_type == "MatMul" and node.output[0] in rounded
        ]
        layers = {"extract": 4, "critique": 12}.get(path.parent.name, 6)
        assert groups == [["DequantizeLinear"] * 2] * 4 * layers


def test_it_agrees_with_the_default_at_every_length(static, models):
    fact = "The lighthouse is painted green."
    texts = [
        "".join(f"On day {n} Ana Pires sailed {n * 7} miles. " for n in range(days)) + fact
        for days in (0, 7, 15, 50)
    ]
    question = "What colour is the lighthouse?"
    with closing(Pack(static)) as pack:
        for ours, theirs in zip(*(each.embedder.passages(texts) for each in (pack, models)), strict=True):
            assert ours @ theirs > 0.98
        assert np.allclose(*(each.verifier.scores(question, texts) for each in (pack, models)), atol=1)
        passages = [(text, [Span(len(text) - len(fact), len(text))]) for text in texts]
        for role in ("selector", "judge"):
            selections = (getattr(each, role).select(question, passages) for each in (pack, models))
            ours, theirs = ([(s.relevance, s.answers, *s.units) for s in each] for each in selections)
            assert np.allclose(ours, theirs, atol=1, rtol=0.1), role
        for text, scores in zip(texts, pack.reader.read([(question, text) for text in texts]), strict=True):
            assert text[slice(*scores.offsets[scores.ends.argmax()])] == "green"
        (facts,) = pack.extractor.extract(texts[1:2])
        assert "Ana Pires" in {mention.span.of(texts[1]) for mention in facts.mentions}
        assert len([graph for graph in pack.host.sessions.graphs() if graph.parent.name == "read"]) == 4


@pytest.mark.parametrize("order", [1, -1])
def test_a_library_indexed_by_one_variant_serves_the_other_as_it_is(static, standard, order):
    first, second = (static, standard)[::order]
    with Appliance.open(pack=first) as box:
        box.add(SAMPLE / "generator-manual.pdf")
        assert box.ask(OIL).by == "local"
    with Appliance.open(pack=second) as box:
        status, events = box.status(), []
        assert (status.pending, status.graph_pending, status.problems) == (0, 0, ())
        outcome = box.ask(OIL, on_event=events.append)
        assert (outcome.answer, outcome.by) == ("4.7 litres", "local")  # and not from the other's cache
        assert not [event for event in events if isinstance(event, Notice)]


def test_what_cannot_be_built_is_refused_before_any_work(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    assert cli("pack", "build", "--static", "--fp32").status == 2
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    refused = cli("pack", "build", "--static")
    assert (refused.status, '".[static]"' in refused.err) == (3, True)
    assert not (tmp_path / "packs").exists()


# onnxruntime's telemetry first calls home some 10 to 15 seconds after the import.
USE_AND_LINGER = """
import json, sys, time, askance
from askance._runtime.providers import provider_in_use
start = time.monotonic()
static, default, document, question = sys.argv[1:]
for pack in (static, default):
    with askance.Appliance.open("library", pack=pack) as box:
        events = []
        box.add(document, on_event=events.append)
        answer = box.ask(question, on_event=events.append).answer
        said = [event.text for event in events if isinstance(event, askance.Notice)]
        print(json.dumps([answer, provider_in_use(), said]))
time.sleep(max(0, start + 22 - time.monotonic()))
"""


@pytest.mark.skipif(
    not ((OPENVINO / "bin/python").exists() and shutil.which("strace") and shutil.which("unshare")),
    reason="needs strace, unshare and onnxruntime-openvino: run scripts/openvino_environment.py",
)
def test_openvino_runs_every_model_and_makes_no_connection_attempt(static, standard, tmp_path):
    isolated = [shutil.which("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this system allows no network namespace")
    (home := tmp_path / "home").mkdir()
    calls = "trace=connect,sendto,sendmsg,sendmmsg"
    traced = [
        shutil.which("strace"),
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-e",
        calls,
        "-e",
        "signal=none",
        "-o",
        "calls.log",
    ]
    work = [
        OPENVINO / "bin/python",
        "-c",
        USE_AND_LINGER,
        static,
        standard,
        SAMPLE / "generator-manual.pdf",
        OIL,
    ]
    environment = {"HOME": str(home), "ASKANCE_PROVIDER": "openvino:cpu"}
    output = subprocess.check_output([*isolated, *traced, *work], env=environment, text=True)
    with_static, (answer, provider, said) = map(json.loads, output.splitlines())
    assert with_static == ["4.7 litres", "OpenVINO (CPU)", []]
    assert (answer, provider, ["--static" in text for text in said]) == ("4.7 litres", "CPU", [True])
    assert Path("calls.log").read_text() == ""
    assert list(home.iterdir()) == []
