"""Word's documents as Word shows them. DOCX holds their markup, and `doc` and `rtf` translate into it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from askance._formats.blocks import ITEM_MARKER, Block, Parsed, comment, heading, opening_heading
from askance._formats.container import Element, attribute, name_of, read_xml
from askance._formats.equations import office_math
from askance._formats.office.open_xml import links, open_package
from askance._formats.office.word_styles import Numbering, Properties, Styles, W, is_on, stated, value_of
from askance._formats.rows import Label, spanning
from askance._formats.runs import LOWERED, RAISED, SHIFTS, Run, typeset
from askance._formats.symbols import in_font, tick_box
from askance._formats.tables import table_blocks
from askance._text.clean import one_line, tidy_lines

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSEEN = {"Fallback", "pPr", "rPr", "sdtPr", "del", "moveFrom"}
_NOT_IN_FORCE = ("vanish", "del", "strike", "dstrike")
_LEAST_RISE = 4  # half points; less only aligns
_BODY_OUTLINE_LEVEL = 9
_OUTLINE_LEVELS = {"title": -1} | {f"heading {level + 1}": level for level in range(_BODY_OUTLINE_LEVEL)}
_NO_SHADING = ("", "auto", "ffffff")
_EQUATION_OBJECTS = (
    "it has equations that are embedded objects, which are not read; add it as PDF to have them"
)


@dataclass
class Markup:
    """WordprocessingML. `notes` has each footnote, endnote and comment by that word and its id."""

    body: Element
    styles: Element = None
    numbering: Element = None
    notes: dict[tuple[str, str], Element] = field(default_factory=dict)
    margins: list[Element] = field(default_factory=list)
    title: str = ""
    has_equation_objects: bool = False


def read(markup: Markup) -> Parsed:
    reader = _Reader(markup)
    blocks = [*reader.blocks(markup.body), *reader.notes()]
    margins = dict.fromkeys(map(reader.text, markup.margins))
    blocks += [Block("prose", text) for text in margins if text and not text.isdecimal()]  # not a page number
    title = opening_heading(blocks) or one_line(markup.title) or None
    return Parsed(blocks, title, (_EQUATION_OBJECTS,) * markup.has_equation_objects)


class _Reader:
    def __init__(self, markup: Markup) -> None:
        self._styles = Styles(markup.styles)
        self._numbering = Numbering(markup.numbering, self._styles)
        self._unread_notes = dict(markup.notes)
        self._waiting: list[Block] = []  # notes and comments, which follow their section
        self._marks = 0
        self._has_light_type = False  # in the current cell

    def blocks(self, container: Element) -> Iterator[Block]:
        for child in container:
            if child.tag == f"{W}p":
                earlier = len(self._waiting)
                if block := self._paragraph(child):
                    yield from self.notes(earlier) if block.kind == "heading" else ()
                    yield block
            elif child.tag == f"{W}tbl":
                is_marked = is_on(value_of(child, "tr/trPr/tblHeader"))
                yield from table_blocks(self._grid(child), header="marked" if is_marked else "unknown")
            elif _is_shown(child):  # a content control, for one, wraps paragraphs
                yield from self.blocks(child)

    def notes(self, count: int | None = None) -> list[Block]:
        taken = self._waiting[:count]
        del self._waiting[:count]
        return taken

    def text(self, container: Element) -> str:
        """Of a cell, a note or a text box. Its own headings are no sections."""
        waiting, self._waiting = self._waiting, []
        texts = [block.text for block in self.blocks(container)]
        self._waiting[:0] = waiting
        return "\n".join(texts)

    def _paragraph(self, paragraph: Element) -> Block | None:
        own = stated(paragraph, "pPr")
        style = own.get("pStyle")
        properties = self._styles.of(style, "pPr") | own
        is_gone = any(is_on(value_of(paragraph, f"pPr/rPr/{mark}")) for mark in ("del", "moveFrom", "vanish"))
        label, depth = (not is_gone and self._numbering.label(properties)) or ("", 0)
        runs = self._runs(paragraph, self._styles.of(style, "rPr"))
        text = tidy_lines(typeset(runs))
        for reference in paragraph.iter(f"{W}commentReference"):
            note = self._unread_notes.pop(("comment", attribute(reference, "id")), None)
            if note is not None and (said := self.text(note)):
                self._waiting.append(comment(said, attribute(note, "author"), text))
        if not text:
            return None
        name = self._styles.name(style)
        outline = int(properties.get("outlineLvl") or _OUTLINE_LEVELS.get(name, _BODY_OUTLINE_LEVEL))
        if re.fullmatch(r"toc \d", name):
            return Block("menu", text)
        if outline < _BODY_OUTLINE_LEVEL:
            return heading(one_line(text if label == "-" else f"{label} {text}"), outline + 1)
        if label:
            return Block("item", f"{one_line(label)} {text}".strip(), depth=depth)
        return Block("item" if ITEM_MARKER.match(text) else "prose", text)

    def _runs(self, node: Element, inherited: Properties) -> Iterator[Run]:
        for child in node:
            name = name_of(child)
            if child.tag == f"{W}r":
                own = stated(child, "rPr")
                properties = inherited | self._styles.of(own.get("rStyle"), "rPr") | own
                if not any(is_on(properties.get(mark)) for mark in _NOT_IN_FORCE):
                    yield from self._runs(child, properties)
            elif name == "oMath":
                yield from office_math(child)
            elif (text := self._characters(child, inherited.get("rFonts"))) is not None:
                self._has_light_type |= bool(text.strip()) and not is_on(inherited.get("b"))
                yield Run(text, _shift(inherited) if name in ("t", "sym") else 0)
            elif _is_shown(child):
                yield from self._runs(child, inherited)

    def _characters(self, element: Element, font: str | None) -> str | None:
        name = name_of(element)
        if name == "t":
            return in_font(element.text or "", font)
        if name == "sym":
            return in_font(chr(int(attribute(element, "char", "20"), 16)), attribute(element, "font"))
        if name == "checkBox":
            return tick_box(is_on(value_of(element, "checked" if _has(element, "checked") else "default")))
        if name == "ddList":
            entries = [attribute(entry, "val") for entry in element.iterfind(f"{W}listEntry")]
            return "".join(entries[int(value_of(element, "result") or 0) :][:1])
        if name == "txbxContent":
            return f"\n{self.text(element)}\n"
        if name in ("footnoteReference", "endnoteReference"):
            return self._mark(name.removesuffix("Reference"), attribute(element, "id"))
        return _CHARACTERS.get(name)

    def _mark(self, kind: str, id_: str) -> str:
        if (note := self._unread_notes.pop((kind, id_), None)) is None or not (text := self.text(note)):
            return ""
        self._marks += 1
        self._waiting.append(Block("prose", f"[{self._marks}] {text}"))
        return f"[{self._marks}]"

    def _grid(self, table: Element) -> Iterator[list[str]]:
        """A merged cell is repeated wherever it reaches, so that every row stands alone."""
        above: list[str] = []
        for row in _children(table, "tr"):
            cells = [""] * int(value_of(row, "trPr/gridBefore") or 0)
            for cell in _children(row, "tc"):
                text = self._cell(cell)
                if value_of(cell, "tcPr/vMerge") in ("", "continue") and len(cells) < len(above):
                    text = text or above[len(cells)]
                cells += spanning(text, int(value_of(cell, "tcPr/gridSpan") or 1))
            above = cells
            yield from [] if _has(row, "trPr/del") else [cells]

    def _cell(self, cell: Element) -> str:
        self._has_light_type = False
        text = self.text(cell)
        is_shaded = stated(cell, "tcPr").get("shd", "").lower() not in _NO_SHADING
        return Label(text) if is_shaded or not self._has_light_type else text


def _has(element: Element, path: str) -> bool:
    return value_of(element, path) is not None


def _is_shown(element: Element) -> bool:
    """The prompt of a form's empty field is no value."""
    name = name_of(element)
    return name not in _UNSEEN and not (name == "sdt" and is_on(value_of(element, "sdtPr/showingPlcHdr")))


