"""The libraries and training questions that the walk and the two-passage regressions are fitted on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from _chains import ChainInventor
from _datasets import rows_of, write_rows

from askance import Appliance

INVENTED = "invented"
UNTITLED = "u-"  # before a data set's name

_SHELVES = 16


@dataclass(frozen=True)
class Asked:
    question: str
    answers: tuple[str, ...]
    evidence: frozenset[str]  # document ids
    kind: str = ""


def libraries_of(
    field: str, data: Path, libraries: Path, pack: str
) -> Iterator[tuple[Appliance, list[Asked]]]:
    if field == INVENTED:
        yield from _invented(libraries, pack)
        return
    folder = data / field.removeprefix(UNTITLED)
    corpus = rows_of(folder / "corpus.jsonl.gz")
    libraries.mkdir(parents=True, exist_ok=True)
    file = libraries / f"{field}.jsonl"
    write_rows(file, ({**row, "title": ""} for row in corpus) if field.startswith(UNTITLED) else corpus)
    rows = [row for row in rows_of(folder / "questions-train.jsonl.gz") if row["evidence"]]
    with Appliance.open(libraries / field, pack=pack) as box:
        box.add(file)
        yield (
            box,
            [
                Asked(row["question"], tuple(row["answers"]), frozenset(row["evidence"]), row.get("type", ""))
                for row in rows
            ],
        )


def _invented(libraries: Path, pack: str) -> Iterator[tuple[Appliance, list[Asked]]]:
    inventor = ChainInventor(seed=3)
    for number in range(_SHELVES):
        shelf, asked = inventor.shelf()
        folder = shelf.write(libraries.absolute() / f"chains-{number}-files")
        with Appliance.open(libraries / f"chains-{number}", pack=pack) as box:
            box.add(folder)
            yield (
                box,
                [
                    Asked(
                        each.question, each.answers, frozenset(str(folder / name) for name in each.evidence)
                    )
                    for each in asked
                ],
            )
