"""PDF: lines of text with their place and type, from PDFium. `pdf_layout` makes blocks of them."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby, pairwise

import pypdfium2
from pypdfium2 import raw

from askance._formats.blocks import Parsed, UnreadableError, opening_heading
from askance._formats.pdf_layout import layout_blocks
from askance._formats.pdf_lines import SOFT_HYPHEN, Line, Segment
from askance._language.clean import one_line

_PDFIUM = threading.Lock()  # it is not thread-safe
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")  # PDFium's marks for a hyphen that ends a line
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BOLD_FONT = re.compile(rb"bold|black|heavy|-medi|cmbx", re.IGNORECASE)
_COLUMN_GAP = 0.9  # in ems; wider than a space, even in justified text
_TIGHT_COLUMN_GAP = 0.2


def parse(data: bytes, password: str | None = None) -> Parsed:
    with _PDFIUM, closing(_open(data, password)) as pdf:
        pages = [_page_lines(pdf, index) for index in range(len(pdf))]
    if not any(pages):
        raise UnreadableError("it has no text layer, as in a scan; run it through OCR and add the result")
    blank = [number for number, lines in enumerate(pages, 1) if lines is None]
    warnings = (f"no text on page {_ranges(blank)}; if scanned, run the file through OCR",) if blank else ()
    blocks = layout_blocks([lines or [] for lines in pages])
    return Parsed(blocks, opening_heading(blocks), warnings)


def _open(data: bytes, password: str | None) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(data, password)
    except pypdfium2.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise UnreadableError("it needs a password; save a copy without one and add that") from error
        raise UnreadableError("it is damaged or is no PDF; download or export it again") from error


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda n: n[1] - n[0])]
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _page_lines(pdf: pypdfium2.PdfDocument, index: int) -> list[Line] | None:
    """None for a page that shows something but yields no text."""
    try:
        with closing(pdf[index]) as page, closing(page.get_textpage()) as characters:
            lines = list(_lines(characters))
            return lines if lines or not raw.FPDFPage_CountObjects(page) else None
    except pypdfium2.PdfiumError:
        return None


def _lines(characters: pypdfium2.PdfTextPage) -> Iterator[Line]:
    # One character for each index, which the text that PDFium hands out in bulk does not promise.
    codes = (raw.FPDFText_GetUnicode(characters.raw, at) for at in range(characters.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
    # Where the file has spaces of its own, a gap that PDFium had to fill with one parts two cells.
    spaces = [space.start() for space in re.finditer(" ", text)]
    filled = {at for at in spaces if raw.FPDFText_IsGenerated(characters.raw, at)}
    filled = filled if len(filled) < len(spaces) / 2 else set()
    for line in _LINE.finditer(text):
        words = [word.span() for word in re.compile(r"\S+").finditer(text, *line.span())]
        if not words:
            continue
        longest = max(words, key=lambda word: word[1] - word[0])[0]
        size = _font_size(characters, longest)
        edges = [
            (characters.get_charbox(start, loose=True)[0], characters.get_charbox(end - 1, loose=True)[2])
            for start, end in words
        ]
        least = [_TIGHT_COLUMN_GAP if start - 1 in filled else _COLUMN_GAP for start, _ in words]
        gaps = [at for at in range(1, len(words)) if edges[at][0] - edges[at - 1][1] > least[at] * size]
        segments = [
            Segment(
                _readable(text[words[first][0] : words[stop - 1][1]]), edges[first][0], edges[stop - 1][1]
            )
            for first, stop in pairwise([0, *gaps, len(words)])
        ]
        if segments := [segment for segment in segments if segment.text.strip(SOFT_HYPHEN)]:
            is_bold = all(_is_bold(characters, word[0]) for word in (words[0], words[-1]))
            yield Line(segments, characters.get_charbox(longest, loose=True)[1], size, is_bold)


def _readable(text: str) -> str:
    text = re.sub("[\x02\ufffe]", SOFT_HYPHEN, text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins surrogate pairs
    return one_line(_LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text))


def _font_size(characters: pypdfium2.PdfTextPage, index: int) -> float:
    """Many writers set every font at size 1 and scale it with the text matrix."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters.raw, index, matrix)
    size: float = raw.FPDFText_GetFontSize(characters.raw, index) * math.hypot(matrix.c, matrix.d)
    return max(1.0, round(abs(size) * 2) / 2)


def _is_bold(characters: pypdfium2.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(characters.raw, index, name, len(name), None)
    return _BOLD_FONT.search(name.value) is not None
