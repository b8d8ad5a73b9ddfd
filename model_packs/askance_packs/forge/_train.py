"""From labelled pairs of texts to the blueprint of a trained model."""

import copy
import io
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
import torch
from safetensors.numpy import save

from askance._errors import InputError
from askance._files import sha256_of
from askance._models.manifest import PROBES, TOKENIZER, ModelCard, TrainedRole, write_json
from askance._models.probes import Probe
from askance._values import Listener, Progress
from askance_packs._adapter import DOWN, UP
from askance_packs._blueprint import ADAPTER, BLUEPRINT, Blueprint
from askance_packs._vocabulary import without_vocabulary
from askance_packs.forge._card import CARD, Figures, card_text
from askance_packs.forge._draft import drafting, load, token_limit
from askance_packs.forge._examples import Example, read_examples
from askance_packs.forge._graphs import OPSET, fused_graph, write_graphs
from askance_packs.forge._heads import FirstTokenHead, MapHead
from askance_packs.forge._lora import Adapted, Settings, train
from askance_packs.forge._outliers import find_outliers
from askance_packs.forge._samples import NEAR_MISS, OUTLIER_PAIRS, PROBE_PAIRS
from askance_packs.forge._source import Source
from askance_packs.forge._strip import identity_of, tensors_by_value

_HELD_OUT_SHARE = 0.05
_LONGEST_EXAMPLE = 160  # tokens; the rest of a longer pair is not learnt from
_HEAD_INPUTS = ["last_hidden_state", "input_ids", "attention_mask"]


def train_blueprint(
    file: Path,
    role: TrainedRole,
    target: Path,
    base: str,
    revision: str | None,
    settings: Settings,
    listener: Listener,
) -> Figures:
    trained_on, held_out = _split(read_examples(file), settings.seed)
    with drafting(target) as draft:
        source = Source.locate(base, revision)
        files = source.pinned_files()
        torch.manual_seed(settings.seed)
        classifier, tokenizer, _ = load(source, "AutoModelForSequenceClassification", num_labels=1)
        # Before training, so that a model which cannot be exported is refused at once.
        encoder_graph = _encoder_graph(classifier.base_model, draft.with_name("export"))
        network = Adapted(classifier.base_model, _head(role, classifier, tokenizer), settings.rank)
        limit = token_limit(classifier, None)
        longest = min(limit, _LONGEST_EXAMPLE)
        train(
            network,
            [tokenizer(pair.a, pair.b, truncation=True, max_length=longest) for pair in trained_on],
            [pair.label for pair in trained_on],
            lambda batch: tokenizer.pad(batch, return_tensors="pt"),
            settings,
            lambda done, total: listener(Progress(task="Training", done=done, total=total)),
        )

        def logit(first: str, second: str) -> float:
            with torch.no_grad():
                return float(
                    network(tokenizer(first, second, truncation=True, max_length=limit, return_tensors="pt"))
                )

        (draft / ADAPTER).write_bytes(save(_adapter_tensors(network, source.checkpoint())))
        card = ModelCard(
            source=source.name, revision=source.revision, licence=source.licence(), token_limit=limit
        )
        blueprint = Blueprint(role=role, card=card, files=files, adapter=sha256_of(draft / ADAPTER))
        write_json(draft / BLUEPRINT, blueprint)
        write_json(draft / TOKENIZER, without_vocabulary(tokenizer.backend_tokenizer.to_str()))
        probes = [Probe(list(pair), [round(logit(*pair), 4)]) for pair in (*PROBE_PAIRS, NEAR_MISS)]
        (draft / PROBES).write_bytes(msgspec.json.encode(probes) + b"\n")
        outliers = find_outliers(
            encoder_graph, [tokenizer(*pair, return_tensors="np") for pair in OUTLIER_PAIRS]
        )
        head_graph = _head_graph(network, tokenizer)
        write_graphs(encoder_graph, outliers, [source.checkpoint(), draft / ADAPTER], draft, head_graph)
        scored = [(pair, logit(pair.a, pair.b)) for pair in held_out]
        (draft / CARD).write_text(card_text(blueprint, file, settings, trained_on, scored), encoding="utf-8")
    return Figures.of(scored)


def _split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Pairs that share their second text stay together, as one is often an edit of another."""
    counts = Counter(example.b for example in examples)
    drawn = random.Random(seed).sample(sorted(counts), int(_HELD_OUT_SHARE * len(counts)))
    # A text that many pairs have, such as an empty history, must be learnt from.
    held = {text for text in drawn if counts[text] <= _HELD_OUT_SHARE * len(examples)}
    return [pair for pair in examples if pair.b not in held], [pair for pair in examples if pair.b in held]


def _head(role: TrainedRole, classifier: Any, tokenizer: Any) -> Any:
    if role == "verify":
        return MapHead(classifier.config.hidden_size, tokenizer.sep_token_id)
    try:
        return FirstTokenHead(classifier)
    except ValueError as error:
        raise InputError(
            f"Cannot put a head on a {classifier.config.model_type} model.\nChoose a BERT-family one."
        ) from error


def _encoder_graph(encoder: Any, folder: Path) -> onnx.ModelProto:
    bare = copy.deepcopy(encoder)  # the exporter patches what it is given
    bare.pooler = None
    return fused_graph(bare, "feature-extraction", folder)


def _head_graph(network: Adapted, tokenizer: Any) -> onnx.ModelProto:
    batch = tokenizer(*NEAR_MISS, return_tensors="pt")
    example = (network.states(batch), batch["input_ids"], batch["attention_mask"])
    torch.onnx.export(
        network.head,
        example,
        exported := io.BytesIO(),
        input_names=_HEAD_INPUTS,
        output_names=["logits"],
        dynamic_axes={name: {1: "tokens"} for name in _HEAD_INPUTS},
        opset_version=OPSET,
        dynamo=False,
    )
    head = onnx.compose.add_prefix(onnx.load_from_string(exported.getvalue()), "head/", rename_inputs=False)
    for node in head.graph.node:
        node.ClearField("doc_string")  # a stack trace, with the exporting machine's paths
    return head


def _adapter_tensors(network: Adapted, checkpoint: Path) -> dict[str, np.ndarray]:
    """Under the checkpoint's own names, and without what the checkpoint already has."""
    known = tensors_by_value(checkpoint)
    tensors: dict[str, np.ndarray] = {}
    for weight, up, down in network.updates():
        name, _ = known[identity_of(weight.detach().numpy())]
        tensors |= {name + UP: up.detach().half().numpy(), name + DOWN: down.detach().half().numpy()}
    head = {f"head.{name}": value.numpy() for name, value in network.head.state_dict().items()}
    return tensors | {name: value for name, value in head.items() if identity_of(value) not in known}
