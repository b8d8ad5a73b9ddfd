"""From labelled pairs of texts to the blueprint of a trained model."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import torch

from askance._errors import InputError
from askance._metrics import auroc
from askance._models.manifest import PairRole
from askance._models.probes import Probe
from askance._values import Listener
from askance_packs.forge._base import Base, graph_of
from askance_packs.forge._card import CARD, Row, card_text, table_text
from askance_packs.forge._draft import drafting
from askance_packs.forge._examples import Example, read_examples
from askance_packs.forge._heads import FirstTokenHead, MapHead
from askance_packs.forge._lora import Adapted, Settings, train
from askance_packs.forge._samples import NEAR_MISS, PROBE_PAIRS

_HELD_OUT_SHARE = 0.05
LONGEST_EXAMPLE = 192  # tokens; the rest of a longer pair is not learnt from


@dataclass(frozen=True)
class Figures:
    held_out: int
    accuracy: float
    auroc: float | None

    @classmethod
    def of(cls, scored: Sequence[tuple[Example, float]]) -> "Figures":
        right = sum((logit > 0) == example.label for example, logit in scored)
        ranking = auroc([logit for _, logit in scored], [example.label for example, _ in scored])
        return cls(len(scored), right / max(len(scored), 1), ranking)

    @property
    def summary(self) -> str:
        return f"its accuracy is {self.accuracy:.2f}"


def train_blueprint(
    file: Path,
    role: PairRole,
    target: Path,
    model: str,
    revision: str | None,
    settings: Settings,
    listener: Listener,
) -> Figures:
    examples = read_examples(file)
    with drafting(target) as draft:
        base = Base(model, revision, draft, settings)
        classifier, tokenizer = base.classifier, base.tokenizer
        network = Adapted(
            classifier.base_model, _head(role, classifier, tokenizer), settings.rank, settings.frozen
        )
        probes, figures, table = fit(examples, network, tokenizer, base.token_limit, settings, listener)
        blueprint = base.write(role, network, _head_graph(network, tokenizer), probes)
        (draft / CARD).write_text(card_text(blueprint, file, settings, table), encoding="utf-8")
    return figures


def fit(
    examples: Sequence[Example],
    network: Adapted,
    tokenizer: Any,
    limit: int,
    settings: Settings,
    listener: Listener,
) -> tuple[list[Probe], Figures, str]:
    """Trains the network. Returns its probes, and its figures both in sum and as a table for its card."""
    trained_on, held_out = _split(examples, settings.seed)
    longest = min(limit, LONGEST_EXAMPLE)
    train(
        network,
        [tokenizer(pair.a, pair.b, truncation=True, max_length=longest) for pair in trained_on],
        [pair.label for pair in trained_on],
        lambda batch: tokenizer.pad(batch, return_tensors="pt"),
        settings,
        listener,
    )

    def logit(first: str, second: str) -> float:
        pair = tokenizer(first, second, truncation=True, max_length=limit, return_tensors="pt")
        with torch.no_grad():
            return float(network(pair))

    probes = [Probe(list(pair), [round(logit(*pair), 4)]) for pair in (*PROBE_PAIRS, NEAR_MISS)]
    scored = [(pair, logit(pair.a, pair.b)) for pair in held_out]
    note = "The figures are for the held-out ones, before quantisation."
    return probes, Figures.of(scored), table_text(note, ("Accuracy", "AUROC"), _rows(trained_on, scored))


def _split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Pairs that share their second text stay together, as one is often an edit of another."""
    counts = Counter(example.b for example in examples)
    drawn = random.Random(seed).sample(sorted(counts), int(_HELD_OUT_SHARE * len(counts)))
    # A text that many pairs have, such as an empty history, must be learnt from.
    held = {text for text in drawn if counts[text] <= _HELD_OUT_SHARE * len(examples)}
    return [pair for pair in examples if pair.b not in held], [pair for pair in examples if pair.b in held]


def _head(role: PairRole, classifier: Any, tokenizer: Any) -> Any:
    if role == "verify":
        return MapHead(classifier.config.hidden_size, tokenizer.sep_token_id)
    try:
        return FirstTokenHead(classifier)
    except ValueError as error:
        raise InputError(
            f"Cannot put a head on a {classifier.config.model_type} model.\nChoose a BERT-family one."
        ) from error


def _head_graph(network: Adapted, tokenizer: Any) -> onnx.ModelProto:
    batch = tokenizer(*NEAR_MISS, return_tensors="pt")
    inputs = {
        "last_hidden_state": network.states(batch),
        "input_ids": batch["input_ids"],
        "attention_mask": batch["attention_mask"],
    }
    return graph_of(network.head, inputs, ["logits"], {name: {1: "tokens"} for name in inputs})


def _rows(trained_on: Sequence[Example], scored: Sequence[tuple[Example, float]]) -> Iterator[Row]:
    for source, count in sorted(Counter(example.source for example in trained_on).items()):
        figures = Figures.of([pair for pair in scored if pair[0].source == source])
        yield source, count, figures.held_out, (figures.accuracy if figures.held_out else None, figures.auroc)
