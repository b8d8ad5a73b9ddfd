"""The part of the graph around one question: passages that it might need, and what joins them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from askance._chunk import Span, StoredChunk
from askance._facts import StoredMention, StoredRelation
from askance._kg.extract.reading import NOT_THINGS
from askance._qa.candidate import Candidate
from askance._qa.near_duplicates import are_copies
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._text.name_keys import ALIKE, likeness, name_words
from askance._text.near_miss import near_miss
from askance._text.phrases import tokens_of
from askance._text.terms import STOP_WORDS, stem, stems, words

_LONGEST_NAME, _MOST_TOKENS = 12, 80  # of a question
_MOST_BRIDGES = 24  # from one passage
_FROM_EACH = 3  # passages, of each search


@dataclass(frozen=True, eq=False)
class Node:
    """A passage, with what the graph knows of it."""

    chunk: StoredChunk
    mentions: Sequence[StoredMention]
    is_near_miss: bool  # it has a sibling of an identifier that the question names

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.chunk.with_context)

    @cached_property
    def subjects(self) -> list[StoredMention]:
        return list({mention.name: mention for mention in self.mentions if mention.is_subject}.values())

    @cached_property
    def subject_stems(self) -> frozenset[str]:
        return frozenset[str]().union(*(stems(mention.name) for mention in self.subjects))

    @cached_property
    def things(self) -> dict[int, list[StoredMention]]:
        """The mentions of each entity that could lead elsewhere, in the order of the text."""
        grouped: dict[int, list[StoredMention]] = {}
        for mention in self.mentions:
            if mention.type not in NOT_THINGS:  # two passages are not related by naming one year
                grouped.setdefault(mention.entity, []).append(mention)
        return grouped

    @cached_property
    def name_words(self) -> set[str]:
        return {word for first, *_ in self.things.values() for word in name_words(first.name)}

    def place_of(self, mention: StoredMention) -> Span | None:
        return next(
            (each.span for each in (mention, *self.things.get(mention.entity, ())) if each.span), None
        )


@dataclass(frozen=True)
class Bridge:
    """A thing that two passages both name. `likeness` is below 1 where only the names are alike."""

    source: Node
    here: StoredMention
    there: StoredMention
    likeness: float = 1


def seeds_of(state: State) -> list[Candidate]:
    """Where a walk may begin: the same however many hits are wanted, and never a suspect."""
    return [each for each in state.candidates[: SETTINGS.shortlist] if not each.is_distrusted]


class Surroundings:
    def __init__(self, state: State) -> None:
        self.state, self._within, self._store = state, state.scope, state.store
        self.seeds = seeds_of(state)
        self.nodes: dict[int, Node] = {}
        self._counts: dict[int, int] = {}
        self._relations: dict[int, list[StoredRelation]] = {}
        self._suspects = [candidate.chunk for candidate in state.candidates if candidate.is_distrusted]
        self._add([candidate.chunk for candidate in self.seeds])
        self.start = self.nodes[self.seeds[0].chunk.id]
        named = state.store.graph.entities_named(_possible_names(state.question.text))
        longest = [name for name in named if not any(name != other and name in other for other in named)]
        self.named = {entity: name for name in longest for entity in named[name]}
        self._fetch(passage for entity in self.named for passage in self._about(entity))

    def look_beyond(self, node: Node, read: Sequence[Node]) -> None:
        """Takes in the passages on each thing that `node` names, and on what is still unsupported."""
        gap, keywords = self.gap(read), self._store.keywords
        reached = list(keywords.search(gap, _FROM_EACH, self._within))
        things = [mention for mention, *_ in node.things.values()][:_MOST_BRIDGES]
        meanings = self._store.graph.entities_named(mention.name for mention in things)
        for mention in things:
            for entity in dict.fromkeys([mention.entity, *meanings.get(mention.name, ())[:_FROM_EACH]]):
                reached += self._about(entity)
            reached += keywords.search_by_name(name_words(mention.name), gap, _FROM_EACH, self._within)
        self._fetch(reached)

    def gap(self, read: Iterable[Node]) -> list[str]:
        """The question's words that none of these passages has."""
        held = STOP_WORDS.union(*(node.stems for node in read))
        return [word for word in dict.fromkeys(words(self.state.question.text)) if stem(word) not in held]

    def bridges(self, source: Node, target: Node) -> list[Bridge]:
        """The manual of a sibling product is reached only by its own name."""
        every = (*_shared(source, target), *_alike(source, target))
        return [bridge for bridge in every if not target.is_near_miss or bridge.there.is_subject]

    def passage_count(self, entity: int) -> int:
        if entity not in self._counts:
            self._counts[entity] = self._store.graph.passage_count(entity)
        return self._counts[entity]

    def relations_in(self, node: Node) -> list[StoredRelation]:
        if node.chunk.id not in self._relations:
            self._relations[node.chunk.id] = self._store.graph.relations_in([node.chunk.id])
        return self._relations[node.chunk.id]

    def _about(self, entity: int) -> list[int]:
        passages = self._store.graph.passages_with(entity, _FROM_EACH, self._within)
        return [passage for passage, is_subject in passages if is_subject]

    def _fetch(self, passages: Iterable[int]) -> None:
        """A hop is no way round the screen, and brings in no copy of what is here."""
        held = {(node.chunk.section, node.chunk.text) for node in self.nodes.values()}
        chunks = self._store.documents.chunks(
            [id_ for id_ in dict.fromkeys(passages) if id_ not in self.nodes]
        )
        distinct = {(chunk.section, chunk.text): chunk for chunk in reversed(chunks)}
        fresh = [chunk for key, chunk in reversed(distinct.items()) if key not in held]
        self._add([chunk for chunk in fresh if not any(are_copies(chunk, each) for each in self._suspects)])

    def _add(self, chunks: Sequence[StoredChunk]) -> None:
        mentions: dict[int, list[StoredMention]] = {chunk.id: [] for chunk in chunks}
        for mention in self._store.graph.mentions(list(mentions)):
            mentions[mention.passage].append(mention)
        for chunk in chunks:
            miss = near_miss(self.state.question.text, chunk.with_context)
            self.nodes[chunk.id] = Node(chunk, mentions[chunk.id], miss is not None)


def _shared(source: Node, target: Node) -> Iterator[Bridge]:
    for entity, (here, *_) in source.things.items():
        if mentions := target.things.get(entity):
            yield Bridge(source, here, max(mentions, key=lambda mention: mention.is_subject))


def _alike(source: Node, target: Node) -> Iterator[Bridge]:
    """The graph merges names only where it is safe to. A hop can afford a guess."""
    for naming, about in ((source, target), (target, source)):
        for subject in (each for each in about.subjects if each.entity not in naming.things):
            if naming.name_words.isdisjoint(name_words(subject.name)):
                continue
            for other in (
                first for entity, (first, *_) in naming.things.items() if entity not in about.things
            ):
                if (alike := likeness(other.name, subject.name)) >= ALIKE:
                    here, there = (other, subject) if naming is source else (subject, other)
                    yield Bridge(source, here, there, alike)


def _possible_names(question: str) -> Iterator[str]:
    tokens = tokens_of(question)[:_MOST_TOKENS]
    has_capitals = any(token.is_name for token in tokens)
    for at, first in enumerate(tokens):
        if first.is_name or first.text[0].isdigit() or (first.is_content and not has_capitals) or not at:
            ends = [last for last in tokens[at : at + _LONGEST_NAME] if last.text[0].isalnum()]
            yield from (
                question[first.span.start : last.span.end]
                for last in ends
                if last.is_content or last is not first
            )
