"""The stages that take a question to passages, and passages to a possible answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from askance._chunk import StoredChunk
from askance._models.pack import Pack
from askance._qa import explain
from askance._qa.attempt import Attempt
from askance._qa.candidate import Candidate
from askance._qa.features import Findings, option_for
from askance._qa.judge import as_read, judged, verified
from askance._qa.narrow import drafts_of
from askance._qa.poisoning import Screen
from askance._qa.question import Question
from askance._qa.rank import DEPTH, in_contention, rank, rank_as_needed
from askance._qa.read import Reading, read
from askance._qa.retrieve import Retrieved, retrieve
from askance._qa.select import Evidence, evidence_in, widened, with_remedy
from askance._qa.trace import Trace
from askance._store.library import Store

_MERIT_WEIGHT = 0.35  # beside the judge's logit; tuned on the development questions


@dataclass
class Stages:
    within: Sequence[str]
    store: Store
    pack: Pack
    trace: Trace
    is_indexed: bool = True
    is_guarded: Callable[[StoredChunk], bool] = lambda _: False
    hidden: frozenset[str] = frozenset()  # editions that are not searched
    is_comparing: bool = False
    glossary: Mapping[str, str] = field(default_factory=dict)
    _readings: dict[tuple[str, StoredChunk], list[Reading]] = field(default_factory=dict)
    _judgements: dict[tuple[Question, str], float] = field(default_factory=dict)

    @property
    def scope(self) -> Sequence[str]:
        """The documents to search. None means all."""
        if not self.hidden:
            return self.within
        return [each for each in self.within or self.store.documents.ids() if each not in self.hidden]

    def find(self, question: Question, count: int = DEPTH, *, depth: int = DEPTH) -> Retrieved:
        """At least `count` passages, of which the selector sees `depth`."""
        return self._reported(rank(self._screened(question, count), self.pack, depth))

    def find_best(self, question: Question) -> Retrieved:
        """For an answer, which needs the order of only the passages that could give it."""
        return self._reported(rank_as_needed(self._screened(question, DEPTH), self.pack))

    def attempt(self, found: Retrieved, among: Sequence[Candidate] | None = None) -> Attempt | None:
        """Select in each of the best passages, judge, read the winner, and narrow it to a value."""
        question, documents = found.question, self.store.documents
        answers = [
            evidence_in(each, question, documents) for each in among or in_contention(found.candidates)
        ]
        if not answers:
            return None
        answers = [answer for answer in answers if not answer.near_miss(question)] or answers
        logits = self.judgements(question, answers)
        self.trace.report("judge", *explain.judging(answers, logits))
        (best, logit), *behind = sorted(zip(answers, logits, strict=True), key=_standing, reverse=True)
        rivals = [each for answer, each in zip(answers, logits, strict=True) if answer.text != best.text]

        reading = next(iter(self.read(found, [best.candidate])), None)
        self.trace.report("read", explain.reading(reading))
        if reading and reading.margin > 0 and question.asks_for_a_value:
            pointed = evidence_in(best.candidate, question, documents, around=reading.span)
            (other,) = self.judgements(question, [pointed])
            if other >= logit or (other > 0 and not best.holds(reading.span)):
                best, logit = pointed, other

        findings = Findings(
            evidence=best,
            judge=logit,
            runner_up=max(rivals, default=None),
            verifier=verified(question, reading, self.pack),
            reading=reading,
        )
        is_a_detail = question.kind == "yes_no" or (question.asks_for_a_value and findings.margin > 0)
        if question.tells_a_story or not is_a_detail:
            best = with_remedy(best)
            self.trace.opened((unit.chunk for unit in best.units), "read")
        drafts = drafts_of(best, reading, found, is_compared=self.is_comparing)
        shipped = self.pack.manifest.calibration
        options = [option_for(draft, found, findings, shipped) for draft in drafts]
        return Attempt(found, drafts, options, best, findings.margin, [answer for answer, _ in behind])

    def closest_text(self, attempt: Attempt) -> Evidence:
        evidence = widened(attempt.evidence, attempt.runners_up, attempt.found.question, self.store.documents)
        self.trace.opened((unit.chunk for unit in evidence.units), "read")
        return evidence

    def judgements(self, question: Question, answers: Sequence[Evidence]) -> list[float]:
        """The judge sees each text once, though it may stand alone and again among the rest."""
        self.trace.opened((unit.chunk for answer in answers for unit in answer.units), "read")
        unseen = {(question, as_read(answer)): answer for answer in answers}
        unseen = {key: answer for key, answer in unseen.items() if key not in self._judgements}
        self._judgements.update(zip(unseen, judged(question, list(unseen.values()), self.pack), strict=True))
        return [self._judgements[question, as_read(answer)] for answer in answers]

    def read(self, found: Retrieved, candidates: Sequence[Candidate]) -> list[Reading]:
        """Best first. The reader sees each passage once, however often it is asked for."""
        question = found.question.text
        unread = [candidate for candidate in candidates if (question, candidate.chunk) not in self._readings]
        fresh = read(question, found.wording, unread, self.pack.reader)
        for candidate in unread:
            self._readings[question, candidate.chunk] = [r for r in fresh if r.candidate is candidate]
        self.trace.opened((candidate.chunk for candidate in unread), "read")
        readings = [r.of(c) for c in candidates for r in self._readings[question, c.chunk]]
        return sorted(readings, key=lambda reading: -reading.merit)

    def _screened(self, question: Question, count: int) -> Retrieved:
        found = retrieve(question, self.scope, count, self.store, self.pack)
        self.trace.searches.append(found.question.text)
        self.trace.report("retrieve", *explain.retrieval(found))
        found = Screen(self.pack.embedder, self.store.documents.text).mark_suspects(found, 2 * DEPTH)
        if any(candidate.suspicion for candidate in found.candidates):
            self.trace.report("screen", *explain.screening(found.candidates))
        return found

    def _reported(self, found: Retrieved) -> Retrieved:
        self.trace.opened((candidate.chunk for candidate in found.judged), "ranked")
        self.trace.report("select", *explain.selecting(found.judged))
        return found


def _standing(answer: tuple[Evidence, float]) -> float:
    evidence, judge = answer
    return judge + _MERIT_WEIGHT * evidence.candidate.merit
