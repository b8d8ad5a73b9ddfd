"""Spells out onnxruntime's own fused operators, which other providers lack, in standard ones.

Each product with an int8 matrix becomes a `MatMul` of dequantised weights. Its activations stay float here.
"""

import math
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto
from onnx.helper import get_attribute_value

from askance_packs._static.nodes import Nodes

_MASKED = -1e4  # finite in float16, which accelerators compute in


def unfuse(graph: onnx.GraphProto) -> list[str]:
    """Returns the names of the products, in order."""
    rewriter = _Rewriter(graph)
    for node in rewriter.nodes.original:
        rewriter.rewrite(node)
    return rewriter.products


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.nodes = Nodes(graph, "unfused")
        self.products: list[str] = []
        self._shapes = {weight.name: weight.dims for weight in graph.initializer}
        self._unquantised: dict[str, str] = {}
        real = self.nodes.add("Cast", "attention_mask", to=TensorProto.FLOAT)
        padding = self.nodes.add("Sub", self.nodes.constant(1), real)
        penalty = self.nodes.add("Mul", padding, self.nodes.constant(_MASKED))
        self._penalty = self._reshaped(penalty, 1, 1, 1, -1)

    def rewrite(self, node: onnx.NodeProto) -> None:
        match node.op_type:
            case "DynamicQuantizeLinear":
                self._unquantised[node.output[0]] = node.input[0]
            case "DynamicQuantizeMatMul":
                self._product(*node.input, name=node.output[0])
            case "QAttention":
                self._attention(node)
            case "SkipLayerNormalization":
                self._normalisation(node)
            case "BiasGelu":
                self._gelu(self.nodes.add("Add", *node.input), node.output[0])
            case "Gelu":
                self._gelu(node.input[0], node.output[0])
            case _:
                self.nodes.keep(node)

    def _product(self, *inputs: str, name: str) -> str:
        states, weight, scales = inputs
        zeros = self.nodes.constant(np.zeros(self._shapes[weight][1]), np.int8)
        matrix = self.nodes.add("DequantizeLinear", weight, scales, zeros, axis=1)
        self.products.append(name)
        return self.nodes.add("MatMul", states, matrix, to_name=name)

    def _attention(self, node: onnx.NodeProto) -> None:
        add, constant = self.nodes.add, self.nodes.constant
        quantised, weight, bias, _, scales, *_ = node.input
        heads, width = _attribute(node, "num_heads"), self._shapes[weight][1] // 3
        product = self._product(self._unquantised[quantised], weight, scales, name=f"{node.output[0]}.qkv")
        joined = add("Add", product, bias)

        def part(index: int, order: list[int]) -> str:
            bounds = (constant([value], np.int64) for value in (index * width, (index + 1) * width, 2))
            by_head = self._reshaped(add("Slice", joined, *bounds), 1, -1, heads, width // heads)
            return add("Transpose", by_head, perm=order)

        queries = add("Mul", part(0, [0, 2, 1, 3]), constant(1 / math.sqrt(width // heads)))
        scores = add("Add", add("MatMul", queries, part(1, [0, 2, 3, 1])), self._penalty)
        attended = add("MatMul", add("Softmax", scores, axis=-1), part(2, [0, 2, 1, 3]))
        by_token = add("Transpose", attended, perm=[0, 2, 1, 3])
        add("Reshape", by_token, constant([1, -1, width], np.int64), to_name=node.output[0])

    def _normalisation(self, node: onnx.NodeProto) -> None:
        states, skipped, scale, shift, *bias = node.input
        for addend in (*bias, skipped):
            states = self.nodes.add("Add", states, addend)
        epsilon = _attribute(node, "epsilon")
        self.nodes.add(
            "LayerNormalization", states, scale, shift, to_name=node.output[0], axis=-1, epsilon=epsilon
        )

    def _gelu(self, states: str, name: str) -> None:
        add, constant = self.nodes.add, self.nodes.constant
        step = add("Add", add("Erf", add("Div", states, constant(math.sqrt(2)))), constant(1))
        add("Mul", add("Mul", states, step), constant(0.5), to_name=name)

    def _reshaped(self, value: str, *shape: int) -> str:
        return self.nodes.add("Reshape", value, self.nodes.constant(shape, np.int64))


def _attribute(node: onnx.NodeProto, name: str) -> Any:
    return next(get_attribute_value(each) for each in node.attribute if each.name == name)
