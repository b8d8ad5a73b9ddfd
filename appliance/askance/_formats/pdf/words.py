"""The words of a PDF page from PDFium, each with its place and its type."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import pypdfium2
from pypdfium2 import raw

from askance._formats.pdf.lines import SOFT_HYPHEN, Segment
from askance._formats.pdf.rules import Box, around, turned, turned_box
from askance._formats.symbols import in_font
from askance._text.clean import one_line

COLUMN_GAP = 0.9  # in ems; wider than a space, even in justified text

_WORD = re.compile(r"[^ \t\r\n\xa0\x02\ufffe]+[\x02\ufffe]?")  # PDFium's marks for a hyphen that ends a line
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX's fonts often name no letters for their ligatures, which then come out as these.
_TEX_LIGATURES = {
    **dict(zip("↵\x0b\x0c\x0e\x0f", ("ff", "ff", "fi", "ffi", "ffl"), strict=True)),
    **dict(zip("\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True)),
}
_TEX_LIGATURE = re.compile("(?<=[A-Za-z]){0}|{0}(?=[a-z])".format(f"[{''.join(_TEX_LIGATURES)}]"))
_UNMAPPED = re.compile("[A-Za-z\uf020-\uf0ff]+")  # in Symbol; PDFium knows its other signs
_BOLD_FONT = re.compile(r"bold|black|heavy|-medi|cmbx|sfbx", re.IGNORECASE)
_TYPEWRITER = re.compile(r"mono(?!type)|monl|courier|consol|menlo|typewriter|cmtt|sftt", re.IGNORECASE)
_TIGHT_COLUMN_GAP = 0.4
_DOWNWARDS = 3  # quarter turns
_UNPAINTED = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)


@dataclass(frozen=True)
class Type:
    font: str
    size: float
    angle: float  # in degrees, anticlockwise
    ink: float  # from 0, which leaves white paper white, to 1
    is_painted: bool
    marks: frozenset[str]  # what the file says that the text is, such as a layer


@dataclass(eq=False, slots=True)
class Word:
    """Or the part of one that is in one type."""

    segment: Segment  # placed as if the page were turned to read it
    quarters: int  # the turns anticlockwise at which it runs
    letters: list[tuple[str, Box]]
    box: Box
    type: Type
    widest_space: float  # in ems; a wider gap before it parts two segments
    follows_space: bool

    def keeping(self, letters: list[tuple[str, Box]]) -> "Word":
        """Where the others stood is no gap."""
        text = _readable("".join(letter for letter, _ in letters), self.type.font)
        return replace(self, segment=replace(self.segment, text=text), letters=letters)


def words_of(characters: pypdfium2.PdfTextPage) -> Iterator[Word]:
    # One character for each index, which the text that PDFium hands out in bulk does not promise.
    codes = (raw.FPDFText_GetUnicode(characters.raw, at) for at in range(characters.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    # Where the file has spaces of its own, a gap that PDFium had to fill with one parts two cells.
    spaces = [space.start() for space in re.finditer(" ", text)]
    filled = {at for at in spaces if raw.FPDFText_IsGenerated(characters.raw, at)}
    filled = filled if len(filled) < len(spaces) / 2 else set()
    types = _Types(characters)
    for match in _WORD.finditer(text):
        letters = [(text[at], _box(characters, at)) for at in range(*match.span())]
        # PDFium sometimes puts no space between the figures of neighbouring cells.
        jumps = [at for at in range(1, len(letters)) if _are_apart(letters[at - 1][1], letters[at][1])]
        starts = sorted({*jumps, *types.changes(*match.span())})
        for first, stop in pairwise([0, *starts, len(letters)]):
            start, own = match.start() + first, letters[first:stop]
            type_ = types.at(start)
            if word := _readable(match[0][first:stop], type_.font, is_whole=not starts):
                box = around([box for _, box in own])
                gap = _TIGHT_COLUMN_GAP if start - 1 in filled else COLUMN_GAP
                follows_space = not first or first in jumps
                yield Word(*_placed(characters, start, word, box, type_), own, box, type_, gap, follows_space)


class _Types:
    """Asked once for each object of the page, which has one type throughout."""

    def __init__(self, characters: pypdfium2.PdfTextPage) -> None:
        self._characters = characters.raw
        self._known: dict[bytes, Type] = {}

    def at(self, index: int) -> Type:
        holder = raw.FPDFText_GetTextObject(self._characters, index)
        if (key := bytes(holder)) not in self._known:
            self._known[key] = self._read(index, holder)
        return self._known[key]

    def changes(self, start: int, stop: int) -> list[int]:
        """Counted from `start`."""
        if stop - start == 1 or self.at(start) is self.at(stop - 1):
            return []
        looks = [
            (self.at(at), round(_origin(self._characters, at)[1]) * (self.at(at).angle == 0))
            for at in range(start, stop)
        ]
        return [next(group) for _, group in groupby(range(stop - start), looks.__getitem__)][1:]

    def _read(self, index: int, holder: object) -> Type:
        matrix, font = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
        raw.FPDFText_GetMatrix(self._characters, index, matrix)
        raw.FPDFText_GetFontInfo(self._characters, index, font, len(font), None)
        # Many writers set every font at size 1 and scale it with the text matrix.
        size = raw.FPDFText_GetFontSize(self._characters, index) * math.hypot(matrix.c, matrix.d)
        angle = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if size < 0 else 0)
        mode = raw.FPDFTextObj_GetTextRenderMode(holder)
        *colour, opacity = channels = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
        paint = raw.FPDFText_GetStrokeColor if mode in _OUTLINED else raw.FPDFText_GetFillColor
        paint(self._characters, index, *channels)
        ink = (1 - min(channel.value for channel in colour) / 255) * opacity.value / 255
        size = max(1.0, round(abs(size) * 2) / 2)
        return Type(
            font.value.decode("latin-1"), size, angle, ink, mode not in _UNPAINTED, frozenset(_marks(holder))
        )


def _marks(holder: object) -> Iterator[str]:
    name, length = (raw.FPDF_WCHAR * 32)(), ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(holder)):
        mark = raw.FPDFPageObj_GetMark(holder, index)
        subtype = raw.FPDFPageObjMark_GetParamStringValue(mark, b"Subtype", name, ctypes.sizeof(name), length)
        if subtype or raw.FPDFPageObjMark_GetName(mark, name, ctypes.sizeof(name), length):
            yield bytes(name).decode("utf-16-le", errors="replace").partition("\0")[0]


def _origin(characters: object, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(characters, index, x, y)
    return x.value, y.value


def _placed(
    characters: pypdfium2.PdfTextPage, index: int, word: str, box: Box, type_: Type
) -> tuple[Segment, int]:
    """The word that begins at `index`, and the direction in which it runs. The diagonal counts as turned."""
    angle, size = type_.angle, type_.size
    quarters = (round(angle / 90) or (int(math.copysign(1, angle)) if abs(angle) > 20 else 0)) % 4
    if not quarters and len(word) > 2 and box[3] - box[1] > 2.5 * size > 2 * (box[2] - box[0]):
        quarters = _DOWNWARDS  # upright characters in a vertical line, as in Japanese
    left, _, right, _ = turned_box(box, quarters)
    baseline = turned(_origin(characters.raw, index), quarters)[1]
    is_bold, is_typed = (bool(face.search(type_.font)) for face in (_BOLD_FONT, _TYPEWRITER))
    return Segment(word, left, right, baseline, size, is_bold, index, is_typed), quarters


def _readable(word: str, font: str, *, is_whole: bool = False) -> str:
    if is_whole and len(word) == 1 and word != SOFT_HYPHEN and unicodedata.category(word) == "Cc":
        return "•"  # the usual reason for a lone sign that its font does not name
    if word.isascii() and word.isprintable() and "ymbol" not in font and "ingdings" not in font:
        return word
    word = (
        _UNMAPPED.sub(lambda signs: in_font(signs[0], font), word) if "ymbol" in font else in_font(word, font)
    )
    word = re.sub(f"[\x02\ufffe{SOFT_HYPHEN}]$", "-", word).replace(SOFT_HYPHEN, "")
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
    word = _TEX_LIGATURE.sub(lambda ligature: _TEX_LIGATURES[ligature[0]], word)
    return one_line(_LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), word))


def _box(characters: pypdfium2.PdfTextPage, index: int) -> Box:
    box = raw.FS_RECTF()
    raw.FPDFText_GetLooseCharBox(characters.raw, index, box)
    return box.left, box.bottom, box.right, box.top


def _are_apart(one: Box, other: Box) -> bool:
    gap = max(other[0] - one[2], one[0] - other[2], other[1] - one[3], one[1] - other[3])
    return gap > 0 and gap > COLUMN_GAP * max(one[2] - one[0], one[3] - one[1], other[3] - other[1])
