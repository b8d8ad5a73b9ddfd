"""When one passage is not enough: the attempts that take two, and what they say of those that took one."""

from collections.abc import Iterator
from dataclasses import replace

from askance._qa.extract import Attempt
from askance._qa.multihop.hops import Chain, hops_from
from askance._qa.multihop.jointly import joint_attempt
from askance._qa.multihop.stepwise import FirstStep, first_step, gap_in, lacks_only_a_word, stepwise_attempt
from askance._qa.settings import SETTINGS
from askance._text.name_keys import ALIKE, likeness
from askance._text.sentences import sentences

_HOPS = 2
_MOST_SENTENCES = 2  # a longer question reports a problem, and no one passage has all its words


def multihop(first: Attempt, singles: Iterator[Attempt]) -> Iterator[Attempt]:
    """They follow the `singles`, unless the `first` of those, however sure, may answer only a part."""
    state = first.state
    if len(sentences(state.question.text)) > _MOST_SENTENCES:
        yield from singles
        return
    if not (has_gap := _has_gap(first)):
        yield from singles
    elif lacks_only_a_word(first.drafts[0].candidate.chunk, state):
        yield next(singles)
    if not (has_gap or state.question.asks_for_a_value):
        return

    hops = hops_from(state, _HOPS, SETTINGS.hop_worth_reading)
    chains = sorted(
        filter(None, (Chain.over(hop, state.question.text) for hop in hops)), key=lambda c: -c.chance
    )
    step = first_step(state, chains)
    if stepwise := stepwise_attempt(state, step) if step else None:
        yield stepwise
    for chain in (chain for chain in chains if chain.chance >= SETTINGS.needed_hop):
        if joint := joint_attempt(state, chain, stepwise):
            yield joint

    for single in singles:
        objection = _objection_to(single, step, chains) if _has_gap(single) else None
        yield replace(
            single, options=[replace(each, objection=each.objection or objection) for each in single.options]
        )


def _has_gap(attempt: Attempt) -> bool:
    draft = attempt.drafts[0]
    return bool(gap_in(draft.candidate.chunk, draft.quote, attempt.state.question.text))


def _objection_to(single: Attempt, step: FirstStep | None, chains: list[Chain]) -> str | None:
    """To "Who founded the firm that makes it?", the reader and the judge will happily give the firm."""
    if step and step.is_plain and likeness(step.end.name, single.drafts[0].guess) >= ALIKE:
        return f"The question is about {step.end.name}, and no passage clearly says what it asks."
    if any(chain.chance >= SETTINGS.needed_hop for chain in chains):
        return "The answer seems to take two passages, and they do not clearly give it."
    return None
