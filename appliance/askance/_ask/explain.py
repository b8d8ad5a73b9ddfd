"""What each stage did, in words: a summary and its details."""

import textwrap
from collections.abc import Sequence
from pathlib import PurePath

from askance._ask.candidate import Candidate
from askance._ask.choose import Option
from askance._ask.gate import LEAST_CONFIDENCE, Verdict
from askance._ask.read import Reading
from askance._ask.retrieve import Retrieved
from askance._language.terms import query_terms

Explanation = tuple[str, list[str]]

_SHOWN = 4


def retrieval(found: Retrieved) -> Explanation:
    summary = f"{found.by_keywords} passages by keywords, {found.by_vectors} by vectors"
    return summary, [f"keywords: {' '.join(query_terms(found.question.text))}"]


def reranking(candidates: Sequence[Candidate]) -> Explanation:
    def line(candidate: Candidate) -> str:
        vector = "none" if candidate.cosine is None else f"{candidate.cosine:.2f}"
        demoted = f", demoted: about {candidate.near_miss}" if candidate.near_miss else ""
        scores = f"reranker {candidate.logit:+.1f}, keywords {candidate.keyword:.2f}, vector {vector}"
        return f"{_place(candidate)}: {scores}{demoted}"

    judged = [candidate for candidate in candidates if candidate.logit is not None]
    return f"the best {len(judged)} judged", [line(candidate) for candidate in judged[:_SHOWN]]


def reading(options: Sequence[Option]) -> Explanation:
    """The best span of each passage that was read."""
    best: dict[int, Reading] = {}
    for option in options:
        best.setdefault(option.reading.candidate.chunk.id, option.reading)
    lines = [
        f'{_place(span.candidate)}: "{textwrap.shorten(span.text, 60, placeholder="…")}", '
        f"{span.margin:+.1f} against no answer"
        for span in best.values()
    ]
    return f"{len(best)} of them read", lines


def verdict(judged: Verdict) -> Explanation:
    decision = "abstain" if judged.objection else "answer"
    return f"{decision}: confidence {judged.confidence:.2f}, where {LEAST_CONFIDENCE:.2f} is needed", []


def _place(candidate: Candidate) -> str:
    chunk = candidate.chunk
    return PurePath(chunk.document).name + (f" p. {chunk.page}" if chunk.page else "")
