import io
import socket
import sys

import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from askance._formats import image, ocr
from askance._formats.blocks import UnreadableError
from askance._formats.pdf import document as pdf

SENTENCE = "Drain the tank before winter."


def picture(text=SENTENCE):
    paper = Image.new("RGB", (480, 120), "white")
    ImageDraw.Draw(paper).text((20, 40), text, "black", ImageFont.load_default(28))
    return paper


def saved(first, kind="PNG", **options):
    first.save(data := io.BytesIO(), kind, **options)
    return data.getvalue()


def mixed_pdf():
    """A typed page, a blank one, and a scan with a typed stamp."""
    canvas = Canvas(data := io.BytesIO(), pagesize=(240, 60))
    canvas.drawString(10, 30, "Typed text.")
    canvas.showPage()
    canvas.showPage()
    canvas.drawImage(ImageReader(picture()), 0, 0, 240, 60)
    canvas.drawString(190, 4, "COPY")
    canvas.save()
    return data.getvalue()


def test_only_the_scanned_page_is_read_by_ocr():
    parsed = pdf.parse(mixed_pdf())
    assert [(block.page, block.text) for block in parsed.blocks][:2] == [(1, "Typed text."), (3, SENTENCE)]
    assert parsed.warnings[0].startswith("page 3 read by OCR")


def test_each_frame_of_a_tiff_is_a_page():
    parsed = image.parse(saved(picture(), "TIFF", save_all=True, append_images=[picture("Close the lid.")]))
    assert [(block.page, block.text) for block in parsed.blocks] == [(1, SENTENCE), (2, "Close the lid.")]


@pytest.mark.parametrize(("angle", "orientation"), [(90, 6), (90, 1), (180, 1)])
def test_a_turned_picture_is_read_with_or_without_its_exif_tag(angle, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = saved(picture().rotate(angle, expand=True), "JPEG", exif=exif)
    assert [block.text for block in image.parse(data).blocks] == [SENTENCE]


def test_loading_and_reading_use_no_network(monkeypatch):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("OCR reached for the network"))
    ocr._engine.cache_clear()
    assert image.parse(saved(picture())).blocks[0].text == SENTENCE


@pytest.mark.parametrize(("size", "cause"), [((200, 100), "no text"), ((9000, 9000), "80 million pixels")])
def test_an_empty_or_huge_picture_is_refused(size, cause):
    with pytest.raises(UnreadableError, match=cause):
        image.parse(saved(Image.new("1", size, 1)))


def test_without_the_extra_the_pages_and_the_remedy_are_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    (warning,) = pdf.parse(mixed_pdf()).warnings
    assert "page 3," in warning
    assert 'pip install ".[ocr]"' in warning
    for module, kind in ((pdf, "PDF"), (image, "PNG")):
        with pytest.raises(UnreadableError, match=r"\[ocr\]"):
            module.parse(saved(picture(), kind))
