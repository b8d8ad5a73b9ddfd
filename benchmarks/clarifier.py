#!/usr/bin/env python3
"""Scores a pack's clarifier, as it runs, on the output of `training/clarifier_examples.py --unseen`."""

import argparse
import statistics
from collections import defaultdict
from pathlib import Path

from bench import rows_of

from askance._models.pack import Pack
from askance._places import pack_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("--pack")
    arguments = parser.parse_args()
    clarifier = Pack(pack_folder(arguments.pack)).clarifier
    right: dict[str, list[bool]] = defaultdict(list)
    for example in rows_of(arguments.examples):
        check = "second check" if "with evidence" in example["source"] else "first check"
        is_hard = "hard negative" in example["source"]
        kind = "ambiguous" if example["label"] else "hard negatives" if is_hard else "other negatives"
        is_right = (clarifier.score(example["a"], example["b"]) > 0) == example["label"]
        for group in ("all", check, kind):
            right[group].append(is_right)
    for group, marks in sorted(right.items()):
        print(f"{group}: {statistics.fmean(marks):.3f} of {len(marks):,}")


if __name__ == "__main__":
    main()
