#!/usr/bin/env python3
"""How near each model comes to the rate at which one core multiplies large int8 matrices in onnxruntime."""

import tempfile
import timeit
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from askance._bench.run import cpu_name
from askance._models.manifest import GRAPH
from askance._places import pack_folder
from askance._runtime.session import Session

_TOKENS, _WIDTH, _RUNS = 160, 1024, 15
_PRODUCTS = ("DynamicQuantizeMatMul", "QAttention")


def rate(session: Session, inputs: dict[str, np.ndarray], operations: int) -> float:
    """In billions of operations a second, at its quickest."""
    return operations / min(timeit.repeat(lambda: session.run_whole(inputs), number=1, repeat=_RUNS)) / 1e9


def peak_rate(scratch: Path) -> float:
    square = np.random.default_rng(0).integers(0, 64, (_WIDTH, _WIDTH), dtype=np.uint8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
        "product",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, square.shape)],
        [helper.make_tensor_value_info("c", TensorProto.INT32, square.shape)],
        [numpy_helper.from_array(square.astype(np.int8), "b")],
    )
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), scratch)
    return rate(Session(scratch), {"a": square}, 2 * _WIDTH**3)


def model_rate(file: Path) -> float:
    """Only int8 products count as work. The judge skips some in its last layer, which flatters it."""
    graph = onnx.load(file, load_external_data=False).graph
    sizes = {each.name: int(np.prod(each.dims)) for each in graph.initializer}
    weights = sum(sizes[node.input[1]] for node in graph.node if node.op_type in _PRODUCTS)
    inputs = {each.name: np.ones((1, _TOKENS), dtype=np.int64) for each in graph.input}
    if "token_type_ids" in inputs:
        inputs["token_type_ids"][:] = 0
    return rate(Session(file), inputs, 2 * weights * _TOKENS)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        peak = peak_rate(Path(scratch, GRAPH))
        print(f"{cpu_name()}: {peak:.0f} billion operations a second\n\n| Model | Share |\n| --- | --- |")
        for role in ("embed", "select", "critique", "read"):
            print(f"| {role} | {model_rate(pack_folder('standard') / role / GRAPH) / peak:.2f} |")


if __name__ == "__main__":
    main()
