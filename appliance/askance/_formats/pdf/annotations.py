"""What has been put on a PDF page: a form's values and ticks, typed text, comments and strokes."""

import ctypes
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import pypdfium2
from pypdfium2 import raw

from askance._formats.blocks import Block, comment
from askance._formats.pdf.lines import USUAL_SIZE, Page, Segment, Table
from askance._formats.pdf.rules import Box, Rule, Rules, turned_box
from askance._formats.symbols import tick_box
from askance._text.clean import one_line

_UNSHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_NO_REMARKS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_WATERMARK)
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_VALUES = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_LONGEST_LABEL = 12  # words
_REACH = 2  # in ems: from a tick to its text, or from a label to the field below
_WITHIN_SENTENCE = re.compile(r"[a-z,.;]")


@dataclass(frozen=True)
class Entry:
    kind: Literal["tick", "value", "typed"]
    text: str
    box: Box
    name: str = ""


@dataclass
class Annotations:
    entries: list[Entry] = field(default_factory=list)
    strokes: list[Rule] = field(default_factory=list)
    comments: list[Block] = field(default_factory=list)


def annotations_of(page: pypdfium2.PdfPage, quarters: int) -> Annotations:
    found, rectangle = Annotations(), raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(note)
        if kind not in _NO_REMARKS and not raw.FPDFAnnot_GetFlags(note) & _UNSHOWN:
            raw.FPDFAnnot_GetRect(note, rectangle)
            box = turned_box((rectangle.left, rectangle.bottom, rectangle.right, rectangle.top), quarters)
            text, author = (
                _string(partial(raw.FPDFAnnot_GetStringValue, note, key)) for key in (b"Contents", b"T")
            )
            if kind == raw.FPDF_ANNOT_WIDGET:
                found.entries += _field(page.formenv, note, box)
            elif text and kind == raw.FPDF_ANNOT_FREETEXT:
                found.entries.append(Entry("typed", text, box))
            elif text:
                found.comments.append(comment(text, author))
            found.strokes += _strokes(note, box, quarters) if kind == raw.FPDF_ANNOT_STRIKEOUT else []
        raw.FPDFPage_CloseAnnot(note)
    return found


