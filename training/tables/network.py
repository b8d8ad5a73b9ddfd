"""The plan ranker. It scores a plan from its parts, and from the words that it leaves unexplained."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from askance._tables.plans import Operation

_WIDE, _NARROW = 96, 48
_OWN_VECTORS = 1200  # the commonest words also get a vector that is learnt
_WEIGHINGS = 6  # of how much a word matters


def _layers(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _WIDE), nn.ReLU(), nn.Dropout(0.1), nn.Linear(_WIDE, outputs))


def _with_none(parts: Tensor) -> Tensor:
    """A last row of zeros, which a plan's -1 selects."""
    return torch.cat([parts, torch.zeros_like(parts[:1])])


def _pooled(weights: Tensor, states: Tensor) -> Tensor:
    return weights @ states / weights.sum(-1, keepdim=True).clamp(min=1)


class Ranker(nn.Module):
    def __init__(self, example: Mapping[str, Tensor]) -> None:
        super().__init__()
        width = {name: each.shape[-1] for name, each in example.items()}
        self.own = nn.Embedding(_OWN_VECTORS, _WIDE, padding_idx=0)
        nn.init.normal_(self.own.weight, std=0.1)
        self.dropout = nn.Dropout(0.2)
        self.word = nn.Linear(width["word_vectors"] + width["word_traits"], _WIDE)
        self.near = nn.ModuleList(nn.Conv1d(_WIDE, _WIDE, size, padding=size // 2) for size in (3, 5))
        self.attention = nn.Linear(_WIDE, 2)
        self.question = nn.Linear(3 * _WIDE, _WIDE)
        self.state = nn.Linear(2 * _WIDE, _NARROW)
        self.matters = nn.Linear(_NARROW, _WEIGHINGS)
        self.meaning = nn.Linear(width["column_vectors"], _NARROW)
        self.seeks = nn.Linear(_NARROW, _NARROW)
        self.column = _layers(width["column_traits"] + 6 * _NARROW + _WIDE, 3 * _NARROW)
        self.condition = _layers(width["condition_traits"] + 3 * _NARROW + _WEIGHINGS, _NARROW)
        self.test = nn.Linear(width["condition_traits"], _NARROW)
        self.filter = _layers(width["filter_traits"] + _NARROW + 2 * _WEIGHINGS, 2 * _NARROW)
        self.operation = nn.Linear(_WIDE, len(Operation) * (_NARROW + 1))
        self.plan = nn.Linear(width["plan_traits"] + 4 * _WEIGHINGS, _NARROW)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(_NARROW, _NARROW), nn.ReLU(), nn.Linear(_NARROW, 1))
        self.none = _layers(_WIDE + _WEIGHINGS, 1)

    def forward(self, given: Mapping[str, Tensor]) -> Tensor:
        """A logit for each plan, and a last one for none of them."""
        return self.scores(self.parts(given), given["plans"], given["plan_traits"])

    def parts(self, given: Mapping[str, Tensor]) -> dict[str, Tensor]:
        states, question = self._read(given)
        matters = self.matters(states).sigmoid()
        in_header, likeness, in_cells = given["column_links"].unbind(-1)
        meaning = self.meaning(self.dropout(given["column_vectors"] * 4))
        sought = (meaning @ self.seeks(states).T / 4 + 4 * likeness).softmax(-1)
        heard = [_pooled(weights, states) for weights in (in_header, likeness.relu() ** 2, in_cells)]
        about = [
            given["column_traits"],
            meaning,
            *heard,
            sought @ states,
            meaning * (sought @ self.seeks(states)),
        ]
        columns = self.column(torch.cat([*about, question.expand(meaning.shape[0], -1)], -1))
        shown, keys, tested = columns.split(_NARROW, -1)

        words = given["condition_words"]
        about = [given["condition_traits"], _pooled(words, states), tested[given["condition_columns"]]]
        conditions = _with_none(
            self.condition(torch.cat([*about, self.test(about[0]) * about[1], words @ matters], -1))
        )
        headers = torch.maximum(in_header, sought * likeness.clamp(0, 1))
        testing = headers[given["condition_columns"]] * (
            1 - given["condition_traits"][:, :1]
        )  # but for "any"
        used, true = given["filter_words"].unbind(1)
        about = [
            given["filter_traits"],
            conditions[given["filter_conditions"]].sum(1),
            used @ matters,
            true @ matters,
        ]
        first, second = self.filter(torch.cat(about, -1)).split(_NARROW, -1)
        return {
            "operations": self.operation(question).view(len(Operation), -1),
            "first": first,
            "second": _with_none(second),
            "shown": _with_none(shown),
            "keys": _with_none(keys),
            "used": _with_none(used),
            "true": _with_none(torch.maximum(true, _with_none(testing)[given["filter_conditions"]].amax(1))),
            "headers": _with_none(headers),
            "matters": matters,
            "none": self.none(torch.cat([question, matters.sum(0)])),
        }

    def scores(self, parts: Mapping[str, Tensor], plans: Tensor, traits: Tensor) -> Tensor:
        operation, one, other, column, key = plans.unbind(1)
        used = torch.maximum(parts["used"][one], parts["used"][other])
        shown, ordering = parts["headers"][column], parts["headers"][key]
        said = torch.maximum(torch.maximum(shown, ordering), torch.maximum(used, parts["true"][one]))
        words = torch.stack([1 - said, shown * used, shown * (1 - used), ordering * (1 - used)], 1)
        about = self.plan(torch.cat([traits.float(), (words @ parts["matters"]).flatten(1)], -1))
        operations = parts["operations"][operation]
        about = about + operations[:, 1:] + parts["first"][one] + parts["second"][other]
        about = about + parts["shown"][column] + parts["keys"][key]
        return torch.cat([self.score(about)[:, 0] + operations[:, 0], parts["none"]])

    def _read(self, given: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        words, vectors = given["words"], given["word_vectors"] * 4
        own = self.own(words * (words < _OWN_VECTORS))
        states = self.word(torch.cat([self.dropout(vectors), given["word_traits"]], -1)) + self.dropout(own)
        for near in self.near:
            states = states + near(self.dropout(states).T[None])[0].T.relu()
        summaries = self.attention(states).softmax(0).T @ states
        question = self.question(torch.cat([summaries.flatten(), states.amax(0)])).tanh()
        return self.state(torch.cat([states, question.expand(states.shape[0], -1)], -1)).tanh(), question
