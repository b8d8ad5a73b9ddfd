#!/usr/bin/env python3
"""Runs askance beside fastembed and a torch stack, on the same models and text, and prints the ratios.

The peers get an environment of their own, and their models, the first time. That needs a network.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import compress
from pathlib import Path

import numpy as np
from bench import Row, sample_of
from round_robin import Job, seconds_in_turns

from askance._bench.answerer import Answerer
from askance._bench.run import cpu_name, p95, passage_texts, timed_add
from askance._models.pack import Pack
from askance._places import pack_folder
from askance._values import ignore

JOBS = Path(__file__).resolve().with_name("peer_jobs.py")
PEERS = ("torch==2.13.0", "sentence-transformers==6.3.0", "fastembed==0.10.0")

_PARTS = ("indexing", "starting", "answering")
_COLD_STARTS = 5


def peers_command(folder: Path) -> list[str]:
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    return [str(python), str(JOBS)]


def prepare(corpus: Path, folder: Path, pack: Path) -> int:
    """The library, and its passages with their vectors for the peer. Returns how many there are."""
    _, count = timed_add([corpus], folder / "library", pack, ignore)
    texts, file = passage_texts(folder / "library", count), folder / "texts.json"
    if not file.exists() or json.loads(file.read_bytes()) != texts:
        with closing(Pack(pack)) as models:
            np.save(folder / "vectors.npy", models.embedder.passages(texts))
        file.write_text(json.dumps(texts), encoding="utf-8")
    return count


def compare_indexing(corpus: Path, count: int, folder: Path, peers: Sequence[str]) -> None:
    shutil.rmtree(folder / "timed", ignore_errors=True)
    own = [sys.executable, str(JOBS)]
    ours, add_seconds, torch, fastembed = seconds_in_turns(
        [
            Job([*own, "embed_with_askance", str(folder)], turn=0.5),
            Job([*own, "add_with_askance", str(folder), str(corpus)], turn=1.2),
            Job([*peers, "embed_with_torch", str(folder)], turn=1.2),
            Job([*peers, "embed_with_fastembed", str(folder)], turn=1),
        ]
    )
    row(f"Embedding {count:,} passages, a second", count / ours, count / torch, torch / ours)
    row("The same, against fastembed", count / ours, count / fastembed, fastembed / ours)
    row("Whole add, against torch's embedding", count / add_seconds, count / torch, torch / add_seconds)


def compare_starting(questions: Sequence[Row], starters: Sequence[Callable[[], Answerer]]) -> None:
    colds = [[cold_seconds(start, each) for start in starters] for each in questions[:_COLD_STARTS]]
    one, other = (1000 * statistics.median(times) for times in zip(*colds, strict=True))
    row(f"Cold process to first answer, median of {len(colds)}, ms", one, other, other / one)


def compare_answering(questions: Sequence[Row], starters: Sequence[Callable[[], Answerer]]) -> None:
    """The two take turns, so that a busy moment slows both."""
    with starters[0]() as ours, starters[1]() as theirs:
        for each in (questions[0], *questions):
            put(ours, each)
            put(theirs, each)
        every = list(zip(ours.seconds, theirs.seconds, strict=True))[1:]
        answered = list(compress(every, ours.are_answers[1:]))
        for name, measure, pairs in (
            (f"Warm, median of all {len(every)}, ms", statistics.median, every),
            (f"Warm, median of the {len(answered)} that askance answers, ms", statistics.median, answered),
            ("Warm, p95 of all, ms", p95, every),
        ):
            one, other = (1000 * measure(times) for times in zip(*pairs, strict=True))
            row(name, one, other, other / one)
        row("Peak memory while answering, MB", ours.peak_mb, theirs.peak_mb, theirs.peak_mb / ours.peak_mb)


def put(answerer: Answerer, asked: Row) -> None:
    answerer.ask(asked["question"], within=asked.get("context", []), history=asked.get("history", []))


def cold_seconds(start: Callable[[], Answerer], asked: Row) -> float:
    with start() as answerer:
        put(answerer, asked)
    return answerer.seconds[0]


def row(name: str, ours: float, theirs: float, ratio: float) -> None:
    print(f"| {name} | {ours:,.0f} | {theirs:,.0f} | {ratio:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="what to add")
    parser.add_argument("questions", type=Path, help="JSON Lines, with an `id` and a `question`")
    parser.add_argument("--limit", type=int, default=200, help="how many of those to ask")
    parser.add_argument("--environment", type=Path, default=JOBS.parents[1] / ".venv-peers")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the library, between runs")
    arguments = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for fastembed's onnxruntime
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start of askance would compile it
    peers, pack = peers_command(arguments.environment), pack_folder("standard")
    questions = sample_of(arguments.questions, arguments.limit)
    print(f"{cpu_name()}\n\n| | askance | Peer | Times better |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        count = prepare(arguments.corpus, folder := arguments.keep or Path(scratch), pack)
        if "indexing" in arguments.only:
            compare_indexing(arguments.corpus, count, folder, peers)
        theirs = [*peers, "answer_with_torch", str(folder)]
        starters = (lambda: Answerer.of_library(folder / "library", pack), lambda: Answerer(theirs))
        for start in starters:  # downloads the models, and compiles the modules
            cold_seconds(start, questions[0])
        os.environ["HF_HUB_OFFLINE"] = "1"  # a cold start should not wait for a hub
        if "starting" in arguments.only:
            compare_starting(questions, starters)
        if "answering" in arguments.only:
            compare_answering(questions, starters)


if __name__ == "__main__":
    main()
