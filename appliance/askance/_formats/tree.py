"""Gives each block its parent: by the depth that its format states, and by heuristics over its text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from askance._chunk import NodeKind
from askance._formats.blocks import BARE_SIGNAL_WORD, CLAUSE_NUMBER, ITEM_MARKER, WARNING, Block, item_number

# In a PDF an entry may have been read as a table's row, with separators before its page number.
_CONTENTS_ENTRY = re.compile(r"(?:(?: ?\.){5}| …)[\W\d]{0,12}?(?P<page>\d{1,4})$", re.MULTILINE)
_PAGE = re.compile(r" (?P<page>\d{1,4})$")
_PROHIBITION = re.compile(r"(?:Do not|Don['’]t|Never)\b.*[.!]\Z")
_TICK_BOX = re.compile(r"- (?:\[[ xX]\]|[☐☑☒]) ")
_ROMAN = re.compile(r"\(?[ivx]+[.)]")
_FEWEST_ENTRIES = 3
_MOST_FALLS = 0.1  # of the page numbers; a list of figures starts again, and lines get out of order
_LONGEST_TITLE = 240  # characters
_ASIDES_BETWEEN_STEPS = 4
_LONGEST_STEP = 60  # words; longer numbered items are paragraphs, as in a contract


class Branch(NamedTuple):
    kind: NodeKind
    parent: int | None


def grow(blocks: Sequence[Block]) -> list[Branch]:
    """A parent is an earlier block, and a block's descendants follow it without a gap."""
    kinds = [_kind(block) for block in blocks]
    parents: list[int | None] = []
    families: dict[int | None, _Siblings] = {}
    headings: list[int] = []
    around: list[int] = []
    for at, block in enumerate(blocks):
        if block.kind == "heading":
            headings = [above for above in headings if blocks[above].level < block.level]
            parents.append(headings[-1] if headings else None)
            headings, around = [*headings, at], []
            continue
        around = [outer for outer in around if blocks[outer].depth < block.depth]
        holder = next(reversed(around or headings), None)
        parents.append(holder)
        families.setdefault(holder, _Siblings(blocks, kinds, parents, holder)).add(at)
        around.append(at)
    return list(map(Branch, kinds, parents))


def with_contents_marked(blocks: Sequence[Block]) -> list[Block]:
    """A list of contents is a run of lines whose dots lead to rising page numbers.

    A line with no dots counts if it is a later heading. A price list can look the same, but names
    nothing that comes later.
    """
    marked = list(blocks)
    last_places = {_letters(block.text): at for at, block in enumerate(blocks) if block.kind != "row"}

    def entries_in(at: int) -> list[re.Match[str]]:
        text = blocks[at].text
        later = last_places.get(_letters(text), 0)
        is_undotted = blocks[at].kind == "row" and later > at and blocks[later].kind == "heading"
        return list(_CONTENTS_ENTRY.finditer(text)) or list(_PAGE.finditer(text) if is_undotted else ())

    for _, run in groupby(range(len(blocks)), lambda at: blocks[at].text[-1].isdigit()):
        entries = [(at, entry) for at in run for entry in entries_in(at)]
        pages = [int(entry["page"]) for _, entry in entries]
        falls = sum(page < before for before, page in pairwise(pages))
        if len(pages) < _FEWEST_ENTRIES or falls > _MOST_FALLS * len(pages):
            continue
        first, last = entries[0][0], entries[-1][0]
        titles = (_letters(line) for at, _ in entries for line in blocks[at].text.split("\n"))
        if any(title and last_places.get(title, 0) > last for title in titles):
            for at in range(first, last + 1):
                marked[at] = replace(blocks[at], kind="menu", cells=())
    return marked


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text[:_LONGEST_TITLE])).casefold()


