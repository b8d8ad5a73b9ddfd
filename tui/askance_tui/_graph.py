"""Entities and facts, each fact with the words that it rests on."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from askance import Citation, Conflict, Entity, Extraction, Fact, Named, Triple
from askance_tui._reports import table
from askance_tui._text import counted, plain, source

_FINDERS = {
    "words": "linking words",
    "table": "table header",
    "structure": "structure",
    "subject": "no stated relation",
}


def extraction_view(found: Extraction) -> RenderableType:
    if not found.entities:
        return Text("No entity was found.")
    entities = table(("Entity", "Type"), ((entity.text, entity.type) for entity in found.entities))
    return Group(entities, *([""] if found.triples else []), *map(_triple, found.triples))


def entities_view(entities: Sequence[Entity], top: int) -> RenderableType:
    return Group(*[part for entity in entities for part in ("", *_entity(entity, top))][1:])


def main_entities_view(named: Sequence[Named]) -> RenderableType:
    if not named:
        return Text("The graph has no facts yet. It grows as documents are added.")
    by_type = groupby(named, lambda each: each.type)
    rows = ((type_, "; ".join(each.text for each in own)) for type_, own in by_type)
    hint = Text("\nSee the facts on one with `askance graph show NAME`.", "dim")
    return Group(table(("Type", "Those with the most facts"), rows), hint)


def conflicts_view(conflicts: Sequence[Conflict]) -> RenderableType:
    parts: list[RenderableType] = []
    for conflict in conflicts:
        parts += [
            "",
            Text.assemble(plain(conflict.entity, "bold"), plain(f" — {conflict.relation}", "green")),
        ]
        for each in conflict.values:
            parts += [plain(f"  {each.value}"), _evidence(each, 4)]
    return Group(*parts[1:]) if parts else Text("No conflict was found.")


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
        yield Text("\nFacts", "bold")
    for fact, following in zip(entity.facts, [*entity.facts[1:], None], strict=False):
        yield Padding(_triple(fact, entity), (0, 0, 0, 2), expand=False)
        if not following or following.source != fact.source:  # facts from one sentence share its quote
            yield _evidence(fact.source, 4)
    quoted = {(fact.source.document, fact.source.quote) for fact in entity.facts}
    if others := [each for each in entity.mentions if (each.document, each.quote) not in quoted]:
        yield Text("\nOther mentions" if entity.facts else "\nMentions", "bold")
        yield from (_evidence(each, 2) for each in others)
    if entity.passages > top:
        yield Text(f"\nThis is from {counted(top, 'passage')}. Raise --top for more.", "dim")


def _triple(triple: Triple, sheet: Entity | None = None) -> Text:
    """On an entity's own sheet, its name goes without saying."""
    is_own = sheet and triple.head in (sheet.name, *sheet.aliases)
    return Text.assemble(
        plain("" if is_own else f"{triple.head} "),
        plain(f"{'' if is_own else '— '}{triple.relation} → ", "green"),
        plain(triple.tail),
        plain(f", {triple.condition}" if triple.condition else "", "italic"),
        (f"  ({found_by(triple)})", "dim"),
    )


def _evidence(citation: Citation, indent: int) -> RenderableType:
    line = Text.assemble(plain(f"“{' '.join(citation.quote.split())}” ", "dim"), source(citation))
    return Padding(line, (0, 0, 0, indent), expand=False)
