"""What the gate is told about a draft. Calibrations refer to a signal by name, so it keeps its meaning."""

import math
from collections.abc import Sequence

from askance._ask.cells import other_subject
from askance._ask.draft import Draft, Form
from askance._ask.gate import Option, Regression, Signals
from askance._ask.read import Reading
from askance._ask.retrieve import Retrieved
from askance._ask.verify import Opinions
from askance._ask.witnesses import are_copies
from askance._language.dates import is_date
from askance._language.english import is_foreign
from askance._language.sentences import sentences
from askance._language.terms import stems

# Raise this when a change to any stage moves the signals, which makes earlier calibrations stale.
VERSION = 1

_REGRESSIONS: dict[Form, Regression] = {"value": "span", "cell": "cell", "sentence": "sentence"}
_WIDEST_LEAD, _WIDEST_CRITIC_LEAD = 10, 4
_CLEARLY = 1.5  # a logit
_FEW_PASSAGES = 3
_SUREST_OPINION = 8  # beyond this, a trained model's logit tells nothing more


def option_for(draft: Draft, found: Retrieved, readings: Sequence[Reading], opinions: Opinions) -> Option:
    regression = _REGRESSIONS.get(draft.form, "passage")
    signals = {**_of_passage(draft, found), **_of_opinions(opinions)}
    if regression != "passage":
        signals |= _of_reading(draft, readings)
    if len(found.candidates) <= _FEW_PASSAGES:
        # Among so few, ranking says little and the reader more, so each signal gets a second weight.
        signals |= {"is_narrow": 1, **{f"narrow_{name}": value for name, value in signals.items()}}
    return Option(regression, signals, _objection(draft, found))


def wording_objection(draft: Draft, found: Retrieved) -> str | None:
    if is_foreign(found.question.text):
        return "The question does not seem to be in English, and askance reads only English."
    if draft.form != "named cell" and is_foreign(draft.quote):
        return "The closest passage does not seem to be in English, and askance reads only English."
    if draft.form in ("value", "sentence") and found.question.asks_for_a_place and is_date(draft.guess):
        return "The question asks for a place, and the closest passage gives a date."
    return None


def _objection(draft: Draft, found: Retrieved) -> str | None:
    """The exact checks overrule the models, which barely tell XR-200 from XR-300."""
    if objection := wording_objection(draft, found):
        return objection
    if miss := draft.candidate.near_miss or found.candidates[0].near_miss:
        return miss.objection
    if other := other_subject(draft.candidate.chunk, found.question.text):
        return f"The closest table row is about something else: {other}."
    return None


def _of_passage(draft: Draft, found: Retrieved) -> Signals:
    candidate, chunk, wording = draft.candidate, draft.candidate.chunk, found.wording
    # A passage that says the very same is no rival.
    others = [c for c in found.candidates if c is not candidate and draft.quote not in c.chunk.text]
    rivals = [c.merit for c in others if c.logit is not None] or [c.merit for c in others if c.is_passed_over]
    return {
        "reranker": candidate.logit or 0,
        "lead": min(candidate.merit - max(rivals), _WIDEST_LEAD) if rivals else 0,
        "is_alone": float(not rivals),
        "coverage": wording.coverage(chunk.with_context),
        "quote_coverage": wording.coverage(f"{chunk.context} {draft.quote}"),
        "phrasing": wording.phrasing(chunk.with_context),
        "sentences": math.log(len(sentences(chunk.text)) or 1),
        "is_amount": float(found.question.kind == "amount"),
        "is_yes_no": float(found.question.kind == "yes_no"),
        "is_row": float(chunk.kind == "row"),
        "is_procedure": float(draft.form == "procedure"),
    }


def _of_opinions(opinions: Opinions) -> Signals:
    signals = {}
    if opinions.critic is not None:
        signals["critic"] = critic = max(-_SUREST_OPINION, min(opinions.critic, _SUREST_OPINION))
        signals["critic_against"] = min(critic + _CLEARLY, 0)
        signals["critic_lead"] = min(
            [opinions.critic - rival for rival in opinions.rivals] + [_WIDEST_CRITIC_LEAD]
        )
    if opinions.verifier is not None:  # it can only speak against: an irrelevant quote is no near miss either
        signals["verifier"] = max(-_SUREST_OPINION, min(opinions.verifier, 0))
    return signals


def _of_reading(draft: Draft, readings: Sequence[Reading]) -> Signals:
    best, *others = readings
    witnesses = [other for other in others if not are_copies(other.candidate.chunk, best.candidate.chunk)]
    return {
        "margin": best.margin,
        "sentence_lead": min(best.sentence_lead, _WIDEST_LEAD),
        "reading_lead": min([best.merit - other.merit for other in witnesses] + [_WIDEST_LEAD]),
        "agreement": max((_overlap(best.text, other.text) for other in witnesses), default=0),
        # Only calibrations of pack format 1 weigh these two.
        "share": best.share,
        "is_sentence": float(draft.form == "sentence"),
    }


def _overlap(one: str, other: str) -> float:
    return len(stems(one) & stems(other)) / max(len(stems(one) | stems(other)), 1)
