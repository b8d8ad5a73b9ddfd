"""Judges each contender apart from the others, to find the readings that lead to an answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from askance._ask.candidate import Candidate
from askance._ask.clarifier import Clarifier
from askance._ask.contenders import contenders, not_outnamed
from askance._ask.gate import judge
from askance._ask.parallels import are_parallel, as_sentence
from askance._ask.pipeline import Attempt, Inquiry, Judged
from askance._ask.retrieve import Retrieved, reworded
from askance._ask.rivals import Rival, Rivals
from askance._ask.signals import option_for
from askance._ask.verify import opinions_of
from askance._dialogue.rewrite import qualified
from askance._models.calibration import Calibration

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
        ruled_out = [
            loser.chunk
            for loser in every
            if loser not in left
            and any(are_parallel(loser.chunk, c.chunk, found.wording) for c in every if c is not loser)
        ]
        fewest, members = 1 if ruled_out else 2, list[Rival]()
        if len(left) >= fewest:
            bystanders = [c for c in found.candidates if all(c.chunk.id != other.chunk.id for other in every)]
            members = self._members(replace(found, candidates=bystanders), left)
        return Rivals(members if len(members) >= fewest else [], self.inquiry.store.documents.text, ruled_out)

    def _members(self, field: Retrieved, left: Sequence[Candidate]) -> list[Rival]:
        """One in the mould of the best may be unsure. Any other must be sure, and pass the clarifier."""
        judged = [Rival(each.draft.candidate.chunk, each) for each in self._judged_apart(field, left)]
        if not (best := next((rival for rival in judged if self._is_credible(rival)), None)):
            return []
        parallel = [rival for rival in judged if are_parallel(rival.chunk, best.chunk, field.wording)]
        others = [
            r for r in judged if r not in parallel and self._is_credible(r) and self._opposes(r, best, field)
        ]
        rivals = Rivals(
            [best, *(r for r in parallel if r is not best), *others], self.inquiry.store.documents.text
        )
        if rivals.are_agreed and (len(parallel) < 2 or best.judged.is_sure):
            return list(rivals.members)
        labels = rivals.labels if rivals.split else [""] * len(rivals.members)
        retried = [
            self._retried(rival, label, field) for rival, label in zip(rivals.members, labels, strict=True)
        ]
        return [
            r
            for at, r in enumerate(retried)
            if r.judged.is_sure or (at < len(parallel) and self._is_credible(r))
        ]

    def _judged_apart(self, field: Retrieved, left: Sequence[Candidate]) -> Iterator[Judged]:
        pack = self.inquiry.pack
        unseen = [candidate.chunk.with_context for candidate in left if candidate.logit is None]
        logits = iter(pack.reranker.scores(field.question.text, unseen))
        left = [replace(c, logit=next(logits)) if c.logit is None else c for c in left]
        for reading in self.inquiry.read(field, left):
            alone = replace(field, candidates=[reading.candidate, *field.candidates])
            drafts = self.inquiry.drafts(alone, [reading.candidate], reading)
            opinions = opinions_of(drafts[0], alone, pack)
            options = [option_for(draft, alone, [reading], opinions) for draft in drafts]
            yield Judged(Attempt(alone, drafts, options), judge(options, self.calibration, self.threshold))

    def _retried(self, rival: Rival, label: str, field: Retrieved) -> Rival:
        """An unsure one is judged again by its own sentence, on the question that choosing it would make."""
        if rival.judged.is_sure:
            return rival
        if label:
            field = reworded(field, qualified(field.question.text, label), self.inquiry.store)
        draft = rival.judged.draft
        is_in_prose = draft.form in ("value", "sentence") and not rival.chunk.cells
        chunk = as_sentence(rival.chunk, draft.quote) if is_in_prose else rival.chunk
        again = self._judged_apart(field, [replace(draft.candidate, chunk=chunk, logit=None)])
        return Rival(rival.chunk, max((rival.judged, *again), key=lambda judged: judged.confidence))

    def _opposes(self, rival: Rival, best: Rival, field: Retrieved) -> bool:
        clarifier = Clarifier(self.inquiry.pack)
        return rival.agrees_with(best) or clarifier.finds_rivals(
            field.question.text, best.judged.draft, rival.judged.draft
        )

    def _is_credible(self, rival: Rival) -> bool:
        return rival.judged.confidence >= min(_CREDIBLE, self.threshold)
