"""The graph: names, each one's neighbours, and the words that each link rests on."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, OptionList

from askance import Citation, Entity, Fact
from askance_tui._app.backend import Backend
from askance_tui._app.source import Source, Spot, opened
from askance_tui._app.view import View
from askance_tui._app.words import FAILURES, MUTED, Line, dotted, place, text
from askance_tui._graph import found_by
from askance_tui._text import counted

_MOST_NAMES = 200
_PAUSE = 0.15  # seconds, so that a key held down starts no search


@dataclass(frozen=True)
class _Link:
    line: Content
    evidence: Citation
    neighbour: str | None = None


class _Links(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select", "Follow")]


class Graph(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Next list"),
        Binding("backspace", "back", "Back", key_display="⌫"),
        Binding("ctrl+o", "open", "Open"),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
    ]

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, id="graph")
        self._search = Line(placeholder="Search for a part, setting, role, person or code")
        self._name_list, self._link_list = OptionList(id="names"), _Links(id="links")
        self._name_list.can_focus, self._name_list.border_title = False, "Names"
        self._evidence = Source(backend)
        self._names: Sequence[str] = ()
        self._found_none = False
        self._links: list[_Link] = []
        self._path: list[str] = []  # from the name that was picked to the one that is shown

    def compose(self) -> ComposeResult:
        yield self._search
        with Horizontal():
            yield self._name_list
            yield Vertical(self._link_list, self._evidence)

    def enter(self) -> None:
        self._search.focus()
        self.reload()

    def library_changed(self) -> None:
        """Reading again would lose the user's place, so an empty list alone is filled."""
        if self.display and self._found_none and not self.backend.chores.count:
            self.reload()

    @on(Input.Changed)
    @work(exclusive=True)
    async def reload(self) -> None:
        await asyncio.sleep(_PAUSE)
        box, wanted = self.backend.box, self._search.value
        why_none = (
            "No name has those letters." if wanted else "The graph is empty. It grows as documents are added."
        )
        try:
            self._names = await self.backend.read(
                lambda why, hear: box.entity_names(wanted, top=_MOST_NAMES, purpose=why, on_event=hear)
            )
            self._found_none = not self._names
        except FAILURES as error:
            self._names, self._found_none, why_none = (), False, str(error)
        self._name_list.set_options(map(text, self._names))
        self._name_list.highlighted = 0 if self._names else None
        if not self._names:
            self.workers.cancel_group(self, "entity")
            self._list((), why_none)

    @on(OptionList.OptionHighlighted, "#names")
    def _name_lit(self, event: OptionList.OptionHighlighted) -> None:
        if path := list(self._names[event.option_index :][:1]):
            self._visit(path)

    @on(OptionList.OptionHighlighted, "#links")
    def _link_lit(self) -> None:
        if self._link:
            self._evidence.show(Spot.of(self._link.evidence))

    @on(Input.Submitted)
    @on(OptionList.OptionSelected, "#names")
    def _to_the_links(self) -> None:
        self._link_list.focus()

    @on(OptionList.OptionSelected, "#links")
    def _follow(self) -> None:
        if self._link and self._link.neighbour:
            self._visit([*self._path, self._link.neighbour])

    def action_back(self) -> None:
        if not self.go_back():
            self._search.focus()

    def go_back(self) -> bool:
        if has_way_back := len(self._path) > 1:
            self._visit(self._path[:-1])
        return has_way_back

    def action_move(self, by: int) -> None:
        if self._names:
            self._name_list.highlighted = max(0, (self._name_list.highlighted or 0) + by)

    @work(group="open", exclusive=True)
    async def action_open(self) -> None:
        if self._link and (reader := await opened(self.backend, Spot.of(self._link.evidence))):
            self.app.push_screen(reader)

    @property
    def _link(self) -> _Link | None:
        return next(iter(self._links[self._link_list.highlighted or 0 :]), None)

    @work(group="entity", exclusive=True)
    async def _visit(self, path: list[str]) -> None:
        await asyncio.sleep(_PAUSE / 3)
        box, self._path = self.backend.box, path
        try:
            self._list(
                await self.backend.read(lambda why, hear: box.entities(path[-1], purpose=why, on_event=hear))
            )
        except FAILURES as error:
            self._list((), str(error))

    def _list(self, entities: Sequence[Entity], instead: str = "") -> None:
        self._links = [link for entity in entities for link in _links_of(entity)]
        self._link_list.set_options(link.line for link in self._links)
        self._link_list.highlighted = 0 if self._links else None
        self._link_list.border_title = self._link_list.border_subtitle = None
        if not entities:
            self._evidence.show(None, instead)
            return
        first, way = entities[0], text("".join(f"{name} › " for name in self._path[-3:-1]), MUTED)
        about = text(f"{first.type} in {counted(first.passages, 'passage')}", MUTED)
        self._link_list.border_title = dotted(way + text(first.name, "bold $text-accent"), about)
        if first.aliases:
            self._link_list.border_subtitle = text(f"also {'; '.join(first.aliases)}", MUTED)


def _links_of(entity: Entity) -> Iterator[_Link]:
    yield from (_link_to(fact, entity) for fact in entity.facts)
    yield from (_Link(text("named in ", MUTED) + place(each), each) for each in entity.mentions)


def _link_to(fact: Fact, entity: Entity) -> _Link:
    relation = text(fact.relation, "$text-success")
    by = text(f", {fact.condition}" if fact.condition else "") + text(f"  ({found_by(fact)})", MUTED)
    if fact.head in (entity.name, *entity.aliases):
        return _Link(relation + text(" → ") + text(fact.tail, "bold") + by, fact.source, fact.tail)
    return _Link(
        text(fact.head, "bold") + text(" ") + relation + text(f" → {fact.tail}") + by, fact.source, fact.head
    )
