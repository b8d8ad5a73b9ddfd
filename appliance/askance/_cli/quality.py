"""`eval`, `calibrate` and `bench`: measure the answers and their speed, and fit the gate."""

from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Group

from askance._cli.common import (
    Exit,
    JsonOption,
    LibraryOption,
    PackOption,
    PurposeOption,
    RiskOption,
    progress,
    report,
)
from askance._cli.demo import QUESTIONS, SAMPLE
from askance._engine import Appliance
from askance._errors import InputError
from askance._eval.labelled import read_labelled
from askance._files import replacing
from askance._places import absolute, pack_folder
from askance._qa.risk import DEFAULT_RISK
from askance_tui._evaluation import chart_svg, evaluation_view
from askance_tui._policy import readers_view
from askance_tui._reports import table
from askance_tui._text import plain

_FILE_HELP = "Questions with their answers, as CSV or JSON Lines."


def calibrate(
    file: Annotated[str | None, typer.Argument(help=_FILE_HELP)] = None,
    risk: RiskOption = DEFAULT_RISK,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the pack's calibration.")] = False,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit this library's confidence and risk to your labelled questions and marked answers."""
    if reset and file is not None:
        raise typer.BadParameter("give either a file of questions or --reset.", param_hint="FILE")
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        if reset:
            box.reset_calibration()
            report(as_json, {"reset": True}, plain("This library uses the pack's calibration."))
            return
        evaluation = box.calibrate(file, risk=risk, on_event=listener)
    reminder = "" if risk == DEFAULT_RISK else f"\nThey hold if you give `ask` the same --risk {risk:g}."
    saved = plain(f"\nThe figures are cross-validated. This library now uses the fit.{reminder}")
    report(as_json, asdict(evaluation), Group(evaluation_view(evaluation), saved))


def evaluate(
    file: Annotated[str, typer.Argument(help=_FILE_HELP)],
    risk: RiskOption = DEFAULT_RISK,
    chart: Annotated[str, typer.Option(metavar="FILE", help="Where to save the chart.")] = "askance-eval.svg",
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure accuracy, error against coverage and calibration on labelled questions."""
    target = absolute(chart)
    if target.suffix.lower() != ".svg" or target.is_dir() or not target.parent.is_dir():
        raise InputError(f"Cannot save a chart as {target}.\nName an .svg file in a folder that exists.")
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        evaluation = box.evaluate(file, risk=risk, on_event=listener)
    try:
        with replacing(target) as draft:
            draft.write_text(chart_svg(evaluation), encoding="utf-8")
    finally:  # the figures took minutes, and are worth having without their chart
        saved = str(target) if target.exists() else None
        view = Group(evaluation_view(evaluation), plain(f"\nThe chart is in {chart}." if saved else ""))
        report(as_json, {**asdict(evaluation), "chart": saved}, view)


def compare_readers(
    file: Annotated[str, typer.Argument(help=_FILE_HELP)],
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many of them, at four requests each.")
    ] = 100,
    purpose: PurposeOption = None,
    library: LibraryOption = None,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> Exit:
    """Compare the local reader with the policy's endpoint, under four kinds of retrieval."""
    with Appliance.open(library, pack=pack) as box, progress() as listener:
        comparison = box.compare_readers(file, limit=limit, purpose=purpose, on_event=listener)
    report(as_json, asdict(comparison), readers_view(comparison))
    return Exit.IN_PART if comparison.stopped else Exit.DONE


def bench(
    paths: Annotated[list[str] | None, typer.Argument(help="Files or folders. Default: the sample.")] = None,
    questions: Annotated[
        str | None, typer.Option(metavar="FILE", help="Questions about them, in a file as for `eval`.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="How many of them to ask.")] = 100,
    pack: PackOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure how fast this machine indexes and answers. Your library is not touched."""
    from askance._bench.run import benchmark

    if bool(paths) != bool(questions):
        raise InputError("Documents and questions go together.\nGive both PATH and --questions, or neither.")
    asked = [each.question.text for each in read_labelled(absolute(questions))] if questions else QUESTIONS
    with progress() as listener:
        found = benchmark(paths or [SAMPLE], asked[:limit], pack_folder(pack), listener)
    rows = [
        ("Machine", f"{found.cpu}; {found.threads} of its threads"),
        ("Pack", found.pack),
        ("Passages", f"{found.passages:,}, of about {found.tokens_per_passage:.0f} tokens"),
        ("Embedding", f"{found.embedded_per_second:,.0f} passages a second"),
        ("Whole add", f"{found.added_per_second:,.0f} passages a second, with the graph and the start"),
        ("Questions", f"{found.questions:,}, of which {found.answers:,} got an answer"),
        ("First, from a new process", f"{found.cold_ms:,.0f} ms"),
        ("Then, with no cache", f"{found.median_ms:,.0f} ms median, {found.p95_ms:,.0f} ms p95"),
        ("Peak memory, answering", f"{found.peak_mb:,.0f} MB"),
    ]
    report(as_json, asdict(found), table(("", ""), rows))
