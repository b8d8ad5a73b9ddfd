"""`askance bench`."""

from dataclasses import asdict
from typing import Annotated

import typer

from askance._cli.common import JsonOption, PackOption, progress, report
from askance._cli.demo import QUESTIONS, SAMPLE
from askance._errors import InputError
from askance._eval.labelled import read_labelled
from askance._places import absolute, pack_folder
from askance_tui._reports import table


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
