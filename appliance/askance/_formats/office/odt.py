"""ODT, with tracked changes accepted."""

from collections.abc import Iterator
from dataclasses import replace

from askance._formats.blocks import ITEM_MARKER, Block, Parsed, heading, numeral, opening_heading
from askance._formats.container import Element, attribute, name_of
from askance._formats.office.opendocument import UNSEEN, OpenDocument, note_mark
from askance._formats.office.sheets import merged_grid
from askance._formats.tables import table_blocks
from askance._text.clean import one_line

_OUTLINE = "\0outline"  # as the name of the list style that numbers headings
_Counts = dict[int, int]  # by level


def parse(data: bytes) -> Parsed:
    document = OpenDocument(data)
    body = document.content.find("{*}body/{*}text")
    blocks = list(_Reader(document).blocks(body))
    notes = [
        f"{note_mark(note)} {document.text(text)}".strip()
        for note in body.iter("{*}note")
        for text in note.iterfind("{*}note-body")
    ]
    margins = [document.text(each) for part in document.parts for each in part.iter("{*}header", "{*}footer")]
    blocks += [Block("prose", text) for text in dict.fromkeys(notes + margins) if text]
    for paragraph in dict.fromkeys(note.getparent() for note in body.iter("{*}annotation")):
        blocks += document.comments(paragraph, document.text(paragraph))
    return Parsed(blocks, opening_heading(blocks))


class _Reader:
    def __init__(self, document: OpenDocument) -> None:
        self._document = document
        self._levels = {
            (_style_name(level.getparent()), int(attribute(level, "level", "1"))): level
            for part in document.parts
            for level in part.iter("{*}list-level-style-number", "{*}outline-level-style")
        }
        self._counts: dict[str, _Counts] = {_OUTLINE: {}}  # by the id of a list, and by its style

    def blocks(
        self, container: Element, style: str = "", counts: _Counts | None = None, level: int = 0
    ) -> Iterator[Block]:
        """The other arguments are those of the list that the container is in."""
        for child in container:
            name = name_of(child)
            if name in UNSEEN or name.endswith("-source") or not name or not self._document.is_shown(child):
                continue  # a source is the template of an index
            if name in ("p", "h"):
                yield from self._paragraph(child, is_listed=level > 0)
            elif name == "list":
                yield from self._list(child, attribute(child, "style-name", style), counts, level + 1)
            elif name == "table":
                grid = merged_grid(self._document.table(child))
                is_marked = child.find("{*}table-header-rows") is not None
                yield from table_blocks(grid, header="marked" if is_marked else "unknown")
            else:
                yield from self.blocks(child, style, counts, level)

    def _paragraph(self, paragraph: Element, *, is_listed: bool) -> Iterator[Block]:
        if not (text := self._document.text(paragraph)):
            return
        style = self._document.style(paragraph)
        if name_of(paragraph) == "h":
            level = int(attribute(paragraph, "outline-level", "1"))
            is_counted = (
                not is_listed
                and style.get("list-style-name") != ""
                and attribute(paragraph, "is-list-header") != "true"
            )
            label = self._label(paragraph, _OUTLINE, self._counts[_OUTLINE], level) if is_counted else ""
            yield heading(one_line(f"{label} {text}"), level)
        elif "Title" in style["lineage"].split()[:2]:
            yield heading(one_line(text), 0)
        else:
            yield Block("item" if ITEM_MARKER.match(text) else "prose", text)

    def _list(self, element: Element, style: str, counts: _Counts | None, level: int) -> Iterator[Block]:
        if counts is None:
            earlier = style if attribute(element, "continue-numbering") == "true" else None
            counts = self._counts.get(attribute(element, "continue-list") or earlier or "", {})
            self._counts |= dict.fromkeys(filter(None, (style, attribute(element, "id"))), counts)
        for item in element:
            is_counted = name_of(item) == "list-item" and len(item) and name_of(item[0]) != "list"
            label = self._label(item, style, counts, level) if is_counted else ""
            blocks = [replace(each, depth=each.depth + 1) for each in self.blocks(item, style, counts, level)]
            if is_counted and blocks and blocks[0].kind == "heading":
                blocks[0] = replace(blocks[0], text=f"{label} {blocks[0].text}".strip(), depth=0)
            elif is_counted and blocks and blocks[0].kind in ("prose", "item"):
                blocks[0] = Block("item", f"{label or '-'} {blocks[0].text}")
            yield from blocks

    def _label(self, item: Element, style: str, counts: _Counts, level: int) -> str:
        """Counts the item. One with a bullet has no label."""
        settings = {at: self._levels.get((style, at)) for at in range(1, min(level, 10) + 1)}
        starts = {
            at: 1 if each is None else int(attribute(each, "start-value", "1"))
            for at, each in settings.items()
        }
        own = settings.get(level)
        number = int(attribute(item, "start-value") or counts.get(level, starts.get(level, 1) - 1) + 1)
        above = {at: counts.get(at, start) for at, start in starts.items()}
        counts.clear()
        counts.update(above | {level: number})
        if own is None or not attribute(own, "num-format"):
            return ""
        shown = list(settings.items())[-int(attribute(own, "display-levels", "1")) :]
        forms = ((counts[at], "" if each is None else attribute(each, "num-format")) for at, each in shown)
        numbers = ".".join(numeral(count, form) for count, form in forms if form)
        return one_line(f"{attribute(own, 'num-prefix')}{numbers}{attribute(own, 'num-suffix')}")


def _style_name(style: Element) -> str:
    return _OUTLINE if name_of(style) == "outline-style" else attribute(style, "name")
