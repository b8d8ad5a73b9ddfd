"""Asks which entry of a reference is meant where several fit, and reads out an option's if only one does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import PurePath

from askance._chunk import Node, StoredChunk
from askance._dialogue.entries import Wanted, names_in, wanted_by
from askance._dialogue.prompts import Prompt
from askance._qa import outcomes
from askance._qa.ambiguity.facets import Facet, best_split, facets_of
from askance._qa.lookup import read_out
from askance._qa.sections import Sections
from askance._qa.state import State
from askance._qa.units import Unit
from askance._text.terms import stems, words
from askance._values import Outcome

_PASSAGES = 150
_HEAD_WORDS = 4
_OPENING = 200  # characters of an entry, by which two are the same


@dataclass(frozen=True)
class _Entry:
    name: str
    chunk: StoredChunk
    head: Node

    @property
    def gist(self) -> frozenset[str]:
        return stems(self.chunk.text[self.head.span.start : self.head.span.end + _OPENING])


def by_entry(state: State) -> Outcome | None:
    """None for a question like any other."""
    if not (wanted := wanted_by(state.question.text)) or not (entries := _fitting(state, wanted)):
        return None
    gists = [entry.gist for entry in entries]
    if len(set(gists)) == 1:
        return _read(state, entries[0]) if wanted.option and wanted.is_whole else None
    chunks, names = [entry.chunk for entry in entries], tuple(entry.name for entry in entries)
    facets = (
        [Facet("setting", names)] if len(set(names)) > 1 else facets_of(chunks, state.store.documents.text)
    )
    if not (
        state.may_ask and (facet := best_split(facets, gists) if facets[1:] else next(iter(facets), None))
    ):
        return None
    state.trace.opened(chunks, "read")
    reason = "The documents have an entry for each."
    state.trace.report("entries", reason)
    noun = "one" if facet.noun == "model" else facet.noun  # pg_dump is spelt like a model, and is none
    return outcomes.clarification(state, Prompt.among(noun, facet.values), reason)


def _fitting(state: State, wanted: Wanted) -> list[_Entry]:
    """The best matches first. Those that the question names in full leave no room for others."""
    terms = [" ".join(words(wanted.option))] if wanted.option else [*wanted.words, "".join(wanted.words)]
    found = state.store.documents.chunks(list(state.store.keywords.search(terms, _PASSAGES, state.scope)))
    entries = [entry for chunk in found for entry in _entries_of(chunk) if wanted.fits(entry.name)]
    if not wanted.option:
        return [entry for entry in entries if wanted.spells(entry.name)] or entries
    owner = stems(" ".join(wanted.words))
    entries = [e for e in entries if owner <= stems(f"{e.chunk.context} {PurePath(e.chunk.document).name}")]
    return [entry for entry in entries if frozenset() < stems(entry.chunk.title) <= owner] or entries


def _entries_of(chunk: StoredChunk) -> Iterator[_Entry]:
    for node in chunk.nodes:
        yield from (_Entry(name, chunk, node) for name in _names(node, chunk))


def _names(node: Node, chunk: StoredChunk) -> list[str]:
    """Where a format has no terms, a row or a short line that begins with a code stands for one."""
    text = node.span.of(chunk.text)
    if node.kind in ("code", "menu") or not (names := names_in(text)):
        return []
    is_short = len(text.split()) <= _HEAD_WORDS and not text.endswith(".")
    is_a_code = text.startswith("-") or "_" in names[0]
    return names if node.kind == "term" or (is_a_code and (is_short or node.kind == "row")) else []


def _read(state: State, entry: _Entry) -> Outcome:
    sections = Sections(state.store.documents.chunks_of(entry.chunk.document))
    head, *rest = dropwhile(lambda unit: unit.node.number != entry.head.number, sections.units)

    def belongs(unit: Unit) -> bool:
        if entry.head.kind in ("term", "row", "item"):
            return sections.is_below(unit, entry.head.number)
        return unit.node.kind != "heading" and not _names(unit.node, unit.chunk)

    units: Sequence[Unit] = [head, *takewhile(belongs, rest)]
    return read_out(state, units, f"This is the entry for {entry.name}.")
