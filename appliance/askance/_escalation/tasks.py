"""Requests that plainly need writing, by an English heuristic, and the text that each of them needs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, zip_longest
from typing import Literal

from askance._chunk import SECTION_SEPARATOR, StoredChunk
from askance._dialogue.lookups import ANY_DOCUMENT
from askance._escalation.picks import Pick, picks_in
from askance._text.terms import stems

Kind = Literal["summary", "comparison", "explanation"]

_POLITELY = r"(?:please,? |(?:can|could|would|will) you (?:please )?|briefly |now,? )*"
_GIVE = r"(?:(?:give|write|provide|make|draft|i need|i want|i'd like)(?: me| us)? )?(?:an? )?"
_WORDINGS: tuple[tuple[Kind, str], ...] = (
    ("summary", r"(?:summari[sz]e|sum up|recap|tl;? ?dr)\b:?(.*)"),
    ("summary", rf"{_GIVE}(?:short |brief |quick )?(?:summary|overview|outline) (?:of|for|on) (.+)"),
    ("comparison", r"(?:compare and contrast|compare|contrast) (.+ (?:and|with|to|against|vs\.?|versus) .+)"),
    ("comparison", rf"(?:compare (?=the |all |both |our |these )|{_GIVE}comparison (?:of|between) )(.+)"),
    ("explanation", r"(?:explain|describe|elaborate on|walk me through)(?: to me)? (.+)"),
    ("explanation", r"what(?:'s| is| are) the (?:\w+ )?differences? between (.+)"),
    ("explanation", r"how (?:do|does) (.+) (?:differ|compare)\b(.*)"),
)

LONGEST_UNIT = 16_000  # bytes, which are about 4,000 tokens

_MOST_UNITS = 3
_SENTENCES = 5
_TELLING = 8  # stems; a shorter sentence is scored as if it had so many
_ON_TOPIC, _OPENS_A_PASSAGE, _NEW_DOCUMENT = 1, 0.25, 0.5


@dataclass(frozen=True)
class Task:
    kind: Kind
    subject: str

    @property
    def spans_readings(self) -> bool:
        """No one quote can do it, and so neither is there a need to ask which is meant."""
        return self.kind != "explanation"

    @property
    def topic(self) -> frozenset[str]:
        """The stems that say more than "this document" does."""
        return stems(self.subject) - ANY_DOCUMENT


def task_in(question: str) -> Task | None:
    for kind, wording in _WORDINGS:
        if found := re.fullmatch(_POLITELY + wording, question, re.IGNORECASE):
            return Task(kind, "".join(found.groups()).strip(" .?!") or "the document")
    return None


def sections_of(
    task: Task,
    hits: Sequence[StoredChunk],
    suspects: Iterable[int],
    chunks_of: Callable[[str], list[StoredChunk]],
) -> list[Pick]:
    """Whole ones (after LongRAG). They take turns, hit first, so that a budget cuts what matters least."""
    if task.kind == "comparison":
        documents = [hit.document for hit in hits]
        hits = [
            hits[at] for at in sorted(range(len(hits)), key=lambda at: documents[:at].count(documents[at]))
        ]
    taken = set(suspects)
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


def summary_of(task: Task, picks: Sequence[Pick]) -> list[Pick]:
    """A heuristic: those with the topic's words and the commonest others, each counted once (SumBasic).

    They are given in the documents' order.
    """
    terms = {pick: stems(pick.text) for pick in picks}
    counts = Counter(term for each in terms.values() for term in each)
    commonest = max(counts.values(), default=1)
    kept: list[Pick] = []

    def worth(pick: Pick) -> float:
        is_new = task.kind == "comparison" and all(k.chunk.document != pick.chunk.document for k in kept)
        return (
            sum(counts[term] for term in terms[pick]) / commonest / max(len(terms[pick]), _TELLING)
            + _ON_TOPIC * len(task.topic & terms[pick]) / max(len(task.topic), 1)
            + _OPENS_A_PASSAGE * (not pick.chunk.text[pick.chunk.body : pick.span.start].strip())
            + _NEW_DOCUMENT * is_new
        )

    while len(kept) < _SENTENCES and (rest := [pick for pick in terms if _is_news(pick, kept)]):
        kept.append(best := max(rest, key=worth))
        for term in terms[best]:
            counts[term] = 0
    return sorted(kept, key=lambda pick: (pick.chunk.id, pick.span))


def _is_news(pick: Pick, kept: Sequence[Pick]) -> bool:
    return all(pick.text != other.text for other in kept)
