"""The small networks that turn an encoder's states for a pair of texts into one logit.

Each takes the states, the token ids and the attention mask, and is written in operators that export to ONNX.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

_MASKED = -1e4
# Steps from a cell of the map: along its diagonal, across it, and past a word that one text lacks.
_AROUND = ((0, 0), (-1, -1), (1, 1), (-2, -2), (2, 2), (-1, 1), (1, -1), (-1, -2), (1, 2))
_FROM_RELEVANCE = 0.25  # so that the selector ranks like the reranker before it has learnt anything
_PADDING = 3
_PLACE_FEATURES = 9


class FirstTokenHead(nn.Module):
    """A classifier on the first token. It starts from the base model's own, if that has one."""

    def __init__(self, classifier: Any) -> None:
        super().__init__()
        own = [part for name, part in classifier.named_modules() if "pooler" in name or "classifier" in name]
        self.dense, self.score = (part for part in own if isinstance(part, nn.Linear))
        self.dense.requires_grad_(False)  # so that the adapter need not store it
        self.activation = nn.GELU() if classifier.config.model_type == "electra" else nn.Tanh()

    def forward(self, states: Tensor, *_: Tensor) -> Tensor:
        return self.score(self.activation(self.dense(states[:, 0])))


class EntailmentHead(nn.Module):
    """From the logits of a model of natural language inference to the log-odds of one of its labels."""

    def __init__(self, label: int, labels: int) -> None:
        super().__init__()
        self.label, self.others = label, [each for each in range(labels) if each != label]

    def forward(self, logits: Tensor) -> Tensor:
        return logits[:, [self.label]] - logits[:, self.others].logsumexp(1, keepdim=True)


class SelectorHead(nn.Module):
    """A passage's relevance, from the reranker's own head; whether it answers; and a logit for each token."""

    def __init__(self, classifier: Any, width: int = 128) -> None:
        super().__init__()
        self.relevance = FirstTokenHead(classifier)
        self.answers, self.tokens = _small_network(classifier, width), _small_network(classifier, width)

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        relevance = self.relevance(states)
        answers = _FROM_RELEVANCE * relevance.detach() + self.answers(states[:, 0])
        return torch.cat([relevance, answers], dim=-1), self.tokens(states)[:, :, 0]


class JudgeHead(FirstTokenHead):
    """Whether a passage answers, and a logit for each token."""

    def __init__(self, classifier: Any, width: int = 128) -> None:
        super().__init__(classifier)
        self.tokens = _small_network(classifier, width)

    def forward(self, states: Tensor, *_: Tensor) -> tuple[Tensor, Tensor]:
        return super().forward(states), self.tokens(states)[:, :, 0]


def _small_network(classifier: Any, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(classifier.config.hidden_size, width), nn.GELU(), nn.Linear(width, 1))


