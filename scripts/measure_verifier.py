#!/usr/bin/env python3
"""How well a pack's verifier, and MaxSim over its embedder's tokens, tell near misses from paraphrases."""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np
from _datasets import rows_of, seeded_order

from askance._metrics import auroc
from askance._models.encoder import Encoder
from askance._models.pack import Pack
from askance._places import pack_folder


def max_sim(encoder: Encoder, one: str, other: str) -> float:
    """Each token's best cosine in the other text, averaged, in both directions."""
    states = [encoder.run(encoder.tokens(text).ids[: encoder.room()])[0][0][1:-1] for text in (one, other)]
    ours, theirs = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in states)
    cosines = ours @ theirs.T
    return float(cosines.max(axis=0).mean() + cosines.max(axis=1).mean()) / 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+", help="gzipped JSON Lines of a, b and same")
    parser.add_argument("--pack", default="standard")
    parser.add_argument("--limit", type=int, help="pairs from each file")
    arguments = parser.parse_args()
    with closing(Pack(pack_folder(arguments.pack))) as pack:
        if not pack.verifier:
            parser.error("this pack has no verifier")
        encoder = Encoder(pack.folder / "embed", pack.manifest.models["embed"].card)
        for file in arguments.pairs:
            rows = sorted(rows_of(file), key=lambda row: seeded_order(row["id"]))[: arguments.limit]
            same = [row["same"] for row in rows]
            plain = auroc([max_sim(encoder, row["a"], row["b"]) for row in rows], same)
            trained = auroc([pack.verifier.score(row["a"], row["b"]) for row in rows], same)
            print(f"{file}: {len(rows)} pairs, AUROC {plain:.3f} by MaxSim, {trained:.3f} by the verifier")


if __name__ == "__main__":
    main()
