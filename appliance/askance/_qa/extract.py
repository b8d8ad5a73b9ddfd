"""From ranked passages to one possible answer. A plain question, a rival and a hop all come through here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from askance._qa.candidate import Candidate
from askance._qa.confidence import Option, Verdict, gate, sigmoid
from askance._qa.features import Findings, option_for
from askance._qa.judge import judge, judge_alone, verify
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
    """Judge each of the best passages, read the winner, and narrow its answer to a value."""
    question, documents = state.question, state.store.documents
    if not (drafted := [evidence_in(each, question, documents) for each in among or _in_contention(state)]):
        return None
    drafted = [answer for answer in drafted if not answer.near_miss(question)] or drafted
    judged = _judged(state, [answer.candidate for answer in drafted])
    best, *behind = answers = [evidence_in(each, question, documents) for each in judged]
    state.trace.report("judge", f"possible answers judged: {len(answers)}", list(map(_described, answers)))
    runner_up = max((each.candidate.judgement for each in behind if each.text != best.text), default=None)
    behind += [each for each in drafted if all(each.candidate.chunk != seen.chunk for seen in judged)]

    reading = next(iter(read(state, _worth_reading(state, best.candidate), SETTINGS.words_read)), None)
    told = f'"{brief(reading.text)}", {reading.margin:+.1f} against no answer' if reading else None
    state.trace.report("read", told or "no span to point at")
    if reading and reading.margin > 0 and (question.asks_for_a_value or question.kind == "why"):
        pointed = evidence_in(best.candidate, question, documents, around=reading.span)
        best = pointed if pointed.best_logit > SETTINGS.likely_unit else best

    findings = Findings(
        evidence=best,
        alone=judge_alone(state, best),
        runner_up=runner_up,
        verifier=verify(state, reading),
        reading=reading,
    )
    is_a_detail = question.kind == "yes_no" or (question.asks_for_a_value and findings.margin > 0)
    if question.tells_a_story or not is_a_detail:
        best = with_remedy(best)
        state.trace.opened((unit.chunk for unit in best.units), "read")
    drafts = narrow(state, best, reading)
    options = [option_for(draft, state, findings) for draft in drafts]
    return Attempt(state, drafts, options, best, findings.margin, behind)


def with_suspects(first: Attempt) -> Iterator[Attempt]:
    """The first attempt, and as a last resort one that trusts the suspects."""
    yield first
    state, lacks_the_value = first.state, first.state.question.asks_for_a_value and first.margin < 0
    is_credible = max(first.pack_verdict.confidences) >= SETTINGS.credible and not lacks_the_value
    if not is_credible and _to_read(trusting := trusting_suspects(state)) != _to_read(state):
        state.trace.report("screen", "no trusted passage has a likely answer, so the suspects are read")
        if last := extract(trusting):
            yield last


def _judged(state: State, contenders: Sequence[Candidate]) -> list[Candidate]:
    """Best first. The first is judged alone, since it often leaves the others no chance."""
    (first,) = judge(state, contenders[:1])
    to_beat = first.judgement + _head_start(first) - SETTINGS.high_judgement
    others = judge(state, [each for each in contenders[1:] if _head_start(each) > to_beat])
    return sorted([first, *others], key=lambda each: -each.judgement - _head_start(each))


def _head_start(candidate: Candidate) -> float:
    """What the search and the selector add to the judge's logit."""
    return SETTINGS.score_weight * candidate.score + SETTINGS.cosine_weight * (candidate.cosine or 0)


def _worth_reading(state: State, best: Candidate) -> list[Candidate]:
    question = state.question
    is_beyond_help = question.tells_a_story and best.judgement < SETTINGS.worth_reading
    return [best] if question.may_have_a_span and not is_beyond_help else []


def _described(answer: Evidence) -> str:
    chance = sigmoid(answer.candidate.judgement)
    return f'{place(answer.candidate.chunk)}: "{brief(answer.text)}", {chance:.2f} that it answers'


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
