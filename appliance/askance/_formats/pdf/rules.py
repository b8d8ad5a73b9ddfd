"""What a PDF page draws beside its text: pictures, and the straight lines of tables and strokes."""

import ctypes
from itertools import islice, pairwise
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, bottom, right, top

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


def turned_box(box: Box, quarters: int) -> Box:
    (x0, y0), (x1, y1) = turned(box[:2], quarters), turned(box[2:], quarters)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def around(boxes: list[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def overlap(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


class Drawing:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self.pictures: list[Box] = []
        self._strokes: list[tuple[Point, Point]] = []
        self._thin: list[Box] = []
        for each in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]), _MOST_STROKES):
            if each.type == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(_matrix(each).on_rect(0, 0, 1, 1))
            elif len(self._strokes) < _MOST_STROKES:
                self._add_path(each)

    def rules(self, quarters: int) -> Rules:
        level, upright = [], []
        for start, end in self._strokes:
            (x0, y0), (x1, y1) = turned(start, quarters), turned(end, quarters)
            if abs(y1 - y0) < 1 and abs(x1 - x0) > SLACK:
                level.append(Rule(y0, min(x0, x1), max(x0, x1)))
            elif abs(x1 - x0) < 1 and abs(y1 - y0) > SLACK:
                upright.append(Rule(x0, min(y0, y1), max(y0, y1)))
        rules = Rules(_joined(level), _joined(upright))
        return rules if max(map(len, rules)) <= _MOST_RULES else Rules([], [])

    def bars(self, quarters: int) -> list[Rule]:
        """Each level line that is drawn by itself, exactly where it lies."""
        boxes = (turned_box(box, quarters) for box in self._thin[: 4 * _MOST_RULES])
        return [
            Rule((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 > max(SLACK, 2 * (y1 - y0))
        ]

    def _add_path(self, path: pypdfium2.PdfObject) -> None:
        fill, is_stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
        for points in _outlines(path):
            xs, ys = zip(*points, strict=True)
            # Many writers draw a rule as a thin filled box.
            if is_thin := min(max(xs) - min(xs), max(ys) - min(ys)) <= SLACK:
                self._thin.append((min(xs), min(ys), max(xs), max(ys)))
            if is_stroked.value or is_thin:
                self._strokes += pairwise(points)


def _matrix(drawn: pypdfium2.PdfObject) -> pypdfium2.PdfMatrix:
    matrix, form = drawn.get_matrix(), drawn.container
    while form is not None:  # each form that holds it may move and scale it
        matrix, form = matrix.multiply(form.get_matrix()), form.container
    return matrix


def _outlines(path: pypdfium2.PdfObject) -> list[list[Point]]:
    matrix = _matrix(path)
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
