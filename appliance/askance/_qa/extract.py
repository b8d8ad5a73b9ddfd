"""From ranked passages to one possible answer. A plain question, a rival and a hop all come through here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from askance._qa.candidate import Candidate
from askance._qa.confidence import Option, Verdict, gate, sigmoid
from askance._qa.features import Findings, option_for
from askance._qa.judge import judge, verify
from askance._qa.narrow import Draft, narrow
from askance._qa.read import read
from askance._qa.rerank import trusting_suspects
from askance._qa.risk import DEFAULT_RISK, threshold_for
from askance._qa.select import Evidence, evidence_in, with_remedy
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._qa.trace import brief, place


@dataclass(frozen=True)
class Attempt:
    """One possible answer: its wordings, shortest first, and what the gate is told of each."""

    state: State
    drafts: list[Draft]
    options: list[Option]
    evidence: Evidence  # whole, however it is worded
    margin: float  # the reader's, against no answer
    runners_up: Sequence[Evidence] = ()  # of other passages, best first

    @cached_property
    def verdict(self) -> Verdict:
        return gate(self.options, self.state.calibration, self.state.threshold)

    @cached_property
    def pack_verdict(self) -> Verdict:
        """This steers the work, so that a risk or a refit decides only whether an answer is given."""
        shipped = self.state.pack.manifest.calibration
        return gate(self.options, shipped, threshold_for(DEFAULT_RISK, shipped))

    @property
    def is_sure(self) -> bool:
        return self.verdict.chosen is not None

    @property
    def confidence(self) -> float:
        """Of its surest wording."""
        return max(self.verdict.confidences)

    @property
    def draft(self) -> Draft:
        return self.drafts[self.verdict.chosen or 0]


def extract(state: State, among: Sequence[Candidate] = ()) -> Attempt | None:
    """Select in each of the best passages, judge, read the winner, and narrow it to a value."""
    question, documents = state.question, state.store.documents
    if not (answers := [evidence_in(each, question, documents) for each in among or _in_contention(state)]):
        return None
    answers = [answer for answer in answers if not answer.near_miss(question)] or answers

    judged = list(zip(answers, judge(state, answers), strict=True))
    lines = [
        f'{place(e.candidate.chunk)}: "{brief(e.text)}", {sigmoid(j):.2f} that it answers' for e, j in judged
    ]
    state.trace.report("judge", f"possible answers judged: {len(judged)}", lines)
    judged.sort(key=lambda pair: -pair[1] - _head_start(pair[0].candidate))
    (best, logit), *behind = judged
    runner_up = max((other for answer, other in behind if answer.text != best.text), default=None)

    is_beyond_help = question.tells_a_story and logit < SETTINGS.worth_reading
    reading = next(iter(read(state, [] if is_beyond_help else [best.candidate], SETTINGS.words_read)), None)
    told = f'"{brief(reading.text)}", {reading.margin:+.1f} against no answer' if reading else None
    state.trace.report("read", told or "no span to point at")
    if reading and reading.margin > 0 and question.asks_for_a_value:
        pointed = evidence_in(best.candidate, question, documents, around=reading.span)
        (other,) = judge(state, [pointed])
        if other >= logit or (other > 0 and not best.holds(reading.span)):
            best, logit = pointed, other

    verifier = verify(state, reading)
    findings = Findings(evidence=best, judge=logit, runner_up=runner_up, verifier=verifier, reading=reading)
    is_a_detail = question.kind == "yes_no" or (question.asks_for_a_value and findings.margin > 0)
    if question.tells_a_story or not is_a_detail:
        best = with_remedy(best)
        state.trace.opened((unit.chunk for unit in best.units), "read")
    drafts = narrow(state, best, reading)
    options = [option_for(draft, state, findings) for draft in drafts]
    return Attempt(state, drafts, options, best, findings.margin, [answer for answer, _ in behind])


def with_suspects(first: Attempt) -> Iterator[Attempt]:
    """The first attempt, and as a last resort one that trusts the suspects."""
    yield first
    state, lacks_the_value = first.state, first.state.question.asks_for_a_value and first.margin < 0
    is_credible = max(first.pack_verdict.confidences) >= SETTINGS.credible and not lacks_the_value
    if not is_credible and _to_read(trusting := trusting_suspects(state)) != _to_read(state):
        state.trace.report("screen", "no trusted passage has a likely answer, so the suspects are read")
        if last := extract(trusting):
            yield last


def _head_start(candidate: Candidate) -> float:
    """What the search and the selector add to the judge's logit."""
    return SETTINGS.score_weight * candidate.score + SETTINGS.cosine_weight * (candidate.cosine or 0)


def _in_contention(state: State) -> list[Candidate]:
    """The passages whose answers are worth the judge's time."""
    best = state.candidates[: SETTINGS.most_judged]
    return [
        c
        for c in best
        if c.score > best[0].score - SETTINGS.hopeless_gap and c.selection and not c.is_distrusted
    ]


def _to_read(state: State) -> list[int]:
    return [candidate.chunk.id for candidate in _in_contention(state)]