def _shift(run: Properties) -> int:
    rise = run.get("position", "")
    if rise.removeprefix("-").isdecimal() and abs(int(rise)) >= _LEAST_RISE and "sz" in run:
        return LOWERED if rise[0] == "-" else RAISED
    return SHIFTS.get(run.get("vertAlign", ""), 0)


def _children(parent: Element, name: str) -> Iterator[Element]:
    """Rows or cells, through any wrapper, but not those of a table inside."""
    for child in parent:
        yield from [child] if child.tag == W + name else _children(child, name)


def parse(data: bytes) -> Parsed:
    archive = open_package(data)
    roots = dict(links(archive, ""))
    linked = list(links(archive, roots["officeDocument"]))

    def parts(*kinds: str) -> list[Element]:
        return [read_xml(archive, name) for kind, name in linked if kind in kinds]

    notes = (note for part in parts("footnotes", "endnotes", "comments") for note in part)
    about = roots.get("core-properties")
    body = read_xml(archive, roots["officeDocument"]).find("{*}body")
    objects = (attribute(each, "ProgID") for each in body.iter("{*}OLEObject"))
    return read(
        Markup(
            body=body,
            styles=next(iter(parts("styles")), None),
            numbering=next(iter(parts("numbering")), None),
            notes={(name_of(note), attribute(note, "id")): note for note in notes},
            margins=parts("header", "footer"),
            title=(about and read_xml(archive, about).findtext("{*}title")) or "",
            has_equation_objects=any(name.startswith("Equation") for name in objects),
        )
    )
