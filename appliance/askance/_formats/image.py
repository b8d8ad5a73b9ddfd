"""A photograph or a scan, read by OCR. Each frame of a TIFF is a page."""

import io
import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

from askance._formats import pulse
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.ocr_notes import OCR_REMEDY, has_ocr, named_pages, read_by_ocr
from askance._formats.pdf.layout import laid_out
from askance._formats.pdf.lines import USUAL_SIZE

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_PIXELS = 80_000_000  # in one page; A3 at 600 dpi has 70 million
_TOO_LARGE = f"it has more than {_MOST_PIXELS // 10**6} million pixels; scale it down and add that"
_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "TIFF", "WEBP")  # Pillow would hand some others to Ghostscript


def parse(data: bytes) -> Parsed:
    if not has_ocr():
        raise UnreadableError(f"it is an image, which takes OCR to read; {OCR_REMEDY}")
    from askance._formats.ocr import read_page  # only the extra brings what it imports

    pages = []
    with _open(data) as image:
        for frame in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
            image.seek(frame)
            pages.append(read_page(_on_paper(image), USUAL_SIZE))
            pulse.beat()
    read = [number for number, page in enumerate(pages, 1) if page.segments]
    empty = [number for number, page in enumerate(pages, 1) if not page.segments]
    if not read:
        raise UnreadableError("OCR found no text in it; if it has some, add a sharper picture")
    notes = (read_by_ocr(read), *([f"OCR found no text on {named_pages(empty)}"] if empty else []))
    return replace(laid_out(pages), warnings=notes)


def _open(data: bytes) -> "Image":
    from PIL import Image, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            return Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise UnreadableError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise UnreadableError("it is damaged or is no image; save it again as PNG, JPEG or TIFF") from error


def _on_paper(frame: "Image") -> "Image":
    """The frame as a viewer shows it: turned by its EXIF tag, in 8 bits, with white behind it."""
    from PIL import Image, ImageOps

    if frame.width * frame.height > _MOST_PIXELS:
        raise UnreadableError(_TOO_LARGE)
    picture = ImageOps.exif_transpose(frame)
    if picture.mode.startswith("I"):
        picture = picture.convert("I").point(lambda level: level / 256).convert("L")
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        paper = Image.new("RGB", picture.size, "white")
        paper.paste(picture, mask=picture)
        return paper
    across, down = frame.info.get("dpi", (0, 0))
    if 1.5 < across / (down or across or 1) < 2.5:  # a fax has half as many rows as it should
        return picture.resize((picture.width, round(picture.height * across / down)))
    return picture
