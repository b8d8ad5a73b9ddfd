"""What training any role shares: the base model, and how it is written out with its adapter and head."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
import torch
from safetensors.numpy import save
from torch import Tensor, nn

from askance._errors import InputError
from askance._files import sha256_of
from askance._models.manifest import PROBES, TOKENIZER, ModelCard, TrainedRole, write_json
from askance._models.probes import Probe, signature
from askance_packs._adapter import DOWN, UP
from askance_packs._blueprint import ADAPTER, BLUEPRINT, Blueprint
from askance_packs._vocabulary import without_vocabulary
from askance_packs.forge._draft import load, token_limit
from askance_packs.forge._graphs import OPSET, fused_graph, write_graphs
from askance_packs.forge._lora import Adapted, Settings
from askance_packs.forge._outliers import find_outliers
from askance_packs.forge._samples import OUTLIER_PAIRS
from askance_packs.forge._source import Source
from askance_packs.forge._strip import identity_of, tensors_by_value

HEAD = "head/"  # before the names in a head's graph


class Base:
    """The encoder is exported before any training, so that one which cannot be is refused at once."""

    def __init__(self, model: str, revision: str | None, draft: Path, settings: Settings) -> None:
        self.source = Source.locate(model, revision)
        self._files = self.source.pinned_files()
        self._draft = draft
        torch.manual_seed(settings.seed)
        depth = {"num_hidden_layers": settings.layers} if settings.layers else {}
        self.classifier, self.tokenizer, missing = load(
            self.source, "AutoModelForSequenceClassification", to_train=True, num_labels=1, **depth
        )
        if depth and any(".layer." in name for name in missing):
            raise InputError(
                f"{model} has fewer than {settings.layers} layers.\nLower --layers, or leave it out."
            )
        self.token_limit = token_limit(self.classifier, None)
        bare = load(self.source, "AutoModel", to_train=False, **depth)[0]
        bare.pooler = None
        self._graph = fused_graph(bare, "feature-extraction", draft.with_name("export"))
        self._known = tensors_by_value(self.source.checkpoint())

    def name_of(self, weight: Tensor) -> str:
        """What the checkpoint calls a weight that has not been changed."""
        return self._known[identity_of(weight.detach().numpy())][0]

    def write(
        self,
        role: TrainedRole,
        network: Adapted,
        head: onnx.ModelProto,
        probes: Sequence[Probe],
        replaced: Mapping[str, Tensor] | None = None,
    ) -> Blueprint:
        """`replaced` are the encoder's weights that were trained whole, by their names in the checkpoint."""
        source, draft = self.source, self._draft
        whole = {name: weight.detach().numpy() for name, weight in (replaced or {}).items()}
        (draft / ADAPTER).write_bytes(save(self._adapter_tensors(network) | whole))
        card = ModelCard(
            source=source.name,
            revision=source.revision,
            licence=source.licence(),
            token_limit=self.token_limit,
        )
        blueprint = Blueprint(role=role, card=card, files=self._files, adapter=sha256_of(draft / ADAPTER))
        write_json(draft / BLUEPRINT, blueprint)
        write_json(draft / TOKENIZER, without_vocabulary(self.tokenizer.backend_tokenizer.to_str()))
        (draft / PROBES).write_bytes(msgspec.json.encode(probes) + b"\n")
        samples = [self.tokenizer(*pair, return_tensors="np") for pair in OUTLIER_PAIRS]
        head = onnx.compose.add_prefix(head, HEAD, rename_inputs=False)
        weight_files = [source.checkpoint(), draft / ADAPTER]
        write_graphs(
            self._graph, find_outliers(self._graph, samples), weight_files, draft, head, is_adapted=True
        )
        return blueprint

    def _adapter_tensors(self, network: Adapted) -> dict[str, np.ndarray]:
        """Under the checkpoint's own names, and without what the checkpoint already has."""
        tensors: dict[str, np.ndarray] = {}
        for weight, up, down in network.updates():
            name = self.name_of(weight)
            tensors |= {name + UP: up.detach().half().numpy(), name + DOWN: down.detach().half().numpy()}
        head = {f"head.{name}": value.numpy() for name, value in network.head.state_dict().items()}
        return tensors | {
            name: value for name, value in head.items() if identity_of(value) not in self._known
        }


def probe_of(texts: Sequence[str], outputs: Sequence[Tensor]) -> Probe:
    """`outputs` are for a batch of one."""
    return Probe(
        list(texts), [round(float(value), 4) for value in signature([o[0].numpy() for o in outputs])]
    )


def graph_with_units(head: Any) -> onnx.ModelProto:
    """Of a head that has logits for the whole passage, and one for each token."""
    states = torch.zeros(1, 8, head.tokens[0].in_features)
    axes = {"last_hidden_state": {1: "tokens"}, "token_logits": {1: "tokens"}}
    return graph_of(head, {"last_hidden_state": states}, ["logits", "token_logits"], axes)


def graph_of(
    head: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], axes: Mapping[str, dict[int, str]]
) -> onnx.ModelProto:
    """`inputs` are an example, and `axes` name those of their axes that vary in length."""
    torch.onnx.export(
        head,
        tuple(inputs.values()),
        exported := io.BytesIO(),
        input_names=list(inputs),
        output_names=outputs,
        dynamic_axes=axes,
        opset_version=OPSET,
        dynamo=False,
    )
    model = onnx.load_from_string(exported.getvalue())
    for node in model.graph.node:
        node.ClearField("doc_string")  # a stack trace, with the exporting machine's paths
    return model
