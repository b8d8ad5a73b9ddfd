"""From names to entities, by heuristics over their variants and what their document has said so far."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from askance._chunk import ChunkKind, Span, StoredChunk
from askance._facts import Alias, PassageGraph, StoredMention, StoredRelation
from askance._kg.extract.figures import codes
from askance._kg.extract.reading import NOT_THINGS, PARTICLES, VERBATIM, Name, Reading, Statement
from askance._text.name_keys import amount_id, name_id, name_key
from askance._text.references import references
from askance._text.sentences import sentences

_LEGAL_FORM = re.compile(
    r",? (?:Inc|Ltd|Limited|LLC|LLP|[Pp]lc|PLC|Corp|GmbH|AG|Oyj?|AB|S\.?A|[BN]\.?V)\.?\Z"
)
_HONOUR = re.compile(r"\A(?:(?:Sir|Dame|Dr|Prof|Professor|Rev|General|Captain|Colonel|Admiral)\.? )+")
_NICKNAME = re.compile(r" ?[\"“(] ?([^\"“”()]+?) ?[\"”)] ?")
_LETTERS_AFTER = re.compile(r"(?: (?![IVX]+\b)[A-Z][A-Za-z]{0,2}[A-Z])+\Z")  # "OBE"
_NOT_A_SURNAME = re.compile(r"[IVX]+|[JS]r\.?|.*\d.*")
_TELLING_CODE = re.compile(r"[A-Za-z]{2,}\W?\d{2,}\w*")
_MOST_NAMES = 5
_QUOTED_TOGETHER = 200  # characters from a claim's head to its tail
_PLURAL = re.compile(r"(?<=[a-z]{2}[^\W\dsui_A-Z])s\Z")
_FAMILIAR = dict(
    pair.split(":")
    for pair in """Alexander:Alex Andrew:Andy Anthony:Tony Benjamin:Ben Charles:Charlie Christopher:Chris
    Daniel:Dan David:Dave Donald:Don Douglas:Doug Edward:Ed Elizabeth:Liz Frederick:Fred Gregory:Greg
    James:Jim Jeffrey:Jeff Jonathan:Jon Joseph:Joe Katherine:Kate Kenneth:Ken Lawrence:Larry Matthew:Matt
    Michael:Mike Nicholas:Nick Patrick:Pat Peter:Pete Philip:Phil Raymond:Ray Richard:Rick Robert:Bob
    Ronald:Ron Samuel:Sam Stephen:Steve Steven:Steve Thomas:Tom Timothy:Tim William:Bill""".split()  # noqa: SIM905
)


class DocumentNames:
    """All that it knows comes through `learn`, so stored mentions restore it after an interruption."""

    def __init__(self, document: str, *, is_general: bool) -> None:
        self.document, self.is_general = document, is_general
        self.subject: Name | None = None  # the last that a passage of prose opened with
        self.terms: set[str] = set()
        self._meanings: dict[str, int] = {}
        self._bearers: dict[tuple[str, str], set[int]] = defaultdict(set)  # by short form and type

    def learn(self, kind: ChunkKind, mentions: Sequence[StoredMention]) -> None:
        named = [(Name(mention.name, mention.type, None), mention) for mention in mentions]
        for name, mention in named:
            self._note_bearer(name, mention.entity, is_subject=mention.is_subject)
        for name, mention in named:
            if name.type == "term":
                self.terms.add(name.text)
            if name.type not in (*NOT_THINGS, "section") and not self._is_short(name):
                self._meanings[_spelling(name)] = mention.entity
        if kind != "row" and (first := next((m for m in mentions if m.is_subject and m.span), None)):
            self.subject = Name(first.name, first.type, None)

    def resolve(self, chunk: StoredChunk, reading: Reading) -> PassageGraph:
        entities = self._entities(reading)
        subjects = {entities[name] for name in reading.subjects}
        mentions = tuple(
            StoredMention(
                passage=chunk.id,
                entity=entities[name],
                name=name.text,
                type=name.type,
                span=name.span and Span(name.span.start + chunk.body, name.span.end + chunk.body),
                is_subject=entities[name] in subjects,
                confidence=name.confidence,
            )
            for name in reading.names
        )
        self.learn(chunk.kind, mentions)
        aliases = dict.fromkeys(self._aliases(reading, entities) if self.is_general else ())
        return PassageGraph(
            mentions,
            tuple(_relations(chunk, reading.statements, entities)),
            tuple(
                Alias(passage=chunk.id, name=name, entity=entity, merges=merges)
                for name, entity, merges in aliases
                if name != entity
            ),
        )

    def _entities(self, reading: Reading) -> dict[Name, int]:
        if not self.is_general:
            return {name: name_id(name.text) for name in reading.names}
        for synonym in reading.synonyms:
            self._meanings[_spelling(synonym.other)] = self._entity(synonym.name)
        for name in reading.names:
            if not self._is_short(name):
                self._note_bearer(name, self._entity(name), is_subject=name in reading.subjects)
        return {name: self._entity(name) for name in reading.names}

    def _entity(self, name: Name) -> int:
        if name.type in VERBATIM:
            return amount_id(name.text)
        if name.text.startswith("-"):  # an option, which is its own command's, and `-f` is not `-F`
            return self._meanings.get(name.text, amount_id(f"{name.text} {self.document}"))
        if name.type == "section" and (cited := references(f" {name.text}")):
            return name_id(cited[0].name)
        if name.type in ("time", "value"):
            return name_id(name.text)
        if self._is_short(name):  # of two people with one surname, it is neither
            first, *others = self._bearers[name_key(name.text), name.type]
            return name_id(name.text, self.document) if others else first
        is_common = name.type == "item" and name.text.split()[-1].islower()
        is_local = is_common or name.type in ("term", "party", "section")
        own = name_id(plain_name(name), self.document if is_local else "")
        return self._meanings.get(name_key(name.text), own)

    def _is_short(self, name: Name) -> bool:
        return (name_key(name.text), name.type) in self._bearers

    def _note_bearer(self, name: Name, entity: int, *, is_subject: bool) -> None:
        if name.type != "name" or is_subject:  # with no type to go by, "Texas" is not "Texas Rangers"
            for form in short_forms(name):
                for type_ in {name.type, "name"}:
                    self._bearers[name_key(form), type_].add(entity)

    def _aliases(self, reading: Reading, entities: dict[Name, int]) -> Iterator[tuple[int, int, bool]]:
        for synonym in reading.synonyms:
            yield name_id(synonym.other.text), entities[synonym.name], synonym.reach == "library"
        for name, entity in entities.items():
            if name.type in NOT_THINGS:
                continue
            yield name_id(name.text), entity, False
            is_subject = name in reading.subjects
            for variant in map(name_id, sure_variants(name, is_subject=is_subject)):
                # A text that has both "John Quincy Adams" and "John Adams" may well mean two people.
                yield variant, entity, name.type != "person" or variant not in entities.values()
            if is_subject:
                yield from ((name_id(variant), entity, False) for variant in loose_variants(name))


def _spelling(name: Name) -> str:
    return name.text if name.text.startswith("-") else name_key(name.text)


def _relations(
    chunk: StoredChunk, statements: Sequence[Statement], entities: dict[Name, int]
) -> Iterator[StoredRelation]:
    text, seen = chunk.text[chunk.body :], set()
    parts = sentences(text) if statements and not chunk.cells else [Span(0, len(text))]
    for each in statements:
        head, tail = entities[each.head], entities[each.tail]
        if head == tail or (key := (head, each.relation, tail, each.condition)) in seen:
            continue
        seen.add(key)
        is_far = each.kind and abs(each.tail.place.start - each.head.place.start) > _QUOTED_TOGETHER
        ends = [each.tail] if is_far else [each.head, each.tail]
        stating = [part for part in parts if any(part.overlaps(end.place) for end in ends)]
        yield StoredRelation(
            passage=chunk.id,
            head=head,
            relation=each.relation,
            tail=tail,
            by=each.by,
            evidence=Span(stating[0].start + chunk.body, stating[-1].end + chunk.body),
            confidence=each.confidence,
            kind=each.kind,
            condition=each.condition,
        )


def plain_name(name: Name) -> str:
    """The name that identifies it: a make adds nothing to a code such as `XR-200`, but does to `A4`."""
    *rest, noun = name.text.split()
    is_described = name.type == "product" and rest and noun.isalpha() and noun.islower()  # "XR-200 pump"
    make, _, last = (" ".join(rest) if is_described else name.text).rpartition(" ")
    is_coded = len(make.split()) <= 2 and _TELLING_CODE.fullmatch(last) and codes(last)
    return last if is_coded and name.type not in ("code", "value", "item") else name.text


def sure_variants(name: Name, *, is_subject: bool) -> Iterator[str]:
    """Without a legal form, a plural or a middle initial. A middle name goes only in a biography."""
    if (bare := _LEGAL_FORM.sub("", name.text)) != name.text:
        yield bare
    elif name.type in ("component", "concept", "policy", "role") and "_" not in name.text:
        yield _PLURAL.sub("", name.text)
    elif len(words := _personal_words(name)) > 1:
        first, *middle, last = words
        if all(len(word.rstrip(".")) == 1 for word in middle) and len(first.rstrip(".")) > 1:
            yield f"{first} {last}"
        elif is_subject and name.type == "person":
            yield " ".join(words)
            yield " ".join([first, *(word[0] for word in middle), last])
            if len(first.rstrip(".")) > 1:
                yield f"{first} {last}"
        if name.type == "person" and (nickname := _NICKNAME.search(name.text)):
            yield f"{nickname[1]} {last}"


def loose_variants(name: Name) -> Iterator[str]:
    """What a passage's subject might be called, though so might something else."""
    yield from (name.text.split(mark)[0] for mark in (",", ":", " or "))
    yield from (span.of(name.text) for span in codes(name.text))
    if name.type != "person":
        return
    before, comma, rank = name.text.partition(",")
    words = _NICKNAME.sub(" ", _HONOUR.sub("", _LETTERS_AFTER.sub("", before))).split()
    for count in range(2, len(words) + 1) if len(words) <= _MOST_NAMES else ():
        for kept in combinations(words, count):
            if kept[0] not in PARTICLES and kept[-1] not in PARTICLES:
                yield from (" ".join(kept), " ".join(kept) + comma + rank)
                if kept[0] in _FAMILIAR:
                    yield " ".join([_FAMILIAR[kept[0]], *kept[1:]])


def short_forms(name: Name) -> list[str]:
    """What its own document may go on to call it: a person's first or last name, a firm's first word."""
    words = _personal_words(name)
    if name.type == "organization":
        words = name.text.removeprefix("The ").split()
        return words[:1] if len(words) > 1 else []
    return [words[0], words[-1]] if len(words) > 1 else []


def _personal_words(name: Name) -> list[str]:
    """None unless it is given names and a surname, as "Albert of Prussia" and "Henry VIII" are not."""
    if name.type not in ("person", "name"):
        return []
    words = _NICKNAME.sub(" ", _HONOUR.sub("", _LETTERS_AFTER.sub("", name.text.split(",")[0]))).split()
    is_plain = words and not PARTICLES.intersection(words) and not _NOT_A_SURNAME.fullmatch(words[-1])
    return words if is_plain else []
