"""Times long jobs fairly on a machine whose speed drifts: each runs alone, for a moment at a time."""

import subprocess
import time
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from typing import NamedTuple

import psutil


class Job(NamedTuple):
    """A process that prints a line once it is ready, works when it has read one, and then prints another."""

    command: Sequence[str]
    turn: float  # seconds; longer for a longer job, so that all end at about the same time


def seconds_in_turns(jobs: Sequence[Job]) -> list[float]:
    seconds = [0.0] * len(jobs)
    with ExitStack() as stack:
        running = {at: stack.enter_context(closing(_turns(job))) for at, job in enumerate(jobs)}
        while running:
            for at in list(running):
                if (taken := next(running[at], None)) is None:
                    del running[at]
                else:
                    seconds[at] += taken
    return seconds


def _turns(job: Job) -> Generator[float, None, None]:
    pipe = subprocess.PIPE
    with subprocess.Popen(job.command, stdin=pipe, stdout=pipe) as child, ThreadPoolExecutor(1) as reader:
        assert child.stdin is not None
        assert child.stdout is not None
        try:
            child.stdout.readline()
            last_line, process = reader.submit(child.stdout.readline), psutil.Process(child.pid)
            start = time.perf_counter()
            child.stdin.write(b"\n")
            child.stdin.flush()
            while not wait([last_line], job.turn).done:
                process.suspend()
                yield time.perf_counter() - start
                start = time.perf_counter()
                process.resume()
            taken = time.perf_counter() - start
        finally:
            child.kill()
    if not last_line.result():
        raise SystemExit(f"{' '.join(job.command)} failed.")
    yield taken
