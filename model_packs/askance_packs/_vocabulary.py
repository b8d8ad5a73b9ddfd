"""Takes the vocabulary out of a tokenizer for a blueprint, and puts it back for a pack."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

# The ways in which a checkpoint may hold its vocabulary, best first.
VOCABULARY_FILES = (("tokenizer.json",), ("vocab.txt",), ("vocab.json", "merges.txt"))
_VOCABULARY_KEYS = ("vocab", "merges")


def without_vocabulary(tokenizer_json: str) -> dict[str, Any]:
    tokenizer: dict[str, Any] = json.loads(tokenizer_json)
    model = {key: value for key, value in tokenizer["model"].items() if key not in _VOCABULARY_KEYS}
    return {**tokenizer, "model": model, "truncation": None, "padding": None}


def with_vocabulary(skeleton: Path, sources: Mapping[str, Path]) -> bytes:
    tokenizer = json.loads(skeleton.read_bytes())
    tokenizer["model"].update(_vocabulary(sources))
    return json.dumps(tokenizer, separators=(",", ":")).encode()


def _vocabulary(sources: Mapping[str, Path]) -> dict[str, Any]:
    def lines(name: str) -> list[str]:
        # Not splitlines(): a token may be a character that it takes for a line end.
        return sources[name].read_text(encoding="utf-8").removesuffix("\n").split("\n")

    if "tokenizer.json" in sources:
        model = json.loads(sources["tokenizer.json"].read_bytes())["model"]
        return {key: model[key] for key in _VOCABULARY_KEYS if key in model}
    if "vocab.txt" in sources:
        return {"vocab": {token: number for number, token in enumerate(lines("vocab.txt"))}}
    merges = [line for line in lines("merges.txt") if not line.startswith("#version")]
    return {"vocab": json.loads(sources["vocab.json"].read_bytes()), "merges": merges}
