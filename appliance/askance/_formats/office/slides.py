"""PPTX. A slide is a page, and its title a heading."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from askance._formats import pulse
from askance._formats.blocks import ITEM_MARKER, Block, Parsed, comment, heading, numeral
from askance._formats.container import Element, name_of, xml_root
from askance._formats.equations import office_math
from askance._formats.office.open_xml import transitional
from askance._formats.rows import Spanned
from askance._formats.runs import LOWERED, RAISED, Run, typeset
from askance._formats.symbols import in_font
from askance._formats.tables import table_blocks
from askance._text.clean import clean, one_line

Slide = Any  # python-pptx leaves much of these untyped
Shape = Any

_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_OFF = ("0", "false")
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER)


def parse(data: bytes) -> Parsed:
    deck = pptx.Presentation(io.BytesIO(transitional(data)))
    blocks: list[Block] = []
    titles, unread, hidden = [], [], []
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in _OFF:
            hidden.append(str(number))
            continue
        title_shape = slide.shapes.title
        titles.append(
            one_line(_text(title_shape.element)) if title_shape and title_shape.has_text_frame else ""
        )
        body = [
            *_shapes(shape for shape in slide.shapes if shape != title_shape),
            *_equations(slide),
            *_diagrams(slide),
            *_notes(slide),
            *_comments(slide),
        ]
        if body or titles[-1]:
            # Without a heading of its own, a slide would be cited under the title of the one before.
            opener = heading(titles[-1] or f"Slide {number}", 1)
            blocks += [replace(block, page=number) for block in (opener, *body)]
        if not body and slide.element.find(".//{*}pic") is not None:
            unread.append(str(number))
        pulse.beat()
    warnings = [
        (unread, "pictures are not read, and are all there is on slide {}; add them as images"),
        (hidden, "hidden slide {} was not read; unhide it if it is still in force"),
    ]
    notes = tuple(text.format(", ".join(numbers)) for numbers, text in warnings if numbers)
    return Parsed(blocks, next(iter(titles), "") or None, notes)


def _shapes(shapes: Iterable[Shape]) -> Iterator[Block]:
    """In the file's order, which is the one that a screen reader follows."""
    for shape in shapes:
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if shape.element.find("*/{*}cNvPr[@hidden='1']") is not None:
            continue
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from table_blocks(
                _grid(shape.table), header="marked" if shape.table.first_row else "unknown"
            )
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart.element)
        elif role not in _FURNITURE:
            yield from _paragraphs(shape.element, is_bulleted=role in _BULLETED)


def _text(element: Element) -> str:
    return clean(typeset(_runs(element))).strip()


def _runs(node: Element) -> Iterator[Run]:
    for child in node:
        name = name_of(child)
        if name == "oMath":
            yield from office_math(child)
        elif name == "t" and (style := node.find("{*}rPr")) is not None:
            rise = float(style.get("baseline", "0").removesuffix("%"))
            font = next((each.get("typeface") for each in style.iterchildren("{*}latin")), None)
            signs = next((each.get("typeface") for each in style.iterchildren("{*}sym")), None)
            text = "".join(in_font(sign, signs if sign >= "\uf000" else font) for sign in child.text or "")
            if style.get("strike", "noStrike") == "noStrike":
                yield Run(text, RAISED if rise > 0 else LOWERED if rise < 0 else 0)
        elif name == "t":
            yield Run(child.text or "")
        elif name != "Fallback":
            yield Run("\n" * (name in ("br", "p")))
            yield from _runs(child)


def _paragraphs(element: Element, *, is_bulleted: bool = False) -> Iterator[Block]:
    counts: Counter[int] = Counter()
    for paragraph in element.iter("{*}p"):
        if not (text := _text(paragraph)):
            continue
        depth = int(next((style.get("lvl", 0) for style in paragraph.iterfind("{*}pPr")), 0))
        numbering = paragraph.find("{*}pPr/{*}buAutoNum")
        counts = Counter({at: count for at, count in counts.items() if at < depth + (numbering is not None)})
        inherits_bullet = is_bulleted and paragraph.find("{*}pPr/{*}buNone") is None
        if numbering is not None:
            label = _label(int(numbering.get("startAt", 1)) + counts[depth], numbering.get("type", ""))
            yield Block("item", f"{label} {text}", depth=depth)
            counts[depth] += 1
        elif ITEM_MARKER.match(text):
            yield Block("item", text, depth=depth)
        elif inherits_bullet or paragraph.find("{*}pPr/{*}buChar") is not None:
            yield Block("item", f"- {text}", depth=depth)
        else:
            yield Block("prose", text)


def _label(number: int, scheme: str) -> str:
    text = numeral(number, _NUMERALS.get(scheme[:7], "1"))
    return f"({text})" if scheme.endswith("ParenBoth") else f"{text})" if "Paren" in scheme else f"{text}."


def _grid(table: Any) -> Iterator[list[str]]:
    """A merged cell is repeated wherever it reaches, so that every row stands alone."""
    above: list[str] = []
    for row in table._tbl.iterfind("{*}tr"):  # `table.rows` finds every row again for each one
        cells: list[str] = []
        for cell in row.iterfind("{*}tc"):
            if cell.vMerge and len(cells) < len(above):
                cells.append(above[len(cells)])
            else:
                cells.append(Spanned(cells[-1]) if cell.hMerge and cells else _text(cell))
        above = cells
        yield cells


def _chart(chart: Element) -> Iterator[Block]:
    """Its titles, and the values that it last drew, as a table."""
    for title in chart.iter("{*}title"):
        yield from _paragraphs(title)
    for series in chart.iter("{*}ser"):
        name, categories, values = (_points(series, part) for part in ("tx", "cat", "val"))
        rows = [
            [categories[at], f"{float(value):.15g}"]
            for at, value in values.items()
            if at in categories and value[-1:].isdigit()
        ]
        header = ["Category", " ".join(name.values()) or "Value"]
        yield from table_blocks([header, *rows], header="marked") if rows else []


def _points(series: Element, part: str) -> dict[str, str]:
    points = series.findall(f"{{*}}{part}//{{*}}pt")
    # Categories in several levels give the finest first, and that one is kept.
    finest = {point.get("idx"): point.findtext("{*}v") or "" for point in reversed(points)}
    return {point.get("idx"): finest[point.get("idx")] for point in points}


def _diagrams(slide: Slide) -> Iterator[Block]:
    """SmartArt keeps its text in a part of its own."""
    for link in slide.part.rels.values():
        if link.reltype.endswith("/diagramData") and not link.is_external:
            yield from _paragraphs(xml_root(link.target_part.blob), is_bulleted=True)


def _equations(slide: Slide) -> Iterator[Block]:
    """A shape that has one is stored as a choice between itself and its picture, which python-pptx skips."""
    for shape in slide.element.iterfind(".//{*}AlternateContent/{*}Choice/{*}sp"):
        yield from _paragraphs(shape)


def _comments(slide: Slide) -> Iterator[Block]:
    for link in slide.part.rels.values():
        if link.reltype.endswith("/comments") and not link.is_external:
            for note in xml_root(link.target_part.blob).iter("{*}text", "{*}txBody"):
                yield from [comment(text)] if (text := _text(note) or (note.text or "").strip()) else []


def _notes(slide: Slide) -> Iterator[Block]:
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    blocks = list(_paragraphs(notes.element)) if notes else []
    yield from [Block("heading", "Speaker notes", 2), *blocks] if blocks else []
