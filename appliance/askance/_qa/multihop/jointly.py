"""Reads the two passages of a chain as one text, for a question that does not come apart into steps."""

import math

from askance._qa.candidate import Candidate
from askance._qa.confidence import Features, Option, sigmoid
from askance._qa.extract import Attempt
from askance._qa.features import wording_objection
from askance._qa.judge import as_evidence
from askance._qa.multihop.hops import Chain, promoted
from askance._qa.narrow import narrow
from askance._qa.read import read_together
from askance._qa.rerank import scored
from askance._qa.select import evidence_in
from askance._qa.state import State
from askance._text.name_keys import likeness
from askance._text.near_miss import near_miss


def joint_attempt(state: State, chain: Chain, earlier: Attempt | None) -> Attempt | None:
    """`earlier` is the stepwise attempt, with which this one may agree."""
    question, wording = state.question.text, state.wording
    if not state.question.asks_for_a_value:
        return None
    pair = [Candidate.unsearched(end.chunk) for end in (chain.first, chain.second)]
    if not (readings := read_together(state, pair)):
        return None
    best, *others = readings
    is_in_first = best.candidate is pair[0]
    own, other = (chain.first, chain.second) if is_in_first else (chain.second, chain.first)
    state.trace.report("read", f'both ends of "{chain.first.name}" as one text: "{best.text}"')
    (candidate,) = scored(state, [best.candidate])
    whole = evidence_in(candidate, state.question, state.store.documents, around=best.span)
    drafts = [other.cited_in(draft) for draft in narrow(state, whole, best)]
    evidence = f"{as_evidence(other.chunk, other.sentence)}\n{as_evidence(own.chunk, drafts[0].quote)}"
    graph = state.store.graph
    features = {
        "margin": best.margin,
        "share": best.share,
        "lead": min([best.margin - reading.margin for reading in others] + [10]),
        "judge": state.pack.judge.select(question, [(evidence, ())])[0].answers,
        "walk": chain.chance,
        "log_walk": math.log(chain.chance),
        "likeness": chain.likeness,
        "coverage": wording.coverage(f"{own.chunk.with_context} {other.chunk.with_context}"),
        "quote_coverage": wording.coverage(f"{chain.subject} {evidence}"),
        "first_coverage": wording.coverage(state.candidates[0].chunk.with_context),
        "question_words": math.log(1 + len(wording.stems)),
        "is_in_first": float(is_in_first),
        "is_the_bridge": likeness(best.text, chain.first.name),
        "is_about_it": own.aboutness(graph) or 0,
        **_beside_steps(best.text, earlier),
    }
    miss = near_miss(question, f"{own.chunk.with_context}\n{other.chunk.with_context}")
    objection = miss.objection if miss else wording_objection(drafts[0], state)
    objection = objection or (None if is_in_first else own.objection_to(drafts[0].quote, graph))
    options = [
        Option("joint", {**features, "is_sentence": float(draft.form == "sentence")}, objection)
        for draft in drafts
    ]
    return Attempt(
        promoted(state, dict.fromkeys((own.chunk, other.chunk), chain.chance)),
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
