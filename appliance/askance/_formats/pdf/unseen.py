"""Heuristics for the words of a page that are not in force: hidden, struck out, or a watermark."""

from bisect import bisect
from collections import defaultdict
from contextlib import closing
from statistics import median

import pypdfium2

from askance._formats.pdf.rules import Box, Rule, overlap, turned_box
from askance._formats.pdf.words import Word

_NO_INK, _PALE_INK = 0.04, 0.55
_LEAST_CONTRAST = 12  # of 255
_LONGEST_RENDERED_SIDE = 1200  # pixels
_STAMP_SIZE = 20  # points
_LARGE = 2  # times the usual size
_DIAGONAL = 15  # degrees from the edges of the page
_STRIKE_HEIGHTS = 0.17, 0.5  # in ems above the baseline; lower is an underline
_OVERSHOOT = 1.5  # ems by which a stroke may be longer than what it strikes


def without_hidden(page: pypdfium2.PdfPage, words: list[Word], pictures: list[Box]) -> list[Word]:
    """Unpainted text on a picture is what OCR read there. White text, or a layer, may well show."""
    words = [w for w in words if w.type.is_painted or any(overlap(w.box, each) for each in pictures)]
    doubtful = [w for w in words if w.type.is_painted and (w.type.ink < _NO_INK or "OC" in w.type.marks)]
    if not doubtful:
        return words
    with closing(page.render(_LONGEST_RENDERED_SIDE / max(page.get_size()), grayscale=True)) as bitmap:
        pixels, place = bitmap.to_numpy(), bitmap.get_posconv(page).to_bitmap
        hidden = set()
        for word in doubtful:
            left, bottom, right, top = word.box
            margin = (top - bottom) / 4  # the lines above and below may reach into its box
            (x0, x1), (y0, y1) = map(
                sorted, zip(place(left, bottom + margin), place(right, top - margin), strict=True)
            )
            patch = pixels[max(y0, 0) : y1 + 1, max(x0, 0) : x1 + 1]
            if len(word.letters) > 1 or word.segment.text.isalnum():
                hidden |= (
                    {id(word)} if not patch.size or patch.max() - patch.min() < _LEAST_CONTRAST else set()
                )
    return [word for word in words if id(word) not in hidden]


def split_off_watermark(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """The page's own words, and those that lie across it, or behind them in large, pale letters."""
    usual = median(word.type.size for word in words) if words else 0

    def is_stamped(word: Word) -> bool:
        type_ = word.type
        is_pale = _NO_INK <= type_.ink < _PALE_INK
        if _DIAGONAL < type_.angle % 90 < 90 - _DIAGONAL:
            return is_pale or type_.size >= _STAMP_SIZE
        is_large = is_pale and type_.size >= _LARGE * usual
        crosses = is_large and any(
            other.type.size < type_.size / _LARGE + 1 and _holds(word.box, other.box) for other in words
        )
        return (
            crosses
            or (is_large and type_.size >= 2 * _STAMP_SIZE and word.segment.text.isupper())
            or "Watermark" in type_.marks
        )

    stamps = {word.type for word in words if is_stamped(word)}
    return [w for w in words if w.type not in stamps], [w for w in words if w.type in stamps]


def _holds(outer: Box, inner: Box) -> bool:
    x, y = (inner[0] + inner[2]) / 2, (inner[1] + inner[3]) / 2
    return overlap(outer, (x, y, x, y))


def without_struck(words: list[Word], bars: list[Rule], quarters: int) -> list[Word]:
    """A stroke runs through the middle of letters, and ends where they do. A struck word is left empty."""
    bars = sorted(bars)
    crossed: dict[Rule, list[tuple[int, int, Box]]] = defaultdict(list)
    for at, word in enumerate(words if bars else ()):
        line = word.segment
        low, high = (bisect(bars, (line.baseline + share * line.size,)) for share in _STRIKE_HEIGHTS)
        for bar in bars[low:high] if word.quarters == quarters else ():
            boxes = enumerate(turned_box(box, quarters) for _, box in word.letters)
            crossed[bar] += [
                (at, index, box) for index, box in boxes if bar.start < (box[0] + box[2]) / 2 < bar.end
            ]
    struck: dict[int, set[int]] = defaultdict(set)
    for bar, letters in crossed.items():
        if letters:
            reach = max(box[2] for *_, box in letters) - min(box[0] for *_, box in letters)
            if bar.end - bar.start < reach + _OVERSHOOT * words[letters[0][0]].segment.size:
                for at, index, _ in letters:
                    struck[at].add(index)
    return [
        word.keeping([each for index, each in enumerate(word.letters) if index not in struck[at]])
        if at in struck
        else word
        for at, word in enumerate(words)
    ]
