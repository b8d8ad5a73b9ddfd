"""From a BERT-family checkpoint to a blueprint."""

import copy
import logging
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import onnx
import torch
import transformers
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model
from optimum.exporters.onnx import onnx_export_from_model

from askance._errors import InputError
from askance._models.manifest import PROBES, TOKENIZER, ModelCard, Precision, Role, write_json
from askance._models.probes import Probe, signature
from askance_packs._blueprint import BLUEPRINT, CHECKPOINT, Blueprint, graph_file, slots_file
from askance_packs._vocabulary import without_vocabulary
from askance_packs.forge._outliers import Outliers, find_outliers
from askance_packs.forge._quantise import quantise_nodes
from askance_packs.forge._source import Source
from askance_packs.forge._strip import strip_weights, trace_weights

_TASKS: dict[Role, tuple[str, str]] = {
    "embed": ("AutoModel", "feature-extraction"),
    "rerank": ("AutoModelForSequenceClassification", "text-classification"),
    "read": ("AutoModelForQuestionAnswering", "question-answering"),
}
_PRECISIONS: tuple[Precision, ...] = ("fp32", "int8")
_OPSET = 17
_LONGEST_INPUT = 512
_LONGEST_READING = 384  # readers are fine-tuned at this length, and miss answers that lie beyond it
# Short, since they run at every load; relevant and not, so that a reranker's scores spread.
_PROBE_PAIRS = (
    ("When was the bridge opened?", "The bridge over the estuary opened in 1966, after five years of work."),
    ("What does fault F-12 mean?", "Fault F-12 means that the coolant is above 95 °C."),
    ("Who signs the contract?", "Knead the dough, cover it and let it rise overnight."),
)
# Outlier channels belong to the model more than to the text, so a few texts find them.
_OUTLIER_PAIRS = (
    (
        "How long must the records be kept?",
        "Section 4.2: the supplier shall keep all records for seven years, "
        "unless the buyer agrees otherwise.",
    ),
    (
        "who first reached the summit",
        "After two failed attempts (in 1921 and 1924), a Swiss party reached the summit. "
        "It took them 19 days!",
    ),
    ("Why do leaves look green?", "Chlorophyll absorbs red and blue light; most green light is reflected."),
    ("What does the valve cost?", "Part: V-310; Colour: black; Weight: 0.4 kg"),
)


def export_blueprint(
    model: str, role: Role, target: Path, *, revision: str | None, query_prefix: str, passage_prefix: str
) -> bool:
    """Says whether the attention of every layer was fused. A model works without, but more slowly."""
    if target.exists() and not (target / BLUEPRINT).exists() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} exists and is not a blueprint.\nName a new folder.")
    with _quietly(), tempfile.TemporaryDirectory() as scratch:
        source = Source.locate(model, revision)
        files = source.pinned_files()
        network, tokenizer = _load(source, role)
        card = ModelCard(
            source=source.name,
            revision=source.revision,
            licence=source.licence(),
            token_limit=_token_limit(source, role, network),
            pooling=source.pooling() if role == "embed" else None,
            query_prefix=query_prefix,
            passage_prefix=passage_prefix,
        )
        draft = Path(scratch, "blueprint")
        draft.mkdir()
        write_json(draft / BLUEPRINT, Blueprint(role=role, card=card, files=files))
        write_json(draft / TOKENIZER, without_vocabulary(tokenizer.backend_tokenizer.to_str()))
        (draft / PROBES).write_bytes(msgspec.json.encode(_probes(network, tokenizer, role)) + b"\n")
        fused = _fused_graph(network, role, Path(scratch, "export"))
        examples = [tokenizer(*_texts(pair, role), return_tensors="np") for pair in _OUTLIER_PAIRS]
        _write_graphs(fused, find_outliers(fused, examples), source, draft)
        shutil.copytree(draft, target, dirs_exist_ok=True)
    layers: int = network.config.num_hidden_layers
    return sum(node.op_type == "Attention" for node in fused.graph.node) == layers


def _load(source: Source, role: Role) -> tuple[Any, Any]:
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source.name, revision=source.revision)
        network, report = getattr(transformers, _TASKS[role][0]).from_pretrained(
            source.name,
            revision=source.revision,
            use_safetensors=True,
            dtype=torch.float32,
            attn_implementation="eager",  # the form that onnxruntime knows how to fuse
            output_loading_info=True,
        )
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Cannot load {source.name}: {cause}\nChoose a BERT-family model.") from error
    # An embedder's pooler is never run. Any other missing weight would be left random.
    missing = [key for key in report["missing_keys"] if role != "embed" or not key.startswith("pooler.")]
    if missing or (role == "rerank" and network.config.num_labels != 1):
        raise InputError(f"{source.name} has no head to {role} with.\nChoose a model trained for that role.")
    return network.eval(), tokenizer


def _token_limit(source: Source, role: Role, network: Any) -> int:
    # RoBERTa counts positions from just past its padding index.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", -1)
    positions: int = getattr(network.config, "max_position_embeddings", _LONGEST_INPUT) - padding - 1
    stated = (
        source.embedding_token_limit() if role == "embed" else _LONGEST_READING if role == "read" else None
    )
    return min(positions, stated or _LONGEST_INPUT, _LONGEST_INPUT)


def _texts(pair: tuple[str, str], role: Role) -> list[str]:
    return list(pair[1:] if role == "embed" else pair)


def _probes(network: Any, tokenizer: Any, role: Role) -> list[Probe]:
    """The reference comes from torch and its own tokenizer, so it also checks the fusion and ours."""
    probes = []
    for pair in _PROBE_PAIRS:
        texts = _texts(pair, role)
        with torch.no_grad():
            outputs = network(**tokenizer(*texts, return_tensors="pt")).to_tuple()
        expected = signature([output[0].numpy() for output in outputs[: 2 if role == "read" else 1]])
        probes.append(Probe(texts, [float(f"{value:.5g}") for value in expected]))
    return probes


def _fused_graph(network: Any, role: Role, folder: Path) -> onnx.ModelProto:
    config = network.config
    options = FusionOptions("bert")
    options.enable_embed_layer_norm = False  # the fused operator cannot take a scale for each word
    try:
        onnx_export_from_model(network, folder, task=_TASKS[role][1], opset=_OPSET, do_validation=False)
        heads, width = config.num_attention_heads, config.hidden_size
        fused = optimize_model(str(folder / "model.onnx"), "bert", heads, width, options, opt_level=0)
    except (ValueError, KeyError, AttributeError, OSError) as error:
        raise InputError(f"Cannot export a {config.model_type} model.\nChoose a BERT-family one.") from error
    fused.topological_sort(is_deterministic=True)
    model: onnx.ModelProto = fused.model
    del model.graph.value_info[:]
    for node in model.graph.node:
        node.ClearField("doc_string")  # a stack trace, with the exporting machine's paths
    return model


def _write_graphs(
    fused: onnx.ModelProto, outliers: dict[str, Outliers], source: Source, folder: Path
) -> None:
    checkpoint = source.file(CHECKPOINT)
    assert checkpoint, "pinned_files has found it"
    origins = trace_weights(fused.graph, checkpoint)
    for precision in _PRECISIONS:
        model = copy.deepcopy(fused)
        quantised = quantise_nodes(model.graph, outliers) if precision == "int8" else {}
        slots = strip_weights(model.graph, origins, quantised)
        graph_file(folder, precision).write_bytes(model.SerializeToString())
        slots_file(folder, precision).write_bytes(msgspec.json.Encoder().encode_lines(slots))


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporters warn at length about things that the probes check anyway."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
