"""Finds the few activation channels that are far larger than the rest.

Activations are quantised with one scale for the whole tensor, so one huge channel rounds
the others to nothing. Dividing such a channel by a factor, and multiplying its weights by
the same, leaves the product as it was (the idea of SmoothQuant).
"""

import copy
from collections.abc import Iterable, Mapping

import numpy as np
import onnx
import onnxruntime

from askance._runtime.session import PROVIDERS

Outliers = dict[int, int]  # channel: factor

_ORDINARY_SHARE = 0.98


def find_outliers(
    model: onnx.ModelProto, examples: Iterable[Mapping[str, np.ndarray]]
) -> dict[str, Outliers]:
    """The outliers of each activation that is multiplied by a weight."""
    weights = {weight.name for weight in model.graph.initializer}
    products = [node for node in model.graph.node if node.op_type in ("Attention", "MatMul")]
    names = [node.input[0] for node in products if node.input[1] in weights]
    tapped = copy.deepcopy(model)
    tapped.graph.output.extend(onnx.ValueInfoProto(name=name) for name in dict.fromkeys(names))
    session = onnxruntime.InferenceSession(tapped.SerializeToString(), providers=PROVIDERS)
    inputs = [graph_input.name for graph_input in session.get_inputs()]
    runs = [session.run(names, {name: example[name] for name in inputs}) for example in examples]

    outliers = {}
    for name, *activations in zip(names, *runs, strict=True):
        peaks = np.abs(np.concatenate([activation[0] for activation in activations])).max(axis=0)
        excess = np.maximum(peaks / np.quantile(peaks, _ORDINARY_SHARE), 1)
        # The square root splits the excess with the weights. Powers of two scale without rounding.
        factors = 2 ** np.rint(np.log2(excess) / 2)
        outliers[name] = {int(channel): int(factors[channel]) for channel in np.flatnonzero(factors > 1)}
    return outliers
