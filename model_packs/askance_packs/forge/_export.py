"""From a BERT-family checkpoint to a blueprint."""

from pathlib import Path
from typing import Any

import msgspec
import onnx
import torch

from askance._errors import InputError
from askance._models.manifest import PROBES, TOKENIZER, BaseRole, ModelCard, write_json
from askance._models.probes import Probe, signature
from askance_packs._blueprint import BLUEPRINT, Blueprint
from askance_packs._vocabulary import without_vocabulary
from askance_packs.forge._base import graph_of
from askance_packs.forge._draft import drafting, load, token_limit
from askance_packs.forge._graphs import fused_graph, is_fused, write_graphs
from askance_packs.forge._heads import EntailmentHead
from askance_packs.forge._outliers import find_outliers
from askance_packs.forge._samples import ENTAILED, OUTLIER_PAIRS, PROBE_PAIRS
from askance_packs.forge._source import Source

_TASKS: dict[BaseRole, tuple[str, str]] = {
    "embed": ("AutoModel", "feature-extraction"),
    "rerank": ("AutoModelForSequenceClassification", "text-classification"),
    "read": ("AutoModelForQuestionAnswering", "question-answering"),
    "entail": ("AutoModelForSequenceClassification", "text-classification"),
}
_LONGEST_READING = 384  # readers are fine-tuned at this length, and miss answers that lie beyond it


def export_blueprint(
    model: str, role: BaseRole, target: Path, *, revision: str | None, query_prefix: str, passage_prefix: str
) -> bool:
    """Says whether the attention of every layer was fused. A model works without, but more slowly."""
    with drafting(target) as draft:
        source = Source.locate(model, revision)
        files = source.pinned_files()
        network, tokenizer = _load(source, role)
        limit = (
            source.embedding_token_limit()
            if role == "embed"
            else _LONGEST_READING
            if role == "read"
            else None
        )
        card = ModelCard(
            source=source.name,
            revision=source.revision,
            licence=source.licence(),
            token_limit=token_limit(network, limit),
            pooling=source.pooling() if role == "embed" else None,
            query_prefix=query_prefix,
            passage_prefix=passage_prefix,
        )
        write_json(draft / BLUEPRINT, Blueprint(role=role, card=card, files=files))
        write_json(draft / TOKENIZER, without_vocabulary(tokenizer.backend_tokenizer.to_str()))
        (draft / PROBES).write_bytes(msgspec.json.encode(_probes(network, tokenizer, role)) + b"\n")
        fused = fused_graph(network, _TASKS[role][1], draft.with_name("export"))
        examples = [tokenizer(*_texts(pair, role), return_tensors="np") for pair in OUTLIER_PAIRS]
        head = _entailment_graph(network) if role == "entail" else None
        write_graphs(fused, find_outliers(fused, examples), [source.checkpoint()], draft, head)
    return is_fused(fused, network)


def _load(source: Source, role: BaseRole) -> tuple[Any, Any]:
    network, tokenizer, missing = load(source, _TASKS[role][0])
    # An embedder's pooler is never run. Any other missing weight would be left random.
    missing = [key for key in missing if role != "embed" or not key.startswith("pooler.")]
    has_other_labels = (role == "rerank" and network.config.num_labels != 1) or (
        role == "entail" and _entailment_label(network) is None
    )
    if missing or has_other_labels:
        raise InputError(f"{source.name} has no head to {role} with.\nChoose a model trained for that role.")
    return network, tokenizer


def _entailment_label(network: Any) -> int | None:
    return next((at for at, name in network.config.id2label.items() if name.lower() == "entailment"), None)


def _entailment_head(network: Any) -> EntailmentHead:
    return EntailmentHead(_entailment_label(network) or 0, network.config.num_labels)


def _entailment_graph(network: Any) -> onnx.ModelProto:
    logits = {"logits": torch.zeros(1, network.config.num_labels)}
    head = graph_of(_entailment_head(network), logits, ["entailed"], {})
    return onnx.compose.add_prefix(head, "head/", rename_inputs=False)


def _texts(pair: tuple[str, str], role: BaseRole) -> list[str]:
    return list(pair[1:] if role == "embed" else pair)


def _probes(network: Any, tokenizer: Any, role: BaseRole) -> list[Probe]:
    """The reference comes from torch and its own tokenizer, so it also checks the fusion and ours."""
    probes = []
    for pair in (*PROBE_PAIRS, ENTAILED) if role == "entail" else PROBE_PAIRS:
        texts = _texts(pair, role)
        with torch.no_grad():
            outputs = network(**tokenizer(*texts, return_tensors="pt")).to_tuple()
        outputs = (_entailment_head(network)(outputs[0]),) if role == "entail" else outputs
        expected = signature([output[0].numpy() for output in outputs[: 2 if role == "read" else 1]])
        probes.append(Probe(texts, [float(f"{value:.5g}") for value in expected]))
    return probes
