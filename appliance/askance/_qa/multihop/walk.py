"""A bounded walk over the graph, from the best passage to those that the question needs with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import msgspec
import numpy as np

from askance._qa.confidence import Features
from askance._qa.multihop.features import HopFeatures
from askance._qa.multihop.surroundings import Bridge, Node, Surroundings

WEIGHTS = "walk.json"
MOST_STEPS = 4
WORTH_A_STEP = 0.01  # a probability


class Ranker(msgspec.Struct, frozen=True):
    """A network of one hidden layer, which training/fit_walk.py fits. Stopping has a score of zero."""

    hidden: dict[str, list[float]]  # by signal
    biases: list[float]
    output: list[float]
    output_bias: float

    def scores(self, rows: Sequence[Features]) -> np.ndarray:
        values = np.array([[row.get(name, 0) for name in self.hidden] for row in rows])
        hidden = np.einsum("rs,sh->rh", values, list(self.hidden.values())) + self.biases
        scores: np.ndarray = np.einsum("rh,h->r", np.maximum(hidden, 0), self.output) + self.output_bias
        return scores


class Move(NamedTuple):
    """One way to a passage: over a bridge, or on its own score."""

    node: Node
    bridge: Bridge | None
    features: Features


@dataclass(frozen=True)
class Hop:
    """`chance` is the probability that this is the passage which the question needs next."""

    node: Node
    bridge: Bridge | None
    chance: float


class Walk:
    def __init__(self, around: Surroundings) -> None:
        self.around, self._features = around, HopFeatures(around)
        self._looked_beyond: set[Node] = set()
        self._bridges = cache(around.bridges)

    def hops(
        self, steps: int = MOST_STEPS, ranker: Ranker | None = None, least: float = WORTH_A_STEP
    ) -> Iterator[Hop]:
        """Until one has a chance below `least`."""
        read = [self.around.start]
        while len(read) <= steps and (ranked := self.next_hops(read, ranker)):
            if ranked[0].chance < least:
                return
            yield ranked[0]
            read.append(ranked[0].node)

    def next_hops(self, read: Sequence[Node], ranker: Ranker | None = None) -> list[Hop]:
        """Likeliest first, each by its best way."""
        if not (moves := list(self.moves(read))):
            return []
        scores = (ranker or _shipped_ranker()).scores([move.features for move in moves])
        best: dict[Node, tuple[Move, float]] = {}
        for at in np.argsort(-scores, kind="stable"):
            best.setdefault(moves[at].node, (moves[at], scores[at]))
        total = np.logaddexp.reduce([0, *(score for _, score in best.values())])
        return [Hop(move.node, move.bridge, float(np.exp(score - total))) for move, score in best.values()]

    def moves(self, read: Sequence[Node]) -> Iterator[Move]:
        for at, source in enumerate(read):
            if source not in self._looked_beyond:
                self._looked_beyond.add(source)
                self.around.look_beyond(source, read[: at + 1])
        for node in self.around.nodes.values():
            if node in read:
                continue
            own = self._features.of_passage(node, read)
            if not node.is_near_miss:
                yield Move(node, None, own)
            for bridge in (bridge for source in read for bridge in self._bridges(source, node)):
                yield Move(node, bridge, {**own, **self._features.of_bridge(bridge, node, read)})


@cache
def _shipped_ranker() -> Ranker:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS).read_bytes(), type=Ranker)
