"""Public data sets, and the split that keeps training apart from calibration.

A data folder holds `corpus.jsonl.gz` (id, title, text) and `questions-train.jsonl.gz`
(id, question, answers, evidence, and optionally context: the documents to look within).
"""

import gzip
import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

Row = dict[str, Any]
Use = Literal["training", "calibration"]

FIELDS = ("nq", "covidqa", "squad2")

_TRAINING_SHARE = 0.4


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def chance(name: str) -> float:
    """The same number below 1 for the same name."""
    return int.from_bytes(hashlib.sha256(f"calibration {name}".encode()).digest()[:4]) / 2**32


def training_questions(folder: Path, use: Use) -> list[Row]:
    """Split by passage, so that the adapters have seen no question about one that calibrates them."""

    def use_of(row: Row) -> Use:
        passage = (row.get("context") or row["evidence"] or [row["id"]])[0]
        return "training" if chance(f"use {passage}") < _TRAINING_SHARE else "calibration"

    rows = [row for row in rows_of(folder / "questions-train.jsonl.gz") if use_of(row) == use]
    return sorted(rows, key=lambda row: chance(row["id"]))
