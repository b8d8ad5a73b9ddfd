"""Reads the two passages of a chain as one text, for a question that does not come apart into steps."""

import math

from askance._ask.attempt import Attempt
from askance._ask.candidate import Candidate
from askance._ask.chain import Chain
from askance._ask.gate import Option
from askance._ask.hops import promoted
from askance._ask.near_miss import near_miss
from askance._ask.read import read_together
from askance._ask.retrieve import Retrieved
from askance._ask.signals import foreign_objection
from askance._ask.stages import Stages
from askance._ask.verify import as_evidence
from askance._language.likeness import likeness


def joint_attempt(stages: Stages, found: Retrieved, chain: Chain, earlier: Attempt | None) -> Attempt | None:
    """`earlier` is the stepwise attempt, with which this one may agree."""
    question, wording = found.question.text, found.wording
    pair = [Candidate.unsearched(end.chunk) for end in (chain.first, chain.second)]
    stages.trace.opened((candidate.chunk for candidate in pair), "read")
    if not (readings := read_together(question, wording, pair, stages.pack.reader)):
        return None
    best, *others = readings
    is_in_first = best.candidate is pair[0]
    own, other = (chain.first, chain.second) if is_in_first else (chain.second, chain.first)
    stages.trace.report("read", f'both ends of "{chain.first.name}" as one text: "{best.text}"')
    drafts = [other.cited_in(draft) for draft in stages.drafts(found, [best.candidate], best)]
    evidence = f"{as_evidence(other.chunk, other.sentence)}\n{as_evidence(own.chunk, drafts[0].quote)}"
    critic = stages.pack.critic
    signals = {
        "margin": best.margin,
        "share": best.share,
        "lead": min([best.margin - reading.margin for reading in others] + [10]),
        "critic": critic.score(question, evidence) if critic else 0,
        "walk": chain.chance,
        "log_walk": math.log(chain.chance),
        "likeness": chain.likeness,
        "coverage": wording.coverage(f"{own.chunk.with_context} {other.chunk.with_context}"),
        "quote_coverage": wording.coverage(f"{chain.subject} {evidence}"),
        "is_in_first": float(is_in_first),
        "is_the_bridge": likeness(best.text, chain.first.name),
        "agreement": likeness(best.text, earlier.drafts[0].guess) if earlier else 0,
        "had_steps": float(earlier is not None),
    }
    miss = near_miss(question, f"{own.chunk.with_context}\n{other.chunk.with_context}")
    objection = miss.objection if miss else foreign_objection(drafts[0], found)
    options = [
        Option("joint", {**signals, "is_sentence": float(draft.form == "sentence")}, objection)
        for draft in drafts
    ]
    return Attempt(promoted(found, dict.fromkeys((own.chunk, other.chunk), chain.chance)), drafts, options)
