#!/usr/bin/env python3
"""Indexes documents and then answers questions, in one process on one core, and prints its peak memory.

The figure is an upper bound: the peak resident memory of that process, mapped files included, plus that of
the largest parser that it starts. Set ASKANCE_PACK or ASKANCE_MEMORY to measure others. Linux only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from bench import rows_of

from askance._cli.demo import QUESTIONS, SAMPLE
from askance._runtime.memory import MB, peak_memory

WORK = """
import json, os, sys, askance
from askance._runtime.memory import peak_memory
paths, questions = json.load(sys.stdin)
with askance.Appliance.open() as box:
    box.add(*paths)
    answers = sum(box.ask(question, cache=False).outcome == "answer" for question in questions)
    passages = box.status().passages
print(json.dumps([passages, answers, peak_memory(os.getpid())]))
"""


def measure(paths: list[str], questions: list[str]) -> dict[str, int]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    parsers: dict[int, int] = {}
    with tempfile.TemporaryDirectory() as library, tempfile.TemporaryFile("w+") as job:
        json.dump([paths, questions], job)
        job.seek(0)
        settings = {**os.environ, "ASKANCE_LIBRARY": library, "ASKANCE_THREADS": "1"}
        work = psutil.Popen([sys.executable, "-c", WORK], stdin=job, stdout=subprocess.PIPE, env=settings)
        while work.poll() is None:
            with suppress(psutil.Error, OSError):
                for child in work.children(recursive=True):
                    if child.cmdline() != work.cmdline():  # until it starts, it shows its parent's memory
                        parsers[child.pid] = max(peak_memory(child.pid), parsers.get(child.pid, 0))
            time.sleep(0.05)
        output, _ = work.communicate()
    if work.returncode:
        sys.exit("Indexing or answering failed.")
    passages, answers, peak = json.loads(output)
    process, parser = peak // MB, max(parsers.values(), default=0) // MB
    counts = {"passages": passages, "questions": len(questions), "answers": answers}
    return {**counts, "process_mb": process, "parser_mb": parser, "peak_mb": process + parser}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[str(SAMPLE)], help="default: the sample")
    parser.add_argument("--questions", type=Path, help="a .jsonl.gz file whose rows have a `question`")
    parser.add_argument("--limit", type=int, default=100, help="how many of those to ask")
    parser.add_argument("--within", type=int, default=1024, metavar="MB", help="exit with 1 above this")
    arguments = parser.parse_args()
    rows = rows_of(arguments.questions) if arguments.questions else [{"question": q} for q in QUESTIONS]
    figures = measure(arguments.paths, [row["question"] for row in rows[: arguments.limit]])
    print(json.dumps(figures))
    sys.exit(figures["peak_mb"] > arguments.within)


if __name__ == "__main__":
    main()
