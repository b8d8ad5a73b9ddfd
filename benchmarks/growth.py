#!/usr/bin/env python3
"""Grows a library of short generated passages tenfold, and prints what that costs. Linux only."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import psutil
from bench import Row, write_rows

from askance import Appliance
from askance._bench.answerer import Answerer
from askance._bench.run import cpu_name, p95
from askance._places import pack_folder
from askance._store.library import DATABASE

sys.path.append(str(Path(__file__).resolve().parents[1] / "training"))
from synthetic.multihop import ChainInventor

_QUESTIONS, _NEW_FILES = 100, 5
_SECTIONS = 20  # of the file that is edited, each once


def generated(questions: list[str]) -> Iterator[Row]:
    """Documents without end. A question from each of the first corpora goes into `questions`."""
    inventor, number = ChainInventor(seed=1), 0
    while True:
        corpus, asked = inventor.corpus()
        if len(questions) < _QUESTIONS:
            questions.append(asked[len(questions) % len(asked)].question)
        for text in corpus.files.values():
            yield {"id": (number := number + 1), "text": " ".join(text.replace("#", "").split())}


def add(path: Path, library: Path) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    command = [sys.executable, "-m", "askance", "add", str(path), "--library", str(library)]
    start = time.perf_counter()
    adding = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(adding.pid, 0)
    if status:
        sys.exit(f"Adding {path} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def written_by(change: Callable[[Path], object], file: Path) -> float:
    """The kB that this process and its parser write, to any file or pipe."""
    before = psutil.Process().io_counters().write_chars
    change(file)
    return float(psutil.Process().io_counters().write_chars - before) / 1000


def upkeep(library: Path, file: Path, texts: Sequence[str]) -> tuple[float, float, float]:
    """The kB written for an edit on average and for a removal, and those of the database."""

    def save(edited: int) -> Path:
        sections = (f"## Part {n}\n\n{text}{' Checked.' * (n < edited)}" for n, text in enumerate(texts))
        file.write_text("\n\n".join(sections), encoding="utf-8")
        return file

    with Appliance.open(library) as box:
        box.add(save(0))
        edits = [written_by(box.add, save(number + 1)) for number in range(len(texts))]
        removal = written_by(box.remove, file)
    return statistics.mean(edits), removal, (library / DATABASE).stat().st_size / 1000


def growth(folder: Path, size: int) -> None:
    small, large, file, questions = folder / "small", folder / "large", folder / "file.md", list[str]()
    rows = generated(questions)
    write_rows(first := folder / "first.jsonl", islice(rows, size))
    write_rows(more := folder / "more.jsonl", islice(rows, 9 * size))
    seconds, peak = add(first, small)
    shutil.copytree(small, large)
    more_seconds, more_peak = add(more, large)
    print(f"| | {size:,} | {10 * size:,} | Ratio |\n| --- | --- | --- | --- |")
    row("Adding, ms a passage", 1000 * seconds / size, 1000 * more_seconds / (9 * size))
    row("Peak memory while adding, MB", peak, more_peak)
    with (
        Answerer.of_library(small, pack_folder(None)) as a,
        Answerer.of_library(large, pack_folder(None)) as b,
    ):
        for question in (questions[0], *questions):
            a.ask(question)
            b.ask(question)
        row("Median answer, ms", *(1000 * statistics.median(each.seconds[1:]) for each in (a, b)))
        row("p95 answer, ms", *(1000 * p95(each.seconds[1:]) for each in (a, b)))
        row("Peak memory while answering, MB", a.peak_mb, b.peak_mb)
    times = []
    for number in range(_NEW_FILES):
        (file := file.with_stem(f"file-{number}")).write_text(next(rows)["text"], encoding="utf-8")
        times.append([1000 * add(file, library)[0] for library in (small, large)])
    row("Adding one file, median ms", *map(statistics.median, zip(*times, strict=True)))
    texts = [each["text"] for each in islice(rows, _SECTIONS)]
    costs = (upkeep(library, folder / "edited.md", texts) for library in (small, large))
    names = "Written for an edit, mean kB", "Written for a removal, kB", "The database, kB"
    for name, *figures in zip(names, *costs, strict=True):
        row(name, *figures)


def row(name: str, small: float, large: float) -> None:
    print(f"| {name} | {small:,.1f} | {large:,.1f} | {large / small:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="passages in the small library")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder to leave the libraries in")
    arguments = parser.parse_args()
    print(cpu_name())
    with tempfile.TemporaryDirectory() as temporary:
        (folder := arguments.keep or Path(temporary)).mkdir(exist_ok=True)
        growth(folder, arguments.size)


if __name__ == "__main__":
    main()
