"""An evaluation as tables, and as one SVG picture, which any browser opens offline."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rich.console import Group, RenderableType

from askance import Coverage, Evaluation
from askance_tui._reports import table
from askance_tui._text import plain

_CURVE_ROWS = 8
_SIDE, _MARGIN = 320, 70
_TICKS = 5
_INK, _PALE, _ACCENT, _GRID = "#1f5fa8", "#9dbbdc", "#b3401e", "#e2e2e2"

Point = tuple[float, float]


def evaluation_view(evaluation: Evaluation) -> RenderableType:
    now, ranking = evaluation.at_risk, evaluation.auroc
    summary = [
        ("Questions", f"{evaluation.questions:,}, of which the documents answer {evaluation.answerable:,}"),
        ("Accuracy", f"{evaluation.accuracy:.0%} of those would be right if it never abstained"),
        (f"At risk {evaluation.risk:g}", f"{now.answered:,} answered, {now.wrong:,} of them wrongly"),
        (
            "Yield",
            f"{(now.answered - now.wrong) / evaluation.answerable:.0%} of the answerable got a right answer",
        ),
        ("Calibration", f"ECE {evaluation.ece:.3f}" + ("" if ranking is None else f", AUROC {ranking:.3f}")),
    ]
    bands = [
        (f"{band.confidence:.2f}", f"{band.right:.0%}", f"{band.questions:,}") for band in evaluation.bands
    ]
    is_broken = now.error is not None and now.error > evaluation.risk
    warning = "\nMore answers are wrong than the risk allows. `askance calibrate` fits it to such questions."
    return Group(
        table(("", ""), summary),
        plain("\nError against coverage", "bold"),
        table(
            ("Confidence", "Answered", "Wrong", "At most (95%)", ""),
            [_row(p, now) for p in _some(evaluation)],
        ),
        plain("\nConfidence against truth", "bold"),
        table(("Confidence", "Right", "Questions"), bands),
        *([plain(warning, "yellow")] if is_broken else []),
    )


def _some(evaluation: Evaluation) -> list[Coverage]:
    curve, now = evaluation.curve, evaluation.at_risk
    spread = {curve[round(at * (len(curve) - 1) / _CURVE_ROWS)] for at in range(_CURVE_ROWS + 1) if curve}
    points = [point for point in spread if point.answered != now.answered] + [now] * bool(now.answered)
    return sorted(points, key=lambda point: -(point.threshold or 0))


def _row(point: Coverage, now: Coverage) -> tuple[str, ...]:
    shares = (f"{share or 0:.0%}" for share in (point.coverage, point.error, point.error_bound))
    return (f"≥ {point.threshold:.2f}", *shares, "← this risk" if point == now else "")


def chart_svg(evaluation: Evaluation) -> str:
    width, height = 2 * _SIDE + 3 * _MARGIN, _SIDE + 2 * _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" font-family="sans-serif" font-size="12">',
            f"<title>askance on {evaluation.questions} labelled questions</title>",
            f'<rect width="{width}" height="{height}" fill="white"/>',
            *_error_against_coverage(evaluation),
            *_confidence_against_truth(evaluation),
            "</svg>\n",
        ]
    )


def _error_against_coverage(evaluation: Evaluation) -> Iterator[str]:
    curve, risk, now = evaluation.curve, evaluation.risk, evaluation.at_risk
    highest = max([risk, *(point.error or 0 for point in curve)])
    panel = _Panel(_MARGIN, top=min(1, math.floor(4 * highest + 1.2) / 4))
    yield from panel.frame("Error against coverage", "Questions answered", "Answers wrong")
    yield _text(_MARGIN + _SIDE / 2, _MARGIN - 14, f"pale: the 95% bound; red: a risk of {risk:g}")
    yield panel.line([(0, risk), (1, risk)], _ACCENT)
    yield panel.line([(p.coverage, p.error_bound) for p in curve if p.error_bound <= panel.top], _PALE)
    yield panel.line([(point.coverage, point.error or 0) for point in curve], _INK)
    if now.error is not None:
        yield panel.dot((now.coverage, now.error), 5, _ACCENT)


def _confidence_against_truth(evaluation: Evaluation) -> Iterator[str]:
    panel = _Panel(2 * _MARGIN + _SIDE, top=1)
    yield from panel.frame("Confidence against truth", "Confidence", "Right")
    yield _text(
        panel.left + _SIDE / 2, _MARGIN - 14, f"larger dots hold more questions; ECE {evaluation.ece:.3f}"
    )
    yield panel.line([(0, 0), (1, 1)], _PALE)
    for band in evaluation.bands:
        yield panel.dot(
            (band.confidence, band.right), 2 + 14 * math.sqrt(band.questions / evaluation.questions), _INK
        )


@dataclass(frozen=True)
class _Panel:
    """A square that shows 0 to 1 across, and 0 to `top` upwards."""

    left: int
    top: float

    def frame(self, title: str, across: str, upwards: str) -> Iterator[str]:
        middle, bottom = self.left + _SIDE / 2, _MARGIN + _SIDE
        for share in (tick / _TICKS for tick in range(_TICKS + 1)):
            yield self.line([(share, 0), (share, self.top)], _GRID, 1)
            yield self.line([(0, share * self.top), (1, share * self.top)], _GRID, 1)
            yield _text(self.left + share * _SIDE, bottom + 18, f"{share:.0%}")
            yield _text(self.left - 20, bottom - share * _SIDE + 4, f"{share * self.top:.0%}")
        yield _text(middle, _MARGIN - 34, title, 'font-size="15" font-weight="bold"')
        yield _text(middle, bottom + 42, across)
        yield _text(
            0, 0, upwards, f'transform="translate({self.left - 46} {_MARGIN + _SIDE / 2}) rotate(-90)"'
        )

    def line(self, points: Iterable[Point], colour: str, width: int = 2) -> str:
        places = " ".join(f"{x},{y}" for x, y in map(self._place, points))
        return f'<polyline points="{places}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    def dot(self, point: Point, radius: float, colour: str) -> str:
        x, y = self._place(point)
        return f'<circle cx="{x}" cy="{y}" r="{radius:.1f}" fill="{colour}"/>'

    def _place(self, point: Point) -> Point:
        return round(self.left + point[0] * _SIDE, 1), round(_MARGIN + _SIDE * (1 - point[1] / self.top), 1)


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="middle" {attributes}>{words}</text>'
