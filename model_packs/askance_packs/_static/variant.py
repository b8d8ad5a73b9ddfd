"""Turns a built int8 model into its static variant, in place. The weights stay as they are."""

import copy
from pathlib import Path

import onnx

from askance._errors import InputError
from askance._files import sha256_of
from askance._models.encoder import Encoder
from askance._models.manifest import GRAPH, PROBES, Model, Role, Static, files_of, graphs_of
from askance._models.probes import probe_inputs
from askance_packs._static.ranges import examples, measure, quantise
from askance_packs._static.unfuse import unfuse

_SHORTER_LENGTHS = (64, 128, 256)


def make_static(role: Role, model: Model, folder: Path) -> Model:
    network = onnx.load(folder / GRAPH, load_external_data=False)
    products = unfuse(network.graph)
    _drop_unused(network)
    if foreign := sorted(
        {node.op_type for node in network.graph.node if node.domain or node.op_type == "If"}
    ):
        raise InputError(
            f"{model.card.source} has no static variant, as it uses the operator {foreign[0]}.\n"
            "Choose a model of the BERT, DistilBERT or RoBERTa kind."
        )
    encoder = Encoder(folder, model.card)
    texts = examples(encoder, in_pairs=role not in ("embed", "extract"))
    quantise(network.graph, measure(network, products, texts, folder), folder)
    _drop_unused(network)

    limit = model.card.token_limit
    probed = max(len(inputs["input_ids"]) for inputs, _ in probe_inputs(encoder, folder / PROBES))
    shorter = (length for length in _SHORTER_LENGTHS if probed <= length < limit)  # each must hold the probes
    static = Static((*shorter, limit), model.fingerprint)
    for length, name in graphs_of(static).items():
        (folder / name).write_bytes(_with_length(network, length).SerializeToString())
    files = dict.fromkeys((*model.files, *files_of(role, static)))
    return Model(model.card, {name: sha256_of(folder / name) for name in files}, static)


def _drop_unused(network: onnx.ModelProto) -> None:
    graph = network.graph
    used, kept = {output.name for output in graph.output}, []
    for node in reversed(graph.node):
        if used.intersection(node.output):
            used.update(node.input)
            kept.append(node)
    weights = [weight for weight in graph.initializer if weight.name in used]
    domains = [each for each in network.opset_import if not each.domain]
    for field, values in (
        (graph.node, kept[::-1]),
        (graph.initializer, weights),
        (network.opset_import, domains),
    ):
        del field[:]
        field.extend(values)


def _with_length(network: onnx.ModelProto, length: int) -> onnx.ModelProto:
    """Every input and output has a batch axis first. Any other open axis runs over the tokens."""
    fixed = copy.deepcopy(network)
    for value in (*fixed.graph.input, *fixed.graph.output):
        for axis, size in enumerate(value.type.tensor_type.shape.dim):
            if not size.dim_value:
                size.dim_value = length if axis else 1
    return fixed
