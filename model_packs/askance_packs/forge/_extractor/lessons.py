"""An example as tensors: what the extractor is shown of one window, and what it should say."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from askance._chunk import Span
from askance._facts import Mention
from askance._models.claims import LONGEST_PART, Layout, Pointer
from askance._models.encoder import windows
from askance._models.extract import Schema, within
from askance._models.links import MOST_THINGS, pair_inputs, things_of
from askance._models.mentions import BEGINS, ENDS, INSIDE, TYPES, Offsets, marks_of
from askance_packs.forge._extractor.examples import Claim, Entity, Example

UNKNOWN = -100


@dataclass(frozen=True)
class Pairs:
    inputs: dict[str, Tensor]
    relations: Tensor  # rows of a head, a tail and a relation
    known: Tensor  # the pairs that are labelled, each in one order only


@dataclass(frozen=True)
class Claims:
    relations: Tensor  # for each token: 0, or the relation of the tail that begins there, counted from 1
    types: Tensor  # for each token, of the head and of the tail that begin there
    inside: Tensor  # for each token, whether it is in each of a claim's four parts
    pointers: Tensor  # rows of a pointer and the token that it leads from
    places: Tensor  # for each of those, as `Layout` gives them
    allowed: Tensor
    right: Tensor


@dataclass(frozen=True, eq=False)
class Lesson:
    """`inputs` and `tags` have the special tokens at both ends. The rest count tokens without them."""

    inputs: dict[str, Tensor]
    tags: Tensor  # the last column is the type's number
    pairs: Pairs | None
    claims: Claims | None

    def __len__(self) -> int:
        return len(self.tags)


def lessons_of(example: Example, tokenizer: Any, limit: int, schema: Schema) -> Iterator[Lesson]:
    encoded = tokenizer(example.text, add_special_tokens=False, return_offsets_mapping=True)
    offsets, labelled = encoded["offset_mapping"], example.mentions()
    tags = torch.tensor([0, 0, 0, UNKNOWN] if example.has_names else [UNKNOWN] * 4).repeat(len(offsets), 1)
    mentions = {}
    for span, entity in labelled.items():
        if not (held := _tokens_of(span, offsets)):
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
            None if example.claims is None else _claims(example.text, example.claims, offsets[part], schema),
        )


def _tokens_of(span: Span, offsets: Offsets) -> list[int]:
    return [at for at, token in enumerate(offsets) if span.overlaps(Span(*token))]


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
    if not relations or example.claims is not None or not known.triu(1).any():
        return None
    inputs = pair_inputs(example.text, offsets, things)
    tensors = {name: torch.from_numpy(value) for name, value in inputs.items()}
    return Pairs(tensors, torch.tensor(rows, dtype=torch.long).reshape(-1, 3), known.triu(1))


def _claims(text: str, claims: Sequence[Claim], offsets: Offsets, schema: Schema) -> Claims:
    """Wherever the head's name stands, it is right to point there."""
    layout, count = Layout(text, offsets), len(offsets)
    relations, types = torch.zeros(count, dtype=torch.long), torch.full((count, 2), UNKNOWN)
    inside = torch.zeros(count, 4)
    wanted: dict[tuple[Pointer, int], list[int]] = {}
    for claim in claims:
        parts = [_tokens_of(part, offsets)[:LONGEST_PART] if part else [] for part in claim.parts()]
        head, tail, property_, condition = parts
        if not head or not tail:
            continue
        for column, part in enumerate(parts):
            inside[part, column] = 1
        name = re.compile(rf"(?<![\w-]){re.escape(claim.head.of(text))}(?![\w-])", re.IGNORECASE)
        heads = [head, *filter(None, (_tokens_of(Span(*m.span()), offsets) for m in name.finditer(text)))]
        relations[tail[0]] = 1 + schema.claim_relations.index(claim.relation)
        types[[each[0] for each in heads], 0] = schema.claim_types.index(claim.type)
        types[tail[0], 1] = schema.claim_types.index(claim.tail_type)
        wanted[Pointer.HEAD, tail[0]] = [each[0] for each in heads]
        wanted[Pointer.PROPERTY, tail[0]] = (property_ or tail)[:1]
        wanted[Pointer.CONDITION, tail[0]] = (condition or tail)[:1]
        ends = [(Pointer.NAME_END, each) for each in (*heads[1:4], head, property_)]
        ends += [(Pointer.TAIL_END, tail), (Pointer.CONDITION_END, condition)]
        wanted |= {(pointer, part[0]): part[-1:] for pointer, part in ends if part}
    places = np.zeros((len(wanted), 2, count), dtype=np.int8)
    allowed, right = np.zeros((2, len(wanted), count), dtype=bool)
    for row, (origin, targets) in enumerate(wanted.items()):
        places[row], allowed[row] = layout.seen_from(*origin)
        right[row, targets] = allowed[row, targets] = True
    pointers = torch.tensor(list(wanted), dtype=torch.long).reshape(-1, 2)
    return Claims(relations, types, inside, pointers, *map(torch.from_numpy, (places, allowed, right)))
