"""From a torch network to the weightless graphs of a blueprint."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import onnx
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from optimum.exporters.onnx import onnx_export_from_model

from askance._errors import InputError
from askance._models.manifest import Precision
from askance_packs._blueprint import graph_file, slots_file
from askance_packs.forge._outliers import Outliers
from askance_packs.forge._quantise import quantise_nodes
from askance_packs.forge._strip import Origin, strip_weights, trace_weights

OPSET = 17

_PRECISIONS: tuple[Precision, ...] = ("fp32", "int8")


def fused_graph(network: Any, task: str, folder: Path) -> onnx.ModelProto:
    config, exported = network.config, folder / "model.onnx"
    try:
        onnx_export_from_model(network, folder, task=task, opset=OPSET, do_validation=False)
        # onnxruntime cannot fuse DeBERTa's attention, and runs out of memory in trying.
        model = _unshared(exported) if "deberta" in config.model_type else _fused(exported, config)
    except (ValueError, KeyError, AttributeError, OSError) as error:
        raise InputError(f"Cannot export a {config.model_type} model.\nChoose a BERT-family one.") from error
    del model.graph.value_info[:]
    onnx.helper.strip_doc_string(model)  # stack traces, with the exporting machine's paths
    return model


def _fused(exported: Path, config: Any) -> onnx.ModelProto:
    options = FusionOptions("bert")
    options.enable_embed_layer_norm = False  # the fused operator cannot take a scale for each word
    heads, width = config.num_attention_heads, config.hidden_size
    fused = optimize_model(str(exported), "bert", heads, width, options, opt_level=0)
    fused.topological_sort(is_deterministic=True)
    model: onnx.ModelProto = fused.model
    return model


def _unshared(exported: Path) -> onnx.ModelProto:
    """A weight that serves twice gets a copy for each use, since each is quantised to suit its input."""
    model = onnx.load(exported)
    weights = {weight.name: weight for weight in model.graph.initializer}
    for node in list(model.graph.node):
        if node.op_type == "Identity" and node.input[0] in weights:
            model.graph.initializer.append(weights[node.input[0]])
            model.graph.initializer[-1].name = node.output[0]
            model.graph.node.remove(node)
    return model


def is_fused(model: onnx.ModelProto, network: Any) -> bool:
    layers: int = network.config.num_hidden_layers
    return sum(node.op_type == "Attention" for node in model.graph.node) == layers


def write_graphs(
    fused: onnx.ModelProto,
    outliers: dict[str, Outliers],
    weight_files: Sequence[Path],
    folder: Path,
    head: onnx.ModelProto | None = None,
    *,
    is_adapted: bool = False,
) -> None:
    """A `head` is put on top unquantised. Its inputs are new, or named as those or outputs of `fused`."""
    origins = trace_weights(
        [*fused.graph.initializer, *(head.graph.initializer if head else ())], weight_files
    )
    write_traced(fused, outliers, origins, folder, head, is_adapted=is_adapted)


def write_traced(
    fused: onnx.ModelProto,
    outliers: dict[str, Outliers],
    origins: Mapping[str, Origin],
    folder: Path,
    head: onnx.ModelProto | None = None,
    *,
    is_adapted: bool,
) -> None:
    provided = {value.name for value in (*fused.graph.input, *fused.graph.output)}
    for precision in _PRECISIONS:
        model = copy.deepcopy(fused)
        quantised = (
            quantise_nodes(model.graph, outliers, is_adapted=is_adapted) if precision == "int8" else {}
        )
        if head:
            model.graph.input.extend(value for value in head.graph.input if value.name not in provided)
            model.graph.node.extend(head.graph.node)
            model.graph.initializer.extend(head.graph.initializer)
            del model.graph.output[:]
            model.graph.output.extend(head.graph.output)
        slots = strip_weights(model.graph, origins, quantised)
        graph_file(folder, precision).write_bytes(model.SerializeToString())
        slots_file(folder, precision).write_bytes(msgspec.json.Encoder().encode_lines(slots))
