#!/usr/bin/env python3
"""How much of the five best passages `ask --escalate` would send, and how often that keeps the answer.

The library is given a policy that wants approval, and none is given, so nothing is sent.
"""

import argparse
import hashlib
from collections import Counter
from pathlib import Path

from bench import rows_of
from tokenizers import Tokenizer

from askance import Appliance
from askance._eval.readers import holds
from askance._models.manifest import TOKENIZER
from askance._places import pack_folder

POLICY = """
escalation = {mode = "confirm", labels = ["public"]}
endpoint = {api = "openai", url = "http://127.0.0.1:8080/v1", model = "any-name"}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, help="gzipped JSON Lines, beside their corpus.jsonl.gz")
    parser.add_argument("library", type=Path, help="a scratch folder")
    parser.add_argument("--limit", type=int, default=400)
    arguments = parser.parse_args()
    rows = sorted(rows_of(arguments.questions), key=lambda row: hashlib.sha256(row["id"].encode()).digest())
    tokenizer, counts = Tokenizer.from_file(str(pack_folder() / "read" / TOKENIZER)), Counter[str]()
    tokenizer.no_truncation()

    with Appliance.open(arguments.library) as box:
        box.add(arguments.questions.with_name("corpus.jsonl.gz"), label="public")
        (arguments.library / "policy.toml").write_text(POLICY)
        for row in rows[: arguments.limit]:
            outcome = box.ask(row["question"], escalate=True, cache=False)
            passages, proposal = "\n".join(each.text for each in outcome.passages), outcome.proposal
            lines = proposal.text.splitlines() if proposal else []
            quoted = "\n".join(line.removeprefix("> ") for line in lines if line.startswith("> "))
            if proposal:
                texts = {
                    "passages": passages,
                    "quoted": quoted,
                    "messages": proposal.text,
                    "body": proposal.body,
                }
                counts.update(
                    {
                        name: len(tokenizer.encode(text, add_special_tokens=False))
                        for name, text in texts.items()
                    }
                )
            if holds(passages, row["answers"]):
                counts.update(held=1, escalated=proposal is not None, kept=holds(quoted, row["answers"]))
    shares = (f"{name} {counts[name] / counts['passages']:.3f}" for name in ("quoted", "messages", "body"))
    print(f"Of the five passages' tokens: {', '.join(shares)}")
    print(
        f"They held the answer {counts['held']} times; escalated {counts['escalated']}, kept {counts['kept']}"
    )


if __name__ == "__main__":
    main()
