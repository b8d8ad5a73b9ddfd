"""Makes chosen units a whole answer, by the document's tree. This is the only rule about an answer's shape.

An item has the lead-in that governs it, a lead-in has what it leads to, and steps come whole, with warnings.
"""

import re
from collections.abc import Iterable, Sequence

from askance._chunk import StoredChunk
from askance._qa.question import Kind
from askance._qa.units import Unit, units_of, words_in
from askance._text.sentences import NEGATION, leads_in

_LISTED = ("item", "step")
_ROOM, _ROOM_FOR_STEPS = 120, 700  # words that a list or a procedure may add
_POINTS_BACK = re.compile(
    r"(?:Doing so|Thus|Therefore|Hence|Otherwise|If not|If so|In (?:that|this) case"
    r"|Th(?:is|at) (?:is|means))\b"
)
_ANNOUNCES = re.compile(r"\b(?:the following|the below|as follows|(?:listed|shown|described) below)\b")
_REMARK = re.compile(r"\W*note", re.IGNORECASE)


class Tree:
    """The part of a document's tree that some neighbouring chunks hold."""

    def __init__(self, chunks: Iterable[StoredChunk]) -> None:
        self._units = [unit for chunk in chunks for unit in units_of(chunk)]
        self._own: dict[int, list[Unit]] = {}
        for unit in self._units:
            self._own.setdefault(unit.node.number, []).append(unit)
        self._children: dict[int | None, list[int]] = {}
        for block, (first, *_) in self._own.items():
            self._children.setdefault(first.node.parent, []).append(block)

    def whole(self, chosen: Sequence[Unit], kind: Kind) -> list[Unit]:
        """In the document's order."""
        units = set(chosen)
        units.update(*(self._rest_of_list(unit, chosen, kind) for unit in chosen))
        units.update(*(self._led_to(unit, units, kind) for unit in units))
        # Where the best unit is a lead-in, its list is what is asked for.
        if chosen and kind in ("other", "how"):
            units.update(self._led_to(chosen[0], set(), kind))
        if len(units) == 1:
            units.update(self._announced(chosen[0]))
        units.update(*(self._explanation(unit) for unit in units if kind != "how"))
        units.update(*(self._antecedent(unit) for unit in units))
        units.update(*(self._grounds(unit) for unit in units))
        units.update(*(self._governing(unit.node.number) for unit in units))
        return self.in_order(units)

    def sections_near(self, unit: Unit) -> list[list[Unit]]:
        """Its own section and those beside it that follow, or the ones below it if it stands above any."""
        above = [unit.node.number, *self._ancestors(unit.node.number)]
        own = next((block for block in above if self._kind(block) == "heading"), None)
        blocks = self._headings_under(own)
        if own is not None and not blocks:
            blocks = self._headings_under(self._own[own][0].node.parent)
            return [self._branch(block) for block in blocks[blocks.index(own) :]]
        return [self._branch(block) for block in blocks if block > unit.node.number]

    def in_order(self, units: set[Unit]) -> list[Unit]:
        return [unit for unit in self._units if unit in units]

    def depth(self, unit: Unit, among: Sequence[Unit]) -> int:
        """How many listed items of the answer stand above it."""
        shown = {each.node.number for each in among if each.node.kind in _LISTED}
        return sum(block in shown for block in self._ancestors(unit.node.number))

    def _rest_of_list(self, unit: Unit, chosen: Sequence[Unit], kind: Kind) -> list[Unit]:
        """One item may be a detail that was asked for. Several, or any when asking how, are the list."""
        above = [unit.node.number, *self._ancestors(unit.node.number)]
        for block in reversed([each for each in above if self._kind(each) in _LISTED]):
            items = self._list_of(block)
            taken = {item for each in chosen for item in items if each in self._branch(item)}
            is_procedure = self._kind(block) == "step"
            if (kind == "how" and is_procedure) or (len(taken) > 1 and kind != "yes_no"):
                return self._listed(items)
        return []

    def _led_to(self, unit: Unit, units: set[Unit], kind: Kind) -> list[Unit]:
        block, own = unit.node.number, self._own[unit.node.number]
        if unit != own[-1]:
            return [own[own.index(unit) + 1]] if unit.text.endswith(":") else []
        children = self._children.get(block, [])
        if any(each in units for child in children for each in self._branch(child)):
            return []
        if unit.node.kind in ("heading", "term") or (unit.text.endswith(":") and not children):
            following = self._units[self._units.index(unit) + 1 :][:1]
            if not following or (following[0].node.kind == "heading" and not children):
                return []
            if following[0].node.kind in _LISTED:
                return self._listed(self._list_of(following[0].node.number))
            return [*following, *self._led_to(following[0], units, kind)]
        is_needed = children and (
            leads_in(unit.text) or (kind == "how" and self._kind(children[0]) == "code")
        )
        return self._listed(children) if is_needed else []

    def _announced(self, unit: Unit) -> list[Unit]:
        """What "the states below" are, where no colon leads to them. That sentence alone answers nothing."""
        following = self._units[self._units.index(unit) + 1 :] if _ANNOUNCES.search(unit.text) else []
        if not following or following[0].node.kind == "heading":
            return []
        if following[0].node.kind in (*_LISTED, "term"):
            return self._listed(self._list_of(following[0].node.number))
        rest = [each for each in following if each.node == following[0].node]
        return [each for at, each in enumerate(rest) if not at or words_in(rest[: at + 1]) <= _ROOM // 2]

    def _listed(self, items: Sequence[int]) -> list[Unit]:
        """Steps are whole. Another list that is too long has only the opening of each item."""
        every = [unit for item in items for unit in self._branch(item)]
        if self._kind(items[0]) == "step":
            return _fitting([every, self._openings(items)], _ROOM_FOR_STEPS) + self._warnings(items)
        return _fitting([every, self._openings(items), [self._own[item][0] for item in items]], _ROOM)

    def _openings(self, items: Sequence[int]) -> list[Unit]:
        return [unit for item in items for unit in self._branch(item)[: 1 + (self._kind(item) == "term")]]

    def _warnings(self, steps: Sequence[int]) -> list[Unit]:
        """Those next to the steps, or next to their lead-in. A mere note is none."""
        parent = self._own[steps[0]][0].node.parent
        places = [(parent, steps[0], steps[-1])]
        if parent in self._own and self._kind(parent) != "heading":
            places.append((self._own[parent][0].node.parent, parent, parent))
        found = []
        for holder, first, last in places:
            family = self._children[holder]
            for side in (reversed(family[: family.index(first)]), family[family.index(last) + 1 :]):
                for block in side:
                    if self._kind(block) != "warning":
                        break
                    found += [] if _REMARK.match(self._own[block][0].text) else self._branch(block)
        return found

    def _explanation(self, unit: Unit) -> list[Unit]:
        """A message that is shown as code means little without the text after it."""
        following = self._own.get(unit.node.number + 1, []) if unit.node.kind == "code" else []
        return [each for each in following[:2] if each.node.kind == "prose"]

    def _antecedent(self, unit: Unit) -> list[Unit]:
        own = self._own[unit.node.number]
        return own[: own.index(unit)][-1:] if _POINTS_BACK.match(unit.text) else []

    def _grounds(self, unit: Unit) -> list[Unit]:
        own = self._own[unit.node.number]
        return own[own.index(unit) + 1 :][:1] if unit.text in ("Yes.", "No.") else []

    def _governing(self, block: int) -> list[Unit]:
        found, kind = list[Unit](), self._kind(block)
        for above in self._ancestors(block):
            last, above_kind = self._own[above][-1], self._kind(above)
            if above_kind == "heading":  # alone above a list, it is what says "Prohibited"
                return found + [last] * (kind == "item" and not found)
            if above_kind in ("term", "warning") and last.words <= 12:
                found += self._own[above]
            elif kind in ("row", "term"):
                found += [last] if NEGATION.search(last.text) else []
            elif kind == "code" or (leads_in(last.text) and (kind != "prose" or last.text.endswith(":"))):
                found.append(last)
            kind = above_kind
        return found

    def _headings_under(self, block: int | None) -> list[int]:
        return [child for child in self._children.get(block, ()) if self._kind(child) == "heading"]

    def _list_of(self, item: int) -> list[int]:
        family = self._children[self._own[item][0].node.parent]
        start = stop = family.index(item)
        while start and self._kind(family[start - 1]) == self._kind(item):
            start -= 1
        while stop < len(family) and self._kind(family[stop]) == self._kind(item):
            stop += 1
        return family[start:stop]

    def _branch(self, block: int) -> list[Unit]:
        below = (unit for child in self._children.get(block, ()) for unit in self._branch(child))
        return [*self._own[block], *below]

    def _ancestors(self, block: int) -> list[int]:
        parent = self._own[block][0].node.parent
        return [parent, *self._ancestors(parent)] if parent in self._own else []

    def _kind(self, block: int) -> str:
        return self._own[block][0].node.kind


def _fitting(versions: Sequence[list[Unit]], room: int) -> list[Unit]:
    """The fullest that fits, or else the briefest."""
    return next((units for units in versions if words_in(units) <= room), versions[-1])
