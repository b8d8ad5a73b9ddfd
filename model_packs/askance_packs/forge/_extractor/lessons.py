"""An example as tensors: what the extractor is shown of one window, and what it should say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from askance._chunk import Span
from askance._facts import Mention
from askance._models.encoder import windows
from askance._models.extract import Schema, within
from askance._models.links import MOST_THINGS, pair_inputs, things_of
from askance._models.mentions import BEGINS, ENDS, INSIDE, TYPES, Offsets, marks_of
from askance_packs.forge._extractor.examples import Entity, Example

UNKNOWN = -100


@dataclass(frozen=True)
class Pairs:
    inputs: dict[str, Tensor]
    relations: Tensor  # rows of a head, a tail and a relation
    known: Tensor  # the pairs that are labelled, each in one order only


@dataclass(frozen=True)
class Lesson:
    """`inputs` and `tags` have the special tokens at both ends, and `pairs` counts tokens without them."""

    inputs: dict[str, Tensor]
    tags: Tensor  # the last column is the type's number
    pairs: Pairs | None

    def __len__(self) -> int:
        return len(self.tags)


def lessons_of(example: Example, tokenizer: Any, limit: int, schema: Schema) -> Iterator[Lesson]:
    encoded = tokenizer(example.text, add_special_tokens=False, return_offsets_mapping=True)
    offsets, labelled = encoded["offset_mapping"], example.mentions()
    tags = torch.tensor([0, 0, 0, UNKNOWN]).repeat(len(offsets), 1)
    mentions = {}
    for span, entity in labelled.items():
        if not (held := [at for at, token in enumerate(offsets) if span.overlaps(Span(*token))]):
            continue
        if entity:
            tags[held, INSIDE] = tags[held[0], BEGINS] = tags[held[-1], ENDS] = 1
            tags[held, TYPES] = schema.entity_types.index(entity.type)
            mentions[Span(held[0], held[-1] + 1)] = Mention(span=span, type=entity.type, confidence=1)
        else:
            tags[held] = UNKNOWN
    marks = marks_of(example.text, offsets)
    for part in windows(len(offsets), limit - 2) if offsets else ():
        yield Lesson(
            model_inputs(tokenizer, encoded["input_ids"][part], {key: marks[key][part] for key in marks}),
            functional.pad(tags[part], (0, 0, 1, 1), value=UNKNOWN),
            _pairs(example, offsets[part], within(part, mentions), labelled, schema.relations),
        )


def model_inputs(tokenizer: Any, ids: list[int], marks: dict[str, list[int]]) -> dict[str, Tensor]:
    return {
        "input_ids": torch.tensor([tokenizer.cls_token_id, *ids, tokenizer.sep_token_id]),
        "attention_mask": torch.ones(len(ids) + 2, dtype=torch.long),
        **{name: torch.tensor([0, *values, 0]) for name, values in marks.items()},
    }


def _pairs(
    example: Example,
    offsets: Offsets,
    mentions: dict[Span, Mention],
    labelled: dict[Span, Entity | None],
    relations: Sequence[str],
) -> Pairs | None:
    """Mentions are grouped as they will be in use, so an entity with two names may be two things."""
    things, named = things_of(example.text, mentions)[:MOST_THINGS], example.named()
    entities = [labelled[next(iter(thing.values())).span] for thing in things]
    places = {name: [at for at, each in enumerate(entities) if each is named[name]] for name in named}
    rows = [
        (first, second, relations.index(relation))
        for head, relation, tail in example.triples
        for first in places[head]
        for second in places[tail]
        if first != second
    ]
    known = torch.full((len(things), len(things)), example.all_triples)
    for first, second, _ in rows:
        known[first, second] = known[second, first] = True
    if not relations or not known.triu(1).any():
        return None
    inputs = pair_inputs(example.text, offsets, things)
    tensors = {name: torch.from_numpy(value) for name, value in inputs.items()}
    return Pairs(tensors, torch.tensor(rows, dtype=torch.long).reshape(-1, 3), known.triu(1))
