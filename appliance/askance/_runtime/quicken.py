"""Swaps some of a graph's operators, as it is loaded, for ones that the CPU runs faster.

The arithmetic is the same but for rounding. The files are not touched, so every pack gains and keeps its
fingerprint, and the probes judge the graph as it is run.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

UNDOING = ["SkipLayerNormFusion"]  # onnxruntime's optimisers that would put a slow operator back

_CONTRIB = "com.microsoft"
_INTEGER_ATTRIBUTE = 2
_Field = descriptor_pb2.FieldDescriptorProto
_TEXT, _WHOLE = _Field.TYPE_STRING, _Field.TYPE_INT64
# The fields of ONNX that are needed here, with their numbers. Protobuf carries the others along untouched.
_SCHEMA = {
    "Attribute": [("name", 1, _TEXT), ("i", 3, _WHOLE), ("type", 20, _WHOLE)],
    "Node": [
        ("inputs", 1, _TEXT),
        ("outputs", 2, _TEXT),
        ("operator", 4, _TEXT),
        ("attributes", 5, "Attribute"),
        ("domain", 7, _TEXT),
    ],
    "Graph": [("nodes", 1, "Node")],
    "Opset": [("domain", 1, _TEXT), ("version", 2, _WHOLE)],
    "Model": [("graph", 7, "Graph"), ("opsets", 8, "Opset")],
}
_REPEATED = ("inputs", "outputs", "attributes", "nodes", "opsets")
_OPSET = 17  # the forge's. In others, LayerNormalization and Split differ.


def quickened(graph: bytes) -> bytes | None:
    """For one text with no padding. None if there is nothing to gain."""
    if b"SkipLayerNormalization" not in graph:
        return None
    model = _Model.FromString(graph)
    if not any(opset.version == _OPSET and not opset.domain for opset in model.opsets):
        return None
    uses = Counter(name for node in model.graph.nodes for name in node.inputs)
    makers = {name: node for node in model.graph.nodes for name in node.outputs if uses[name] == 1}
    nodes = [new for node in model.graph.nodes for new in _in_place_of(node, makers)]
    used = {name for node in nodes for name in node.inputs}
    kept = [node for node in nodes if node.operator != "DynamicQuantizeLinear" or node.outputs[0] in used]
    del model.graph.nodes[:]
    model.graph.nodes.extend(kept)
    return bytes(model.SerializeToString())


def _in_place_of(node: Any, makers: dict[str, Any]) -> Iterator[Any]:
    """`makers` has the node behind each value that only one node uses."""
    settings = {attribute.name for attribute in node.attributes}
    if sum(map(bool, node.outputs)) > 1:
        yield node
    elif node.operator == "SkipLayerNormalization" and settings == {"epsilon"}:
        yield from _normalisation(node, makers)
    elif node.operator == "QAttention" and settings <= {"num_heads", "mask_filter_value"}:
        yield from _attention(node, makers[node.inputs[0]].inputs[0])
    elif node.operator == "BiasGelu" and _takes_bias(makers.get(node.inputs[0]), node.inputs[1]):
        yield _node("Gelu", node.inputs[:1], node.outputs, domain=_CONTRIB)
    else:
        yield node


def _normalisation(node: Any, makers: dict[str, Any]) -> Iterator[Any]:
    """The fused kernel is not vectorised, and takes a quarter of a small model's time."""
    total, skip, gain, shift, *bias = node.inputs
    if bias and any(_takes_bias(makers.get(name), *bias) for name in (total, skip)):
        bias = []
    for at, term in enumerate((skip, *bias)):
        yield _node("Add", [total, term], [total := f"{node.outputs[0]}.sum{at}"])
    yield _node("LayerNormalization", [total, gain, shift], node.outputs[:1], node.attributes)


def _takes_bias(product: Any, bias: str) -> bool:
    """Gives the bias to an int8 product, which adds it at no cost."""
    if not product or product.operator != "DynamicQuantizeMatMul" or len(product.inputs) > 3:
        return False
    product.inputs.extend(["", bias])
    return True


def _attention(node: Any, states: str) -> Iterator[Any]:
    """With no mask, onnxruntime works in blocks that fit the cache."""
    _, weight, bias, _, scales, *_ = node.inputs
    whole, *parts = (f"{node.outputs[0]}.{part}" for part in ("all", "queries", "keys", "meanings"))
    last_axis = _Attribute(name="axis", i=-1, type=_INTEGER_ATTRIBUTE)
    yield _node("DynamicQuantizeMatMul", [states, weight, scales, "", bias], [whole], domain=_CONTRIB)
    yield _node("Split", [whole], parts, [last_axis])
    yield _node("MultiHeadAttention", parts, node.outputs[:1], node.attributes, _CONTRIB)


def _node(
    operator: str, inputs: list[str], outputs: Sequence[str], attributes: Sequence[Any] = (), domain: str = ""
) -> Any:
    return _Node(operator=operator, inputs=inputs, outputs=outputs, attributes=attributes, domain=domain)


def _messages() -> dict[str, Any]:
    """The onnx package has these too, but is large and slow to import."""
    file = descriptor_pb2.FileDescriptorProto(name="graph.proto")
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for title, number, kind in fields:
            label = _Field.LABEL_REPEATED if title in _REPEATED else _Field.LABEL_OPTIONAL
            of_kind = {"type_name": kind} if isinstance(kind, str) else {"type": kind}
            message.field.add(name=title, number=number, label=label, **of_kind)
    return dict(message_factory.GetMessages([file], descriptor_pool.DescriptorPool()))


_Attribute, _Node, _Model = map(_messages().__getitem__, ("Attribute", "Node", "Model"))
