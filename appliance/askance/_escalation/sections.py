"""Widens hits to their sections, for a task that needs the whole context (after LongRAG)."""

from collections.abc import Callable, Sequence
from itertools import accumulate, chain, groupby, zip_longest

from askance._chunk import SECTION_SEPARATOR, StoredChunk
from askance._escalation.picks import Pick, picks_in, trusted
from askance._escalation.tasks import Task
from askance._qa.retrieve import Retrieved
from askance._text.terms import stems

LONGEST_UNIT = 16_000  # bytes, which are about 4,000 tokens

_MOST_UNITS = 3
_CLOSE, _IN_SIGHT = 3, 8  # in merit; the second thing of a comparison may be well behind the first


def widened(task: Task, found: Retrieved, chunks_of: Callable[[str], list[StoredChunk]]) -> list[Pick]:
    """The units take turns, and each begins with its hit, so that a budget cuts what matters least."""
    hits = [c.chunk for c in trusted(found, behind=_CLOSE if task.kind == "summary" else _IN_SIGHT)]
    if task.kind == "comparison":
        documents = [hit.document for hit in hits]
        hits = [
            hits[at] for at in sorted(range(len(hits)), key=lambda at: documents[:at].count(documents[at]))
        ]
    taken = {candidate.chunk.id for candidate in found.candidates if candidate.suspicion}
    units: list[list[Pick]] = []
    for hit in hits:
        if hit.id not in taken and len(units) < _MOST_UNITS:
            others = [chunk for chunk in chunks_of(hit.document) if chunk.id not in taken]
            is_about_it_all = task.kind == "summary" and task.topic <= stems(hit.title)
            unit = _openings_first(others) if is_about_it_all else _section(hit, others)
            taken |= {chunk.id for chunk in unit}
            picks = [pick for chunk in unit for pick in picks_in(chunk)]
            sizes = accumulate(len(pick.text.encode()) + 1 for pick in picks)
            units.append([pick for pick, size in zip(picks, sizes, strict=True) if size <= LONGEST_UNIT])
    return [pick for pick in chain.from_iterable(zip_longest(*units)) if pick]


def _section(hit: StoredChunk, chunks: Sequence[StoredChunk]) -> list[StoredChunk]:
    """With its subsections, nearest first."""
    below = f"{hit.section}{SECTION_SEPARATOR}"
    inside = [
        each for each in chunks if each.section == hit.section or (each.section or "").startswith(below)
    ]
    return sorted(inside, key=lambda chunk: abs(chunk.id - hit.id))


def _openings_first(chunks: Sequence[StoredChunk]) -> list[StoredChunk]:
    """The first passage of every section, then the second of each, and so on."""
    sections = [list(section) for _, section in groupby(chunks, lambda chunk: chunk.section)]
    return [chunk for chunk in chain.from_iterable(zip_longest(*sections)) if chunk]
