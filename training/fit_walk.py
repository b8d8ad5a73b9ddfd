#!/usr/bin/env python3
"""Fits the ranker that guides the walk over the graph. Needs torch, from the `forge` extra.

Single-hop questions are among its examples, so that it learns when to stop.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import torch
from public_data import rows_of, write_rows
from synthetic.multihop import ChainInventor

from askance import Appliance
from askance._qa.confidence import Features
from askance._qa.multihop.surroundings import Node, Surroundings
from askance._qa.multihop.walk import MOST_STEPS, Ranker, Walk
from askance._qa.poisoning import screen
from askance._qa.question import parse_question
from askance._qa.request import Request
from askance._qa.rerank import rerank
from askance._qa.retrieve import retrieve
from askance._qa.settings import SETTINGS

INVENTED = "invented"
UNTITLED = "u-"  # before a data set's name

# How many questions of each field, and what each weighs. Those of 2wiki come from a few templates.
FIELDS = {
    "2wiki": (207, 0.3),
    "u-2wiki": (207, 0.5),
    "hotpotqa": (100, 1.0),
    "u-hotpotqa": (100, 1.2),
    "musique": (100, 1.0),
    "scifact": (200, 1.5),
    "covidqa": (150, 1.0),
    "nq": (150, 1.0),
    INVENTED: (12, 0.3),  # of each corpus
}
_HIDDEN, _STEPS, _LEARNING_RATE, _DECAY = 12, 200, 0.05, 3e-3
_LEAST_SPREAD = 0.3
_INVENTED_CORPORA = 16


@dataclass(frozen=True)
class Asked:
    question: str
    evidence: frozenset[str]  # document ids


@dataclass(frozen=True)
class Choice:
    """The moves that are open at one step: the passage that each leads to, and which of those are needed."""

    moves: list[Features]
    targets: list[int]
    are_needed: list[bool]
    weight: float


def libraries_of(
    field: str, data: Path, libraries: Path, pack: str
) -> Iterator[tuple[Appliance, list[Asked]]]:
    sources = _invented(libraries) if field == INVENTED else _public(field, data, libraries)
    for source, asked in sources:
        with Appliance.open(source.with_suffix(".library"), pack=pack) as box:
            box.add(source)
            yield box, asked


def _public(field: str, data: Path, libraries: Path) -> Iterator[tuple[Path, list[Asked]]]:
    folder, file = data / field.removeprefix(UNTITLED), libraries / f"{field}.jsonl"
    corpus, rows = rows_of(folder / "corpus.jsonl.gz"), rows_of(folder / "questions-train.jsonl.gz")
    libraries.mkdir(parents=True, exist_ok=True)
    write_rows(file, ({**row, "title": ""} for row in corpus) if field.startswith(UNTITLED) else corpus)
    yield file, [Asked(row["question"], frozenset(row["evidence"])) for row in rows if row["evidence"]]


def _invented(libraries: Path) -> Iterator[tuple[Path, list[Asked]]]:
    inventor = ChainInventor(seed=3)
    for number in range(_INVENTED_CORPORA):
        corpus, asked = inventor.corpus()
        folder = corpus.write(libraries.absolute() / f"chains-{number}")
        yield folder, [Asked(a.question, frozenset(str(folder / name) for name in a.evidence)) for a in asked]


def choices_in(walk: Walk, asked: Asked, weight: float) -> Iterator[Choice]:
    """Along the evidence, from the best passage and from the best two."""
    seen: set[tuple[Node, ...]] = set()
    seeds = list(walk.around.nodes.values())
    for read in (seeds[:1], seeds[:2]):
        while len(read) <= MOST_STEPS and tuple(read) not in seen and (moves := list(walk.moves(read))):
            seen.add(tuple(read))
            missing = asked.evidence - {node.chunk.document for node in read}
            nodes = list(dict.fromkeys(move.node for move in moves))
            needed = [node for node in nodes if node.chunk.document in missing]
            targets = [nodes.index(move.node) for move in moves]
            yield Choice(
                [move.features for move in moves], targets, [node in needed for node in nodes], weight
            )
            read += needed[:1]


def gather(field: str, data: Path, libraries: Path, pack: str) -> Iterator[Choice]:
    count, weight = FIELDS[field]
    for box, questions in libraries_of(field, data, libraries, pack):
        for asked in (each for each in questions[:count] if each.evidence):
            with box._core.state(Request(parse_question(asked.question))) as state:
                found = rerank(screen(retrieve(state)), SETTINGS.depth)
                yield from choices_in(Walk(Surroundings(found)), asked, weight)


def fit(choices: Sequence[Choice]) -> Ranker:
    """Maximises the chance of choosing a passage that is needed, or of stopping if there is none."""
    torch.manual_seed(0)
    names = list(dict.fromkeys(name for choice in choices for move in choice.moves for name in move))
    rows = torch.tensor([[move.get(name, 0.0) for name in names] for each in choices for move in each.moves])
    means, spreads = rows.mean(0), rows.std(0).clamp(min=_LEAST_SPREAD)
    rows = (rows - means) / spreads
    sizes = torch.tensor([len(choice.are_needed) for choice in choices])
    firsts = sizes.cumsum(0) - sizes
    targets = torch.cat(
        [first + torch.tensor(each.targets) for first, each in zip(firsts, choices, strict=True)]
    )
    owners = torch.arange(len(choices)).repeat_interleave(sizes)
    are_needed = torch.tensor(np.concatenate([choice.are_needed for choice in choices]))
    should_stop = torch.tensor([float(not any(choice.are_needed)) for choice in choices])
    weights = torch.tensor([choice.weight for choice in choices])

    hidden, output = torch.nn.Linear(len(names), _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
    output.bias.data -= 4  # most moves are wrong
    optimiser = torch.optim.Adam([*hidden.parameters(), *output.parameters()], _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(1, 2 * (1 - step / _STEPS)))
    for _ in range(_STEPS):
        scores = output(hidden(rows).relu())[:, 0].clamp(max=30)
        odds = torch.full([len(owners)], -1e9).scatter_reduce(0, targets, scores, "amax").exp()
        total = torch.ones(len(choices)).index_add(0, owners, odds)
        right = should_stop.index_add(0, owners, odds * are_needed) + 1e-12
        size = hidden.weight.square().sum() + output.weight.square().sum()
        optimiser.zero_grad()
        ((weights * (total / right).log()).sum() / weights.sum() + _DECAY * size).backward()
        optimiser.step()
        schedule.step()

    def listed(values: torch.Tensor) -> list[float]:
        return [round(value, 4) for value in values.tolist()]

    slopes = hidden.weight / spreads
    return Ranker(
        hidden=dict(zip(names, map(listed, slopes.T), strict=True)),
        biases=listed(hidden.bias - slopes @ means),
        output=listed(output.weight[0]),
        output_bias=listed(output.bias)[0],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the data sets")
    parser.add_argument("libraries", type=Path, help="a folder to keep their libraries in")
    parser.add_argument("output", type=Path, help="appliance/askance/_qa/multihop/walk.json")
    arguments = parser.parse_args()
    choices: list[Choice] = []
    for field in FIELDS:
        print(f"Walking {field}", file=sys.stderr)
        choices += gather(field, arguments.data, arguments.libraries, "standard")
    arguments.output.write_bytes(msgspec.json.encode(fit(choices)).replace(b"],", b"],\n") + b"\n")


if __name__ == "__main__":
    main()
