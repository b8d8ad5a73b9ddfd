"""Whether OCR is installed, and what the user is told about the pages that need it."""

from importlib.util import find_spec
from itertools import groupby

OCR_REMEDY = 'install OCR with `pip install ".[ocr]"` in a checkout of askance, and add it again'


def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def read_by_ocr(pages: list[int]) -> str:
    return (
        f"{named_pages(pages)} read by OCR, which can mistake letters and digits; check figures at the source"
    )


def named_pages(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda n: n[1] - n[0])]
    ranges = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {ranges}" if len(numbers) > 1 else f"page {ranges}"
