"""The things that a text names and how they are related, from one pass of an encoder."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np

from askance._chunk import Span
from askance._facts import Claim, Facts, Link, Mention
from askance._models.claims import Layout, Pointing
from askance._models.encoder import Encoder, windows
from askance._models.links import MOST_THINGS, Thing, pair_inputs, things_of
from askance._models.manifest import LINKER, POINTER, SCHEMA
from askance._models.mentions import TYPES, Offsets, likely_names, marks_of, sigmoid
from askance._runtime.session import Floats, Session
from askance._runtime.workers import Workers


class Schema(msgspec.Struct, frozen=True, kw_only=True):
    """The names of an extractor's outputs, and the least confidence at which it reports them."""

    entity_types: tuple[str, ...]
    relations: tuple[str, ...]
    general: bool
    mention_threshold: float
    link_threshold: float
    claim_types: tuple[str, ...] = ()
    claim_relations: tuple[str, ...] = ()
    claim_threshold: float = 0.5


class Extractor:
    def __init__(self, encoder: Encoder, folder: Path, workers: Workers) -> None:
        self.schema = msgspec.json.decode((folder / SCHEMA).read_bytes(), type=Schema)
        self._encoder = encoder
        self._linker = Session(folder / LINKER)
        self._pointer = Session(folder / POINTER) if self.schema.claim_relations else None
        self._workers = workers

    @property
    def is_general(self) -> bool:
        """False if it was trained for someone's own schema, to which nothing should be added."""
        return self.schema.general

    def extract(self, texts: Sequence[str]) -> Iterator[Facts]:
        return self._workers.stream(self._extract, texts)

    def _extract(self, text: str) -> Facts:
        """A long text is read in windows, and two things are linked only if a window holds both.

        A window that reads like a working document gives claims, and any other gives links.
        """
        tokens = self._encoder.tokens(text)
        if not tokens.ids:
            return Facts((), ())
        parts, marks = windows(len(tokens.ids), self._encoder.room()), marks_of(text, tokens.offsets)
        tags, states, *votes = self._read(tokens.ids, marks, parts)
        mentions = self._mentions(text, tokens.offsets, tags)
        links: dict[tuple[Span, str, Span], Link] = {}
        claims: dict[int, Claim] = {}
        is_working = False
        for part in parts:
            offsets = tokens.offsets[part]
            if self._pointer and votes[0][part].mean() > 0:
                is_working = True
                outputs = self._pointer.run_whole(
                    {"states": states[part], "shapes": np.array(marks["shapes"][part])}
                )
                for claim in self._claims(Pointing(text, offsets, Layout(text, offsets), *outputs)):
                    claims.setdefault(claim.tail.span.start, claim)
                continue
            things = things_of(text, within(part, mentions))
            for link in self._links(text, offsets, things, tags[part], states[part]):
                links.setdefault((link.head.span, link.relation, link.tail.span), link)
        return Facts(
            tuple(mentions.values()),
            tuple(links[key] for key in sorted(links)),
            tuple(claim for claim in claims.values() if claim.confidence >= self.schema.claim_threshold),
            tuple(claim for claim in claims.values() if claim.confidence < self.schema.claim_threshold),
            is_working,
        )

    def _claims(self, pointing: Pointing) -> Iterator[Claim]:
        return pointing.claims(self.schema.claim_relations, self.schema.claim_types)

    def _read(self, ids: list[int], marks: dict[str, list[int]], parts: Sequence[slice]) -> list[Floats]:
        """Each token's tags and state. Where two windows overlap, each gives the half nearer its middle."""
        seams = [(before.stop + after.start) // 2 for before, after in pairwise(parts)]
        pieces = []
        for part, start, end in zip(parts, [0, *seams], [*seams, len(ids)], strict=True):
            outputs, first = self._encoder.run(ids[part], marks={key: marks[key][part] for key in marks})
            shift = first - part.start
            pieces.append([output[start + shift : end + shift] for output in outputs])
        return [np.concatenate(output) for output in zip(*pieces, strict=True)]

    def _mentions(self, text: str, offsets: Offsets, tags: Floats) -> dict[Span, Mention]:
        return {
            run: Mention(
                span=Span(offsets[run.start][0], offsets[run.end - 1][1]),
                type=self.schema.entity_types[tags[run.start : run.end, TYPES:].sum(axis=0).argmax()],
                confidence=confidence,
            )
            for run, confidence in likely_names(text, offsets, tags, self.schema.mention_threshold).items()
        }

    def _links(
        self, text: str, offsets: Offsets, things: Sequence[Thing], tags: Floats, states: Floats
    ) -> Iterator[Link]:
        """A related pair has its likeliest relation, and any other that is likelier than not."""
        things = things[:MOST_THINGS]
        if len(things) < 2 or not self.schema.relations:
            return
        inputs = {"states": states, "tags": tags, **pair_inputs(text, offsets, things)}
        related, relations = self._linker.run_whole(inputs)
        named = np.array([max(mention.confidence for mention in thing.values()) for thing in things])
        # The roots let doubt about a name weigh less than doubt that the two are related at all.
        at_most = sigmoid(related) * np.sqrt(np.outer(named, named))
        heads, tails = np.nonzero((at_most >= self.schema.link_threshold) & ~np.eye(len(things), dtype=bool))
        chances, reverse = sigmoid(relations[heads, tails]), sigmoid(relations[tails, heads])
        stated = (chances > 0.5) | (chances == np.maximum(chances, reverse).max(axis=-1, keepdims=True))
        confidences = at_most[heads, tails, None] * np.sqrt(chances)
        for pair, relation in np.argwhere(stated & (confidences >= self.schema.link_threshold)):
            head, tail = _nearest_in_full(text, things[heads[pair]], things[tails[pair]])
            confidence = float(confidences[pair, relation])
            yield Link(head=head, relation=self.schema.relations[relation], tail=tail, confidence=confidence)


def within(part: slice, mentions: dict[Span, Mention]) -> dict[Span, Mention]:
    """The mentions that a window holds whole, by their tokens in that window."""
    return {
        Span(run.start - part.start, run.end - part.start): mention
        for run, mention in mentions.items()
        if part.start <= run.start and run.end <= part.stop
    }


def _nearest_in_full(text: str, head: Thing, tail: Thing) -> tuple[Mention, Mention]:
    def in_full(thing: Thing) -> list[Mention]:
        name = next(iter(thing.values())).span.of(text)
        return [mention for mention in thing.values() if mention.span.of(text) == name]

    pairs = ((first, second) for first in in_full(head) for second in in_full(tail))
    return min(pairs, key=lambda pair: abs(pair[0].span.start - pair[1].span.start))
