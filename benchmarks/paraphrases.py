#!/usr/bin/env python3
"""How well paraphrases are told from near misses: by the verifier, and by the cache's whole check.

The library is taken to be empty. Its words can only turn a hit into a miss, so those rates are upper bounds.
"""

import argparse
from contextlib import closing
from pathlib import Path
from statistics import fmean

from bench import Row, sample_of

from askance._metrics import auroc
from askance._models.pack import Pack
from askance._places import pack_folder
from askance._qa.cache import is_paraphrase


def is_served(row: Row, pack: Pack) -> bool:
    cosine = float(pack.embedder.question(row["a"]) @ pack.embedder.question(row["b"]))
    return row["a"] == row["b"] or is_paraphrase(row["b"], row["a"], cosine, pack, lambda word: 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="JSON Lines of id, a, b and same")
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    rows = sample_of(arguments.pairs, arguments.limit)
    with closing(Pack(pack_folder())) as pack:
        scores = [pack.verifier.score(row["a"], row["b"]) for row in rows]
        print(f"The verifier's AUROC on {len(rows)} pairs: {auroc(scores, [r['same'] for r in rows]):.3f}")
        for meaning, same in (("the same", True), ("another", False)):
            served = [is_served(row, pack) for row in rows if row["same"] == same]
            print(f"Of {len(served)} pairs with {meaning} meaning, the cache serves {fmean(served):.3f}")


if __name__ == "__main__":
    main()
