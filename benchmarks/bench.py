"""One data set, and a library made of it."""

import gzip
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from askance import Appliance, Outcome

Row = dict[str, Any]
Figures = dict[str, Any]


@dataclass(frozen=True)
class Bench:
    folder: Path
    libraries: Path
    limit: int

    def rows(self, name: str) -> list[Row]:
        return rows_of(next(self.folder.glob(f"{name}.jsonl*")))

    def sample(self, name: str = "questions", *, answerable: bool = False) -> list[Row]:
        """The same rows every time, and no run of neighbours."""
        rows = (row for row in self.rows(name) if not answerable or row["label"] == "answerable")
        return sorted(rows, key=lambda row: _hashed(row["id"]))[: self.limit]

    def three_quarters(self) -> list[Row]:
        """Of the corpus, so that some questions have no answer."""
        return [row for row in self.rows("corpus") if _hashed(f"withheld{row['id']}") % 4]

    @contextmanager
    def library(self, documents: Sequence[Row] | Path) -> Iterator[Appliance]:
        if isinstance(documents, Path):
            home, source = self.libraries / f"cases-{self.folder.name}", documents
        else:
            text = "".join(json.dumps(row) + "\n" for row in documents)
            home = self.libraries / f"{self.folder.name}-{_hashed(text):x}"
            home.mkdir(parents=True, exist_ok=True)
            (source := home / "corpus.jsonl").write_text(text)
        with Appliance.open(home / "library") as box:
            box.add(source)
            yield box


def rows_of(path: Path) -> list[Row]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines() if line.strip()]


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def sample_of(path: Path, limit: int | None) -> list[Row]:
    """The same rows every time. Another salt would draw other rows than the manual's figures rest on."""
    return sorted(rows_of(path), key=lambda row: _hashed(f"calibration {row['id']}"))[:limit]


def asked(box: Appliance, row: Row) -> Outcome:
    return box.ask(
        row["question"], within=row.get("context", ()), history=row.get("history", ()), cache=False
    )


def mean(values: Iterable[float]) -> float | None:
    every = list(values)
    return round(fmean(every), 3) if every else None


def _hashed(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6])