class MapHead(nn.Module):
    """A Transformer over the similarity map of two texts, with one row of the map for each token.

    MaxSim keeps only the peak of each row. Here a row also says where its peak lies, what surrounds
    it and what sort of word it is, since names may trade places around "and" but not around "sued".
    """

    def __init__(self, states_width: int, separator: int, width: int = 64) -> None:
        super().__init__()
        self.separator = separator
        features = 2 * len(_AROUND) + _PLACE_FEATURES
        self.row = nn.Sequential(nn.Linear(features, width), nn.GELU(), nn.Linear(width, width))
        self.word = nn.Sequential(nn.Dropout(0.1), nn.Linear(states_width, width // 2))
        self.word_pair = nn.Linear(width, width)
        self.partner = nn.Linear(width, width)
        self.first, self.second = _Layer(width), _Layer(width)
        self.norm = nn.LayerNorm(width)
        self.score = nn.Linear(2 * width, 1)

    def forward(self, states: Tensor, ids: Tensor, mask: Tensor) -> Tensor:
        real = mask.float()
        is_separator = (ids == self.separator).float()
        second = (is_separator.cumsum(1) - is_separator).clamp(max=1) * real
        first = real - second
        across = first[:, :, None] * second[:, None] + second[:, :, None] * first[:, None]

        units = functional.normalize(states - _mean(states, real)[:, None], dim=-1)
        same_token = (ids[:, :, None] == ids[:, None]).float()
        maps = torch.stack([units @ units.transpose(1, 2), same_token], dim=1) * across[:, None]
        around = _shifted(maps)
        # Each token's partner in the other text. Of two equal words, the one whose neighbours match too.
        match = (10 * maps.sum(1) + 2 * (around[1] + around[2]).sum(1) + _MASKED * (1 - across)).softmax(-1)
        likeness = torch.cat([2 * (shifted * match[:, None]).sum(-1) - 1 for shifted in around], dim=1)
        rows = torch.cat([likeness, _places(match, first, second)], dim=1).transpose(1, 2)

        words = self.word(units * math.sqrt(self.word[1].in_features))
        tokens = self.row(rows) + self.word_pair(torch.cat([words, words - match @ words], dim=-1)) / 2
        tokens = self.first(tokens, real)
        tokens = self.norm(self.second(tokens + self.partner(match @ tokens), real))
        peaks = (tokens + _MASKED * (1 - real[:, :, None])).amax(1)
        return self.score(torch.cat([_mean(tokens, real), peaks], dim=-1))


def _mean(tokens: Tensor, real: Tensor) -> Tensor:
    return (tokens * real[:, :, None]).sum(1) / real.sum(1, keepdim=True)


def _shifted(maps: Tensor) -> list[Tensor]:
    padded = functional.pad(maps, [_PADDING] * 4)
    return [
        padded[:, :, _PADDING + down : down - _PADDING, _PADDING + right : right - _PADDING]
        for down, right in _AROUND
    ]


def _places(match: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """How far each token has moved, whether its neighbours moved with it, and how many chose it."""
    place = _progress(first) + _progress(second)
    moved = 3 * ((match * place[:, None]).sum(-1) - place)
    target = (match * (first + second).cumsum(1)[:, None]).sum(-1)
    jumps = [
        target - functional.pad(target, (1, 0))[:, :-1] - 1,
        functional.pad(target, (0, 1))[:, 1:] - target - 1,
    ]
    breaks = [torch.tanh(value) for jump in jumps for value in (jump / 3, jump.abs())]
    chosen = (match * (first + second)[:, :, None]).sum(1).clamp(max=3) - 1
    return torch.stack([place, second, moved, moved.abs(), *breaks, chosen], dim=1)


def _progress(side: Tensor) -> Tensor:
    """How far through its own text each token is, up to 1."""
    return side * side.cumsum(1) / side.sum(1, keepdim=True)


class _Layer(nn.Module):
    """A convolution for word order, then attention. torch's own layer exports with a fixed length."""

    def __init__(self, width: int, heads: int = 4) -> None:
        super().__init__()
        self.heads = heads
        self.neighbours = nn.Conv1d(width, width, kernel_size=3, padding=1)
        self.attend = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )
        self._head_width = width // heads

    def forward(self, tokens: Tensor, real: Tensor) -> Tensor:
        near = self.neighbours((tokens * real[:, :, None]).transpose(1, 2))
        tokens = tokens + functional.gelu(near).transpose(1, 2)
        parts = self.attend(tokens).reshape(tokens.shape[0], -1, 3 * self.heads, self._head_width)
        queries, keys, values = parts.transpose(1, 2).chunk(3, dim=1)
        scores = queries @ keys.transpose(2, 3) / math.sqrt(self._head_width)
        attended = (scores + _MASKED * (1 - real[:, None, None])).softmax(-1) @ values
        tokens = tokens + self.merge(attended.transpose(1, 2).flatten(2))
        return tokens + self.feed(tokens)
