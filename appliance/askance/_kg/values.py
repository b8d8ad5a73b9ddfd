"""The values that a passage states, each with the words that say what it is the value of. Heuristics."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from askance._chunk import SECTION_SEPARATOR, Span, StoredChunk
from askance._facts import StoredMention, StoredRelation
from askance._kg.extract.figures import codes, options
from askance._kg.extract.reading import HAS_VALUE
from askance._text.identifiers import identifiers
from askance._text.measures import Measure, figures_in
from askance._text.name_keys import name_key
from askance._text.quantities import cell_text
from askance._text.references import references
from askance._text.sentences import sentences
from askance._text.terms import STOP_WORDS, stem, words

_CUES = {
    "default": re.compile(r"\bdefault", re.IGNORECASE),
    "minimum": re.compile(r"\bminimum|\bat least\b", re.IGNORECASE),
    "maximum": re.compile(r"\bmaximum|\bat most\b|\bup to\b|\bexceed", re.IGNORECASE),
}
_KINDS = (HAS_VALUE, "deadline", *_CUES)
_DEFAULT = re.compile(r"\b[Dd]efault(?:s to| (?:\w+ ){0,4}is|:) [\"“‘]?([\w/.:-]*\w)(?=[\"”’]?(?:[.,;)]|$))")
_CLAUSE_END = re.compile(r"[;,] | (?=(?:and|but|while|or) )")
_LABEL = re.compile(r"^(?:[^\s:]+ ){0,2}[^\s:]*[^\s.:,;]$", re.MULTILINE)  # a term that is not marked as one
_CAMEL_CASE = re.compile(r"\b[A-Z]\w*[a-z][A-Z]\w+")
_PERSONS = ("organization", "person")
_LONGEST_VALUE = 4  # words

Words = dict[str, str]  # by their stems


@dataclass(frozen=True, kw_only=True, eq=False)
class Value:
    """`thing`, `relation` and `condition` are the graph's, and empty where it has no fact for the value."""

    chunk: StoredChunk
    span: Span
    quote: Span
    text: str
    measure: Measure | None
    before: str  # the words of its clause
    after: str
    label: str  # the term or heading that it stands under
    subjects: frozenset[int]  # the firms and people that its passage is about
    kind: str
    thing: str = ""
    relation: str = ""
    condition: str = ""

    @cached_property
    def clause(self) -> str:
        return f"{self.before} {self.after}"

    @cached_property
    def own_words(self) -> Words:
        return words_of(f"{self.thing} {self.clause}")

    @cached_property
    def all_words(self) -> Words:
        """With those of its sentence, the sentence before, and what it stands under."""
        earlier = [each for each in sentences(self.chunk.text) if each.end <= self.quote.start][-1:]
        around = " ".join(each.of(self.chunk.text) for each in (*earlier, self.quote))
        return words_of(f"{self.thing} {self.label} {around} {self.chunk.context}")

    @cached_property
    def settings(self) -> frozenset[str]:
        """The identifiers that it is nearest to."""
        return next(filter(None, map(_settings, (self.thing, self.clause, self.label))), frozenset())

    @cached_property
    def products(self) -> frozenset[str]:
        """The codes, such as XR-200, that it stands under or beside."""
        return self.titled | _products(self.chunk.section or "") | _products(self.quote.of(self.chunk.text))

    @cached_property
    def titled(self) -> frozenset[str]:
        return _products(self.chunk.title)


def _products(text: str) -> frozenset[str]:
    return frozenset(name_key(code.of(text)) for code in codes(text) if "_" not in code.of(text))


def words_of(text: str) -> Words:
    plain = {stem(word): word for word in words(text) if word not in STOP_WORDS and not word.isdigit()}
    return plain | {name: name for name in _settings(text)}


def _settings(text: str) -> frozenset[str]:
    joined = (each.span for each in identifiers(text) if "_" in each.span.of(text))
    names = [*(span.of(text) for span in joined), *_CAMEL_CASE.findall(text)]
    return frozenset((*map(str.lower, names), *(span.of(text) for span in options(text))))


