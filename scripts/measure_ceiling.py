#!/usr/bin/env python3
"""Prints each model's operations a second on one core, as a share of that core's int8 matrix-multiply rate.

An operation is a multiplication or an addition in a product of matrices. Needs the `forge` extra.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from askance._bench.run import cpu_name
from askance._models.manifest import GRAPH, read_manifest
from askance._places import pack_folder
from askance._runtime.optimize import optimized
from askance._runtime.session import Session, Tuning

_TUNING = Tuning(arena=True)
_TOKENS, _REPEATS = 128, 30
_SHAPES = ((128, 384, 1536), (128, 768, 3072), (512, 1024, 1024))


def least_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(_REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def product_rate(rows: int, depth: int, columns: int) -> float:
    """Of onnxruntime's own kernel, with nothing around it."""
    random = np.random.default_rng(0)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["states", "weights"], ["product"])],
        "product",
        [helper.make_tensor_value_info("states", TensorProto.UINT8, [rows, depth])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [rows, columns])],
        [numpy_helper.from_array(random.integers(-64, 64, (depth, columns), np.int8), "weights")],
    )
    with tempfile.TemporaryDirectory() as folder:
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        onnx.save(model, path := Path(folder, GRAPH))
        session = Session(path, tuning=_TUNING)
    states = random.integers(0, 256, (rows, depth), np.uint8)
    return 2 * rows * depth * columns / least_seconds(lambda: session.run_whole({"states": states}))


def operations_and_inputs(path: Path) -> tuple[int, dict[str, list[int]]]:
    """Of the graph as it is run, so a classifier's last layer counts mostly for one token."""
    graph = onnx.load_from_string(optimized(path.read_bytes()) or b"").graph
    shapes = {weight.name: weight.dims for weight in graph.initializer}
    count, rows, depth = 0, _TOKENS, 0
    for node in graph.node:
        if "first_token" in node.output:
            rows = 1
        elif node.op_type == "DynamicQuantizeMatMul":
            depth, columns = shapes[node.input[1]]
            count += 2 * rows * depth * columns
        elif node.op_type == "MultiHeadAttention":
            count += 4 * rows * _TOKENS * depth
    inputs = {each.name: [0] * _TOKENS for each in graph.input}
    return count, {**inputs, "input_ids": list(range(2000, 2000 + _TOKENS)), "attention_mask": [1] * _TOKENS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", nargs="?", help="an int8 pack that is not static")
    folder = pack_folder(parser.parse_args().pack)
    ceiling = max(product_rate(*shape) for shape in _SHAPES)
    print(f"{cpu_name()}: {ceiling / 1e9:,.0f} G operations a second\n")
    print(f"| Model | ms for {_TOKENS} tokens | G operations a second | Share |\n| --- | --- | --- | --- |")
    for role in read_manifest(folder).models:
        count, inputs = operations_and_inputs(folder / role / GRAPH)
        seconds = least_seconds(partial(Session(folder / role / GRAPH, tuning=_TUNING).run, inputs))
        rate = count / seconds
        print(f"| {role} | {1000 * seconds:.1f} | {rate / 1e9:.0f} | {rate / ceiling:.0%} |")


if __name__ == "__main__":
    main()
