"""Readings of a question that the evidence supports, and how to part them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from askance._chunk import StoredChunk
from askance._dialogue.labels import Facet
from askance._qa.ambiguity.facets import best_split, facets_of
from askance._qa.ambiguity.parallels import as_sentence
from askance._qa.attempt import Judged
from askance._qa.draft import Draft
from askance._text.identifiers import identifiers
from askance._text.terms import STOP_WORDS, stems, words


@dataclass(frozen=True)
class Rival:
    """A passage, judged as if the user had ruled out the others."""

    chunk: StoredChunk
    judged: Judged

    @property
    def quoted(self) -> StoredChunk:
        """Cut down to the answer's sentence, if it is prose."""
        draft = self.judged.draft
        is_in_prose = len(self.judged.attempt.evidence.units) == 1 and not self.chunk.cells
        return as_sentence(self.chunk, draft.quote) if is_in_prose else self.chunk

    def agrees_with(self, other: "Rival") -> bool:
        one, two = self.judged.attempt.drafts[0], other.judged.attempt.drafts[0]
        ours, theirs = _said(one), _said(two)
        is_whole_text = "statement" in (one.form, two.form)
        return ours == theirs if is_whole_text else ours <= theirs or theirs <= ours


@dataclass(frozen=True)
class Rivals:
    """Best first. `ruled_out` are their siblings, which lack a word that the question names them by."""

    members: Sequence[Rival]
    text_of: Callable[[str], str]
    ruled_out: Sequence[StoredChunk] = ()

    @cached_property
    def facets(self) -> list[Facet]:
        """An option that is its own answer would settle nothing."""
        found = facets_of([member.chunk for member in self.members], self.text_of) if self.members[1:] else []
        guesses = [stems(member.judged.draft.guess) for member in self.members]
        return [
            facet for facet in found if not all(map(frozenset.issubset, guesses, map(stems, facet.values)))
        ]

    @cached_property
    def answers(self) -> list[int]:
        """The same number for members that say the same."""
        return [
            next(at for at, other in enumerate(self.members) if m.agrees_with(other)) for m in self.members
        ]

    @property
    def are_agreed(self) -> bool:
        return len(set(self.answers)) < 2

    @cached_property
    def split(self) -> Facet | None:
        """What to ask about, if the members differ and something tells them apart."""
        return None if self.are_agreed else best_split(self.facets, self.answers)

    @property
    def labels(self) -> tuple[str, ...]:
        """What names each member most fully. Empty if nothing does."""
        return max((facet.values for facet in self.facets), key=lambda values: len(set(values)), default=())

    def rules_out(self, draft: Draft) -> bool:
        return any(
            chunk.id == draft.candidate.chunk.id
            and (not chunk.part or (chunk.text == draft.quote and not chunk.cells))
            for chunk in self.ruled_out
        )

    def as_named_in(self, question: str) -> "Rivals":
        """Nothing is asked that the question has said, even if every rival has those words somewhere."""
        values = set(self.split.values) if self.split else set()
        shared = set.intersection(*(set(words(value)) for value in values)) if values else set()
        telling = {value: set(words(value)) - shared - STOP_WORDS or set(words(value)) for value in values}
        named = [value for value in values if telling[value] <= set(words(question))]
        if not 0 < len(named) < len(values):
            return self
        kept = self.chosen(named)
        dropped = [member.chunk for member in self.members if member not in kept.members]
        return replace(kept, ruled_out=[*self.ruled_out, *dropped]).as_named_in(question)

    def chosen(self, picks: Sequence[str]) -> "Rivals":
        wanted = {pick.lower() for pick in picks}
        for facet in filter(None, (self.split, *self.facets)):
            pairs = zip(self.members, facet.values, strict=True)
            if kept := [m for m, value in pairs if wanted & {value.lower(), f"{facet.noun} {value}".lower()}]:
                return replace(self, members=kept)
        return replace(self, members=[])


def _said(draft: Draft) -> frozenset[str]:
    """Without the product's own name, by which the same words in two manuals would differ."""
    text = draft.guess if draft.form == "sentence" else draft.text
    for identifier in identifiers(draft.candidate.chunk.title):
        text = text.replace(identifier.span.of(draft.candidate.chunk.title), " ")
    return stems(text) or frozenset([draft.text])
