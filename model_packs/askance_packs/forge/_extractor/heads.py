"""The extractor's heads. The tagger sits on the encoder, and the other two are graphs of their own."""

# mypy: allow-subclassing-any

import torch
from torch import Tensor, nn
from torch.nn import functional

from askance._models.claims import KEY_WIDTH, PLACES, Pointer
from askance._models.links import FEATURES, LEVELS
from askance._models.mentions import SHAPES, TYPES

_DROPOUT = 0.15


class Tagger(nn.Module):
    """For each token, logits that it is inside, begins and ends a name, and one for each entity type."""

    def __init__(self, states_width: int, types: int, width: int = 128) -> None:
        super().__init__()
        self.word = nn.Sequential(
            nn.LayerNorm(states_width), nn.Dropout(_DROPOUT), nn.Linear(states_width, width)
        )
        self.shape = nn.Embedding(SHAPES, width)
        self.neighbours = nn.ModuleList(nn.Conv1d(width, width, kernel_size=3, padding=1) for _ in range(2))
        self.score = nn.Sequential(nn.LayerNorm(width), nn.Dropout(_DROPOUT), nn.Linear(width, TYPES + types))
        self.is_working = nn.Linear(width, 1)
        nn.init.normal_(self.shape.weight, std=0.3)

    def forward(self, states: Tensor, shapes: Tensor, mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The tags, the states as the other heads take them, and each token's vote for a working document."""
        tokens, real = (self.word(states) + self.shape(shapes)).transpose(1, 2), mask[:, None].float()
        for convolution in self.neighbours:
            tokens = tokens + functional.gelu(convolution(tokens * real))
        tokens = tokens.transpose(1, 2)
        return self.score(tokens), self.word[0](states), self.is_working(tokens)


class PointerNetwork(nn.Module):
    """For each token, logits for the relation of a tail that begins there and for types, and its pointers.

    A shallow encoder is poor at where a clause ends and what its subject is, which an LSTM makes up for.
    """

    def __init__(self, states_width: int, types: int, relations: int, width: int = 160) -> None:
        super().__init__()
        self.drop = nn.Dropout(_DROPOUT)
        self.word = nn.Linear(states_width, width)
        self.shape = nn.Embedding(SHAPES, width)
        self.layers = nn.ModuleList(nn.LSTM(width, width // 2, bidirectional=True) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        self.feed = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.relation = nn.Linear(width, 1 + relations)
        self.types = nn.Linear(width, 2 * types)
        self.query = nn.Linear(width, len(Pointer) * (KEY_WIDTH + PLACES))
        self.key = nn.Linear(width, len(Pointer) * KEY_WIDTH)
        self.inside = nn.Linear(width, 4)  # of a head, tail, property or condition; this only helps it learn
        nn.init.normal_(self.shape.weight, std=0.3)
        nn.init.constant_(self.relation.bias[1:], -6)

    def read(self, states: Tensor, shapes: Tensor) -> Tensor:
        tokens = self.word(self.drop(states)) + self.shape(shapes)
        for layer in self.layers:
            tokens = tokens + 2 * layer(self.drop(tokens)[:, None])[0][:, 0]
        tokens = self.drop(self.norm(tokens))
        return tokens + self.feed(tokens)

    def outputs(self, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return (
            self.relation(tokens),
            self.types(tokens).reshape(-1, 2, self.types.out_features // 2),
            self.query(tokens).reshape(-1, len(Pointer), KEY_WIDTH + PLACES),
            self.key(tokens).reshape(-1, len(Pointer), KEY_WIDTH) / KEY_WIDTH**0.5,
        )

    def forward(self, states: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return self.outputs(self.read(states, shapes))


class Linker(nn.Module):
    """For each pair of things, a logit that they are related at all, and one for each way they might be."""

    def __init__(self, states_width: int, types: int, relations: int, width: int = 96) -> None:
        super().__init__()
        self.drop = nn.Dropout(_DROPOUT)
        self.thing = nn.Linear(states_width, width)
        self.kind = nn.Linear(types, width)
        self.sides = nn.Linear(width, 4 * width)
        self.word = nn.Linear(states_width, 64)
        self.weight = nn.Linear(64, 64)
        self.between = nn.Linear(64, 2 * width)
        self.features = nn.Embedding(FEATURES * LEVELS, width)
        self.rounds = nn.Sequential(_Round(width), _Round(width))
        self.norm = nn.LayerNorm(width)
        self.score = nn.Linear(width, 1 + relations)
        self.register_buffer("offsets", LEVELS * torch.arange(FEATURES))
        nn.init.normal_(self.features.weight, std=0.15)
        nn.init.normal_(self.kind.weight, std=0.5)
        nn.init.constant_(self.score.bias, -1 - (1 + relations) ** 0.25)  # most pairs have no relation

    def forward(
        self, states: Tensor, tags: Tensor, pooling: Tensor, features: Tensor, between: Tensor
    ) -> tuple[Tensor, Tensor]:
        states = self.drop(states)
        things = self.thing(pooling @ states) + self.kind(pooling @ tags[:, TYPES:].softmax(-1))
        head, tail, head_factor, tail_factor = self.sides(self.drop(things)).chunk(4, dim=-1)
        pairs = head[:, None] + tail[None] + head_factor[:, None] * tail_factor[None]
        pairs = pairs + self.features(features + self.offsets).sum(2)
        # "A owns B" and "B owns A" have the same words between them, so each order reads them its own way.
        forwards, backwards = self.between(self._words_between(states, between)).chunk(2, dim=-1)
        pairs = pairs + torch.where(features[:, :, :1] < LEVELS // 2, forwards, backwards)
        logits = self.score(self.drop(self.norm(self.rounds(pairs))))
        return (logits[:, :, 0] + logits[:, :, 0].T) / 2, logits[:, :, 1:]

    def _words_between(self, states: Tensor, between: Tensor) -> Tensor:
        """A weighted mean for every pair at once, as a difference of running sums."""
        words = self.word(states)
        weights = torch.sigmoid(self.weight(words))
        running = functional.pad(torch.cat([weights * words, weights], dim=-1), (0, 0, 1, 0)).cumsum(0)
        starts, ends = functional.embedding(between, running)
        sums, totals = (ends - starts).chunk(2, dim=-1)
        return sums / (totals + 0.5)


class _Round(nn.Module):
    """A pair hears from its reverse, from its things' other pairs, and from paths through a third thing.

    That is how a town in a county, and the county in a country, put the town in the country.
    """

    def __init__(self, width: int, narrow: int = 32) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.says = nn.Linear(width, 5 * narrow)
        self.path_norm = nn.LayerNorm(narrow)
        self.feed = nn.Sequential(
            nn.Linear(width + 4 * narrow, width), nn.GELU(), nn.Dropout(_DROPOUT), nn.Linear(width, width)
        )

    def forward(self, pairs: Tensor) -> Tensor:
        own = self.norm(pairs)
        reverse, row, column, first, second = self.says(own).chunk(5, dim=-1)
        paths = functional.relu(first).permute(2, 0, 1) @ functional.relu(second).permute(2, 0, 1)
        heard = [
            reverse.transpose(0, 1),
            row - row.amax(1, keepdim=True),
            column - column.amax(0, keepdim=True),
            self.path_norm(torch.log1p(paths).permute(1, 2, 0)),
        ]
        return pairs + self.feed(torch.cat([own, *heard], dim=-1))
