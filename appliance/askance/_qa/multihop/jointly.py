"""Reads the two passages of a chain as one text, for a question that does not come apart into steps."""

import math

from askance._qa.attempt import Attempt
from askance._qa.candidate import Candidate
from askance._qa.confidence import Features, Option, sigmoid
from askance._qa.features import wording_objection
from askance._qa.judge import as_evidence
from askance._qa.multihop.chain import Chain
from askance._qa.multihop.hops import promoted
from askance._qa.narrow import drafts_of
from askance._qa.near_miss import near_miss
from askance._qa.rank import scored
from askance._qa.read import read_together
from askance._qa.retrieve import Retrieved
from askance._qa.select import evidence_in
from askance._qa.stages import Stages
from askance._text.likeness import likeness


def joint_attempt(stages: Stages, found: Retrieved, chain: Chain, earlier: Attempt | None) -> Attempt | None:
    """`earlier` is the stepwise attempt, with which this one may agree."""
    question, wording = found.question.text, found.wording
    if not found.question.asks_for_a_value:
        return None
    pair = [Candidate.unsearched(end.chunk) for end in (chain.first, chain.second)]
    stages.trace.opened((candidate.chunk for candidate in pair), "read")
    if not (readings := read_together(question, wording, pair, stages.pack.reader)):
        return None
    best, *others = readings
    is_in_first = best.candidate is pair[0]
    own, other = (chain.first, chain.second) if is_in_first else (chain.second, chain.first)
    stages.trace.report("read", f'both ends of "{chain.first.name}" as one text: "{best.text}"')
    (candidate,) = scored(found.question, [best.candidate], stages.pack)
    whole = evidence_in(candidate, found.question, stages.store.documents, around=best.span)
    drafts = [
        other.cited_in(draft) for draft in drafts_of(whole, best, found, is_compared=stages.is_comparing)
    ]
    evidence = f"{as_evidence(other.chunk, other.sentence)}\n{as_evidence(own.chunk, drafts[0].quote)}"
    graph = stages.store.graph
    features = {
        "margin": best.margin,
        "share": best.share,
        "lead": min([best.margin - reading.margin for reading in others] + [10]),
        "judge": stages.pack.judge.score(question, evidence),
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
        **_beside_steps(best.text, earlier),
    }
    miss = near_miss(question, f"{own.chunk.with_context}\n{other.chunk.with_context}")
    objection = miss.objection if miss else wording_objection(drafts[0], found)
    objection = objection or (None if is_in_first else own.objection_to(drafts[0].quote, graph))
    options = [
        Option("joint", {**features, "is_sentence": float(draft.form == "sentence")}, objection)
        for draft in drafts
    ]
    return Attempt(
        promoted(found, dict.fromkeys((own.chunk, other.chunk), chain.chance)),
        drafts,
        options,
        whole,
        best.margin,
    )


def _beside_steps(answer: str, stepwise: Attempt | None) -> Features:
    """Steps that found the same answer and doubted it are a reason to doubt it here too."""
    if not stepwise:
        return dict.fromkeys(
            ("steps_unfounded", "steps_agree", "steps_doubt", "steps_differ", "steps_fail"), 0
        )
    agreement = likeness(answer, stepwise.drafts[0].guess)
    steps = stepwise.options[0].features
    sureness = sigmoid(steps["both_steps"])
    return {
        "steps_unfounded": 1 - steps["description"],
        "steps_agree": agreement * sureness,
        "steps_doubt": agreement * (1 - sureness),
        "steps_differ": (1 - agreement) * sureness,
        "steps_fail": (1 - agreement) * (1 - sureness),
    }