@dataclass(frozen=True)
class Passage:
    """With its part of the graph, and the passage before it in its document."""

    chunk: StoredChunk
    mentions: Sequence[StoredMention]
    relations: Sequence[StoredRelation]
    previous: StoredChunk | None

    def values(self) -> list[Value]:
        """Every figure, and each other short value that the graph has."""
        return list(self._in_cells() if self.chunk.cells else self._in_prose())

    @cached_property
    def _facts(self) -> dict[Span, StoredRelation]:
        return {
            mention.span: relation
            for relation in self.relations
            for mention in self.mentions
            if relation.kind in _KINDS and relation.by != "table" and mention.entity == relation.tail
            if mention.span and mention.span.overlaps(relation.evidence)
        }

    def _in_cells(self) -> Iterator[Value]:
        first, *cells = self.chunk.cells
        key, row = first.value.of(self.chunk.text), Span(0, len(self.chunk.text))
        for cell in cells:
            text = cell_text(self.chunk, cell)
            measures = [measure for _, measure in figures_in(text)]
            if len(text.split()) > _LONGEST_VALUE or measures[1:]:
                yield from (
                    replace(each, thing=key, quote=row) for each in self._in_sentence(cell.value, key)
                )
            elif measures or _kind(cell.header) == "default":
                value = self._value(cell.value, row, next(iter(measures), None), cell.header, "", key)
                yield replace(value, text=text, thing=key, relation=cell.header)

    def _in_prose(self) -> Iterator[Value]:
        chunk, previous = self.chunk, self.previous
        labels = [(chunk.section or "").rpartition(SECTION_SEPARATOR)[2]]
        if previous and previous.section == chunk.section:
            labels += _LABEL.findall(previous.text)
        skipped = [node.span for node in chunk.nodes if node.kind in ("code", "heading", "term", "menu")]
        for sentence in sentences(chunk.text):
            if not any(map(sentence.overlaps, skipped)):
                yield from self._in_sentence(sentence, labels[-1])
                labels += _LABEL.findall(sentence.of(chunk.text)) * (len(sentence.of(chunk.text)) > 2)

    def _in_sentence(self, sentence: Span, label: str) -> Iterator[Value]:
        whole, text = self.chunk.text, sentence.of(self.chunk.text)
        named = [*codes(text), *(each.span for each in references(text))]
        found: dict[Span, Measure | None] = {
            Span(sentence.start + span.start, sentence.start + span.end): measure
            for span, measure in figures_in(text)
            if not any(map(span.overlaps, named))
            and not re.fullmatch(r"[\d.]+", text[: span.end + 1].strip())
        }
        for span, fact in self._facts.items():
            is_telling = fact.kind == "default" or any(map(str.isdigit, span.of(whole)))
            is_short = is_telling and len(span.of(whole).split()) <= _LONGEST_VALUE
            if is_short and span.overlaps(sentence) and not any(map(span.overlaps, found)):
                found[span] = None
        for span in (Span(*each.span(1)) for each in _DEFAULT.finditer(whole, *sentence)):
            if not any(map(span.overlaps, found)):
                found[span] = None
        spans = sorted(found)
        # The sentence is cut once between each two values, if a clause ends there.
        ends = (_CLAUSE_END.search(whole, one.end, other.start + 1) for one, other in pairwise(spans))
        cuts = [sentence.start, *(end.start() for end in ends if end), sentence.end]
        for span in spans:
            start = max((cut for cut in cuts if cut <= span.start), default=span.start)
            end = min((cut for cut in cuts if cut >= span.end), default=span.end)
            yield self._value(
                span, sentence, found[span], whole[start : span.start], whole[span.end : end], label
            )

    def _value(
        self, span: Span, quote: Span, measure: Measure | None, before: str, after: str, label: str
    ) -> Value:
        value = Value(
            chunk=self.chunk,
            span=span,
            quote=quote,
            text=span.of(self.chunk.text),
            measure=measure,
            before=before,
            after=after,
            label=label,
            subjects=frozenset(m.entity for m in self.mentions if m.is_subject and m.type in _PERSONS),
            kind=_kind(before) or _kind(after),
        )
        if not (fact := next((fact for place, fact in self._facts.items() if place.overlaps(span)), None)):
            return value
        thing = next(mention.name for mention in self.mentions if mention.entity == fact.head)
        kind = fact.kind if fact.kind in _CUES else value.kind
        return replace(value, thing=thing, relation=fact.relation, condition=fact.condition, kind=kind)


def _kind(words: str) -> str:
    return next((kind for kind, cue in _CUES.items() if cue.search(words)), "")
