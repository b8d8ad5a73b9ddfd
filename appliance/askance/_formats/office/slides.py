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
from askance._formats.blocks import ITEM_MARKER, Block, Parsed, heading
from askance._formats.container import Element, open_container, xml_root
from askance._formats.tables import table_blocks
from askance._language.clean import clean, one_line

Slide = Any  # python-pptx leaves much of these untyped
Shape = Any

_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.FOOTER)


def parse(data: bytes) -> Parsed:
    open_container(data)
    deck = pptx.Presentation(io.BytesIO(data))
    blocks: list[Block] = []
    titles, unread = [], []
    for number, slide in enumerate(deck.slides, 1):
        title_shape = slide.shapes.title
        titles.append(one_line(title_shape.text) if title_shape and title_shape.has_text_frame else "")
        body = [
            *_shapes(shape for shape in slide.shapes if shape != title_shape),
            *_diagrams(slide),
            *_notes(slide),
        ]
        if body or titles[-1]:
            # Without a heading of its own, a slide would be cited under the title of the one before.
            opener = heading(titles[-1] or f"Slide {number}", 1)
            blocks += [replace(block, page=number) for block in (opener, *body)]
        if not body and slide.element.find(".//{*}pic") is not None:
            unread.append(str(number))
        pulse.beat()
    warning = f"pictures are not read, and are all there is on slide {', '.join(unread)}; add them as images"
    return Parsed(blocks, next(iter(titles), "") or None, (warning,) if unread else ())


def _shapes(shapes: Iterable[Shape]) -> Iterator[Block]:
    """In the file's order, which is the one that a screen reader follows."""
    for shape in shapes:
        role = shape.placeholder_format.type if shape.is_placeholder else None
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
    pieces = (
        node.text or "" if node.tag.endswith("}t") else "\n" for node in element.iter("{*}t", "{*}br", "{*}p")
    )
    return clean("".join(pieces)).strip()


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
            yield Block("item", f"{int(numbering.get('startAt', 1)) + counts[depth]}. {text}", depth=depth)
            counts[depth] += 1
        elif ITEM_MARKER.match(text):
            yield Block("item", text, depth=depth)
        elif inherits_bullet or paragraph.find("{*}pPr/{*}buChar") is not None:
            yield Block("item", f"- {text}", depth=depth)
        else:
            yield Block("prose", text)


def _grid(table: Any) -> Iterator[list[str]]:
    """A merged cell is repeated wherever it reaches, so that every row stands alone."""
    above: list[str] = []
    for row in table._tbl.iterfind("{*}tr"):  # `table.rows` finds every row again for each one
        cells: list[str] = []
        for cell in row.iterfind("{*}tc"):
            if cell.vMerge and len(cells) < len(above):
                cells.append(above[len(cells)])
            else:
                cells.append(cells[-1] if cell.hMerge and len(cells) > 1 else _text(cell))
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


def _notes(slide: Slide) -> Iterator[Block]:
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    blocks = list(_paragraphs(notes.element)) if notes else []
    yield from [Block("heading", "Speaker notes", 2), *blocks] if blocks else []
