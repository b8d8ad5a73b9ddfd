"""Reads the picture of a page with the `ocr` extra. Size and weight of type are estimated by heuristics."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image

from askance._formats import pulse
from askance._formats.blocks import UnreadableError
from askance._formats.pdf.lines import Page, Segment
from askance._runtime.workers import thread_budget
from askance._text.clean import one_line

_Corners = NDArray[np.float64]  # of a line of text, clockwise, in pixels

LONGEST_SIDE = 3000  # pixels at which text is read
_LONGEST_SEARCHED_SIDE = 1600  # finding the lines takes most of the memory, and needs less detail
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}

_LEAST_SCORE = 0.5
_SAMPLED_LINES = 9  # that vote on which way up the page is
_LARGER_TYPE = 1.5  # times the usual; lines of one size differ by less, as their letters do
_BOLD_STROKE = 1.25


class _Engine:
    """RapidOCR, held to the models in its own wheel: left to choose, it would download them."""

    def __init__(self) -> None:
        paths = {step: Path(rapidocr.__file__).parent / "models" / name for step, name in _MODELS.items()}
        if not all(path.is_file() for path in paths.values()):
            raise UnreadableError(
                'the installed rapidocr lacks its models; run `pip install ".[ocr]"` in a checkout of askance'
            )
        self._models = rapidocr.RapidOCR(
            params={
                **{f"{step}.model_path": str(path) for step, path in paths.items()},
                "Global.log_level": "critical",
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.limit_side_len": 32,  # else a narrow picture is enlarged without bound
                "Det.max_candidates": 5000,
                "EngineConfig.onnxruntime.intra_op_num_threads": thread_budget(),
            }
        )

    def find_lines(self, picture: Image.Image) -> list[_Corners]:
        scale = min(2.0, _LONGEST_SEARCHED_SIDE / max(picture.size))
        size = max(32, round(picture.width * scale)), max(32, round(picture.height * scale))
        found = self._models(picture.resize(size), use_det=True, use_cls=False, use_rec=False)
        boxes = getattr(found, "boxes", None)
        return [] if boxes is None else list(np.asarray(boxes, dtype=np.float64) * picture.size / size)

    def read_line(self, strip: Image.Image) -> tuple[str, float]:
        """The text, and a score from 0 to 1."""
        read: Any = self._models(strip, use_det=False, use_cls=False, use_rec=True)
        return (read.txts[0], float(read.scores[0])) if read.txts else ("", 0.0)


@dataclass(frozen=True)
class _Read:
    text: str
    corners: _Corners
    height: float  # of its ink, in pixels
    stroke: float


def read_page(picture: Image.Image, body_size: float) -> Page:
    """Scaled so that most of its text has `body_size`. The picture may be askew or lie on any side."""
    picture = picture.convert("RGB")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    lines = []
    for corners in _upright(picture, _engine().find_lines(picture)):
        strip = _strip(picture, corners)
        text, score = _engine().read_line(strip)
        if score >= _LEAST_SCORE and (text := one_line(text)):
            lines.append(_Read(text, corners, *_ink(strip)))
        pulse.beat()
    return _page(lines, picture, body_size) if lines else Page()


@cache
def _engine() -> _Engine:
    return _Engine()


def _extent(corners: _Corners) -> tuple[float, float]:
    return math.dist(corners[0], corners[1]), math.dist(corners[0], corners[3])


def _strip(picture: Image.Image, corners: _Corners) -> Image.Image:
    width, height = (max(1, round(side)) for side in _extent(corners))
    source = corners[[0, 3, 2, 1]].ravel().tolist()
    return picture.transform((width, height), Image.Transform.QUAD, source, Image.Resampling.BICUBIC)


def _upright(picture: Image.Image, boxes: list[_Corners]) -> list[_Corners]:
    """Each box's corners, clockwise from the top left of its text."""
    if sum(height - width for width, height in map(_extent, boxes)) > 0:
        boxes = [np.roll(box, -1, axis=0) for box in boxes]
    sample = sorted(boxes, key=lambda box: -_extent(box)[0])[:_SAMPLED_LINES]

    def legibility(turns: int) -> float:
        return sum(_engine().read_line(_strip(picture, np.roll(box, turns, axis=0)))[1] for box in sample)

    is_inverted = (as_found := legibility(0)) < 0.95 * len(sample) and legibility(2) > as_found
    return [np.roll(box, 2, axis=0) for box in boxes] if is_inverted else boxes


def _ink(strip: Image.Image) -> tuple[float, float]:
    """How tall a line's letters are, and how thick their strokes."""
    grey = np.asarray(strip.convert("L"), dtype=np.float32)
    contrast = np.abs(grey - np.median(grey))
    ink = contrast / max(1.0, float(contrast.max()))
    rows = (ink > 0.5).any(axis=1)
    height = max((len(list(run)) for has_ink, run in groupby(rows) if has_ink), default=strip.height)
    return height, float(2 * ink.sum() / max(1.0, np.abs(np.diff(ink, axis=1)).sum()))


def _page(lines: list[_Read], picture: Image.Image, body_size: float) -> Page:
    along = np.sum([line.corners[1] - line.corners[0] for line in lines], axis=0)
    along /= np.linalg.norm(along)
    heights = sorted(line.height for line in lines for _ in line.text)
    usual = heights[len(heights) // 2]
    stroke = median(line.stroke for line in lines for _ in line.text)
    # From pixels to points, with the text level and heights counting upwards.
    to_page = np.array([along, [along[1], -along[0]]]).T * body_size / (1.1 * usual)
    segments = []
    for line in lines:
        xs, ys = (line.corners @ to_page).T
        ratio = line.height / usual
        size = body_size * (round(2 * ratio) / 2 if ratio > _LARGER_TYPE else 1)
        is_bold = line.stroke > _BOLD_STROKE * stroke * max(1, 0.9 * ratio)
        left, right = float(xs.min()) + 0.2 * size, float(xs.max()) - 0.2 * size  # boxes have a border
        segments.append(Segment(line.text, left, right, float(ys.mean()) - 0.3 * size, size, is_bold))
    width, height = picture.size
    edges = (np.array([(0, 0), (width, 0), (width, height), (0, height)]) @ to_page)[:, 1]
    return Page(segments, [], float(edges.min()), float(edges.max()))
