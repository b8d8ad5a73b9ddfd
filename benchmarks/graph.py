#!/usr/bin/env python3
"""Measures the graph on collections that no model learnt from: the listed facts that it has, and how many
of a sample of the model's relations are true and informative.

A listed fact is found if an edge has its thing at one end, and its words in the rest. The sample is the
relations with the lowest hashes, and graph/relations.jsonl has a verdict for each hash.
"""

import argparse
import hashlib
import io
import json
from collections import Counter
from pathlib import Path
from typing import Any

from bench import rows_of

from askance import Appliance
from askance._text.name_keys import name_key
from askance._text.terms import stems

FOLDER = Path(__file__).with_name("graph")

_SAMPLE = 25  # from each collection

Edge = dict[str, Any]


def edges_of(box: Appliance) -> list[Edge]:
    box.export_graph(output := io.StringIO())
    graph = json.loads(output.getvalue())
    names = {node["id"]: [node["name"], *node["aliases"]] for node in graph["nodes"]}
    return [{**edge, "head": names[edge["source"]], "tail": names[edge["target"]]} for edge in graph["edges"]]


def states(edge: Edge, fact: dict[str, Any]) -> bool:
    def holds(texts: list[str], wanted: list[str]) -> bool:
        held = stems(name_key(" ".join(texts) + "."))
        return any(stems(name_key(each)) <= held for each in wanted if stems(name_key(each)))

    rest = [edge["relation"], edge["condition"] or ""]
    ends = ((edge["head"], edge["tail"]), (edge["tail"], edge["head"]))
    return any(holds(one, fact["thing"]) and holds([*other, *rest], fact["said"]) for one, other in ends)


def worded(edge: Edge) -> str:
    return " | ".join((edge["head"][0], edge["relation"], edge["tail"][0], edge["condition"] or ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="what training/fetch.py gathered")
    parser.add_argument("libraries", type=Path, help="a scratch folder")
    parser.add_argument("--rows", action="store_true", help="print what is missed, or has no verdict yet")
    args, counts = parser.parse_args(), Counter[str]()
    facts = rows_of(FOLDER / "facts.jsonl")
    verdicts = {row["hash"]: row["verdict"] for row in rows_of(FOLDER / "relations.jsonl")}
    for name in dict.fromkeys(fact["collection"] for fact in facts):
        with Appliance.open(args.libraries / name) as box:
            box.add(args.documents / name)
            edges = edges_of(box)
        for fact in (fact for fact in facts if fact["collection"] == name):
            is_found = any(states(edge, fact) for edge in edges)
            counts["facts found" if is_found else "facts missed"] += 1
            if args.rows and not is_found:
                print("missed", fact["fact"])
        models = (edge for edge in edges if edge["by"] == "model")
        hashed = {hashlib.sha256(worded(edge).encode()).hexdigest()[:12]: edge for edge in models}
        counts["model relations"] += len(hashed)
        for key in sorted(hashed)[:_SAMPLE]:
            counts[verdicts.get(key, "without a verdict")] += 1
            if args.rows and key not in verdicts:
                print(key, worded(hashed[key]), json.dumps([hashed[key]["section"], hashed[key]["quote"]]))
    print(json.dumps(dict(sorted(counts.items()))))


if __name__ == "__main__":
    main()
