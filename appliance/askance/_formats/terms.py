"""Terms that only the layout shows: a short line with its definition indented below it. A heuristic."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from askance._formats.blocks import WARNING, Block

_SENTENCE = re.compile(r"[A-Z](?:[a-z]|\S* [a-z])")  # and not code in capitals
_FEWEST_TERMS = 3  # in a document; fewer may be a caption or an address that happens to look so
_LONGEST_TERM, _SHORTEST_DEFINITION = 10, 3  # words
_LEAST_STEP, _MOST_STEP = 0.9, 12  # ems; further in, a line is centred or in another column


def with_terms_marked(blocks: Sequence[Block]) -> Sequence[Block]:
    """What is indented under a term goes one deeper, and so becomes its definition in the tree."""
    terms = {at for at, pair in enumerate(pairwise(blocks)) if _defines(*pair)}
    if len(terms) < _FEWEST_TERMS:
        return blocks
    marked, above = list[Block](), list[int]()
    for at, block in enumerate(blocks):
        above = [term for term in above if _is_under(block, blocks[term], blocks[term + 1])]
        marked.append(
            replace(block, kind="term" if at in terms else block.kind, depth=block.depth + len(above))
        )
        above += [at] * (at in terms)
    return marked


def _defines(term: Block, below: Block) -> bool:
    return (
        (term.kind == "prose" or (term.kind == "code" and "\n" not in term.text))
        and below.kind == "prose"
        and _is_further_in(below, term)
        and len(term.text.split()) <= _LONGEST_TERM
        and len(below.text.split()) >= _SHORTEST_DEFINITION
        and any(map(str.isalpha, term.text))
        and not (term.text.endswith((".", "!", "?", ":", ",", ";", "{")) or WARNING.match(term.text))
        and bool(_SENTENCE.match(below.text) or term.text.startswith("-"))
    )


def _is_further_in(block: Block, term: Block) -> bool:
    return _LEAST_STEP <= block.indent - term.indent <= _MOST_STEP


def _is_under(block: Block, term: Block, first: Block) -> bool:
    """The next page may have another margin, so there it must line up with the definition's `first` block."""
    is_in_line = block.page == first.page or abs(block.indent - first.indent) < _LEAST_STEP / 3
    return block.kind != "heading" and is_in_line and _is_further_in(block, term)
