#!/usr/bin/env python3
"""How often the cache would give one text of a pair the other's answer, and how often a reply's sentence
would be called supported by the other.

The library is taken to be empty. Its words can only turn a hit into a miss, so these rates are the most.
"""

import argparse
from contextlib import closing
from pathlib import Path
from statistics import fmean

from _datasets import Row, rows_of, seeded_order

from askance._chunk import Span, StoredChunk
from askance._desk.paraphrase import is_paraphrase
from askance._escalation.picks import Pick
from askance._escalation.support import support_for
from askance._models.pack import Pack
from askance._places import pack_folder


def is_served(row: Row, pack: Pack) -> bool:
    cosine = float(pack.embedder.question(row["a"]) @ pack.embedder.question(row["b"]))
    return row["a"] == row["b"] or is_paraphrase(row["b"], row["a"], cosine, pack, lambda word: 0)


def is_supported(row: Row, pack: Pack) -> bool:
    chunk = StoredChunk(
        text=row["a"], context="", section=None, page=None, id=0, document="", title="", document_stamp=""
    )
    return bool(support_for(row["b"], [Pick(chunk, Span(0, len(row["a"])))], pack))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="gzipped JSON Lines of a, b and same")
    parser.add_argument(
        "--support", action="store_true", help="measure the check of sentences, not the cache"
    )
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    rows = sorted(rows_of(arguments.pairs), key=lambda row: seeded_order(row["id"]))[: arguments.limit]
    with closing(Pack(pack_folder())) as pack:
        for meaning, same in (("the same", True), ("another", False)):
            passed = [
                (is_supported if arguments.support else is_served)(r, pack) for r in rows if r["same"] == same
            ]
            print(f"Of {len(passed)} pairs with {meaning} meaning, {sum(passed)} pass: {fmean(passed):.3f}")


if __name__ == "__main__":
    main()
