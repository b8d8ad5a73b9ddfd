"""The text layer of a PDF page, from PDFium: its words, with their place and type."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import pypdfium2
from pypdfium2 import raw

from askance._formats.pdf.grids import with_ruled_tables
from askance._formats.pdf.lines import SOFT_HYPHEN, Page, Segment
from askance._formats.pdf.rules import Rule, page_rules, turned
from askance._language.clean import one_line

_WORD = re.compile(r"[^ \t\r\n\xa0\x02\ufffe]+[\x02\ufffe]?")  # PDFium's marks for a hyphen that ends a line
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX's fonts often name no letters for their ligatures, which then come out as these.
_TEX_LIGATURES = {
    **dict(zip("↵\x0b\x0c\x0e\x0f", ("ff", "ff", "fi", "ffi", "ffl"), strict=True)),
    **dict(zip("\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
}
_TEX_LIGATURE = re.compile("(?<=[A-Za-z]){0}|{0}(?=[a-z])".format(f"[{''.join(_TEX_LIGATURES)}]"))
_BULLET = re.compile("[•◦▪■●‣►\uf0a7\uf0b7]")
_BOLD_FONT = re.compile(rb"bold|black|heavy|-medi|cmbx|sfbx", re.IGNORECASE)
_COLUMN_GAP = 0.9  # in ems; wider than a space, even in justified text
_TIGHT_COLUMN_GAP = 0.4
_BULLET_GAP = 3.0
_DOWNWARDS = 3  # quarter turns

_Box = tuple[float, float, float, float]  # left, bottom, right, top


@dataclass(frozen=True)
class _Word:
    segment: Segment  # placed as if the page were turned to read it
    quarters: int  # the turns anticlockwise at which it runs
    box: _Box
    widest_space: float  # in ems; a wider gap before it parts two segments


def text_layer(page: pypdfium2.PdfPage) -> Page:
    """The page is turned so that most of its text is upright."""
    with closing(page.get_textpage()) as characters:
        words = list(_words(characters))
    if not words:
        return Page()
    quarters = Counter(word.quarters for word in words).most_common(1)[0][0]
    rules = page_rules(page, quarters)
    upright: list[Segment] = []
    sideways: list[Segment] = []
    for direction, group in groupby(words, lambda word: word.quarters):
        for phrase in _phrases(list(group), rules.upright if direction == quarters else []):
            if direction == quarters:
                upright.append(_segment(phrase))
            else:
                left, bottom, right, top = _turned_box(_around([word.box for word in phrase]), quarters)
                sideways.append(
                    replace(_segment(phrase), left=left, right=right, baseline=(bottom + top) / 2)
                )
    _, bottom, _, top = _turned_box(page.get_bbox(), quarters)
    return with_ruled_tables(Page(upright, sideways, bottom, top), rules)


def _words(characters: pypdfium2.PdfTextPage) -> Iterator[_Word]:
    # One character for each index, which the text that PDFium hands out in bulk does not promise.
    codes = (raw.FPDFText_GetUnicode(characters.raw, at) for at in range(characters.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    # Where the file has spaces of its own, a gap that PDFium had to fill with one parts two cells.
    spaces = [space.start() for space in re.finditer(" ", text)]
    filled = {at for at in spaces if raw.FPDFText_IsGenerated(characters.raw, at)}
    filled = filled if len(filled) < len(spaces) / 2 else set()
    for match in _WORD.finditer(text):
        boxes = [_box(characters, at) for at in range(*match.span())]
        # PDFium sometimes puts no space between the figures of neighbouring cells.
        jumps = [at for at in range(1, len(boxes)) if _are_apart(boxes[at - 1], boxes[at])]
        for first, stop in pairwise([0, *jumps, len(boxes)]):
            start = match.start() + first
            if word := _readable(match[0][first:stop]):
                box = _around(boxes[first:stop])
                segment, quarters = _placed(characters, start + (stop - first) // 2, word, box)
                yield _Word(segment, quarters, box, _TIGHT_COLUMN_GAP if start - 1 in filled else _COLUMN_GAP)


def _placed(characters: pypdfium2.PdfTextPage, index: int, word: str, box: _Box) -> tuple[Segment, int]:
    """The word in the type of its character at `index`, and the direction in which it runs."""
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(characters.raw, index, matrix)
    raw.FPDFText_GetCharOrigin(characters.raw, index, x, y)
    # Many writers set every font at size 1 and scale it with the text matrix.
    size = raw.FPDFText_GetFontSize(characters.raw, index) * math.hypot(matrix.c, matrix.d)
    # A watermark on the diagonal counts as turned.
    angle = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
    quarters = (round(angle / 90) or (int(math.copysign(1, angle)) if abs(angle) > 20 else 0)) % 4
    size = max(1.0, round(abs(size) * 2) / 2)
    if not quarters and len(word) > 2 and box[3] - box[1] > 2.5 * size > 2 * (box[2] - box[0]):
        quarters = _DOWNWARDS  # upright characters in a vertical line, as in Japanese
    left, _, right, _ = _turned_box(box, quarters)
    baseline = turned((x.value, y.value), quarters)[1]
    return Segment(word, left, right, baseline, size, _is_bold(characters, index), index), quarters


def _phrases(words: list[_Word], walls: list[Rule]) -> Iterator[list[_Word]]:
    starts = [at for at in range(len(words)) if not at or _parts(words[at - 1].segment, words[at], walls)]
    return (words[start:stop] for start, stop in pairwise([*starts, len(words)]))


def _parts(before: Segment, word: _Word, walls: list[Rule]) -> bool:
    after = word.segment
    gap = max(after.left - before.right, before.left - after.right)  # some scripts run leftwards
    widest = _BULLET_GAP if _BULLET.fullmatch(before.text) else word.widest_space
    between = walls[bisect(walls, (before.middle,)) : bisect(walls, (after.middle,))]
    return (
        gap > widest * max(before.size, after.size)
        or not after.is_level_with(before)
        or any(wall.covers(after.baseline) for wall in between)
    )


def _segment(phrase: list[_Word]) -> Segment:
    words = [word.segment for word in phrase]
    sizes: Counter[float] = Counter()
    for word in words:
        sizes[word.size] += len(word.text)
    size = sizes.most_common(1)[0][0]
    return replace(
        next(word for word in words if word.size == size),
        text=" ".join(word.text for word in words),
        left=min(word.left for word in words),
        right=max(word.right for word in words),
        is_bold=words[0].is_bold and words[-1].is_bold,
    )


def _readable(word: str) -> str:
    if len(word) == 1 and word != SOFT_HYPHEN and unicodedata.category(word) == "Cc":
        return "•"  # the usual reason for a lone sign that its font does not name
    word = re.sub(f"[\x02\ufffe{SOFT_HYPHEN}]$", "-", word).replace(SOFT_HYPHEN, "")
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
    word = _TEX_LIGATURE.sub(lambda ligature: _TEX_LIGATURES[ligature[0]], word)
    return one_line(_LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), word))


def _box(characters: pypdfium2.PdfTextPage, index: int) -> _Box:
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(characters.raw, index, box)
    return box.left, box.bottom, box.right, box.top


def _are_apart(one: _Box, other: _Box) -> bool:
    gap = max(other[0] - one[2], one[0] - other[2], other[1] - one[3], one[1] - other[3])
    return gap > 0 and gap > _COLUMN_GAP * max(one[2] - one[0], one[3] - one[1], other[3] - other[1])


def _around(boxes: list[_Box]) -> _Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _turned_box(box: _Box, quarters: int) -> _Box:
    (x0, y0), (x1, y1) = turned(box[:2], quarters), turned(box[2:], quarters)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _is_bold(characters: pypdfium2.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(characters.raw, index, name, len(name), None)
    return _BOLD_FONT.search(name.value) is not None
