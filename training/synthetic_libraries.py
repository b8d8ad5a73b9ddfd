#!/usr/bin/env python3
"""Writes small libraries of invented manuals with their questions, for the judge and the calibration."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from public_data import write_rows
from synthetic.manuals import Corpus, Inventor
from synthetic.multihop import ChainInventor

_FOR_THE_JUDGE, _FOR_THE_GATE, _WITH_CHAINS = 3, 3, 5


def write(folder: Path, corpus: Corpus, questions: Iterable[tuple[str, tuple[str, ...]]]) -> None:
    corpus.write(folder / "documents")
    write_rows(
        folder / "questions.jsonl", ({"question": text, "answers": answers} for text, answers in questions)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="the folder that training/fetch.py filled")
    root = parser.parse_args().documents / "synthetic"
    inventors = {"judge": Inventor("training", seed=1), "development": Inventor("calibration", seed=2)}
    for (use, inventor), count in zip(inventors.items(), (_FOR_THE_JUDGE, _FOR_THE_GATE), strict=True):
        for number in range(count):
            corpus = inventor.corpus()
            write(
                root / f"{use}-{number}", corpus, ((each.question, each.answers) for each in corpus.questions)
            )
    chains = ChainInventor(seed=3)
    for number in range(_WITH_CHAINS):
        corpus, asked = chains.corpus()
        write(
            root / f"development-chains-{number}",
            corpus,
            ((each.question, each.answers) for each in asked[:12]),
        )


if __name__ == "__main__":
    main()
