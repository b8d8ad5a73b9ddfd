"""The extractor in torch, and how it learns."""

import random
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from askance._models.extract import Schema
from askance._models.mentions import TYPES
from askance._values import Listener
from askance_packs.forge._base import Base
from askance_packs.forge._extractor.heads import Linker, Tagger
from askance_packs.forge._extractor.lessons import UNKNOWN, Lesson, Pairs
from askance_packs.forge._lora import Adapted, Settings, descend

_BATCH_TOKENS = 512  # small, since a CPU gains little from more, and few examples need many steps
_HIDDEN_SHARE = 0.06  # of the tokens, so that it learns from a name's setting and not only its spelling
_HEADS_FASTER = 2


class Network(Adapted):
    def __init__(self, base: Base, schema: Schema, rank: int) -> None:
        encoder, types = base.classifier.base_model, len(schema.entity_types)
        super().__init__(encoder, Tagger(encoder.config.hidden_size, types), rank)
        self.linker = Linker(encoder.config.hidden_size, types, len(schema.relations))
        self.replaced: dict[str, Tensor] = {}
        self._blank = base.tokenizer.mask_token_id or base.tokenizer.unk_token_id
        self._padding = base.tokenizer.pad_token_id
        if getattr(encoder.config, "type_vocab_size", 0) > 1:
            # There is never a second text, so the embedding that would mark one learns to mark capitals.
            table = encoder.embeddings.token_type_embeddings.weight
            self.replaced[base.name_of(table)] = table
            table[1] = table[0]
            table.requires_grad_(rank > 0)

    def read(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        taken = ("input_ids", "attention_mask", *(["token_type_ids"] if self.replaced else []))
        states = self.states({name: batch[name] for name in taken})
        tagged: tuple[Tensor, Tensor] = self.head(states, batch["shapes"], batch["attention_mask"])
        return tagged

    def learn(self, lessons: Sequence[Lesson], settings: Settings, listener: Listener) -> None:
        rng = random.Random(settings.seed)
        batches = [batch for _ in range(settings.epochs) for batch in _batches(lessons, rng)]
        pairs = sum(int(lesson.pairs.known.sum()) for lesson in lessons if lesson.pairs)
        # Pairs together weigh as much as tokens together, be the texts sentences or whole documents.
        pair_weight = sum(map(len, lessons)) / max(pairs, 1)
        heads = [*self.head.parameters(), *self.linker.parameters()]
        groups: list[dict[str, object]] = [
            {"params": [weight for weight in self.encoder.parameters() if weight.requires_grad]},
            {"params": heads, "lr": _HEADS_FASTER * settings.learning_rate, "weight_decay": 0.1},
        ]
        self.train().encoder.eval()  # dropout in the encoder is slow on a CPU
        descend(groups, batches, lambda batch: self._loss(batch, pair_weight), settings, listener)
        self.eval()

    def _loss(self, lessons: Sequence[Lesson], pair_weight: float) -> Tensor:
        batch = {
            name: pad_sequence([lesson.inputs[name] for lesson in lessons], batch_first=True)
            for name in lessons[0].inputs
        }
        wanted = pad_sequence([lesson.tags for lesson in lessons], batch_first=True, padding_value=UNKNOWN)
        known = wanted[..., 0] != UNKNOWN
        ids = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, self._padding)
        batch["input_ids"] = ids.masked_fill(known & (torch.rand(ids.shape) < _HIDDEN_SHARE), self._blank)
        tags, states = self.read(batch)
        loss = _surprise(tags[known][:, :TYPES], wanted[known][:, :TYPES]) + functional.cross_entropy(
            tags[known][:, TYPES:], wanted[known][:, TYPES], ignore_index=UNKNOWN, reduction="sum"
        )
        for lesson, its_tags, its_states in zip(lessons, tags.detach(), states, strict=True):
            if lesson.pairs:
                text = slice(1, len(lesson) - 1)
                loss = loss + pair_weight * self._pair_loss(lesson.pairs, its_states[text], its_tags[text])
        return loss / _BATCH_TOKENS

    def _pair_loss(self, pairs: Pairs, states: Tensor, tags: Tensor) -> Tensor:
        """Which relation it is, is only asked of pairs that have one."""
        related, relations = self.linker(states, tags, **pairs.inputs)
        wanted = torch.zeros_like(relations, dtype=torch.bool)
        wanted[*pairs.relations.T] = True
        linked = wanted.any(-1) | wanted.any(-1).T
        naming = _surprise(relations[linked], wanted[linked])
        return _surprise(related[pairs.known], linked[pairs.known]) + naming / 3


def _surprise(logits: Tensor, wanted: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, wanted.float(), reduction="sum")


def _batches(lessons: Sequence[Lesson], rng: random.Random) -> list[list[Lesson]]:
    """Lessons of like length share a batch, since padding costs as much as text."""
    batches: list[list[Lesson]] = [[]]
    for lesson in sorted(lessons, key=lambda lesson: len(lesson) * rng.uniform(0.95, 1.05)):
        if sum(map(len, batches[-1])) + len(lesson) / 2 > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(lesson)
    rng.shuffle(batches)
    return batches
