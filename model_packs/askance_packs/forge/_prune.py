"""From the blueprint of a trained classifier to a smaller one, with fewer attention heads and neurons."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor

from askance._errors import InputError
from askance._files import sha256_of
from askance._metrics import auroc
from askance._models.manifest import PROBES, TOKENIZER
from askance._models.probes import Probe
from askance._values import Listener, Progress
from askance_packs._adapter import COLUMNS, DOWN, ROWS, UP
from askance_packs.forge._base import probe_of
from askance_packs.forge._card import CARD
from askance_packs.forge._draft import drafting
from askance_packs.forge._examples import Example, read_as_pairs
from askance_packs.forge._surgeon import Product, Repair, prune
from askance_packs.forge._train import LONGEST_EXAMPLE
from askance_packs.forge._trained import Trained

_RANK = 16  # of each repair
_HELD_OUT = 10  # one example in so many
_BATCH = 16


@dataclass(frozen=True)
class Figures:
    held_out: int
    correlation: float  # of the logits, before and after
    auroc_before: float | None
    auroc: float | None

    @property
    def summary(self) -> str:
        return f"its logits have a correlation of {self.correlation:.3f} with those that it had"


@dataclass(frozen=True)
class Block:
    """Attention or feed-forward. Each input of `last` is an output of each of `firsts`."""

    firsts: Sequence[torch.nn.Linear]
    last: torch.nn.Linear
    product: Product

    @classmethod
    def of(cls, firsts: Sequence[torch.nn.Linear], last: torch.nn.Linear, width: int) -> "Block":
        return cls(firsts, last, Product(last.weight.data, width, cost=len(firsts) + 1))


class Classifier(Trained):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, ("critique", "clarify"), "pruned")
        if self.is_pruned:
            raise InputError(f"{folder} cannot be pruned again.\nName the blueprint that it was made from.")

    def blocks(self) -> Iterator[Block]:
        for layer in self.encoder.encoder.layer:
            heads = layer.attention.self
            yield Block.of(
                (heads.query, heads.key, heads.value), layer.attention.output.dense, self.head_width
            )
            yield Block.of((layer.intermediate.dense,), layer.output.dense, 1)

    def encoded(self, pairs: Sequence[Sequence[str]]) -> Any:
        limit = min(self.blueprint.card.token_limit, LONGEST_EXAMPLE)
        texts = map(list, zip(*pairs, strict=True))
        return self.tokenizer(*texts, padding=True, truncation=True, max_length=limit, return_tensors="pt")

    def outputs(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, ...]:
        outputs = self.head(self.encoder(**batch).last_hidden_state)
        return outputs if self.had_units else (outputs,)

    def logits(self, batch: Mapping[str, Tensor]) -> Tensor:
        return self.outputs(batch)[0][:, 0]

    def scores(self, pairs: Sequence[Sequence[str]]) -> list[float]:
        with torch.no_grad():
            return [float(self.logits(self.encoded([pair]))) for pair in pairs]


def prune_blueprint(folder: Path, file: Path, target: Path, share: float, listener: Listener) -> Figures:
    examples = read_as_pairs(file)
    held_out = examples[::_HELD_OUT]
    pairs = [(example.a, example.b) for example in held_out]
    with drafting(target) as draft:
        classifier = Classifier(folder)
        blocks, before = list(classifier.blocks()), classifier.scores(pairs)
        observe(classifier, blocks, [each for at, each in enumerate(examples) if at % _HELD_OUT], listener)
        repairs = prune([block.product for block in blocks], share, _RANK)
        write_pruned(classifier, list(zip(blocks, repairs, strict=True)), folder, draft)
        after, labels = classifier.scores(pairs), [example.label for example in held_out]
        correlation = float(np.corrcoef(before, after)[0, 1])
        figures = Figures(len(pairs), correlation, auroc(before, labels), auroc(after, labels))
        card = (folder / CARD).read_text(encoding="utf-8") + _card_text(file, share, len(examples), figures)
        (draft / CARD).write_text(card, encoding="utf-8")
    return figures


def observe(
    classifier: Classifier, blocks: Sequence[Block], examples: Sequence[Example], listener: Listener
) -> None:
    """Shows each product its inputs, and the logit's gradient at its outputs."""
    seen: list[tuple[Tensor, Tensor]] = []

    def note(_: object, inputs: Sequence[Tensor], outputs: Tensor) -> None:
        seen.append((inputs[0].detach(), outputs.requires_grad_()))

    hooks = [block.last.register_forward_hook(note) for block in blocks]
    pairs = sorted(((each.a, each.b) for each in examples), key=lambda pair: len("".join(pair)))
    for start in range(0, len(pairs), _BATCH):
        seen.clear()
        batch = classifier.encoded(pairs[start : start + _BATCH])
        total, is_text = classifier.logits(batch).sum(), batch["attention_mask"].bool()
        gradients = torch.autograd.grad(total, [outputs for _, outputs in seen])
        for block, (inputs, _), gradient in zip(blocks, seen, gradients, strict=True):
            block.product.observe(inputs[is_text], gradient[is_text])
        listener(Progress(task="Pruning", done=min(start + _BATCH, len(pairs)), total=len(pairs)))
    for hook in hooks:
        hook.remove()


def write_pruned(
    classifier: Classifier, repaired: Sequence[tuple[Block, Repair]], folder: Path, draft: Path
) -> None:
    """The classifier is left as pruned too, so that the probes check the new graphs against torch."""
    for block, repair in repaired:
        _record(block, repair, classifier)
        weight = torch.zeros_like(block.last.weight)
        weight[:, repair.kept] = block.last.weight[:, repair.kept] + repair.up @ repair.down
        block.last.weight.data, block.last.bias.data = weight, block.last.bias + repair.bias
    texts = [probe.texts for probe in msgspec.json.decode((folder / PROBES).read_bytes(), type=list[Probe])]
    with torch.no_grad():
        outputs = (classifier.outputs(classifier.encoded([pair])) for pair in texts)
        classifier.write(draft, list(map(probe_of, texts, outputs)))
    shutil.copyfile(folder / TOKENIZER, draft / TOKENIZER)
    classifier.write_graphs(folder, draft)


def _record(block: Block, repair: Repair, model: Trained) -> None:
    """In the adapter: what each weight keeps, and the repair beside what is left of the trained update."""
    kept, names, tensors = repair.kept.numpy().astype(np.int32), model.names, model.tensors
    for first in block.firsts:
        name = names[first.weight]
        tensors |= {name + ROWS: kept, names[first.bias]: first.bias.numpy()[kept]}
        if name + UP in tensors:
            tensors[name + UP] = tensors[name + UP][kept]
    name = names[block.last.weight]
    if name + DOWN in tensors:
        tensors[name + DOWN] = tensors[name + DOWN][:, kept]
    model.add(name, repair.up, repair.down)
    tensors |= {name + COLUMNS: kept, names[block.last.bias]: (block.last.bias + repair.bias).numpy()}


def _card_text(file: Path, share: float, count: int, figures: Figures) -> str:
    return (
        "\nIt was then pruned.\n\n"
        f"```console\n$ askance forge prune FOLDER {file.name} PRUNED --keep {share:g}\n```\n\n"
        f"Those {count:,} examples have the SHA-256 `{sha256_of(file)}`.\n"
        f"On {figures.held_out:,} that pruning did not see, {figures.summary}.\n"
    )
