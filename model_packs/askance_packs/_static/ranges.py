"""Fixes the scales of what each product takes and gives, from the ranges that they cover on some texts."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import onnx
from onnx import numpy_helper

from askance._models.encoder import Encoder
from askance._models.mentions import marks_of
from askance._runtime.session import Floats, Inputs, Session
from askance_packs._static.nodes import Nodes

_LEVELS = 255
# A channel that these texts left quiet may be loud on others, and clipping costs far more than rounding.
_QUIET_SHARE, _HEADROOM = 0.5, 2


@dataclass(frozen=True)
class Range:
    """The extremes of a product's input, and the largest magnitude in each channel of its output."""

    low: float
    high: float
    peaks: Floats


def examples(encoder: Encoder, *, in_pairs: bool) -> Iterator[Inputs]:
    """Each passage, alone or after its question, and last a text that fills the model."""
    pairs = msgspec.toml.decode(Path(__file__).with_name("texts.toml").read_bytes())["pairs"]
    for question, passage in (*pairs, (pairs[0][0], "\n".join(passage for _, passage in pairs))):
        asked, tokens = encoder.question_ids(question) if in_pairs else None, encoder.tokens(passage)
        part = slice(encoder.room(beside=asked))
        marks = {name: values[part] for name, values in marks_of(passage, tokens.offsets).items()}
        yield encoder.inputs(*filter(None, [asked]), tokens.ids[part], marks=marks)[0]


def measure(
    model: onnx.ModelProto, products: Sequence[str], texts: Iterator[Inputs], folder: Path
) -> dict[str, Range]:
    """The extremes, not a percentile: in these models the few largest values carry meaning."""
    tapped = copy.deepcopy(model)
    del tapped.graph.output[:]
    taken = {node.output[0]: node.input[0] for node in model.graph.node if node.input}
    names = [name for product in products for name in (taken[product], product)]
    tapped.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    (file := folder / "tapped.onnx").write_bytes(tapped.SerializeToString())  # beside the weights
    session = Session(file)
    file.unlink()
    ranges = dict.fromkeys(products, Range(0, 0, np.zeros(1, np.float32)))
    for text in texts:
        values = session.run(text)
        for product, given, result in zip(products, values[::2], values[1::2], strict=True):
            seen = ranges[product]
            peaks = np.maximum(seen.peaks, np.abs(result).max(axis=0))
            ranges[product] = Range(min(seen.low, given.min()), max(seen.high, given.max()), peaks)
    return ranges


def quantise(graph: onnx.GraphProto, ranges: Mapping[str, Range], folder: Path) -> None:
    """Each product becomes the group that an NPU runs in integers: dequantise both, multiply, quantise.

    The output has one scale, so each channel is divided by its own reach, by way of its weights' scale.
    """
    weights = {weight.name: weight for weight in graph.initializer}
    nodes = Nodes(graph, "quantised")
    matrices = {node.output[0]: node for node in nodes.original if node.op_type == "DequantizeLinear"}

    def rounded(value: str, step: float, zero: int) -> str:
        grid = nodes.constant(step), nodes.constant(zero, np.uint8)
        return nodes.add("DequantizeLinear", nodes.add("QuantizeLinear", value, *grid), *grid)

    for node in nodes.original:
        if not (seen := ranges.get(node.output[0])):
            nodes.keep(node)
            continue
        step = (seen.high - seen.low) / _LEVELS or 1.0
        reach = _HEADROOM * seen.peaks.clip(min=np.quantile(seen.peaks, _QUIET_SHARE) or 1.0)
        values, scales, zeros = matrices[node.input[1]].input
        narrowed = nodes.constant(numpy_helper.to_array(weights[scales], str(folder)) / reach)
        matrix = nodes.add("DequantizeLinear", values, narrowed, zeros, axis=1)
        product = nodes.add("MatMul", rounded(node.input[0], step, round(-seen.low / step)), matrix)
        nodes.add("Mul", rounded(product, 1 / 127, 128), nodes.constant(reach), to_name=node.output[0])
