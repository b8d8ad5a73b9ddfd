"""Builds Word's markup from a stream of runs and marks, as the older formats store a document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lxml import etree

from askance._formats.container import Element
from askance._formats.office.word_styles import VALUE_NAMES, Properties, W
from askance._text.clean import clean

_SAME_EDGE = 60  # twentieths of a point


def node(tag: str, *children: Element, **attributes: object) -> Element:
    element = etree.Element(W + tag, {W + name: _storable(str(value)) for name, value in attributes.items()})
    element.extend(children)
    return element


def settings(tag: str, values: Mapping[str, object]) -> Element:
    return node(tag, *(node(name, **{VALUE_NAMES.get(name, "val"): value}) for name, value in values.items()))


def _storable(text: str) -> str:
    return clean(text).replace("\ufffe", "").replace("\uffff", "")


@dataclass
class CellShape:
    right: int = 0
    goes_on_above: bool = False
    goes_on_left: bool = False


class Story:
    """The body, or a note, a comment or a header."""

    def __init__(self) -> None:
        self.root = node("body")
        self._paragraph, self._cell = node("p"), node("tc")
        self._cells: list[Element] = []
        self._rows: list[tuple[Element, list[int]]] = []  # each with the right edges of its cells

    def write(self, text: str, properties: Properties) -> None:
        (characters := node("t")).text = _storable(text)
        self.add(characters, properties)

    def add(self, content: Element, properties: Properties) -> None:
        self._paragraph.append(node("r", settings("rPr", properties), content))

    def end_paragraph(self, properties: Properties, *, in_table: bool = False) -> None:
        self._paragraph.insert(0, settings("pPr", properties))
        if not in_table:
            self._end_table()
        (self._cell if in_table else self.root).append(self._paragraph)
        self._paragraph = node("p")

    def end_cell(self, properties: Properties) -> None:
        self.end_paragraph(properties, in_table=True)
        self._cells.append(self._cell)
        self._cell = node("tc")

    def end_row(self, shapes: Sequence[CellShape], *, is_header: bool) -> None:
        row, edges = node("tr", settings("trPr", {"tblHeader": int(is_header)})), list[int]()
        for at, cell in enumerate(self._cells):
            shape = shapes[at] if at < len(shapes) else CellShape(max(edges, default=0) + 2 * _SAME_EDGE)
            if shape.goes_on_left and edges:
                edges[-1] = shape.right
            else:
                cell.insert(0, settings("tcPr", {"vMerge": ""} if shape.goes_on_above else {}))
                row.append(cell)
                edges.append(shape.right)
        self._rows.append((row, edges))
        self._cells = []

    def finished(self) -> Element:
        self.end_paragraph({})
        return self.root

    def _end_table(self) -> None:
        """A cell spans as many columns as the widest row has edges within it."""
        if self._cells:
            self.end_row((), is_header=False)
        widest = max((edges for _, edges in self._rows), key=len, default=[])
        for row, edges in self._rows:
            done = 0
            for cell, edge in zip(row[1:], edges, strict=True):
                span = (
                    1
                    if len(edges) == len(widest)
                    else sum(each < edge + _SAME_EDGE for each in widest) - done
                )
                cell[0].append(node("gridSpan", val=max(span, 1)))
                done += max(span, 1)
        self.root.extend([node("tbl", *(row for row, _ in self._rows))] if self._rows else [])
        self.root.extend(list(self._cell))  # of a cell that never ended
        self._rows = []
