"""Trains a low-rank adapter on an encoder, and a head above it."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import peft
import torch
from torch import Tensor, nn

from askance._errors import InputError
from askance._values import Listener, Progress

Encoded = Mapping[str, list[int]]
Batch = Mapping[str, Tensor]
Step = TypeVar("Step")

_BATCHES_SORTED_TOGETHER = 20
_WARM_UP = 0.08


@dataclass(frozen=True, kw_only=True)
class Settings:
    rank: int
    epochs: int
    learning_rate: float
    seed: int
    layers: int | None = None  # of the encoder, from the bottom; None keeps all
    frozen: int = 0  # layers, from the bottom, that get no adapter
    batch: int = 32  # pairs of texts
    bfloat16: bool = False  # for the products of matrices


class Adapted(nn.Module):
    """The encoder is changed in place, and its own weights stay frozen. At rank 0 only the head learns."""

    def __init__(self, encoder: Any, head: nn.Module, rank: int, frozen: int = 0) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(False)
        if rank:
            linear = [name for name, part in encoder.named_modules() if isinstance(part, nn.Linear)]
            targets = [name for name in linear if "pooler" not in name and _layer_of(name) >= frozen]
            if not targets:
                raise InputError(f"With {frozen} layers frozen, none is left to adapt.\nLower --frozen.")
            peft.inject_adapter_in_model(
                peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), encoder
            )
        self.head = head

    @contextmanager
    def in_precision(self, settings: Settings) -> Iterator[None]:
        """Left to itself, torch would round each frozen matrix to 16 bits at every use."""
        parts = set(self.encoder.modules()) - set(self.head.modules()) if settings.bfloat16 else ()
        weights = (part.weight for part in parts if isinstance(part, nn.Linear))
        exact = {weight: weight.data for weight in weights if not weight.requires_grad}
        for weight in exact:
            weight.data = weight.data.bfloat16()
        yield
        for weight, data in exact.items():
            weight.data = data

    def forward(self, batch: Batch, states: Tensor | None = None) -> Tensor:
        states = self.states(batch) if states is None else states
        return self.head(states, batch["input_ids"], batch["attention_mask"])[:, 0]

    def states(self, batch: Batch) -> Tensor:
        return self.encoder(**batch).last_hidden_state

    def updates(self) -> list[tuple[Tensor, Tensor, Tensor]]:
        """Each adapted weight, and the two matrices whose product is added to it."""
        return [
            (
                part.base_layer.weight,
                part.lora_B["default"].weight * part.scaling["default"],
                part.lora_A["default"].weight,
            )
            for part in self.encoder.modules()
            if isinstance(part, peft.tuners.lora.LoraLayer)
        ]


def _layer_of(module: str) -> int:
    return next((int(part) for part in module.split(".") if part.isdigit()), 0)


def train(
    network: Adapted,
    inputs: Sequence[Encoded],
    labels: Sequence[bool],
    pad: Callable[[list[Encoded]], Batch],
    settings: Settings,
    listener: Listener,
) -> None:
    rng = random.Random(settings.seed)
    batches = [batch for _ in range(settings.epochs) for batch in _batches(inputs, settings.batch, rng)]
    remembered: dict[int, Tensor] = {}

    def loss(batch: list[int]) -> Tensor:
        padded = pad([inputs[at] for at in batch])
        logits = network(
            padded, None if settings.rank else _frozen_states(network, batch, padded, remembered)
        )
        wanted = logits.new_tensor([labels[at] for at in batch])
        return nn.functional.binary_cross_entropy_with_logits(logits, wanted)

    network.train().encoder.train(settings.rank > 0 and not settings.frozen)  # its dropout
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    with network.in_precision(settings):
        descend([{"params": trained}], batches, loss, settings, listener)
    network.eval()


def descend(
    groups: Sequence[Mapping[str, Any]],
    batches: Sequence[Step],
    loss: Callable[[Step], Tensor],
    settings: Settings,
    listener: Listener,
) -> None:
    """One step of AdamW for each batch, at a rate that rises quickly and then falls to nothing."""
    optimiser = torch.optim.AdamW(groups, lr=settings.learning_rate)
    trained = [parameter for group in groups for parameter in group["params"]]
    rising = max(1, _WARM_UP * len(batches))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / rising, 1 - step / len(batches))
    )
    for step, batch in enumerate(batches, 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=settings.bfloat16):
            total = loss(batch)
        total.backward()
        nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        listener(Progress(task="Training", done=step, total=len(batches)))


def _frozen_states(
    network: Adapted, batch: list[int], padded: Batch, remembered: dict[int, Tensor]
) -> Tensor:
    """An encoder that does not learn need see each example only once."""
    if batch[0] not in remembered:
        lengths = padded["attention_mask"].sum(1)
        for at, states, length in zip(batch, network.states(padded), lengths, strict=True):
            remembered[at] = states[:length].half()
    return nn.utils.rnn.pad_sequence([remembered[at] for at in batch], batch_first=True).float()


def _batches(inputs: Sequence[Encoded], size: int, rng: random.Random) -> list[list[int]]:
    """Examples of like length share a batch, since padding costs as much as text."""
    order = rng.sample(range(len(inputs)), len(inputs))
    group, batches = size * _BATCHES_SORTED_TOGETHER, []
    for start in range(0, len(order), group):
        alike = sorted(order[start : start + group], key=lambda at: len(inputs[at]["input_ids"]))
        batches += [alike[at : at + size] for at in range(0, len(alike), size)]
    rng.shuffle(batches)
    return batches