def _string(read: Callable[[Any, int], int]) -> str:
    buffer = (raw.FPDF_WCHAR * (read(None, 0) // 2 + 1))()
    read(buffer, ctypes.sizeof(buffer))
    return one_line(bytes(buffer).decode("utf-16-le", errors="replace"))


def _field(form: Any, widget: Any, box: Box) -> list[Entry]:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else None
    if kind in _TICKS:
        return [Entry("tick", tick_box(raw.FPDFAnnot_IsChecked(form, widget)), box)]
    if kind not in _VALUES or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return []
    value, title, name = (
        _string(partial(read, form, widget))
        for read in (
            raw.FPDFAnnot_GetFormFieldValue,
            raw.FPDFAnnot_GetFormFieldAlternateName,
            raw.FPDFAnnot_GetFormFieldName,
        )
    )
    chosen = (  # a list stores a code, and shows its label
        _string(partial(raw.FPDFAnnot_GetOptionLabel, form, widget, at))
        for at in range(raw.FPDFAnnot_GetOptionCount(form, widget) if kind != _VALUES[0] else 0)
        if raw.FPDFAnnot_IsOptionSelected(form, widget, at)
    )
    return [Entry("value", ", ".join(chosen) or value, box, title or name)]


def _strokes(note: Any, box: Box, quarters: int) -> list[Rule]:
    lines, corners = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
        raw.FPDFAnnot_GetAttachmentPoints(note, index, corners)
        xs, ys = (corners.x1, corners.x2, corners.x3), (corners.y1, corners.y2, corners.y3)
        lines.append(turned_box((min(xs), min(ys), max(xs), max(ys)), quarters))
    return [Rule((bottom + top) / 2, left, right) for left, bottom, right, top in lines or [box]]


def filled_in(page: Page, entries: list[Entry], rules: Rules) -> Page:
    """A heuristic gives each value the label left of it or above. In a table or a sentence it stays put."""
    segments, asides = list(page.segments), list(page.asides)
    for entry in sorted(entries, key=lambda entry: (entry.kind != "tick", entry.box[0])):
        left, right, above = _neighbours(entry.box, segments, rules)
        if entry.kind == "tick":
            _tick(entry, left, right, segments)
        elif (label := _label(entry, left, right, above)) and entry.text:
            pair = Table([[f"{label.text.rstrip(' :')}:", entry.text]], [], has_marked_header=False)
            segments[segments.index(label)] = replace(label, text="", table=pair)
        elif label:
            segments[segments.index(label)] = replace(label, text="", table=Table([[label.text]], [], False))
        elif entry.text and (_is_in_a_cell(entry.box, rules) or (left and entry.kind == "value")):
            segments.append(_placed(entry, left))
        elif entry.text:
            asides.append(Block("prose", f"{entry.name}: {entry.text}" if entry.name else entry.text))
    return replace(page, segments=segments, asides=asides)


def _neighbours(box: Box, segments: list[Segment], rules: Rules) -> tuple[Segment | None, ...]:
    """The nearest text to the left, to the right and above, unless a table's rule lies between."""
    left, bottom, right, top = box
    level = [one for one in segments if bottom - one.size / 2 < one.baseline < top - one.size / 4]
    before = max((one for one in level if one.middle < left), key=lambda one: one.right, default=None)
    after = min((one for one in level if one.middle > right), key=lambda one: one.left, default=None)
    reach = _REACH * USUAL_SIZE
    over = (
        one for one in segments if -one.size < one.baseline - top < reach and abs(one.left - left) < reach
    )
    above = min(over, key=lambda one: one.baseline, default=None)
    return tuple(
        None if not one or one.table or _is_cell_apart(one, box, rules) else one
        for one in (before, after, above)
    )


def _is_cell_apart(label: Segment, box: Box, rules: Rules) -> bool:
    """Whether the label has a ruled cell that the field is not in. The field's own frame makes none."""
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    walls = [wall for wall in rules.upright if wall.covers(label.baseline)]
    floors = [
        floor
        for floor in rules.level
        if floor.covers(label.middle)
        and any(floor.covers(wall.at) and wall.covers(floor.at) for wall in walls)
    ]
    if not floors:
        return False
    is_walled_off = any(
        (wall.at < x) != (wall.at < label.middle) and floor.covers(wall.at) and wall.covers(floor.at)
        for wall in walls
        for floor in floors
    )
    return is_walled_off or any(y < floor.at < label.baseline for floor in floors)


def _label(
    entry: Entry, left: Segment | None, right: Segment | None, above: Segment | None
) -> Segment | None:
    label = left or above
    is_in_sentence = right and _WITHIN_SENTENCE.match(right.text) and len(right.text.split()) > 2
    if not label or is_in_sentence or len(label.text.split()) > _LONGEST_LABEL:
        return None
    return (
        label if label.text.endswith(":") or (entry.kind == "value" and label.text[-1] not in ".,") else None
    )


def _tick(entry: Entry, left: Segment | None, right: Segment | None, segments: list[Segment]) -> None:
    if (
        right
        and right.left - entry.box[2] < _REACH * right.size
        and not (left and _is_nearer(left, right, entry.box))
    ):
        segments[segments.index(right)] = replace(right, text=f"{entry.text} {right.text}", left=entry.box[0])
    elif left:
        segments[segments.index(left)] = replace(left, text=f"{left.text} {entry.text}")
    else:
        segments.append(_placed(entry, None))


def _is_nearer(left: Segment, right: Segment, box: Box) -> bool:
    is_free = left.text[0] not in "☐☑" and not left.text.endswith((":", "?"))
    return is_free and box[0] - left.right < right.left - box[2]


def _is_in_a_cell(box: Box, rules: Rules) -> bool:
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    return len({wall.at < x for wall in rules.upright if wall.covers(y)}) == 2


def _placed(entry: Entry, beside: Segment | None) -> Segment:
    left, bottom, right, top = entry.box
    size = beside.size if beside else USUAL_SIZE
    return Segment(
        entry.text, left, right, beside.baseline if beside else (bottom + top - size / 2) / 2, size
    )
