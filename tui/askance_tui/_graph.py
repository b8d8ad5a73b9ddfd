"""Entities and facts, each fact with the words that it rests on."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from askance import Citation, Entity, Extraction, Fact, Triple
from askance_tui._reports import table
from askance_tui._text import counted, plain, source

_FINDERS = {"words": "linking words", "table": "table header", "subject": "no stated relation"}


def extraction_view(found: Extraction) -> RenderableType:
    if not found.entities:
        return Text("No entity was found.")
    entities = table(("Entity", "Type"), ((entity.text, entity.type) for entity in found.entities))
    return Group(entities, *([""] if found.triples else []), *map(_triple, found.triples))


def entities_view(entities: Sequence[Entity], top: int) -> RenderableType:
    return Group(*[part for entity in entities for part in ("", *_entity(entity, top))][1:])


def path_view(facts: Sequence[Fact]) -> RenderableType:
    return Group(*(part for fact in facts for part in (_triple(fact), _evidence(fact.source, 2))))


def found_by(triple: Triple) -> str:
    return _FINDERS.get(triple.by, f"model, {triple.confidence:.2f}")


def _entity(entity: Entity, top: int) -> Iterator[RenderableType]:
    about = f" · {entity.type} · in {counted(entity.passages, 'passage')}"
    yield Text.assemble(plain(entity.name, "bold"), plain(about, "dim"))
    if entity.aliases:
        yield plain(f"Also written: {'; '.join(entity.aliases)}")
    if entity.facts:
        yield Text("\nRelations", "bold")
    for fact, following in zip(entity.facts, [*entity.facts[1:], None], strict=False):
        yield Padding(_triple(fact), (0, 0, 0, 2), expand=False)
        if not following or following.source != fact.source:  # facts from one sentence share its quote
            yield _evidence(fact.source, 4)
    quoted = {(fact.source.document, fact.source.quote) for fact in entity.facts}
    if others := [each for each in entity.mentions if (each.document, each.quote) not in quoted]:
        yield Text("\nOther mentions" if entity.facts else "\nMentions", "bold")
        yield from (_evidence(each, 2) for each in others)
    if entity.passages > top:
        yield Text(f"\nThis is from {counted(top, 'passage')}. Raise --top for more.", "dim")


def _triple(triple: Triple) -> Text:
    relation = plain(f" — {triple.relation} → ", "green")
    return Text.assemble(plain(triple.head), relation, plain(triple.tail), (f"  ({found_by(triple)})", "dim"))


def _evidence(citation: Citation, indent: int) -> RenderableType:
    line = Text.assemble(plain(f"“{' '.join(citation.quote.split())}” ", "dim"), source(citation))
    return Padding(line, (0, 0, 0, indent), expand=False)
