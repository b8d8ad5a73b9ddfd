"""The passages, or parts of one, that a question fits equally well. Heuristics."""

from collections.abc import Sequence
from dataclasses import replace

from askance._chunk import SECTION_SEPARATOR, StoredChunk
from askance._qa.ambiguity.parallels import SAME_WORDING, are_parallel, parallel_parts
from askance._qa.candidate import Candidate
from askance._qa.question import Wording
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._text.phrases import tokens_of
from askance._text.terms import stem, stems, words

_MOST_UNALIKE = 6


def contenders(state: State) -> list[Candidate]:
    """Best first: the best passage, those in its mould, and the best about each other subject."""
    best = next(iter(state.candidates), None)
    if best is None or best.near_miss or (best.relevance or 0) < SETTINGS.hopeless:
        return []
    usable = [c for c in state.candidates[1:] if not c.near_miss and not c.is_distrusted]
    chosen = [best, *(c for c in usable if _is_sibling(c.chunk, best.chunk, state.wording))]
    close = [
        c
        for c in usable
        if c.relevance is not None
        and (c.relevance > SETTINGS.plausible or c.score > best.score - SETTINGS.rival_gap)
    ]
    for other in close[:_MOST_UNALIKE]:
        if all(_has_other_subject(other.chunk, c.chunk) for c in chosen):
            chosen.append(other)
    return [part for candidate in chosen for part in _parts(candidate, state)][: SETTINGS.most_rivals]


def not_outnamed(question: str, candidates: Sequence[Candidate], wording: Wording) -> list[Candidate]:
    """Without those that lack a word by which the question singles out another."""
    asked = _keys(question)
    names = _keys(" ".join(t.text for t in tokens_of(question) if t.is_name or t.text[0].isdigit()))
    held = {candidate.chunk: _keys(_shown(candidate.chunk)) & asked for candidate in candidates}

    def advantage(one: StoredChunk, other: StoredChunk) -> frozenset[str]:
        """In prose, only a name or a word of the title or heading names a passage."""
        heading = (one.document == other.document and one.section) or ""
        naming = asked if one.cells or one.part else names | _keys(f"{one.title} {heading}")
        return (held[one] - held[other]) & naming

    def outnames(one: StoredChunk, other: StoredChunk) -> bool:
        # Between strangers, a word in a title may be chance, and one on the other side makes up for it.
        words = advantage(one, other)
        return bool(words) and (
            bool(words & names) or are_parallel(one, other, wording) or not advantage(other, one)
        )

    return [c for c in candidates if not any(outnames(other.chunk, c.chunk) for other in candidates)]


def _is_sibling(other: StoredChunk, best: StoredChunk, wording: Wording) -> bool:
    if best.cells:
        could_rival = wording.coverage(other.text) >= wording.coverage(best.text) - SAME_WORDING
    else:  # nothing would tell apart two passages under one heading
        could_rival = (other.document, other.section) != (best.document, best.section)
    return could_rival and are_parallel(other, best, wording)


def _has_other_subject(one: StoredChunk, other: StoredChunk) -> bool:
    """Under one title, only headings such as "Gold plan" and "Silver plan" make two subjects."""
    if one.title != other.title:
        return bool(one.title and other.title)
    ours, theirs = (words((chunk.section or "").rpartition(SECTION_SEPARATOR)[2]) for chunk in (one, other))
    is_pair = ours != theirs and len(ours) == len(theirs) > 1
    return is_pair and (ours[0] == theirs[0] or ours[-1] == theirs[-1])


def _parts(candidate: Candidate, state: State) -> list[Candidate]:
    is_procedure = candidate.chunk.kind == "list" and state.question.kind == "how"
    parts = [] if is_procedure else parallel_parts(candidate.chunk, state.wording)
    return [replace(candidate, chunk=part, selection=None) for part in parts] if parts[1:] else [candidate]


def _shown(chunk: StoredChunk) -> str:
    cells = " ".join(f"{cell.header} {cell.value.of(chunk.text)}" for cell in chunk.cells)
    return f"{chunk.title}\n{chunk.section or ''}\n{cells or chunk.text}"


def _keys(text: str) -> frozenset[str]:
    """Stems, and single capitals too, so that "revision A" is not just "revision"."""
    capitals = {token.text for token in tokens_of(text) if len(token.text) == 1 and token.is_name}
    return stems(text) | {stem(letter.lower()) for letter in capitals}
