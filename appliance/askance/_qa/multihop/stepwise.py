"""Gap-directed retrieval, after SlimPLM: a draft names the thing that the question only describes.

"Who founded the firm that makes the motor?" becomes "What is the firm that makes the motor?", and then,
with that draft put in, "Who founded Halvern?". Only the second is searched for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from askance._chunk import Span, StoredChunk
from askance._qa.candidate import Candidate
from askance._qa.confidence import Features, Option, log_odds, probability
from askance._qa.extract import Attempt, extract
from askance._qa.judge import as_evidence
from askance._qa.multihop.descriptions import description_in, is_plainly_a_description
from askance._qa.multihop.hops import Chain, End, is_asked, promoted
from askance._qa.poisoning import screen
from askance._qa.rerank import rerank, rerank_also
from askance._qa.retrieve import retrieve
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._text.name_keys import ALIKE, likeness, name_words, share_named
from askance._text.sentences import sentences
from askance._text.terms import roots

_MOST_OF_IT = 0.6  # of the wording; above this, no training question gained by a second passage
_LONGEST_NAME = 8  # words
_ASKS_FOR_ITSELF = roots("name called known named title")  # as in "What is the name of the firm that…"


@dataclass(frozen=True)
class FirstStep:
    """The thing that a part of the question describes."""

    end: End
    description: Span
    is_plain: bool  # the question's grammar alone shows that it is a description
    option: Option
    margin: float  # the reader's
    chain: Chain | None  # that goes over the same thing


def gap_in(chunk: StoredChunk, quote: str, question: str) -> Span | None:
    """The description that a quote accounts for, if the rest of the question is not in its passage."""
    description = description_in(question, as_evidence(chunk, quote))
    rest = question[: description.start] + question[description.end :] if description else ""
    return description if _lacking(chunk, rest) else None


def lacks_only_a_word(chunk: StoredChunk, state: State) -> bool:
    """As a passage with "performed by" lacks the "sings" of a question that needs no second one."""
    question = state.question.text
    return (
        len(_lacking(chunk, question)) <= 1
        and state.wording.coverage(chunk.with_context) >= _MOST_OF_IT
        and not is_plainly_a_description(question)
    )


def first_step(state: State, chains: Sequence[Chain]) -> FirstStep | None:
    chunk, description = _described(state, chains)
    if not description:
        return None
    phrase = description.of(state.question.text)
    if not (is_plain := is_plainly_a_description(phrase)) and not chains:
        return None
    alone = state.asking(f"What is {phrase if description.start else phrase.replace('The ', 'the ', 1)}?")
    state.trace.report("gap", f"first: {alone.asked}")
    if not (first := extract(rerank_also(alone, [Candidate.unsearched(chunk)]))):
        return None
    name, option = first.drafts[0].guess, max(first.options, key=lambda each: _confidence(each, state))
    start = chunk.text.find(name, max(chunk.text.find(first.drafts[0].quote), 0))
    chain = next(
        (c for c in chains if c.first.chunk == chunk and likeness(c.first.name, name) >= ALIKE), None
    )
    is_name = start >= 0 and len(name.split()) <= _LONGEST_NAME and name_words(name)
    if not is_name or is_asked(name, state.question.text):
        return None
    if not chain and _confidence(option, state) < SETTINGS.draft_worth_a_search:
        return None
    end = End(chunk, name, Span(start, start + len(name)))
    return FirstStep(end, description, is_plain, option, first.margin, chain)


def stepwise_attempt(state: State, step: FirstStep) -> Attempt | None:
    asked, (start, end) = state.question.text, step.description
    then = state.asking(asked[:start] + step.end.name + asked[end:])
    state.trace.report("gap", f"then: {then.asked}")
    if not (second := extract(_about(step, rerank(screen(retrieve(then)), SETTINGS.hop_depth)))):
        return None
    chunk = second.drafts[0].candidate.chunk
    far, graph = End(chunk, step.end.name, None), state.store.graph
    shared = {**_of_passages(step, chunk, state), "is_about_it": far.aboutness(graph) or 0}
    options = [
        Option(
            "stepwise",
            {
                **shared,
                "first_margin": step.margin,
                "second_margin": second.margin,
                **_of_steps(step.option, option, state),
                "is_sentence": float(draft.form == "sentence"),
            },
            step.option.objection or option.objection or far.objection_to(draft.quote, graph),
        )
        for draft, option in zip(second.drafts, second.options, strict=True)
    ]
    shown = promoted(state, dict.fromkeys((step.end.chunk, chunk), _confidence(step.option, state)))
    return Attempt(
        shown, [step.end.cited_in(draft) for draft in second.drafts], options, second.evidence, second.margin
    )


def _lacking(chunk: StoredChunk, asked: str) -> frozenset[str]:
    return roots(asked) - roots(chunk.with_context) - _ASKS_FOR_ITSELF


def _described(state: State, chains: Sequence[Chain]) -> tuple[StoredChunk, Span | None]:
    """The passage to begin with, and the part of the question that it accounts for."""
    question, best = state.question.text, state.candidates[0].chunk
    for chain in chains[:1]:
        evidence = f"{chain.first.chunk.context} {chain.subject} {chain.first.sentence}"
        if description := description_in(question, evidence, chain.second.chunk.with_context):
            return chain.first.chunk, description
    quotes = (span.of(best.text) for span in sentences(best.text))
    return best, gap_in(best, max(quotes, key=state.wording.coverage, default=""), question)


def _about(step: FirstStep, state: State) -> State:
    """Only the other passages that name the thing, with the one that the walk reached.

    Failing those, any of the best whose subject has a name like it.
    """
    reached, name = [step.chain.second.chunk] if step.chain else [], step.end.name
    others = [candidate for candidate in state.candidates if candidate.chunk != step.end.chunk]
    named = [c for c in others if c.chunk in reached or share_named(name, c.chunk.with_context) == 1]
    alike = (
        c
        for c in others[: SETTINGS.hop_depth]
        if (End(c.chunk, name, None).aboutness(state.store.graph) or 0) >= ALIKE
    )
    kept = {candidate.chunk: candidate for candidate in named or alike}
    wanted = [kept.get(chunk) or Candidate.unsearched(chunk) for chunk in reached or list(kept)[:1]]
    return rerank_also(replace(state, candidates=list(kept.values())), wanted)


def _of_passages(step: FirstStep, second: StoredChunk, state: State) -> Features:
    first, chain = step.end.chunk, step.chain
    described = roots(step.description.of(state.question.text))
    return {
        "walk": chain.chance if chain and chain.second.chunk.document == second.document else 0,
        "description": len(described & roots(first.with_context)) / max(len(described), 1),
        "coverage": state.wording.coverage(f"{first.with_context} {second.with_context}"),
    }


def _of_steps(first: Option, second: Option, state: State) -> Features:
    one, other = _confidence(first, state), _confidence(second, state)
    return {
        "first_step": log_odds(one),
        "second_step": log_odds(other),
        "both_steps": log_odds(one * other),
    }


def _confidence(option: Option, state: State) -> float:
    """By the pack's own calibration, so that a library's does not change what a signal means."""
    return probability(option, state.pack.manifest.calibration)
