#!/usr/bin/env python3
"""How often the check of a remote reply marks an altered sentence, and how often a true one.

Each line of rewordings/ points at two sentences of a real document, and has a model-written rewording with
two alterations: `{true|swapped}` puts in another figure or name of the same excerpt, and `<true|negated>`.
The excerpt's own sentences are also checked: as they stand, with two figures swapped, and negated.
"""

import argparse
import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

from bench import rows_of

from askance._chunk import StoredChunk
from askance._escalation.picks import Pick, picks_in
from askance._escalation.support import support_for
from askance._models.pack import Pack
from askance._places import pack_folder
from askance._text.sentences import sentences

FOLDER = Path(__file__).resolve().parent / "rewordings"
TRUE = ("verbatim", "reworded")

_SWAP, _NEGATION = re.compile(r"\{(.*?)\|(.*?)\}"), re.compile(r"<(.*?)\|(.*?)>")
_FIGURE = re.compile(r"(?:(?<=[a-z] )|(?<=[$£]))\d+(?:[.,]\d+)*(?=%|\.?$| [a-z])")
_VERB = re.compile(r"\b(is|are|was|were|will|shall|must|can|may|should)( ?not\b|n?['’]t\b)?(?= )")


def claims(excerpt: str, rewording: str) -> Iterator[tuple[str, str]]:
    """Each with its kind."""
    yield "reworded", _NEGATION.sub(r"\1", _SWAP.sub(r"\1", rewording))
    yield "reworded, negated", _NEGATION.sub(r"\2", _SWAP.sub(r"\1", rewording))
    if _SWAP.search(rewording):
        yield "reworded, swapped", _NEGATION.sub(r"\1", _SWAP.sub(r"\2", rewording))
    sentence = max((span.of(excerpt) for span in sentences(excerpt)), key=lambda s: len(_FIGURE.findall(s)))
    yield "verbatim", sentence
    if verb := _VERB.search(sentence):
        yield "negated", f"{sentence[: verb.end(1)]}{'' if verb[2] else ' not'}{sentence[verb.end() :]}"
    if (own := _FIGURE.search(sentence)) and (others := set(_FIGURE.findall(excerpt)) - {own[0]}):
        yield "swapped", f"{sentence[: own.start()]}{max(others)}{sentence[own.end() :]}"


def cases(data: Path, part: str) -> Iterator[tuple[str, str, list[Pick]]]:
    """A kind, a claim, and the sentences that were sent."""

    @cache
    def corpus(name: str) -> dict[str, dict[str, str]]:
        return {row["id"]: row for row in rows_of(data / f"{name}.jsonl.gz")}

    for row in rows_of(FOLDER / f"{part}.jsonl"):
        excerpt = corpus(row["corpus"])[row["document"]]["text"][slice(*row["span"])]
        if hashlib.sha256(excerpt.encode()).hexdigest()[:8] != row["digest"]:
            raise SystemExit(f"{row['document']} of {row['corpus']} is not the text that was labelled.")
        chunk = StoredChunk(
            text=excerpt, context="", section=None, page=None, id=0, document="", title="", document_stamp=""
        )
        yield from ((kind, claim, picks_in(chunk)) for kind, claim in claims(excerpt, row["rewording"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--part", choices=["development", "held-out"], default="held-out")
    parser.add_argument("--errors", action="store_true", help="print each claim that is judged wrongly")
    arguments = parser.parse_args()
    total, marked = Counter[str](), Counter[str]()
    with closing(Pack(pack_folder())) as pack:
        for kind, claim, sent in cases(arguments.data, arguments.part):
            is_marked = not support_for(claim, sent, pack)
            for group in (kind, "all true" if kind in TRUE else "all altered"):
                total[group] += 1
                marked[group] += is_marked
            if arguments.errors and is_marked == (kind in TRUE):
                print(f"{kind}: {claim}\n    {sent[0].chunk.text!r}")
    print(json.dumps({kind: {"marked": marked[kind], "of": total[kind]} for kind in sorted(total)}, indent=2))


if __name__ == "__main__":
    main()
