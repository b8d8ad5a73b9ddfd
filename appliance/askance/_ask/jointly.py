"""Reads the two passages of a chain as one text, for a question that does not come apart into steps."""

import math

from askance._ask.attempt import Attempt
from askance._ask.candidate import Candidate
from askance._ask.chain import Chain
from askance._ask.gate import Option, Signals, sigmoid
from askance._ask.hops import promoted
from askance._ask.near_miss import near_miss
from askance._ask.read import read_together
from askance._ask.retrieve import Retrieved
from askance._ask.signals import wording_objection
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
    critic, graph = stages.pack.critic, stages.store.graph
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
        "first_coverage": wording.coverage(found.candidates[0].chunk.with_context),
        "question_words": math.log(1 + len(wording.stems)),
        "is_in_first": float(is_in_first),
        "is_the_bridge": likeness(best.text, chain.first.name),
        "is_about_it": own.aboutness(graph) or 0,
        **(_beside_steps(best.text, earlier) if earlier else {}),
    }
    miss = near_miss(question, f"{own.chunk.with_context}\n{other.chunk.with_context}")
    objection = miss.objection if miss else wording_objection(drafts[0], found)
    objection = objection or (None if is_in_first else own.objection_to(drafts[0].quote, graph))
    options = [
        Option("joint", {**signals, "is_sentence": float(draft.form == "sentence")}, objection)
        for draft in drafts
    ]
    return Attempt(promoted(found, dict.fromkeys((own.chunk, other.chunk), chain.chance)), drafts, options)


def _beside_steps(answer: str, stepwise: Attempt) -> Signals:
    """Steps that found the same answer and doubted it are a reason to doubt it here too."""
    agreement = likeness(answer, stepwise.drafts[0].guess)
    steps = stepwise.options[0].signals
    sureness = sigmoid(steps["both_steps"])
    return {
        "steps_unfounded": 1 - steps["description"],
        "steps_agree": agreement * sureness,
        "steps_doubt": agreement * (1 - sureness),
        "steps_differ": (1 - agreement) * sureness,
        "steps_fail": (1 - agreement) * (1 - sureness),
    }
