"""Judges each contender apart from the others, to find the readings that lead to an answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from askance._dialogue.rewrite import qualified
from askance._models.calibration import Calibration
from askance._qa.ambiguity.clarifier import Clarifier
from askance._qa.ambiguity.contenders import contenders, not_outnamed
from askance._qa.ambiguity.parallels import are_parallel
from askance._qa.ambiguity.rivals import Rival, Rivals
from askance._qa.attempt import Judged
from askance._qa.candidate import Candidate
from askance._qa.confidence import gate
from askance._qa.pipeline import Inquiry
from askance._qa.rank import scored
from askance._qa.retrieve import Retrieved, reworded

_CREDIBLE = 0.3  # a confidence


@dataclass(frozen=True)
class Contest:
    inquiry: Inquiry
    calibration: Calibration
    threshold: float

    def rivals_in(self, found: Retrieved) -> Rivals:
        """None, one that the question singles out from its siblings, or several."""
        every = contenders(found)
        left = not_outnamed(found.question.text, every, found.wording)

        def has_sibling(candidate: Candidate, among: Sequence[Candidate]) -> bool:
            return any(
                c is not candidate and are_parallel(c.chunk, candidate.chunk, found.wording) for c in among
            )

        losers = [candidate for candidate in every if candidate not in left]
        ruled_out = [loser.chunk for loser in losers if has_sibling(loser, every)]
        fewest, members = 1 if any(has_sibling(c, losers) for c in left) else 2, list[Rival]()
        if len(left) >= fewest:
            bystanders = [c for c in found.candidates if all(c.chunk.id != other.chunk.id for other in every)]
            members = self._members(replace(found, candidates=bystanders), left)
        return Rivals(members if len(members) >= fewest else [], self.inquiry.store.documents.text, ruled_out)

    def _members(self, field: Retrieved, left: Sequence[Candidate]) -> list[Rival]:
        """One in the mould of the best may be unsure. Any other must be sure, and pass the clarifier."""
        judged = [
            self._by_its_key(Rival(j.draft.candidate.chunk, j), field)
            for j in self._judged_apart(field, left)
        ]
        if not (best := next((rival for rival in judged if self._is_credible(rival)), None)):
            return []
        others = [rival for rival in judged if rival is not best]
        parallel = [rival for rival in others if are_parallel(rival.chunk, best.chunk, field.wording)]
        strangers = [
            r for r in others if r not in parallel and self._is_credible(r) and self._opposes(r, best, field)
        ]
        rivals = Rivals([best, *parallel, *strangers], self.inquiry.store.documents.text)
        if rivals.are_agreed:
            # Strangers that agree, and mere copies, add nothing to what the gate already weighs.
            siblings = replace(rivals, members=[best, *parallel])
            return [self._retried(r, "", field) for r in siblings.members] if siblings.facets else [best]
        labelled = zip(rivals.members, rivals.labels or repeat(""), strict=False)
        retried = [self._retried(rival, label, field) for rival, label in labelled]
        return [
            r
            for r in retried
            if r.judged.is_sure
            or (self._is_credible(r) and are_parallel(r.quoted, best.quoted, field.wording))
        ]

    def _judged_apart(self, field: Retrieved, left: Sequence[Candidate]) -> Iterator[Judged]:
        fresh = iter(scored(field.question, [c for c in left if not c.selection], self.inquiry.pack))
        left = sorted(
            (c if c.selection else next(fresh) for c in left), key=lambda candidate: -candidate.merit
        )
        for candidate in left:
            if attempt := self.inquiry.attempt(
                replace(field, candidates=[candidate, *field.candidates]), [candidate]
            ):
                yield Judged(attempt, gate(attempt.options, self.calibration, self.threshold))

    def _by_its_key(self, rival: Rival, field: Retrieved) -> Rival:
        """Only once a row is named does a question such as "the reach of the module" ask for one cell."""
        if not rival.chunk.cells or rival.chunk.part or rival.judged.draft.form == "named cell":
            return rival
        again = self._again(rival, rival.chunk.cells[0].value.of(rival.chunk.text), field)
        return next((each for each in again if each.judged.draft.form == "named cell"), rival)

    def _retried(self, rival: Rival, label: str, field: Retrieved) -> Rival:
        if rival.judged.is_sure:
            return rival
        return max((rival, *self._again(rival, label, field)), key=lambda each: each.judged.confidence)

    def _again(self, rival: Rival, label: str, field: Retrieved) -> Iterator[Rival]:
        """Judged by its own sentence, on the question that choosing `label` would make."""
        if label:
            field = reworded(field, qualified(field.question.text, label), self.inquiry.store)
        candidate = replace(rival.judged.draft.candidate, chunk=rival.quoted, selection=None)
        return (Rival(rival.chunk, judged) for judged in self._judged_apart(field, [candidate]))

    def _opposes(self, rival: Rival, best: Rival, field: Retrieved) -> bool:
        """Unlike passages that explain, or that each show a way, may well both be right."""
        question, clarifier = field.question, Clarifier(self.inquiry.pack)
        return rival.agrees_with(best) or (
            question.asks_for_a_value
            and clarifier.finds_rivals(question.text, best.judged.draft, rival.judged.draft)
        )

    def _is_credible(self, rival: Rival) -> bool:
        return rival.judged.confidence >= min(_CREDIBLE, self.threshold)
