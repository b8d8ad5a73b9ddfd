"""Runs an encoder of BERT's kind over several texts laid end to end, since padding costs as much as text."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_OF_BERTS_KIND = ("bert", "roberta", "xlm-roberta", "electra")
_STEP = 128  # tokens. Each new shape of a 16-bit product is compiled afresh, so there should be few.


def is_of_berts_kind(network: Any) -> bool:
    return network.config.model_type in _OF_BERTS_KIND


def packed_states(encoder: Any, texts: Sequence[Mapping[str, list[int]]]) -> tuple[Tensor, ...]:
    """The last states of each text, as a batch of one."""
    embedded = [encoder.embeddings(**{k: torch.tensor([v]) for k, v in text.items()}) for text in texts]
    states, lengths = torch.cat(embedded, 1), [each.shape[1] for each in embedded]
    lengths.append(_STEP - sum(lengths) % _STEP)
    states = functional.pad(states, (0, 0, 0, lengths[-1]))
    if hasattr(encoder, "embeddings_project"):
        states = encoder.embeddings_project(states)
    for layer in encoder.encoder.layer:
        states = layer.attention.output(_attended(layer.attention.self, states, lengths), states)
        states = layer.output(layer.intermediate(states), states)
    return tuple(states.float().split(lengths, 1)[:-1])


def _attended(heads: Any, states: Tensor, lengths: list[int]) -> Tensor:
    """Each text attends to itself alone. That is quicker in 32 bits, whatever the rest is in."""
    parts = [
        project(states).float().unflatten(2, (heads.num_attention_heads, -1)).split(lengths, 1)
        for project in (heads.query, heads.key, heads.value)
    ]
    with torch.autocast("cpu", enabled=False):
        attended = [
            functional.scaled_dot_product_attention(*(each.transpose(1, 2) for each in text)).transpose(1, 2)
            for text in zip(*parts, strict=True)
        ]
    return torch.cat(attended, 1).flatten(2)
