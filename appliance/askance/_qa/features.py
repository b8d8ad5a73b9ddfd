"""What the gate is told about an answer, and the exact checks that overrule it."""

import math
from dataclasses import dataclass

from askance._chunk import StoredChunk
from askance._qa.ambiguity.parallels import are_sibling_titles
from askance._qa.confidence import Features, Option, sigmoid
from askance._qa.narrow import Draft
from askance._qa.read import Reading
from askance._qa.select import Evidence
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._text.english import is_foreign
from askance._text.phrases import tokens_of
from askance._text.terms import stems

# Raise this when a change to any stage moves the features. No earlier calibration is then used.
VERSION = 4

_WIDEST_LEAD, _WIDEST_JUDGE_LEAD, _WIDEST_MARGIN, _SUREST_VERIFIER = 10, 5, 15, 8
_SAME_WORDS = 0.75  # of the question, without which a sentence is no near miss of it
_FEW_PASSAGES = 3
_BURYING = 50  # words around a value
_INTERACTING = (
    "selector",
    "relevance",
    "judge",
    "verifier",
    "margin",
    "reader_is_sure",
    "reader_refuses",
    "coverage",
)


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What the models made of one answer. All but the reading are logits."""

    evidence: Evidence
    alone: float  # the judge's, for the answer without the text around it
    runner_up: float | None  # the judge's, for the best answer of another passage
    verifier: float
    reading: Reading | None

    @property
    def judge_lead(self) -> float:
        lead = 0 if self.runner_up is None else self.evidence.candidate.judgement - self.runner_up
        return max(-_WIDEST_JUDGE_LEAD, min(lead, _WIDEST_JUDGE_LEAD))

    @property
    def margin(self) -> float:
        margin = self.reading.margin if self.reading else -_WIDEST_MARGIN
        return max(-_WIDEST_MARGIN, min(margin, _WIDEST_MARGIN))


def option_for(draft: Draft, state: State, findings: Findings) -> Option:
    """A value is judged by the pack's confidence in its sentence."""
    is_named = draft.form == "named cell" or findings.evidence.is_numbered
    features = {**_with_interactions(_features(state, findings)), "is_named": float(is_named)}
    objection = _objection(draft, state, findings)
    if draft.form == "value":
        whole = state.pack.manifest.calibration.passage({**features, "buries_value": 0})
        return Option("span", {"whole": whole}, objection)
    return Option("passage", features, objection)


def wording_objection(draft: Draft, state: State) -> str | None:
    if is_foreign(state.question.text):
        return "The question does not seem to be in English, and askance reads only English."
    if draft.form != "named cell" and is_foreign(draft.quote):
        return "The closest passage does not seem to be in English, and askance reads only English."
    return None


def _objection(draft: Draft, state: State, findings: Findings) -> str | None:
    """The exact checks overrule the models, which barely tell XR-200 from XR-300."""
    if objection := wording_objection(draft, state):
        return objection
    in_answer = findings.evidence.near_miss(state.question)
    if miss := draft.candidate.near_miss or state.candidates[0].near_miss or in_answer:
        return miss.objection
    if named := _sibling_named(chunk := draft.candidate.chunk, state):
        return f"The closest passage is from {chunk.title}, and the question is about {named}."
    if (
        findings.verifier < SETTINGS.contradicted
        and state.wording.coverage(findings.evidence.text) >= _SAME_WORDS
    ):
        return "The closest sentence has the question's words, but seems to say something else with them."
    return None


def _sibling_named(chunk: StoredChunk, state: State) -> str | None:
    """The title of a like document, if the question has the name that tells it from this one."""
    names = stems(" ".join(token.text for token in tokens_of(state.question.text) if token.is_name))
    own = stems(chunk.title)
    for title in dict.fromkeys(candidate.chunk.title for candidate in state.candidates):
        if are_sibling_titles(title, chunk.title) and (own - stems(title)).isdisjoint(state.wording.stems):
            telling = stems(title) - own
            if telling and telling <= names - stems(chunk.with_context):
                return title
    return None


def _features(state: State, findings: Findings) -> Features:
    evidence, reading, wording = findings.evidence, findings.reading, state.wording
    candidate, text = evidence.candidate, evidence.text
    assert candidate.selection, "the selector has seen it"
    # A passage that says the very same is no rival.
    others = [c for c in state.candidates if c.chunk != candidate.chunk and text not in c.chunk.text]
    rivals = [c.score for c in others if c.relevance is not None] or [c.score for c in others]
    is_value = state.question.asks_for_a_value and candidate.chunk.kind != "row"
    is_read = state.question.may_have_a_span
    return {
        "selector": candidate.selection.answers,
        "relevance": candidate.selection.relevance,
        "unit": evidence.best_logit,
        "lead": min(candidate.score - max(rivals), _WIDEST_LEAD) if rivals else 0,
        "judge": candidate.judgement,
        "judge_alone": findings.alone - candidate.judgement,
        "judge_lead": findings.judge_lead,
        "is_unrivalled": float(findings.runner_up is None),
        "cosine_gap": (candidate.cosine or 0) - max(c.cosine or 0 for c in state.candidates)
        if candidate.cosine
        else 0,
        "verifier": max(-_SUREST_VERIFIER, min(findings.verifier, 0)),  # it can only speak against
        "margin": findings.margin if is_read else 0,
        "reader_agrees": float(evidence.holds(reading.span)) if reading else 0.5 * (not is_read),
        "coverage": wording.coverage(f"{candidate.chunk.context} {candidate.chunk.section} {text}"),
        "length": math.log(len(text.split())),
        "is_row": float(candidate.chunk.kind == "row"),
        "is_value": float(is_value),
        "is_how": float(state.question.kind == "how"),  # whose answer is more often only a part
        "is_narrow": float(len(state.candidates) <= _FEW_PASSAGES),
    }


def _with_interactions(features: Features) -> Features:
    """The models are not equally good at everything, so in some settings each gets a second weight.

    The reader learnt from questions for a value, and among few passages it says more than ranking does.
    """
    is_value, is_narrow = features["is_value"], features["is_narrow"]
    settings = {"narrow_value": is_value * is_narrow, "row": features["is_row"]}
    own = {
        **features,
        "reader_is_sure": sigmoid(features["margin"] / 2),
        "narrow_value": is_value * is_narrow,
    }
    # The reader's "no answer" means most where the passage is plainly on the question.
    own["reader_refuses"] = (1 - own["reader_is_sure"]) * sigmoid(features["relevance"] / 2)
    own["buries_value"] = is_value * own["reader_is_sure"] * (features["length"] > math.log(_BURYING))
    return own | {
        f"{setting}_{name}": holds * own[name] for setting, holds in settings.items() for name in _INTERACTING
    }
