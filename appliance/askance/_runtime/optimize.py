"""Rewires a graph as it is loaded: operators that the CPU runs faster, and no work that goes unread.

The arithmetic is the same but for rounding. The files are not touched, so every pack gains and keeps its
fingerprint, and the probes judge the graph as it is run.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from askance._runtime.graph_parts import axis, constant, model_in, new_node

DISABLED_OPTIMIZERS = ["SkipLayerNormFusion"]  # which would put a slow operator back

_CONTRIB = "com.microsoft"
_TOKEN_BY_TOKEN = ("DynamicQuantizeMatMul", "Add", "Mul", "Gelu", "BiasGelu", "LayerNormalization")
_OPSET = 17  # the forge's. In others, LayerNormalization and Split differ.


def optimized(graph: bytes) -> bytes | None:
    """For one text with no padding. None if there is nothing to gain."""
    if b"SkipLayerNormalization" not in graph:
        return None
    model = model_in(graph)
    if not any(opset.version == _OPSET and not opset.domain for opset in model.opsets):
        return None
    uses = Counter(name for node in model.graph.nodes for name in node.inputs)
    makers = {name: node for node in model.graph.nodes for name in node.outputs if uses[name] == 1}
    nodes = [new for node in model.graph.nodes for new in _in_place_of(node, makers)]
    used = {name for node in nodes for name in node.inputs}
    kept = [node for node in nodes if node.operator != "DynamicQuantizeLinear" or node.outputs[0] in used]
    kept = _for_the_first_token(kept, {value.name for value in model.graph.outputs})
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
        yield new_node("Gelu", node.inputs[:1], node.outputs, domain=_CONTRIB)
    else:
        yield node


def _normalisation(node: Any, makers: dict[str, Any]) -> Iterator[Any]:
    """The fused kernel is not vectorised, and takes a quarter of a small model's time."""
    total, skip, gain, shift, *bias = node.inputs
    if bias and any(_takes_bias(makers.get(name), *bias) for name in (total, skip)):
        bias = []
    for at, term in enumerate((skip, *bias)):
        yield new_node("Add", [total, term], [total := f"{node.outputs[0]}.sum{at}"])
    yield new_node("LayerNormalization", [total, gain, shift], node.outputs[:1], node.attributes)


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
    yield new_node("DynamicQuantizeMatMul", [states, weight, scales, "", bias], [whole], domain=_CONTRIB)
    yield new_node("Split", [whole], parts, [axis(-1)])
    yield new_node("MultiHeadAttention", parts, node.outputs[:1], node.attributes, _CONTRIB)


def _for_the_first_token(nodes: list[Any], results: set[str]) -> list[Any]:
    """A classifier picks out the first token's last state, so the last layer need make no other."""
    attention = next((node for node in reversed(nodes) if node.operator == "MultiHeadAttention"), None)
    if not attention:
        return nodes
    at = nodes.index(attention)
    layer, made, is_picked = [attention], set(attention.outputs), False
    for node in nodes[at + 1 :]:
        if made.isdisjoint(node.inputs):
            continue
        if node.operator in _TOKEN_BY_TOKEN:
            layer.append(node)
            made.update(node.outputs)
        elif not (is_picked := node.operator == "Gather" and axis(1) in node.attributes):
            return nodes
    if not is_picked or made & results:
        return nodes
    states = {name for node in nodes[:at] if node.operator == "LayerNormalization" for name in node.outputs}
    cuts = [constant("first_token", [0])]
    for node in layer:
        for place, name in enumerate(node.inputs):
            if name in states or name == attention.inputs[0]:  # the residual, and the queries
                node.inputs[place] = f"{name}.first"
                cuts.append(new_node("Gather", [name, "first_token"], [f"{name}.first"], [axis(1)]))
    return [*nodes[:at], *cuts, *nodes[at:]]
