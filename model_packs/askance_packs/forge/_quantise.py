"""Rewrites a fused fp32 graph to compute with int8 weights.

Only the nodes change here. The weights themselves are quantised by `pack build`.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnx.helper import make_node

from askance_packs._blueprint import Encoding, groups_in
from askance_packs.forge._outliers import Outliers

_CONTRIB = "com.microsoft"
_NARROWEST_MATRIX = 16  # an output head is tiny, and its precision is the model's
_SHORTEST_TABLE = 1000  # rows, of word embeddings
_FEWEST_POSITIONS = 512  # their table is worth quantising once the words take four bits
_LARGE_TABLE = 20_000_000  # values


@dataclass(frozen=True)
class Quantised:
    """How the new nodes expect a weight to be stored."""

    encoding: Encoding
    outliers: Outliers


def scales_of(weight: str) -> str:
    return f"{weight}.scales"


def dampers_of(weight: str) -> str:
    return f"{weight}.dampers"


def quantise_nodes(
    graph: onnx.GraphProto, outliers: Mapping[str, Outliers], *, is_adapted: bool
) -> dict[str, Quantised]:
    """Word embeddings take four bits if they are large, or under an adapter, of which a pack has several."""
    shapes = {weight.name: weight.dims for weight in graph.initializer if len(weight.dims) == 2}
    tables = [
        shapes[name] for node in graph.node if node.op_type == "Gather" and (name := node.input[0]) in shapes
    ]
    is_squeezed = any(_is_packed(*shape, is_adapted=is_adapted) for shape in tables)
    shortest = _FEWEST_POSITIONS if is_squeezed else _SHORTEST_TABLE
    quantised: dict[str, Quantised] = {}
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        weight = next((name for name in node.input if name in shapes), None)
        if weight and node.op_type in ("Attention", "MatMul") and shapes[weight][1] >= _NARROWEST_MATRIX:
            quantised[weight] = Quantised("int8-columns", outliers[node.input[0]])
            if quantised[weight].outliers:
                damped = f"{node.output[0]}.damped"
                nodes.append(make_node("Mul", [node.input[0], dampers_of(weight)], [damped]))
                node.input[0] = damped
            nodes += _attention(node) if node.op_type == "Attention" else _product(node)
        elif weight and node.op_type == "Gather" and _is_packed(*shapes[weight], is_adapted=is_adapted):
            quantised[weight] = Quantised("int4-groups", {})
            nodes += _packed_lookup(node, groups_in(shapes[weight][1]))
        elif weight and node.op_type == "Gather" and shapes[weight][0] >= shortest:
            quantised[weight] = Quantised("int8-rows", {})
            nodes += _lookup(node)
        else:
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)
    return quantised


def _product(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    states, weight = node.input
    return [
        make_node("DynamicQuantizeMatMul", [states, weight, scales_of(weight)], node.output, domain=_CONTRIB)
    ]


def _attention(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    states, weight, bias, mask = node.input
    values, scale, zero = (f"{node.output[0]}.{part}" for part in ("values", "scale", "zero"))
    inputs = [values, weight, bias, scale, scales_of(weight), mask, zero]
    attention = make_node("QAttention", inputs, node.output, domain=_CONTRIB)
    attention.attribute.extend(node.attribute)
    return [make_node("DynamicQuantizeLinear", [states], [values, scale, zero]), attention]


def _lookup(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    table, ids = node.input
    rows, floats, scales = (f"{node.output[0]}.{part}" for part in ("rows", "floats", "scales"))
    return [
        make_node("Gather", [table, ids], [rows]),
        make_node("Cast", [rows], [floats], to=TensorProto.FLOAT),
        make_node("Gather", [scales_of(table), ids], [scales]),
        make_node("Mul", [floats, scales], node.output),
    ]


def _is_packed(rows: int, columns: int, *, is_adapted: bool) -> bool:
    is_worth_it = rows >= _SHORTEST_TABLE if is_adapted else rows * columns >= _LARGE_TABLE
    return is_worth_it and columns % groups_in(columns) == 0


def _packed_lookup(node: onnx.NodeProto, count: int) -> list[onnx.NodeProto]:
    """In plain arithmetic, which an NPU has too."""
    table, ids = node.input
    nodes: list[onnx.NodeProto] = []

    def made(operator: str, *inputs: str, **attributes: object) -> str:
        name = f"{node.output[0]}.{len(nodes)}"
        nodes.append(make_node(operator, inputs, [name], **attributes))  # type: ignore[arg-type]
        return name

    def constant(value: float | list[int]) -> str:
        array = np.array(value, np.int64 if isinstance(value, list) else np.float32)
        return made("Constant", value=numpy_helper.from_array(array))

    pairs, sixteen = made("Cast", made("Gather", table, ids), to=TensorProto.FLOAT), constant(16)
    first = made("Floor", made("Div", pairs, sixteen))
    second = made("Sub", pairs, made("Mul", first, sixteen))
    levels = made("Sub", made("Concat", first, second, axis=-1), constant(7.5))
    groups = made("Reshape", levels, constant([0, 0, count, -1]))
    scaled = made("Mul", groups, made("Cast", made("Gather", scales_of(table), ids), to=TensorProto.FLOAT))
    whole = constant([0, 0, -1])
    return [*nodes, make_node("Reshape", [scaled, whole], node.output)]
