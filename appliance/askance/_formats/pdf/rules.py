"""The straight lines that a PDF page draws, of which ruled tables are made."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

Point = tuple[float, float]

SLACK = 2.5  # points by which two rules may miss each other and still meet
_MOST_STROKES = 20_000  # on one page; more make a map or a drawing
_MOST_RULES = 400


class Rule(NamedTuple):
    """`at` is the height of a level rule, or how far to the right an upright one stands."""

    at: float
    start: float
    end: float

    def covers(self, position: float) -> bool:
        return self.start - SLACK <= position <= self.end + SLACK


class Rules(NamedTuple):
    level: list[Rule]
    upright: list[Rule]


def turned(point: Point, quarters: int) -> Point:
    """Where a point lies once text that runs `quarters` turns anticlockwise has been set upright."""
    x, y = point
    return ((x, y), (y, -x), (-x, -y), (-y, x))[quarters]


def page_rules(page: pypdfium2.PdfPage, quarters: int) -> Rules:
    level, upright = [], []
    for start, end in islice(_strokes(page), _MOST_STROKES):
        (x0, y0), (x1, y1) = turned(start, quarters), turned(end, quarters)
        if abs(y1 - y0) < 1 and abs(x1 - x0) > SLACK:
            level.append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x1 - x0) < 1 and abs(y1 - y0) > SLACK:
            upright.append(Rule(x0, min(y0, y1), max(y0, y1)))
    rules = Rules(_joined(level), _joined(upright))
    return rules if max(map(len, rules)) <= _MOST_RULES else Rules([], [])


def _strokes(page: pypdfium2.PdfPage) -> Iterator[tuple[Point, Point]]:
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for path in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH]), _MOST_STROKES):
        raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
        for points in _outlines(path):
            xs, ys = zip(*points, strict=True)
            # Many writers draw a rule as a thin filled box.
            if is_stroked.value or min(max(xs) - min(xs), max(ys) - min(ys)) <= SLACK:
                yield from pairwise(points)


def _outlines(path: pypdfium2.PdfObject) -> list[list[Point]]:
    matrix, form = path.get_matrix(), path.container
    while form is not None:
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_STROKES)):
        step = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(step, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(step) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _joined(pieces: list[Rule]) -> list[Rule]:
    """A rule is often drawn cell by cell, or doubled. The result is sorted."""
    aligned: list[Rule] = []
    for piece in sorted(pieces):
        is_in_line = aligned and piece.at - aligned[-1].at <= SLACK
        aligned.append(piece._replace(at=aligned[-1].at) if is_in_line else piece)
    rules: list[Rule] = []
    for piece in sorted(aligned):
        if rules and rules[-1].at == piece.at and rules[-1].covers(piece.start):
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
        else:
            rules.append(piece)
    return rules
