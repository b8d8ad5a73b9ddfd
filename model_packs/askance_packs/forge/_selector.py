"""From passages with marked units to the blueprint of a selector, or of a judge that chooses units too."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from askance._chunk import Span
from askance._errors import InputError
from askance._metrics import auroc
from askance._models.probes import Probe
from askance._models.select import shortened, tokens_within, with_line_ends_shown
from askance._values import Listener
from askance_packs.forge._base import Base, graph_with_units, probe_of
from askance_packs.forge._card import CARD, Row, card_text, table_text
from askance_packs.forge._draft import drafting
from askance_packs.forge._examples import Passage, Question, read_passages
from askance_packs.forge._heads import JudgeHead, SelectorHead
from askance_packs.forge._lora import Adapted, Settings, descend
from askance_packs.forge._packed import is_of_berts_kind, packed_states
from askance_packs.forge._samples import PROBE_PAIRS

_HELD_OUT_SHARE = 0.02
_LONGEST_EXAMPLE = 352  # tokens; the rest of a longer pair is not learnt from
_PASSAGES_A_RUN = 10
_RELEVANCE_WEIGHT = 0.04  # of a squared error in logits that reach 10


@dataclass(frozen=True)
class Figures:
    held_out: int
    auroc: float | None
    best_unit: float | None  # how often it is a true one, in passages that answer

    @property
    def summary(self) -> str:
        return f"its best unit is right in {self.best_unit or 0:.2f} of the passages that answer"


@dataclass(frozen=True)
class _Encoded:
    inputs: dict[str, list[int]]
    units: list[slice]
    labels: list[bool]
    relevance: float | None


_Scored = tuple[Tensor, Tensor]  # a passage's two logits, and its units'


def train_selector(
    file: Path,
    role: Literal["select", "critique"],
    target: Path,
    model: str,
    revision: str | None,
    settings: Settings,
    listener: Listener,
) -> Figures:
    examples = read_passages(file)
    with drafting(target) as draft:
        base = Base(model, revision, draft, settings)
        if not is_of_berts_kind(base.classifier):
            raise InputError(f"{model} cannot learn from passages.\nChoose BERT, ELECTRA or RoBERTa.")
        head = (SelectorHead if role == "select" else JudgeHead)(base.classifier)
        network = Adapted(base.classifier.base_model, head, settings.rank, settings.frozen)
        probes, figures, table = fit(examples, network, base.tokenizer, base.token_limit, settings, listener)
        blueprint = base.write(role, network, graph_with_units(head), probes)
        (draft / CARD).write_text(card_text(blueprint, file, settings, table), encoding="utf-8")
    return figures


def fit(
    examples: Sequence[Question],
    network: Adapted,
    tokenizer: Any,
    limit: int,
    settings: Settings,
    listener: Listener,
) -> tuple[list[Probe], Figures, str]:
    """Trains the network. Returns its probes, and its figures both in sum and as a table for its card."""
    trained_on, held_out = _split(examples, settings.seed)

    def scored(some: Sequence[Question]) -> list[list[tuple[_Encoded, _Scored]]]:
        encoded = [[_encode(each.question, p, tokenizer, limit) for p in each.passages] for each in some]
        scores = _scores(network, [each for group in encoded for each in group])
        return [[(each, next(scores)) for each in group] for group in encoded]

    def loss(batch: Sequence[Question]) -> Tensor:
        losses = [_loss(group, each.is_labelled) for each, group in zip(batch, scored(batch), strict=True)]
        return torch.stack(losses).mean()

    rng = random.Random(settings.seed)
    order = [each for _ in range(settings.epochs) for each in rng.sample(trained_on, len(trained_on))]
    size = max(1, settings.batch * len(trained_on) // sum(len(each.passages) for each in trained_on))
    batches = [order[at : at + size] for at in range(0, len(order), size)]
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    with network.in_precision(settings):
        descend([{"params": trained}], batches, loss, settings, listener)  # no dropout: it costs a third

    with torch.no_grad():
        probes = [
            probe_of(pair, network.head(network.states(tokenizer(*pair, return_tensors="pt"))))
            for pair in PROBE_PAIRS
        ]
        tested = [(each.source, *pair) for each in held_out if each.is_labelled for pair in scored([each])[0]]
    note = "It counts passages. The figures are for the held-out ones, before quantisation."
    table = table_text(note, ("AUROC of passages", "Best unit is right"), _rows(trained_on, tested))
    return probes, _figures([pair for _, *pair in tested]), table


def _split(examples: Sequence[Question], seed: int) -> tuple[list[Question], list[Question]]:
    """Examples that begin with one passage stay together."""
    texts = sorted({each.passages[0].text for each in examples})
    held = set(random.Random(seed).sample(texts, max(1, int(_HELD_OUT_SHARE * len(texts)))))
    return (
        [each for each in examples if each.passages[0].text not in held],
        [each for each in examples if each.passages[0].text in held],
    )


def _encode(question: str, passage: Passage, tokenizer: Any, token_limit: int) -> _Encoded:
    limit = min(token_limit, _LONGEST_EXAMPLE)
    asked = shortened(tokenizer(question, add_special_tokens=False)["input_ids"])[: limit // 2]
    text = tokenizer(
        with_line_ends_shown(passage.text), add_special_tokens=False, return_offsets_mapping=True
    )
    ids = text["input_ids"][: limit - len(asked) - tokenizer.num_special_tokens_to_add(pair=True)]
    inputs = {
        "input_ids": tokenizer.build_inputs_with_special_tokens(asked, ids),
        "token_type_ids": tokenizer.create_token_type_ids_from_sequences(asked, ids),
    }
    first = len(inputs["input_ids"]) - len(ids) - 1
    parts = tokens_within(
        [Span(start, end) for start, end, _ in passage.units], text["offset_mapping"][: len(ids)]
    )
    kept = [
        (part, unit[2]) for part, unit in zip(parts, passage.units, strict=True) if part.stop > part.start
    ]
    units = [slice(part.start + first, part.stop + first) for part, _ in kept]
    return _Encoded(inputs, units, [label for _, label in kept], passage.relevance)


def _scores(network: Adapted, passages: Sequence[_Encoded]) -> Iterator[_Scored]:
    for start in range(0, len(passages), _PASSAGES_A_RUN):
        run = passages[start : start + _PASSAGES_A_RUN]
        for passage, states in zip(run, packed_states(network.encoder, [p.inputs for p in run]), strict=True):
            with torch.autocast("cpu", enabled=False):
                whole, tokens = (output[0] for output in network.head(states))
            pooled = [tokens[part].mean() for part in passage.units]
            yield whole, torch.stack(pooled) if pooled else tokens[:0]


def _loss(group: Sequence[tuple[_Encoded, _Scored]], is_labelled: bool) -> Tensor:
    loss = torch.zeros(())
    for passage, (whole, units) in group:
        if passage.relevance is not None and len(whole) > 1:  # a judge has none
            loss = loss + _RELEVANCE_WEIGHT * (whole[0] - passage.relevance) ** 2 / len(group)
        if any(passage.labels):
            loss = loss + _choice_loss(units, passage.labels)
    answers = torch.stack([whole[-1] for _, (whole, _) in group])
    return loss + is_labelled * _choice_loss(answers, [any(passage.labels) for passage, _ in group])


def _choice_loss(logits: Tensor, labels: Sequence[bool]) -> Tensor:
    """Each logit should be a probability by itself, and a true one should beat the false ones."""
    wanted = torch.tensor(labels)
    loss = nn.functional.binary_cross_entropy_with_logits(logits, wanted.float())
    return loss - functional.log_softmax(logits, 0)[wanted].logsumexp(0) / 2 if any(labels) else loss


def _figures(tested: Sequence[Sequence[Any]]) -> Figures:
    hits = [passage.labels[int(units.argmax())] for passage, (_, units) in tested if any(passage.labels)]
    ranking = auroc([float(whole[-1]) for _, (whole, _) in tested], [any(each.labels) for each, _ in tested])
    return Figures(len(tested), ranking, sum(hits) / len(hits) if hits else None)


def _rows(trained_on: Sequence[Question], tested: Sequence[tuple[str, _Encoded, _Scored]]) -> Iterator[Row]:
    for source, count in sorted(Counter(each.source for each in trained_on for _ in each.passages).items()):
        figures = _figures([pair for name, *pair in tested if name == source])
        yield source, count, figures.held_out, (figures.auroc, figures.best_unit)
