"""Chooses the attention heads and neurons that an encoder can best do without, and makes up for them.

This is the Optimal Brain Surgeon for whole structures, as in ZipLM (Kurtic et al., 2023), with the curvature
factored as in K-FAC. It needs no labels and no training.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import torch
from torch import Tensor

_STEPS = 48  # in which a layer's neurons go
_DAMPING = 0.03  # of the mean variance


@dataclass(frozen=True)
class Repair:
    """For a product that keeps only these inputs: a low-rank update of its weight, and one of its bias."""

    kept: Tensor
    up: Tensor
    down: Tensor
    bias: Tensor


class Product:
    """The product that ends an attention or feed-forward block, with what has passed through it.

    Its inputs go in groups of `width`, and each takes `cost` of the encoder's weights with it.
    """

    def __init__(self, weight: Tensor, width: int, cost: int) -> None:
        self.weight, self.width, self.cost = weight, width, cost
        outputs, inputs = weight.shape
        self._moments = torch.zeros(inputs + 1, inputs + 1)
        self._gradients = torch.zeros(outputs, outputs)

    def observe(self, inputs: Tensor, gradients: Tensor) -> None:
        """A row for each token. One that sways the model's output counts for more."""
        rows = torch.nn.functional.pad(inputs, (0, 1), value=1) * gradients.norm(dim=1, keepdim=True).sqrt()
        self._moments += torch.from_numpy((array := rows.numpy()).T @ array)  # NumPy sees the symmetry
        self._gradients += gradients.T @ gradients

    def removals(self) -> Iterator[tuple[Tensor, float]]:
        """The inputs that go next, and the squared error that this adds to the model's output. Some stay."""
        inverse, weight = torch.cholesky_inverse(torch.linalg.cholesky(self._covariance)), self._weighed
        left, count = torch.arange(len(inverse)), self.width * max(len(inverse) // self.width // _STEPS, 1)
        while len(left) > count:
            going = self._least_missed(weight, inverse)[:count]
            stay = torch.ones(len(left), dtype=torch.bool).index_fill(0, going, False)
            among, beside = torch.linalg.inv(inverse[going][:, going]), inverse[going][:, stay]
            yield left[going], float((weight[:, going] @ among * weight[:, going]).sum())
            weight = weight[:, stay] - weight[:, going] @ among @ beside
            inverse, left = inverse[stay][:, stay] - beside.T @ (among @ beside), left[stay]

    def repair(self, removed: Tensor, rank: int) -> Repair:
        """The kept inputs stand in for the others, in the directions that the output depends on most."""
        kept = torch.ones(len(self._mean), dtype=torch.bool).index_fill(0, removed, False).nonzero()[:, 0]
        among, lost = self._covariance[kept][:, kept], self.weight[:, removed]
        update = self._metric @ torch.linalg.solve(among, self._covariance[kept][:, removed] @ lost.T).T
        directions = torch.linalg.eigh(update @ among @ update.T).eigenvectors[:, -rank:]
        up, down = torch.linalg.solve(self._metric, directions), directions.T @ update
        size = up.norm(dim=0)
        up, down = up / size, down * size[:, None]  # so that both fit sixteen bits
        return Repair(kept, up, down, lost @ self._mean[removed] - up @ (down @ self._mean[kept]))

    def _least_missed(self, weight: Tensor, inverse: Tensor) -> Tensor:
        """The inputs, group by group."""
        groups = torch.arange(len(inverse)).reshape(-1, self.width)
        columns = weight.T[groups]
        errors = (torch.linalg.inv(inverse[groups[:, :, None], groups[:, None]]) @ columns * columns).sum(
            (1, 2)
        )
        return groups[errors.argsort()].flatten()

    @cached_property
    def _mean(self) -> Tensor:
        return self._moments[-1, :-1] / self._moments[-1, -1]

    @cached_property
    def _covariance(self) -> Tensor:
        return _damped(self._moments[:-1, :-1] / self._moments[-1, -1] - self._mean.outer(self._mean))

    @cached_property
    def _metric(self) -> Tensor:
        return torch.linalg.cholesky(_damped(self._gradients)).T

    @property
    def _weighed(self) -> Tensor:
        return self._metric @ self.weight


def prune(products: Sequence[Product], share: float, rank: int) -> list[Repair]:
    """Keeps `share` of the weights. Across all the layers, what costs the least error for its size goes."""
    steps = []
    for at, product in enumerate(products):
        removals = list(product.removals())
        prices = accumulate((error / (len(going) * product.cost) for going, error in removals), max)
        steps += [(price, at, going) for price, (going, _) in zip(prices, removals, strict=True)]
    surplus = (1 - share) * sum(product.weight.shape[1] * product.cost for product in products)
    removed = [torch.zeros(0, dtype=torch.long) for _ in products]
    for _, at, going in sorted(steps, key=lambda step: step[0]):
        if surplus > 0:
            removed[at], surplus = torch.cat([removed[at], going]), surplus - len(going) * products[at].cost
    return [product.repair(each, rank) for product, each in zip(products, removed, strict=True)]


def _damped(matrix: Tensor) -> Tensor:
    return matrix + (_DAMPING * matrix.diagonal().mean() + 1e-12) * torch.eye(len(matrix))