def _kind(block: Block) -> NodeKind:
    if block.kind not in ("prose", "item"):
        return block.kind
    if CLAUSE_NUMBER.match(block.text):
        return "clause"
    if block.kind == "prose":
        return "warning" if WARNING.match(block.text) or _PROHIBITION.match(block.text) else "prose"
    if item_number(block.text) is None:
        return "step" if _TICK_BOX.match(block.text) else "item"
    return "step" if len(block.text.split()) <= _LONGEST_STEP else "clause"


@dataclass
class _Siblings:
    """The blocks that the format puts at one depth under one `holder`, nested as their markers imply."""

    blocks: Sequence[Block]
    kinds: Sequence[NodeKind]
    parents: list[int | None]
    holder: int | None
    _seen: list[int] = field(default_factory=list)
    _open: list[tuple[str, int]] = field(default_factory=list)  # each list's style, and its latest item

    def add(self, at: int) -> None:
        if self._seen:
            self.parents[at] = self._parent(at, self._seen[-1])
        if self.kinds[at] in ("item", "step", "clause"):
            self._open.append((self._style(at), at))
        self._seen.append(at)

    def _parent(self, at: int, previous: int) -> int | None:
        kind, before = self.kinds[at], self.kinds[previous]
        if kind in ("item", "step", "clause"):
            return self._parent_of_item(at, previous)
        if BARE_SIGNAL_WORD.fullmatch(self.blocks[previous].text):
            return previous
        if kind == before != "prose":
            return self.parents[previous]
        if kind == "code" and before not in ("row", "menu"):
            return previous
        leads_in = before != "row" and self.blocks[previous].text.endswith(":")
        return previous if kind in ("term", "row") and leads_in else self.holder

    def _parent_of_item(self, at: int, previous: int) -> int | None:
        style = self._style(at)
        level = next((level for level, (each, _) in enumerate(self._open) if each == style), None)
        if level is not None and self._resumes(self._open[level][1], at, previous):
            sibling = self._open[level][1]
            del self._open[level:]
            return self.parents[sibling]
        if not self._open or not self._is_under(previous, self._open[-1][1]):
            self._open.clear()
        if self.kinds[at] == "clause":  # its number says where it belongs
            number = self.blocks[at].text.split()[0]
            self._open = [
                (each, item)
                for each, item in self._open
                if number.startswith(self.blocks[item].text.split()[0].rstrip(".") + ".")
            ]
            return self._open[-1][1] if self._open else self.holder
        if self._open:
            return self._open[-1][1]
        is_lead_in = self.kinds[previous] in ("prose", "warning") and self.parents[previous] == self.holder
        return previous if is_lead_in or self.blocks[previous].text.endswith(":") else self.holder

    def _resumes(self, sibling: int, at: int, previous: int) -> bool:
        """Whatever stands between two steps that follow in number belongs to the first."""
        if self._is_under(previous, sibling):
            return True
        asides = [each for each in self._seen[-_ASIDES_BETWEEN_STEPS - 1 :] if each > sibling]
        number = item_number(self.blocks[sibling].text)
        if not number or item_number(self.blocks[at].text) != number + 1 or asides[_ASIDES_BETWEEN_STEPS:]:
            return False
        for aside in asides:
            if self.parents[aside] == self.holder:
                self.parents[aside] = sibling
        return True

    def _is_under(self, block: int | None, ancestor: int) -> bool:
        while block is not None and block > ancestor:
            block = self.parents[block]
        return block == ancestor

    def _style(self, at: int) -> str:
        """What the markers of one list share: `1.`, `1.1`, `(a)`, `i.` or a bullet."""
        text = self.blocks[at].text
        marker = (CLAUSE_NUMBER.match(text) or ITEM_MARKER.match(text) or [""])[0].strip()
        lettered = re.sub("[a-z]", "a", marker)
        after_h = any(style == lettered and self._letter(item) in "huw" for style, item in self._open)
        if _ROMAN.fullmatch(marker) and not after_h:
            return re.sub("[ivx]+", "i", marker)
        return re.sub(r"\d+", "1", lettered)

    def _letter(self, at: int) -> str:
        return self.blocks[at].text.lstrip(" (")[0]
