"""Gives each product's activations one scale, from the range that they cover on some texts."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
import onnx

from askance._models.encoder import Encoder
from askance._models.mentions import marks_of
from askance._runtime.session import Inputs, Session
from askance_packs._static.nodes import Nodes

Ranges = dict[str, tuple[float, float]]

_LEVELS = 255


def examples(encoder: Encoder, *, in_pairs: bool) -> Iterator[Inputs]:
    """Each passage, alone or after its question, and last a text that fills the model."""
    pairs = msgspec.toml.decode(Path(__file__).with_name("texts.toml").read_bytes())["pairs"]
    for question, passage in (*pairs, (pairs[0][0], "\n".join(passage for _, passage in pairs))):
        asked, tokens = encoder.question_ids(question) if in_pairs else None, encoder.tokens(passage)
        part = slice(encoder.room(beside=asked))
        marks = {name: values[part] for name, values in marks_of(passage, tokens.offsets).items()}
        yield encoder.inputs(*filter(None, [asked]), tokens.ids[part], marks=marks)[0]


def measure(model: onnx.ModelProto, products: Sequence[str], texts: Iterator[Inputs], folder: Path) -> Ranges:
    """The extremes, not a percentile: in these models the few largest values carry meaning."""
    tapped = copy.deepcopy(model)
    del tapped.graph.output[:]
    taken = {node.output[0]: node.input[0] for node in model.graph.node if node.input}
    tapped.graph.output.extend(onnx.ValueInfoProto(name=taken[product]) for product in products)
    (file := folder / "tapped.onnx").write_bytes(tapped.SerializeToString())  # beside the weights
    session = Session(file)
    file.unlink()
    ends = np.array([[(values.min(), values.max()) for values in session.run(text)] for text in texts])
    lows, highs = ends.min(axis=(0, 2), initial=0), ends.max(axis=(0, 2), initial=0)
    return dict(zip(products, zip(lows.tolist(), highs.tolist(), strict=True), strict=True))


def quantise(graph: onnx.GraphProto, ranges: Ranges) -> None:
    nodes = Nodes(graph, "quantised")
    for node in nodes.original:
        if node.output[0] in ranges:
            low, high = ranges[node.output[0]]
            step = (high - low) / _LEVELS or 1.0
            grid = nodes.constant(step), nodes.constant(round(-low / step), np.uint8)
            node.input[0] = nodes.add(
                "DequantizeLinear", nodes.add("QuantizeLinear", node.input[0], *grid), *grid
            )
        nodes.keep(node)
