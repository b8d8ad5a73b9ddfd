"""Writes ONNX nodes one after another, and names what they give."""

from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.helper import make_node


class Nodes:
    def __init__(self, graph: onnx.GraphProto, prefix: str) -> None:
        self._graph = graph
        self._names = (f"{prefix}/{number}" for number in count())
        self.original = list(graph.node)
        del graph.node[:]

    def keep(self, node: onnx.NodeProto) -> None:
        self._graph.node.append(node)

    def add(self, operator: str, *inputs: str, to_name: str | None = None, **attributes: Any) -> str:
        output = to_name or next(self._names)
        self.keep(make_node(operator, inputs, [output], name=output, **attributes))
        return output

    def constant(self, value: Any, dtype: type[np.generic] = np.float32) -> str:
        name = next(self._names)
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype=dtype), name))
        return name
