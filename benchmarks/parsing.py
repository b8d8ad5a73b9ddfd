#!/usr/bin/env python3
"""Parses a file of each format, then one ten times as long, and prints the ratio of their times."""

import argparse
import gc
import time
from pathlib import Path

from sample_files import BUILDERS

from askance._formats import parse

USUAL_SIZE = 1000  # rows or sections
SIZES = {"manual.eml": 100, "manual.epub": 200, "manual.pdf": 5, "manual.pptx": 30, "manual.rst": 200}


def seconds_to_parse(name: str, size: int, repeats: int) -> float:
    """The least processor time of several runs, which other programs disturb less than the clock."""
    data, times = BUILDERS[name](size), []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        parse(Path(name), data)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BUILDERS), help=f"of {', '.join(BUILDERS)}")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print(f"{'file':14}{'1x (s)':>8}{'10x (s)':>9}{'ratio':>7}")
    for name in arguments.names:
        size = SIZES.get(name, USUAL_SIZE)
        small, large = (seconds_to_parse(name, size * times, arguments.repeats) for times in (1, 10))
        print(f"{name:14}{small:8.3f}{large:9.3f}{large / small:7.1f}", flush=True)


if __name__ == "__main__":
    main()
