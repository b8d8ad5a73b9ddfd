"""What each stage did, in words: a summary and its details."""

import textwrap
from collections.abc import Sequence
from pathlib import PurePath

from askance._ask.candidate import Candidate
from askance._ask.gate import LEAST_CONFIDENCE, Verdict
from askance._ask.read import Reading
from askance._ask.retrieve import Retrieved
from askance._language.terms import query_terms

Explanation = tuple[str, list[str]]

_SHOWN = 4


def retrieval(found: Retrieved) -> Explanation:
    summary = f"passages found: {found.by_keywords} by keywords, {found.by_vectors} by vectors"
    return summary, [f"keywords: {' '.join(query_terms(found.question.text))}"]


def reranking(judged: Sequence[Candidate]) -> Explanation:
    def line(candidate: Candidate) -> str:
        vector = "none" if candidate.cosine is None else f"{candidate.cosine:.2f}"
        miss = f", but about {candidate.near_miss.found}" if candidate.near_miss else ""
        scores = f"reranker {candidate.logit:+.1f}, keywords {candidate.keyword:.2f}, vector {vector}"
        return f"{_place(candidate)}: {scores}{miss}"

    return f"the best {len(judged)} judged", [line(candidate) for candidate in judged[:_SHOWN]]


def reading(readings: Sequence[Reading]) -> Explanation:
    def line(span: Reading) -> str:
        words = textwrap.shorten(span.text, 60, placeholder="…")
        return f'{_place(span.candidate)}: "{words}", {span.margin:+.1f} against no answer'

    return f"{len(readings)} of them read", [line(span) for span in readings]


def verdict(judged: Verdict) -> Explanation:
    decision = "abstain" if judged.objection else "answer"
    return f"{decision}: confidence {judged.confidence:.2f}, where {LEAST_CONFIDENCE:.2f} is needed", []


def _place(candidate: Candidate) -> str:
    chunk = candidate.chunk
    return PurePath(chunk.document).name + (f" p. {chunk.page}" if chunk.page else "")
