#!/usr/bin/env python3
"""Measures the quality figures of docs/measurements.md, and records each with its sample size."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import suites
from bench import Bench, Figures
from editions import editions

HERE = Path(__file__).resolve().parent
RESULTS = HERE / "results.json"

_SUITES: dict[Callable[[Bench], Figures], tuple[str, ...]] = {
    suites.helpful: ("doc2dial", "epqa", "cuad", "techqa"),
    suites.gate: ("nq", "covidqa", "squad2"),
    suites.tables: ("wtq", "tatqa"),
    suites.reading: ("nq", "covidqa", "hotpotqa"),
    suites.retrieval: ("scifact", "covidqa", "2wiki", "hotpotqa", "musique"),
    suites.clarify: ("mtrag",),
    suites.graph: ("redocred", "crossre"),
}
_CASES = ("postgres", "rules", "tables", "pumps")  # in the folder `cases`, beside the data folder
_SCRIPTS = {
    "poisoning/nq": "poisoning.py {0}/nq/corpus.jsonl.gz {0}/nq/questions.jsonl.gz --each 24",
    "paraphrases/paws": "paraphrases.py {0}/paws/pairs.jsonl.gz",
    "paraphrases/condaqa-edits": "paraphrases.py {0}/condaqa-edits/pairs.jsonl.gz --limit 400",
    "paraphrases/qqp": "paraphrases.py {0}/qqp/pairs.jsonl.gz",
    "rewrites/canard": "rewrites.py {0}/canard/questions.jsonl.gz",
    "rewrites/cast": "rewrites.py {0}/cast/questions.jsonl.gz",
    "rewrites/mtrag": "rewrites.py {0}/mtrag-rewrite/questions.jsonl.gz",
}


def benchmarks(data: Path, libraries: Path, limit: int) -> dict[str, Callable[[], Figures]]:
    folders = [(suite, data / name) for suite, names in _SUITES.items() for name in names]
    folders += [(suites.cases, data.parent / "cases" / name) for name in _CASES]
    folders += [(suites.cases, each) for each in sorted((HERE.parent / "tests/fixtures/cases").iterdir())]
    folders += [(editions, each) for each in sorted(data.glob("editions/*"))]
    return {
        **{
            f"{run.__name__}/{folder.name}": partial(run, Bench(folder, libraries, limit))
            for run, folder in folders
        },
        **{name: partial(_printed_by, command, data) for name, command in _SCRIPTS.items()},
    }


def _printed_by(command: str, data: Path) -> Figures:
    script, *arguments = (word.format(data) for word in command.split())
    done = subprocess.run(
        [sys.executable, str(HERE / script), *arguments],
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return {"printed": done.stdout.strip().splitlines()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument(
        "names", nargs="*", default=["*"], help="such as gate/nq or 'helpful/*'; by default all"
    )
    parser.add_argument("--limit", type=int, default=400, help="questions from each set")
    parser.add_argument("--libraries", type=Path, help="a folder in which to keep the libraries between runs")
    parser.add_argument("--results", type=Path, default=RESULTS, help="results of other names stay in it")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        every = benchmarks(args.data.resolve(), args.libraries or Path(scratch), args.limit)
        if not (chosen := [name for name in every if any(fnmatch(name, each) for each in args.names)]):
            parser.error(f"name some of {', '.join(every)}")
        for name in chosen:
            figures = every[name]()
            print(name, json.dumps(figures), flush=True)
            results = json.loads(args.results.read_text()) if args.results.exists() else {}
            args.results.write_text(
                json.dumps(dict(sorted((results | {name: figures}).items())), indent=1) + "\n"
            )


if __name__ == "__main__":
    main()
