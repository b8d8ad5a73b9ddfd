#!/usr/bin/env python3
"""Grows a library of short generated passages tenfold, and prints what that costs. Linux only.

It also times the first answers from a new library that is still being indexed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from _chains import ChainInventor
from _datasets import Row, write_rows

from askance._bench.answerer import Answerer
from askance._bench.run import cpu_name, p95, timed_embedding
from askance._models.pack import Pack
from askance._places import pack_folder

_QUESTIONS, _NEW_FILES, _EMBEDDED = 100, 5, 500
_JOINED = 4  # short passages make one of a usual length
_FIRST = ("The lighthouse at Orvane was built in 1871.", "When was the lighthouse at Orvane built?", "1871")
_LAST = (
    "The ferry to Quillay carries 240 people.",
    "How many people does the ferry to Quillay carry?",
    "240",
)


def generated(questions: list[str]) -> Iterator[Row]:
    """Documents without end. A question from each of the first shelves goes into `questions`."""
    inventor, number = ChainInventor(seed=1), 0
    while True:
        shelf, asked = inventor.shelf()
        if len(questions) < _QUESTIONS:
            questions.append(asked[len(questions) % len(asked)].question)
        for text in shelf.files.values():
            yield {"id": (number := number + 1), "text": " ".join(text.replace("#", "").split())}


def adding(path: Path, library: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "askance", "add", str(path), "--library", str(library)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def add(path: Path, library: Path) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    _, status, usage = os.wait4(adding(path, library).pid, 0)
    if status:
        sys.exit(f"Adding {path} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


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


def first_answers(folder: Path, size: int) -> None:
    rows, library = generated([]), folder / "new"
    middle = (" ".join(each["text"] for each in islice(rows, _JOINED)) for _ in range(size - 2))
    texts = [_FIRST[0], *middle, _LAST[0]]
    write_rows(file := folder / "new.jsonl", ({"id": at, "text": text} for at, text in enumerate(texts)))
    with closing(Pack(pack_folder(None))) as models:
        embedding = timed_embedding(texts[:_EMBEDDED], models) * size / _EMBEDDED
    print(f"Embedding {size:,} passages, from the time for {_EMBEDDED}: {embedding:.1f} s")
    ask = [sys.executable, "-m", "askance", "ask", "--batch", "-", "--library", str(library)]
    start, pipe = time.perf_counter(), subprocess.PIPE
    with adding(file, library) as adder, subprocess.Popen(ask, stdin=pipe, stdout=pipe, text=True) as asker:
        assert asker.stdin is not None
        assert asker.stdout is not None
        for name, (_, question, wanted) in (("first", _FIRST), ("last", _LAST)):
            while adder.poll() is None:
                print(json.dumps({"question": question}), file=asker.stdin, flush=True)
                if wanted in ((reply := json.loads(asker.stdout.readline()))["answer"] or ""):
                    seconds = time.perf_counter() - start
                    share = f"{seconds:.1f} s, {seconds / embedding:.0%}"
                    print(f"An answer from the {name} document: {share}. {reply['reason']}")
                    break
                time.sleep(0.25)
        adder.terminate()


def row(name: str, small: float, large: float) -> None:
    print(f"| {name} | {small:,.1f} | {large:,.1f} | {large / small:.2f} |", flush=True)


def main() -> None:
    parts = {"first": first_answers, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--size", type=int, default=10_000, help="passages in the small library")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder to leave the libraries in")
    arguments = parser.parse_args()
    print(cpu_name())
    with tempfile.TemporaryDirectory() as temporary:
        (folder := arguments.keep or Path(temporary)).mkdir(exist_ok=True)
        parts[arguments.part](folder, arguments.size)


if __name__ == "__main__":
    main()
