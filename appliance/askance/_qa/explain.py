"""What each stage did, and why there is no answer, in words."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import PurePath

from askance._chunk import StoredChunk
from askance._models.calibration import Calibration
from askance._qa.candidate import Candidate
from askance._qa.confidence import Option, Verdict, is_of_two, sigmoid
from askance._qa.draft import Draft, Form
from askance._qa.multihop.walk import Hop
from askance._qa.read import Reading
from askance._qa.retrieve import Retrieved
from askance._qa.risk import lowest_risk, threshold_for
from askance._qa.select import Evidence
from askance._text.terms import query_terms

Explanation = tuple[str, list[str]]

_SHOWN = 4
_FORMS: dict[Form, str] = {
    "value": "a value",
    "cell": "a cell",
    "named cell": "the cell under the header that was asked for",
    "sentence": "its sentence",
    "statement": "the chosen text",
}


def lack(likelihood: float | None, *, is_asked: bool) -> str:
    opinion = "" if likelihood is None else f" (clarifier: {likelihood:.2f} that it lacks something)"
    return f"{'ask back' if is_asked else 'clear enough to search for'}{opinion}"


def rivals(judged: Sequence[tuple[Draft, Verdict]]) -> Explanation:
    lines = [
        f'{_place(draft.candidate.chunk)}: "{_brief(draft.text)}", confidence {verdict.confidence:.2f}'
        for draft, verdict in judged
    ]
    return f"readings judged apart from their siblings: {len(judged)}", lines


def retrieval(found: Retrieved) -> Explanation:
    summary = f"passages found: {found.by_keywords} by keywords, {found.by_vectors} by vectors"
    return summary, [f"keywords: {' '.join(query_terms(found.question.text))}"]


def screening(candidates: Sequence[Candidate]) -> Explanation:
    suspects = [f"{_place(c.chunk)}: {c.suspicion}" for c in candidates if c.suspicion]
    return f"suspected of being planted: {len(suspects)}", suspects[:_SHOWN]


def selecting(judged: Sequence[Candidate]) -> Explanation:
    def line(candidate: Candidate) -> str:
        vector = "none" if candidate.cosine is None else f"{candidate.cosine:.2f}"
        miss = f", but about {candidate.near_miss.found}" if candidate.near_miss else ""
        suspect = (
            ", demoted as suspect" if candidate.is_distrusted else ", suspect" if candidate.suspicion else ""
        )
        answers = f"answers {sigmoid(candidate.selection.answers):.2f}, " if candidate.selection else ""
        scores = (
            f"{answers}relevance {candidate.logit:+.1f}, keywords {candidate.keyword:.2f}, vector {vector}"
        )
        return f"{_place(candidate.chunk)}: {scores}{miss}{suspect}"

    shown = [candidate for rank, candidate in enumerate(judged) if rank < _SHOWN or candidate.suspicion]
    return f"the best {len(judged)} judged", [line(candidate) for candidate in shown]


def widening(before: Retrieved, after: Retrieved, *, has_news: bool) -> str:
    if not (more := len(after.judged) - len(before.judged)):
        return "no other passage could do clearly better"
    return f"{more} more judged, and {'there is more' if has_news else 'none is good enough'} to read"


def hops(steps: Sequence[Hop]) -> Explanation:
    def line(hop: Hop) -> str:
        way = (
            f'{_place(hop.bridge.source.chunk)} → "{hop.bridge.here.name}" → ' if hop.bridge else "directly: "
        )
        return f"{way}{_place(hop.node.chunk)}, with a chance of {hop.chance:.2f} that it is needed"

    return f"passages that the graph leads on to: {len(steps)}", [line(hop) for hop in steps]


def judging(answers: Sequence[Evidence], logits: Sequence[float]) -> Explanation:
    lines = [
        f'{_place(answer.candidate.chunk)}: "{_brief(answer.text)}", {sigmoid(logit):.2f} that it answers'
        for answer, logit in zip(answers, logits, strict=True)
    ]
    return f"possible answers judged: {len(answers)}", lines


def reading(span: Reading | None) -> str:
    return f'"{_brief(span.text)}", {span.margin:+.1f} against no answer' if span else "no span to point at"


def verdict(drafts: Sequence[Draft], judged: Verdict, threshold: float) -> Explanation:
    decision = "not sure" if judged.chosen is None else f"answer with {_FORMS[drafts[judged.chosen].form]}"
    needed = (
        "no confidence is enough for this risk" if math.isinf(threshold) else f"{threshold:.2f} is needed"
    )
    rated = zip(drafts, judged.confidences, strict=True)
    return f"{decision}; {needed}", [
        f"{_FORMS[draft.form]}: confidence {value:.2f}" for draft, value in rated
    ]


def nothing_read(documents: int) -> str:
    if documents:
        return "No passage has anything to quote for this."
    return "The library is empty. Add documents with `askance add PATH`."


def doubt(options: Sequence[Option], judged: Verdict, calibration: Calibration, risk: float) -> str:
    surest = math.floor(100 * max(judged.confidences)) / 100  # so that it never rounds up to what is needed
    if options[0].objection:
        return options[0].objection
    if math.isinf(threshold := threshold_for(risk, calibration)):
        lowest = lowest_risk(calibration)
        return f"The calibration cannot vouch for a risk of {risk:g}, only for {lowest:g} or more."
    if surest >= 0.5:
        return (
            f"The best answer has a confidence of {surest:.2f}, and a risk of {risk:g} needs {threshold:.2f}."
        )
    if is_of_two(options):
        return "The answer may take two passages, but they do not clearly give it."
    return "No passage that was found clearly holds the answer."


def _brief(text: str) -> str:
    return textwrap.shorten(text, 60, placeholder="…")


def _place(chunk: StoredChunk) -> str:
    return PurePath(chunk.document).name + (f" p. {chunk.page}" if chunk.page else "")
