"""An evaluation as tables."""

from rich.console import Group, RenderableType

from askance import Coverage, Evaluation
from askance_tui._reports import table
from askance_tui._text import plain

_CURVE_ROWS = 8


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
