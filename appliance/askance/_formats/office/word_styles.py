"""What Word works out when it shows a paragraph: the properties that its styles give, and its number."""

import re
from collections import defaultdict

from askance._formats.blocks import numeral
from askance._formats.container import Element, attribute, name_of

NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
W = f"{{{NAMESPACE}}}"

Properties = dict[str, str]  # each one's value by its name; one that is only switched on has ""

_DEEPEST_STYLE = 20
_LEVELS = 9
_NUMERALS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
}
VALUE_NAMES = {"rFonts": "ascii", "shd": "fill"}  # the attribute, where it is not `val`


def value_of(element: Element, path: str) -> str | None:
    found = None if element is None else element.find(path, {"": NAMESPACE})
    return None if found is None else str(found.get(f"{W}val", ""))


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


def stated(holder: Element, kind: str) -> Properties:
    """The `rPr` or `pPr` of a run, paragraph or style."""
    own = None if holder is None else holder.find(W + kind)
    settings = [] if own is None else [*own, *own.iterfind(f"{W}numPr/*")]
    return {
        name: each.get(W + VALUE_NAMES.get(name, "val"), "") for each in settings if (name := name_of(each))
    }


def _by_id(parent: Element, tag: str, key: str) -> dict[str, Element]:
    return {} if parent is None else {attribute(child, key): child for child in parent.iterfind(W + tag)}


class Styles:
    def __init__(self, styles: Element) -> None:
        self._styles = _by_id(styles, "style", "styleId")
        self._resolved: dict[tuple[str | None, str], Properties] = {}

    def name(self, style: str | None) -> str:
        return (value_of(self._styles.get(style or ""), "name") or "").lower()

    def of(self, style: str | None, kind: str) -> Properties:
        """With those of the styles that it is based on."""
        if (style, kind) not in self._resolved:
            properties: Properties = {}
            holder = self._styles.get(style or "")
            for _ in range(_DEEPEST_STYLE):
                properties = stated(holder, kind) | properties
                holder = self._styles.get(value_of(holder, "basedOn") or "")
            self._resolved[style, kind] = properties
        return self._resolved[style, kind]


class Numbering:
    """Lists of one definition count on from each other, unless one states a start of its own."""

    def __init__(self, numbering: Element, styles: Styles) -> None:
        self._lists = _by_id(numbering, "num", "numId")
        self._definitions = _by_id(numbering, "abstractNum", "abstractNumId")
        self._styles = styles
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()
        self._levels: dict[str, tuple[str, dict[int, Element]]] = {}

    def label(self, paragraph: Properties) -> tuple[str, int] | None:
        """Counts a paragraph, and gives its label and its depth if it is in a list."""
        list_id = paragraph.get("numId", "0")
        if list_id == "0":
            return None
        definition, levels = self._levels_of(list_id)
        style = paragraph.get("pStyle")
        linked = (at for at, level in levels.items() if style and value_of(level, "pStyle") == style)
        depth = min(int(paragraph.get("ilvl") or next(linked, 0)), _LEVELS - 1)
        counts = self._counted(list_id, definition, levels, depth)
        level = levels.get(depth)
        if level is None or value_of(level, "numFmt") == "bullet":
            return "-", depth

        def number(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            form = value_of(levels.get(at), "numFmt") or ""
            shown_as = "1" if is_on(value_of(level, "isLgl")) else _NUMERALS.get(form, "1")
            return "" if form == "none" else numeral(counts.get(at, _start(levels.get(at))), shown_as)

        return re.sub(r"%([1-9])", number, value_of(level, "lvlText") or "").strip(), depth

    def _counted(
        self, list_id: str, definition: str, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        counts = self._counts[definition]
        restart = value_of(self._lists.get(list_id), f"lvlOverride[@{W}ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._begun:
            counts[depth] = int(restart) - 1
        self._begun.add((list_id, depth))
        counts[depth] = counts.get(depth, _start(levels.get(depth)) - 1) + 1
        for at in range(depth):  # a level that was skipped counts as begun
            counts.setdefault(at, _start(levels.get(at)))
        for at in range(depth + 1, _LEVELS):
            if depth < int(value_of(levels.get(at), "lvlRestart") or at):
                counts.pop(at, None)
        return counts

    def _levels_of(self, list_id: str) -> tuple[str, dict[int, Element]]:
        if list_id not in self._levels:
            own = self._lists.get(list_id)
            key = value_of(own, "abstractNumId") or ""
            if style := value_of(self._definitions.get(key), "numStyleLink"):
                linked = self._lists.get(self._styles.of(style, "pPr").get("numId", ""))
                key = value_of(linked, "abstractNumId") or key
            holders = (holder for holder in (self._definitions.get(key), own) if holder is not None)
            levels = (level for holder in holders for level in holder.iter(f"{W}lvl"))
            self._levels[list_id] = key, {int(attribute(level, "ilvl", "0")): level for level in levels}
        return self._levels[list_id]


def _start(level: Element) -> int:
    return int(value_of(level, "start") or 1)
