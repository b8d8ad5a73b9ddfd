"""The extractor in torch, and how it learns."""

import random
from collections.abc import Mapping, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from askance._models.claims import KEY_WIDTH
from askance._models.extract import Schema
from askance._models.mentions import TYPES
from askance._values import Listener
from askance_packs.forge._base import Base
from askance_packs.forge._extractor.heads import Linker, PointerNetwork, Tagger
from askance_packs.forge._extractor.lessons import UNKNOWN, Claims, Lesson, Pairs
from askance_packs.forge._lora import Adapted, Settings, descend

_BATCH_TOKENS = 512  # small, since a CPU gains little from more, and few examples need many steps
_HIDDEN_SHARE = 0.06  # of the tokens, so that it learns from a name's setting and not only its spelling
_HEADS_FASTER = 2


class Network(Adapted):
    def __init__(self, base: Base, schema: Schema, rank: int) -> None:
        encoder, types = base.classifier.base_model, len(schema.entity_types)
        super().__init__(encoder, Tagger(encoder.config.hidden_size, types), rank)
        self.linker = Linker(encoder.config.hidden_size, types, len(schema.relations))
        claims = len(schema.claim_types), len(schema.claim_relations)
        self.pointer = PointerNetwork(encoder.config.hidden_size, *claims) if all(claims) else None
        self.replaced: dict[str, Tensor] = {}
        self._blank = base.tokenizer.mask_token_id or base.tokenizer.unk_token_id
        self._padding = base.tokenizer.pad_token_id
        if getattr(encoder.config, "type_vocab_size", 0) > 1:
            # There is never a second text, so the embedding that would mark one learns to mark capitals.
            table = encoder.embeddings.token_type_embeddings.weight
            self.replaced[base.name_of(table)] = table
            table[1] = table[0]
            table.requires_grad_(rank > 0)

    def encoded(self, batch: Mapping[str, Tensor]) -> Tensor:
        taken = ("input_ids", "attention_mask", *(["token_type_ids"] if self.replaced else []))
        return self.states({name: batch[name] for name in taken})

    def read(self, batch: Mapping[str, Tensor], states: Tensor | None = None) -> tuple[Tensor, ...]:
        states = self.encoded(batch) if states is None else states
        return tuple(self.head(states, batch["shapes"], batch["attention_mask"]))

    def learn(self, lessons: Sequence[Lesson], settings: Settings, listener: Listener) -> None:
        """The heads first learn alone, which costs little, since the encoder need see each text only once."""
        rng = random.Random(settings.seed)
        pairs = sum(int(lesson.pairs.known.sum()) for lesson in lessons if lesson.pairs)
        # Pairs together weigh as much as tokens together, be the texts sentences or whole documents.
        pair_weight = sum(len(lesson) for lesson in lessons if not lesson.claims) / max(pairs, 1)
        heads = [
            each for part in (self.head, self.linker, self.pointer) if part for each in part.parameters()
        ]
        groups: list[dict[str, object]] = [
            {"params": heads, "lr": _HEADS_FASTER * settings.learning_rate, "weight_decay": 0.1},
            {"params": [weight for weight in self.encoder.parameters() if weight.requires_grad]},
        ]
        self.train().encoder.eval()  # dropout in the encoder is slow on a CPU
        remembered: dict[Lesson, Tensor] | None = {}
        for trained in (groups[:1], groups) if settings.rank else (groups[:1],):
            batches = [batch for _ in range(settings.epochs) for batch in _batches(lessons, rng)]
            loss = partial(self._loss, pair_weight=pair_weight, remembered=remembered)
            descend([dict(group) for group in trained], batches, loss, settings, listener)
            remembered = None
        self.eval()

    def _states(
        self, lessons: Sequence[Lesson], batch: dict[str, Tensor], remembered: dict[Lesson, Tensor] | None
    ) -> Tensor:
        ids = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, self._padding)
        if remembered is None:
            is_text = torch.arange(ids.shape[1]) < batch["attention_mask"].sum(1, keepdim=True) - 1
            is_text[:, 0] = False
            is_hidden = is_text & (torch.rand(ids.shape) < _HIDDEN_SHARE)
            return self.encoded({**batch, "input_ids": ids.masked_fill(is_hidden, self._blank)})
        if lessons[0] not in remembered:
            with torch.no_grad():
                for lesson, states in zip(lessons, self.encoded({**batch, "input_ids": ids}), strict=True):
                    remembered[lesson] = states[: len(lesson)].half()
        return pad_sequence([remembered[lesson] for lesson in lessons], batch_first=True).float()

    def _loss(
        self, lessons: Sequence[Lesson], pair_weight: float, remembered: dict[Lesson, Tensor] | None
    ) -> Tensor:
        batch = {
            name: pad_sequence([lesson.inputs[name] for lesson in lessons], batch_first=True)
            for name in lessons[0].inputs
        }
        wanted = pad_sequence([lesson.tags for lesson in lessons], batch_first=True, padding_value=UNKNOWN)
        known = wanted[..., 0] != UNKNOWN
        tags, states, votes = self.read(batch, self._states(lessons, batch, remembered))
        loss = _surprise(tags[known][:, :TYPES], wanted[known][:, :TYPES]) + functional.cross_entropy(
            tags[known][:, TYPES:], wanted[known][:, TYPES], ignore_index=UNKNOWN, reduction="sum"
        )
        for at, lesson in enumerate(lessons):
            text = at, slice(1, len(lesson) - 1)
            if lesson.pairs:
                loss = loss + pair_weight * self._pair_loss(lesson.pairs, states[text], tags.detach()[text])
            if self.pointer:
                loss = loss + _surprise(votes[text].mean(), torch.tensor(bool(lesson.claims)))
            if self.pointer and lesson.claims:
                loss = loss + _claim_loss(self.pointer, lesson.claims, states[text], batch["shapes"][text])
        return loss / _BATCH_TOKENS

    def _pair_loss(self, pairs: Pairs, states: Tensor, tags: Tensor) -> Tensor:
        """Which relation it is, is only asked of pairs that have one."""
        related, relations = self.linker(states, tags, **pairs.inputs)
        wanted = torch.zeros_like(relations, dtype=torch.bool)
        wanted[*pairs.relations.T] = True
        linked = wanted.any(-1) | wanted.any(-1).T
        naming = _surprise(relations[linked], wanted[linked])
        return _surprise(related[pairs.known], linked[pairs.known]) + naming / 3


def _claim_loss(network: PointerNetwork, claims: Claims, states: Tensor, shapes: Tensor) -> Tensor:
    tokens = network.read(states, shapes)
    relations, types, queries, keys = network.outputs(tokens)
    pointer, origin = claims.pointers.T
    query = queries[origin, pointer]
    scores = torch.einsum("tpw,rw->rpt", keys, query[:, :KEY_WIDTH])[torch.arange(len(query)), pointer]
    scores = scores + query[:, None, KEY_WIDTH:].expand(-1, 2, -1).gather(2, claims.places.long()).sum(1)
    chances = scores.masked_fill(~claims.allowed, -torch.inf).log_softmax(-1)
    return (
        2 * functional.cross_entropy(relations, claims.relations, reduction="sum")
        - chances.masked_fill(~claims.right, -torch.inf).logsumexp(-1).sum()
        + functional.cross_entropy(types.flatten(0, 1), claims.types.flatten(), reduction="sum") / 4
        + _surprise(network.inside(tokens), claims.inside) / 8
    )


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
