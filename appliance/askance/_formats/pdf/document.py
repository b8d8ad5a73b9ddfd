"""PDF: each page from its text layer, or by OCR if it is a scan. `layout` makes blocks of them."""

import threading
from contextlib import closing
from dataclasses import replace

import pypdfium2
from pypdfium2 import raw

from askance._formats import pulse
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.ocr_notes import OCR_REMEDY, has_ocr, named_pages, read_by_ocr
from askance._formats.pdf.layout import differing, laid_out
from askance._formats.pdf.lines import Page, body_size
from askance._formats.pdf.text import text_layer
from askance._language.clean import one_line

_PDFIUM = threading.Lock()  # it is not thread-safe
_PASSWORD_REMEDY = "with --password, or in the variable ASKANCE_PASSWORD"
_LONGEST_STAMP = 200  # characters
_SCAN_SHARE = 0.5  # of the page that pictures cover
_MOST_SCALE = 300 / 72


def parse(data: bytes, password: str | None = None) -> Parsed:
    with _PDFIUM, closing(_open(data, password)) as pdf:
        pages, scans, damaged = _text_layers(pdf)
        read = _read_scans(pdf, pages, scans) if scans and has_ocr() else []
        labels = differing({at + 1: one_line(pdf.get_page_label(at)) for at in range(len(pdf))})
    warnings = [read_by_ocr(read)] if read else []
    if scans and not has_ocr():
        warnings.append(f"no text layer on {named_pages(scans)}, as in a scan; {OCR_REMEDY}")
    elif empty := [number for number in scans if not pages[number - 1].segments]:
        warnings.append(f"OCR found no text on {named_pages(empty)}; if there is some, add a sharper scan")
    if damaged:
        warnings.append(f"it is damaged on {named_pages(damaged)}; download or export it again")
    if warnings and not any(page.segments for page in pages):
        raise UnreadableError(warnings[0])
    parsed = laid_out(pages)
    return replace(parsed, warnings=tuple(warnings), page_labels=labels or parsed.page_labels)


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


def _text_layers(pdf: pypdfium2.PdfDocument) -> tuple[list[Page], list[int], list[int]]:
    """All the pages, the numbers of the scanned ones, and those of the damaged ones."""
    pages = [Page()] * len(pdf)
    scans, damaged = [], []
    for index in range(len(pdf)):
        try:
            with closing(pdf[index]) as page:
                pages[index] = text_layer(page)
                if _is_scan(page, pages[index]):
                    scans.append(index + 1)
        except pypdfium2.PdfiumError:
            damaged.append(index + 1)
        pulse.beat()
    return pages, scans, damaged


def _is_scan(page: pypdfium2.PdfPage, layer: Page) -> bool:
    """A heuristic: it shows something but has no text, or is a picture with little more than a stamp."""
    if not layer.segments:
        return bool(raw.FPDFPage_CountObjects(page))
    if _length(layer) > _LONGEST_STAMP or any(segment.table for segment in layer.segments):
        return False
    width, height = page.get_size()
    return bool(sum(map(_area, page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))) >= _SCAN_SHARE * width * height)


def _area(picture: pypdfium2.PdfObject) -> float:
    area = 1.0
    while picture is not None:  # each form that holds it may scale it
        matrix = picture.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        picture = picture.container
    return area


def _length(page: Page) -> int:
    return sum(len(segment.text) for segment in page.segments)


def _read_scans(pdf: pypdfium2.PdfDocument, pages: list[Page], scans: list[int]) -> list[int]:
    """Replaces each of these pages where OCR finds more than its text layer has, and names those."""
    from askance._formats.ocr import read_page  # only the extra brings what these import
    from askance._formats.ocr_engine import LONGEST_SIDE

    size, read = body_size(pages), []
    for number in scans:
        with closing(pdf[number - 1]) as page:
            scale = min(_MOST_SCALE, LONGEST_SIDE / max(page.get_size()))
            with closing(page.render(scale)) as bitmap:
                scanned = read_page(bitmap.to_pil(), size)
        if _length(scanned) > 1.2 * _length(pages[number - 1]):
            pages[number - 1] = scanned
            read.append(number)
        pulse.beat()
    return read
