"""PDF: each page from its text layer, or by OCR if it is a scan. `layout` makes blocks of them."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from textwrap import shorten

import pypdfium2
from pypdfium2 import raw

from askance._formats import pulse
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.ocr_notes import OCR_REMEDY, has_ocr, named_pages, read_by_ocr
from askance._formats.pdf.layout import differing, laid_out
from askance._formats.pdf.lines import Page, body_size
from askance._formats.pdf.rules import Box, Drawing, overlap
from askance._formats.pdf.text import text_layer
from askance._text.clean import one_line

_PDFIUM = threading.Lock()  # it is not thread-safe
_PASSWORD_REMEDY = "with --password, or in the variable ASKANCE_PASSWORD"
_LONGEST_STAMP = 200  # characters
_SCAN_SHARE = 0.5  # of the page that pictures cover
_LEAST_PICTURE = 0.015  # of the page; smaller ones are icons
_MOST_SCALE = 300 / 72


@dataclass
class _Layers:
    """The pages, and the numbers of those that are scanned, are damaged or have pictures."""

    pages: list[Page]
    scans: list[int] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)
    pictures: dict[Box, list[int]] = field(default_factory=lambda: defaultdict(list))


def parse(data: bytes, password: str | None = None) -> Parsed:
    with _PDFIUM, closing(_open(data, password)) as pdf:
        pdf.init_forms()
        layers = _text_layers(pdf)
        read = _read_scans(pdf, layers.pages, layers.scans) if layers.scans and has_ocr() else []
        labels = differing({at + 1: one_line(pdf.get_page_label(at)) for at in range(len(pdf))})
    warnings = tuple(_warnings(layers, read))
    if warnings and not any(page.segments or page.asides for page in layers.pages):
        raise UnreadableError(warnings[0])
    parsed = laid_out(layers.pages)
    return replace(parsed, warnings=warnings, page_labels=labels or parsed.page_labels)


def _warnings(layers: _Layers, read: list[int]) -> Iterator[str]:
    pages, scans = layers.pages, layers.scans
    if read:
        yield read_by_ocr(read)
    if scans and not has_ocr():
        yield f"no text layer on {named_pages(scans)}, as in a scan; {OCR_REMEDY}"
    elif empty := [number for number in scans if not pages[number - 1].segments]:
        yield f"OCR found no text on {named_pages(empty)}; if there is some, add a sharper scan"
    if layers.damaged:
        yield f"it is damaged on {named_pages(layers.damaged)}; download or export it again"
    # What stands in one place on most pages is a logo.
    unread = {n for on in layers.pictures.values() if len(on) < max(3, len(pages) / 2) for n in on}
    if unread:
        yield f"pictures on {named_pages(sorted(unread))} are not read; add any that have text as images"
    if struck := [number for number, page in enumerate(pages, 1) if page.has_struck_text]:
        yield f"text with a line through it on {named_pages(struck)} was left out, as no longer in force"
    if hidden := [number for number, page in enumerate(pages, 1) if page.has_hidden_text]:
        yield f"text that is invisible or lies off the paper on {named_pages(hidden)} was left out"
    if watermark := next((page.watermark for page in pages if page.watermark), None):
        yield f"its watermark “{shorten(watermark, 60, placeholder='…')}” was left out"


def _open(data: bytes, password: str | None) -> pypdfium2.PdfDocument:
    """A file that only forbids copying opens with no password, but not with another file's."""
    for attempt in (None, password) if password else (None,):
        try:
            return pypdfium2.PdfDocument(data, attempt)
        except UnicodeEncodeError:  # its message would show part of the password
            break
        except pypdfium2.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_SECURITY:
                raise UnreadableError("it is locked by a certificate or DRM; add an unlocked copy") from error
            if error.err_code != raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("it is damaged or is no PDF; download or export it again") from error
    if password:
        raise UnreadableError(f"the password does not open it; give the right one {_PASSWORD_REMEDY}")
    raise UnreadableError(f"it needs a password; give it {_PASSWORD_REMEDY}")


def _text_layers(pdf: pypdfium2.PdfDocument) -> _Layers:
    layers = _Layers([Page()] * len(pdf))
    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as page:
                drawing, paper = Drawing(page), _area(page.get_bbox())
                layers.pages[index] = layer = text_layer(page, drawing)
                if _is_scan(page, layer, sum(map(_area, drawing.pictures)) / paper):
                    layers.scans.append(index + 1)
                    continue
                for box in set(drawing.pictures):
                    if _area(box) > _LEAST_PICTURE * paper and not _is_background(box, layer):
                        layers.pictures[box].append(index + 1)
        except pypdfium2.PdfiumError:
            layers.damaged.append(index + 1)
        finally:
            pulse.beat()
    return layers


def _is_scan(page: pypdfium2.PdfPage, layer: Page, pictured: float) -> bool:
    """A heuristic: it shows something but has no text, or is a picture with little more than a stamp."""
    if not layer.segments:
        return bool(raw.FPDFPage_CountObjects(page)) and not layer.has_struck_text
    is_bare = _length(layer) <= _LONGEST_STAMP and not any(segment.table for segment in layer.segments)
    return is_bare and pictured >= _SCAN_SHARE


def _is_background(picture: Box, layer: Page) -> bool:
    """Such as a scan under the text that was read from it."""
    on_it = (one for one in layer.segments if overlap(picture, (one.middle, one.baseline) * 2))
    return sum(len(one.text) for one in on_it) > max(_LONGEST_STAMP, _length(layer) / 2)


def _area(box: Box) -> float:
    return max((box[2] - box[0]) * (box[3] - box[1]), 1)


def _length(page: Page) -> int:
    return sum(len(segment.text) for segment in page.segments)


def _read_scans(pdf: pypdfium2.PdfDocument, pages: list[Page], scans: list[int]) -> list[int]:
    """Replaces each of these pages where OCR finds more than its text layer has, and names those."""
    from askance._formats.ocr import LONGEST_SIDE, read_page  # only the extra brings what it imports

    size, read = body_size(pages), []
    for number in scans:
        with closing(pdf[number - 1]) as page:
            scale = min(_MOST_SCALE, LONGEST_SIDE / max(page.get_size()))
            with closing(page.render(scale)) as bitmap:
                scanned = read_page(bitmap.to_pil(), size)
        if _length(scanned) > 1.2 * _length(pages[number - 1]):
            pages[number - 1] = replace(scanned, asides=pages[number - 1].asides)
            read.append(number)
        pulse.beat()
    return read
