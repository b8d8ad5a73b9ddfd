"""The blueprint of a trained model, in torch again, for pruning or tuning."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
import torch
from onnx import numpy_helper
from safetensors.numpy import load_file, save

from askance._errors import InputError
from askance._files import sha256_of
from askance._models.manifest import PROBES, write_json
from askance._models.probes import Probe
from askance_packs._adapter import DOWN, ROWS, UP, merged_tensors
from askance_packs._blueprint import ADAPTER, BLUEPRINT, adapter_file, graph_file, read_blueprint, read_slots
from askance_packs._weights import joined
from askance_packs.forge._base import HEAD, graph_with_units
from askance_packs.forge._draft import load
from askance_packs.forge._graphs import write_traced
from askance_packs.forge._heads import FirstTokenHead, JudgeHead, SelectorHead
from askance_packs.forge._outliers import find_outliers
from askance_packs.forge._packed import is_of_berts_kind
from askance_packs.forge._samples import OUTLIER_PAIRS
from askance_packs.forge._source import Source
from askance_packs.forge._strip import offset_of, trace_weights


class Trained:
    """Its adapter is merged in. `tensors` are those of the adapter, for the caller to change and write."""

    def __init__(self, folder: Path, roles: Sequence[str], purpose: str, *, with_units: bool = False) -> None:
        self.blueprint = read_blueprint(folder)
        adapter = adapter_file(folder, self.blueprint)
        if not adapter or self.blueprint.role not in roles:
            raise InputError(
                f"{folder} cannot be {purpose}.\n"
                f"Name a blueprint that `askance forge train` wrote, to {' or to '.join(roles)}."
            )
        self.tensors = load_file(adapter)
        self.source = Source(self.blueprint.card.source, self.blueprint.card.revision)
        network, self.tokenizer, _ = load(
            self.source, "AutoModelForSequenceClassification", to_train=True, num_labels=1
        )
        if not is_of_berts_kind(network):
            raise InputError(
                f"A {network.config.model_type} model cannot be {purpose}.\nChoose BERT or RoBERTa."
            )
        self.slots = read_slots(folder, "fp32")
        stored = [name for slot in self.slots for name in slot.tensors]
        del network.base_model.encoder.layer[sum(name.endswith("query.weight") for name in stored) :]
        self.encoder = network.base_model.requires_grad_(False)
        self.had_units = any(name.startswith("head.tokens.") for name in stored)
        of_a_pair = JudgeHead if with_units or self.had_units else FirstTokenHead
        self.head = (SelectorHead if self.blueprint.role == "select" else of_a_pair)(network)
        self.head_width = network.config.hidden_size // network.config.num_attention_heads
        own = (*self.encoder.named_parameters(), *self.head.named_parameters("head"))
        self.names: dict[Any, str] = {
            value: name for end, value in own for name in stored if name.endswith(end)
        }
        with merged_tensors(self.source.checkpoint(), adapter) as tensor:
            for value, name in self.names.items():
                value.data = torch.from_numpy(tensor(name))
        self.names |= {
            value: name for name, value in self.head.named_parameters("head") if value not in self.names
        }
        self._fit_shapes()

    @property
    def is_pruned(self) -> bool:
        return any(name.endswith(ROWS) for name in self.tensors)

    def add(self, name: str, up: torch.Tensor, down: torch.Tensor) -> None:
        """A further update of one weight, beside any that it has."""
        for end, matrix, axis in ((UP, up, 1), (DOWN, down, 0)):
            earlier = [self.tensors[name + end]] if name + end in self.tensors else []
            self.tensors[name + end] = np.concatenate([*earlier, matrix.detach().half().numpy()], axis)

    def write(self, draft: Path, probes: Sequence[Probe]) -> None:
        tensors = {name: np.ascontiguousarray(each) for name, each in self.tensors.items()}
        (draft / ADAPTER).write_bytes(save(tensors))
        write_json(
            draft / BLUEPRINT, msgspec.structs.replace(self.blueprint, adapter=sha256_of(draft / ADAPTER))
        )
        (draft / PROBES).write_bytes(msgspec.json.encode(probes) + b"\n")

    def write_graphs(self, folder: Path, draft: Path) -> None:
        """Those of the folder, made to fit the adapter that the draft now has."""
        model = onnx.load(graph_file(folder, "fp32"), load_external_data=False)
        by_offset = {slot.offset: slot for slot in self.slots}
        weights = {weight.name: weight for weight in model.graph.initializer}
        slots = {name: by_offset[offset_of(each)] for name, each in weights.items() if each.external_data}
        with merged_tensors(self.source.checkpoint(), draft / ADAPTER) as tensor:
            for name, slot in slots.items():
                weights[name].CopyFrom(numpy_helper.from_array(joined(slot, tensor), name))
        for node in (node for node in model.graph.node if node.op_type == "Attention"):
            heads = next(each for each in node.attribute if each.name == "num_heads")
            heads.i = weights[node.input[1]].dims[1] // (3 * self.head_width)
        samples = [self.tokenizer(*pair, return_tensors="np") for pair in OUTLIER_PAIRS]
        origins = {name: (slot.tensors, slot.transposed) for name, slot in slots.items()}
        head = None
        if self.has_new_head:
            for part in (model.graph.node, model.graph.initializer):
                for old in [each for each in part if each.name.startswith(HEAD)]:
                    part.remove(old)
            del model.graph.output[:]
            model.graph.output.add(name="last_hidden_state")
            head = onnx.compose.add_prefix(graph_with_units(self.head), HEAD, rename_inputs=False)
            origins |= trace_weights(head.graph.initializer, [self.source.checkpoint(), draft / ADAPTER])
        write_traced(model, find_outliers(model, samples), origins, draft, head, is_adapted=True)

    @property
    def has_new_head(self) -> bool:
        """A judge that learnt from pairs gets one, if it is to choose units too."""
        return isinstance(self.head, JudgeHead) and not self.had_units

    def _fit_shapes(self) -> None:
        """The layers of a pruned model are narrower than its configuration says."""
        for part in self.encoder.modules():
            if isinstance(part, torch.nn.Linear):
                part.out_features, part.in_features = part.weight.shape
        for heads in (layer.attention.self for layer in self.encoder.encoder.layer):
            heads.all_head_size = heads.query.out_features
            heads.num_attention_heads = heads.all_head_size // self.head_width
