"""Passages and parts of passages that come from one mould, as those of sibling manuals do. Heuristics."""

import re
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import groupby, product

from askance._chunk import Node, Span, StoredChunk
from askance._qa.cells import named_cell, open_cells
from askance._qa.near_duplicates import are_copies
from askance._qa.question import Wording
from askance._text.identifiers import identifiers
from askance._text.phrases import tokens_of
from askance._text.sentences import statements
from askance._text.terms import stem, stems

SAME_WORDING = 0.05

_ALIKE, _ONE_MOULD = 0.6, 0.85
_SHORTEST_SENTENCE, _SHORT_SENTENCE, _LONGEST_SENTENCE = 3, 14, 80  # words
_SENTENCES_COMPARED = 12


def are_parallel(one: StoredChunk, other: StoredChunk, wording: Wording) -> bool:
    if one.id == other.id:
        return True
    if one.cells or other.cells:
        return [cell.header for cell in one.cells] == [cell.header for cell in other.cells]
    has_one_heading = one.section is not None and one.section == other.section
    if are_copies(one, other) or (has_one_heading and one.kind == other.kind == "list"):
        return True
    are_kin = has_one_heading or one.document == other.document
    pairs = product(_likest(one, wording), _likest(other, wording))
    return any(_are_alike(ours, theirs, are_kin=are_kin) for ours, theirs in pairs)


def are_sibling_titles(one: str, other: str) -> bool:
    """As "Acme K-1 service manual" and "Acme K-2 service manual" are."""
    ours, theirs = stems(one), stems(other)
    return ours != theirs and 2 * len(ours & theirs) >= max(len(ours), len(theirs))


def parallel_parts(chunk: StoredChunk, wording: Wording) -> list[StoredChunk]:
    """The sentences or columns that say the same of several things in turn."""
    if chunk.cells:
        return _columns(chunk, wording)
    likest = _likest(chunk, wording)
    return [
        as_sentence(chunk, text)
        for text in likest
        if any(_are_alike(text, o, are_kin=True) for o in likest if o != text)
    ]


def as_sentence(chunk: StoredChunk, sentence: str) -> StoredChunk:
    heading = chunk.text[: chunk.body].strip()
    context = chunk.context if heading in chunk.context else f"{chunk.context}\n{heading}".strip()
    nodes = (Node(0, None, "prose", Span(0, len(sentence))),)
    return replace(chunk, text=sentence, context=context, body=0, kind="prose", nodes=nodes, part="sentence")


def _columns(row: StoredChunk, wording: Wording) -> list[StoredChunk]:
    """Of a table with a column for each model or year, when the question names the row and no column."""
    cells = [cell for cell in open_cells(row, wording) if cell != row.cells[0]]
    shapes = {re.sub(r"\d[\d.,]*", "0", cell.value.of(row.text)) for cell in cells}
    is_named = wording.echo(row.cells[0].value.of(row.text)) >= 0.5 and not named_cell(row, wording)
    is_one_measure = len(shapes) == 1 and "0" in min(shapes)
    if not is_named or not (is_one_measure or all(identifiers(cell.header) for cell in cells)):
        return []
    return [replace(row, cells=(row.cells[0], cell), part="column") for cell in cells]


@lru_cache(maxsize=128)
def _likest(chunk: StoredChunk, wording: Wording) -> list[str]:
    """The sentences that have the most of the question's wording."""
    texts = [sentence.of(chunk.text) for sentence in statements(chunk.text) if sentence.end > chunk.body]
    coverages = list(map(wording.coverage, texts))
    least = max(max(coverages, default=0) - SAME_WORDING, SAME_WORDING)
    return [text for text, coverage in zip(texts, coverages, strict=True) if coverage >= least][
        :_SENTENCES_COMPARED
    ]


def _are_alike(one: str, other: str, *, are_kin: bool) -> bool:
    """Long sentences, and those of unrelated documents, are often a little alike by chance."""

    def least(length: int) -> float:
        return _ALIKE if are_kin and length <= _SHORT_SENTENCE else _ONE_MOULD

    theirs, lowered = _mould(other), one.lower()
    if len(theirs) < _SHORTEST_SENTENCE or stems(one).isdisjoint(stems(other)):
        return False
    shared_at_most = sum(word in lowered for word in theirs)  # far cheaper than taking `one` apart
    if 2 * shared_at_most < least(len(theirs)) * (len(theirs) + shared_at_most):
        return False
    ours = _mould(one)
    ratio = SequenceMatcher(None, ours, theirs, autojunk=False).ratio()
    return len(ours) >= _SHORTEST_SENTENCE and ratio >= least(max(len(ours), len(theirs)))


@lru_cache(maxsize=512)
def _mould(sentence: str) -> list[str]:
    """Its words, with each name or number as a blank."""
    words = (token for token in tokens_of(sentence) if token.text[0].isalnum())
    blanked = ("" if token.is_name or token.text[0].isdigit() else stem(token.word) for token in words)
    return [word for word, _ in groupby(blanked)][:_LONGEST_SENTENCE]
