#!/usr/bin/env python3
"""Writes small libraries of invented manuals with their questions, for training/ to read."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from _chains import ChainInventor
from _datasets import write_rows
from _invented import Inventor, Shelf

_FOR_THE_JUDGE, _FOR_THE_GATE, _WITH_CHAINS = 3, 3, 5


def write(folder: Path, shelf: Shelf, questions: Iterable[tuple[str, tuple[str, ...]]]) -> None:
    shelf.write(folder / "documents")
    write_rows(
        folder / "questions.jsonl", ({"question": text, "answers": answers} for text, answers in questions)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="the folder that training/fetch.py filled")
    root = parser.parse_args().documents / "shelves"
    inventors = {"judge": Inventor("training", seed=1), "development": Inventor("calibration", seed=2)}
    for (use, inventor), count in zip(inventors.items(), (_FOR_THE_JUDGE, _FOR_THE_GATE), strict=True):
        for number in range(count):
            shelf = inventor.shelf()
            write(
                root / f"{use}-{number}", shelf, ((each.question, each.answers) for each in shelf.questions)
            )
    chains = ChainInventor(seed=3)
    for number in range(_WITH_CHAINS):
        shelf, asked = chains.shelf()
        write(
            root / f"development-chains-{number}",
            shelf,
            ((each.question, each.answers) for each in asked[:12]),
        )


if __name__ == "__main__":
    main()
