"""The blueprint of a trained model, in torch again, for pruning or tuning."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from safetensors.numpy import load_file, save

from askance._errors import InputError
from askance._files import sha256_of
from askance._models.manifest import PROBES, write_json
from askance._models.probes import Probe
from askance_packs._adapter import DOWN, ROWS, UP, merged_tensors
from askance_packs._blueprint import ADAPTER, BLUEPRINT, adapter_file, read_blueprint, read_slots
from askance_packs.forge._draft import load
from askance_packs.forge._heads import FirstTokenHead, SelectorHead
from askance_packs.forge._source import Source


class Trained:
    """Its adapter is merged in. `tensors` are those of the adapter, for the caller to change and write."""

    def __init__(self, folder: Path, roles: Sequence[str], purpose: str) -> None:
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
        if not hasattr(network.base_model, "encoder") or "deberta" in network.config.model_type:
            raise InputError(
                f"A {network.config.model_type} model cannot be {purpose}.\nChoose BERT or RoBERTa."
            )
        self.slots = read_slots(folder, "fp32")
        stored = [name for slot in self.slots for name in slot.tensors]
        del network.base_model.encoder.layer[sum(name.endswith("query.weight") for name in stored) :]
        self.encoder = network.base_model.requires_grad_(False)
        self.head = SelectorHead(network) if self.blueprint.role == "select" else FirstTokenHead(network)
        self.head_width = network.config.hidden_size // network.config.num_attention_heads
        own = (*self.encoder.named_parameters(), *self.head.named_parameters("head"))
        self.names: Mapping[Any, str] = {
            value: name for end, value in own for name in stored if name.endswith(end)
        }
        with merged_tensors(self.source.checkpoint(), adapter) as tensor:
            for value, name in self.names.items():
                value.data = torch.from_numpy(tensor(name))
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

    def _fit_shapes(self) -> None:
        """The layers of a pruned model are narrower than its configuration says."""
        for part in self.encoder.modules():
            if isinstance(part, torch.nn.Linear):
                part.out_features, part.in_features = part.weight.shape
        for heads in (layer.attention.self for layer in self.encoder.encoder.layer):
            heads.all_head_size = heads.query.out_features
            heads.num_attention_heads = heads.all_head_size // self.head_width
