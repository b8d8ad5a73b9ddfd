"""The readings of a question that lead to an answer. Each contender is judged apart from the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from askance._chunk import StoredChunk
from askance._dialogue.rewrite import qualified
from askance._dialogue.shown import as_rivals
from askance._qa.ambiguity.contenders import contenders, not_outnamed
from askance._qa.ambiguity.facets import Facet, best_split, facets_of
from askance._qa.ambiguity.parallels import are_parallel, are_sibling_titles, as_sentence
from askance._qa.candidate import Candidate
from askance._qa.extract import Attempt, extract
from askance._qa.judge import judge
from askance._qa.narrow import Draft
from askance._qa.rerank import scored
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._qa.trace import brief, place
from askance._text.identifiers import identifiers
from askance._text.terms import STOP_WORDS, stems, words


@dataclass(frozen=True)
class Rival:
    """A passage, judged as if the user had ruled out the others."""

    chunk: StoredChunk
    attempt: Attempt

    @property
    def quoted(self) -> StoredChunk:
        """Cut down to the answer's sentence, if it is prose."""
        draft = self.attempt.draft
        is_in_prose = len(self.attempt.evidence.units) == 1 and not self.chunk.cells
        return as_sentence(self.chunk, draft.quote) if is_in_prose else self.chunk

    def __str__(self) -> str:
        text, confidence = brief(self.attempt.draft.text), self.attempt.verdict.confidence
        return f'{place(self.chunk)}: "{text}", confidence {confidence:.2f}'

    def agrees_with(self, other: "Rival") -> bool:
        one, two = self.attempt.drafts[0], other.attempt.drafts[0]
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
        guesses = [stems(member.attempt.draft.guess) for member in self.members]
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
    def sure(self) -> list[Attempt]:
        return [member.attempt for member in self.members if member.attempt.is_sure]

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


def find_rivals(state: State) -> Rivals:
    """None, one that the question singles out from its siblings, or several."""
    every = contenders(state)
    left = not_outnamed(state.question.text, every, state.wording)

    def has_sibling(candidate: Candidate, among: Sequence[Candidate]) -> bool:
        return any(
            c is not candidate and are_parallel(c.chunk, candidate.chunk, state.wording) for c in among
        )

    losers = [candidate for candidate in every if candidate not in left]
    ruled_out = [loser.chunk for loser in losers if has_sibling(loser, every)]
    fewest, members = 1 if any(has_sibling(c, losers) for c in left) else 2, list[Rival]()
    if len(left) >= fewest:
        bystanders = [c for c in state.candidates if all(c.chunk.id != other.chunk.id for other in every)]
        members = _members(
            replace(state, candidates=bystanders), left if fewest == 1 else _hopeful(state, left)
        )
    rivals = Rivals(members if len(members) >= fewest else [], state.store.documents.text, ruled_out)
    rivals = rivals.as_named_in(state.question.text)
    if lines := list(map(str, rivals.members)):
        state.trace.report("rivals", f"readings judged apart from their siblings: {len(lines)}", lines)
    return rivals


def _members(state: State, left: Sequence[Candidate]) -> list[Rival]:
    """One in the mould of the best may be unsure. Any other must be sure, and pass the clarifier."""
    judged = [_by_its_key(state, Rival(each.draft.candidate.chunk, each)) for each in _apart(state, left)]
    if not (best := next(filter(_is_credible, judged), None)):
        return []
    others = [rival for rival in judged if rival is not best]
    parallel = [rival for rival in others if are_parallel(rival.chunk, best.chunk, state.wording)]
    strangers = [r for r in others if r not in parallel and _is_credible(r) and _opposes(state, r, best)]
    rivals = Rivals([best, *parallel, *strangers], state.store.documents.text)
    if rivals.are_agreed:
        # Strangers that agree, and mere copies, add nothing to what the gate already weighs.
        siblings = replace(rivals, members=[best, *parallel])
        return list(siblings.members) if siblings.facets else [best]
    return [r for r in rivals.members if r.attempt.is_sure or (_is_credible(r) and _is_akin(r, best, state))]


def _is_akin(rival: Rival, best: Rival, state: State) -> bool:
    return are_parallel(rival.quoted, best.quoted, state.wording) or _are_counterparts(rival, best)


def _are_counterparts(rival: Rival, best: Rival) -> bool:
    """Under the same heading of like documents, however they are worded."""
    one, other = rival.chunk, best.chunk
    return bool(one.section) and one.section == other.section and are_sibling_titles(one.title, other.title)


def _hopeful(state: State, left: Sequence[Candidate]) -> Sequence[Candidate]:
    """Among strangers, only two values that the judge credits could differ. That spares most the reader."""
    pairs = combinations((candidate.chunk for candidate in left), 2)
    if not all(c.selection for c in left) or any(are_parallel(*pair, state.wording) for pair in pairs):
        return left
    likely = [c for c in left if c.selection and c.selection.answers > SETTINGS.rival_answers]
    if not (state.question.asks_for_a_value and likely[1:]):
        return []
    judged = zip(likely, judge(state, likely), strict=True)
    credited = [each for each, seen in judged if seen.judgement > SETTINGS.rival_judged]
    return credited if credited[1:] else []


def _apart(state: State, left: Sequence[Candidate]) -> Iterator[Attempt]:
    fresh = iter(scored(state, [c for c in left if not c.selection]))
    for candidate in sorted((c if c.selection else next(fresh) for c in left), key=lambda c: -c.score):
        if attempt := extract(replace(state, candidates=[candidate, *state.candidates]), [candidate]):
            yield attempt


def _by_its_key(state: State, rival: Rival) -> Rival:
    """Only once a row is named does a question such as "the reach of the module" ask for one cell."""
    if not rival.chunk.cells or rival.chunk.part or rival.attempt.draft.form == "named cell":
        return rival
    again = _again(state, rival, rival.chunk.cells[0].value.of(rival.chunk.text))
    return next((each for each in again if each.attempt.draft.form == "named cell"), rival)


def _again(state: State, rival: Rival, label: str) -> Iterator[Rival]:
    """Judged by its own sentence, on the question that choosing `label` would make."""
    if label:
        state = replace(state, question=replace(state.question, text=qualified(state.question.text, label)))
    candidate = replace(rival.attempt.draft.candidate, chunk=rival.quoted, selection=None)
    return (Rival(rival.chunk, attempt) for attempt in _apart(state, [candidate]))


def _opposes(state: State, rival: Rival, best: Rival) -> bool:
    """Unlike passages that explain, or that each show a way, may well both be right."""
    if rival.agrees_with(best):
        return True
    if not state.question.asks_for_a_value:
        return False
    if _are_counterparts(rival, best):
        return True
    quotes = ((each.chunk.context, _evidence(each.attempt.draft)) for each in (best, rival))
    return state.pack.clarifier.score(*as_rivals(state.question.text, quotes)) > 0


def _is_credible(rival: Rival) -> bool:
    return rival.attempt.confidence >= min(SETTINGS.credible_rival, rival.attempt.state.threshold)


def _evidence(draft: Draft) -> str:
    row = draft.candidate.chunk
    return "; ".join(f"{cell.header}: {cell.value.of(row.text)}" for cell in row.cells) or draft.quote


def _said(draft: Draft) -> frozenset[str]:
    """Without the product's own name, by which the same words in two manuals would differ."""
    text = draft.guess if draft.form == "sentence" else draft.text
    for identifier in identifiers(draft.candidate.chunk.title):
        text = text.replace(identifier.span.of(draft.candidate.chunk.title), " ")
    return stems(text) or frozenset([draft.text])
