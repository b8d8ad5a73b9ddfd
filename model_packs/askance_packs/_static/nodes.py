"""Writes ONNX nodes one after another, and names what they give."""

from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.helper import make_node


class Nodes:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self.original = list(graph.node)
        del graph.node[:]

    def keep(self, node: onnx.NodeProto) -> None:
        self._graph.node.append(node)

    def add(self, operator: str, *inputs: str, to_name: str | None = None, **attributes: Any) -> str:
        output = to_name or f"{operator}.{len(self._graph.node)}.{len(self._graph.initializer)}"
        self.keep(make_node(operator, inputs, [output], name=output, **attributes))
        return output

    def constant(self, value: Any, dtype: type[np.generic] = np.float32) -> str:
        name = f"constant.{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype=dtype), name))
        return name
