"""Distrusts a passage whose likeness to the question rests on repeating it.

Two tests, after RAGMask and RAGPart, are run on the few passages that do repeat it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from askance._chunk import Span
from askance._models.embed import Embedder
from askance._qa.candidate import Candidate
from askance._qa.echo import echoes, is_among_questions, restatements
from askance._qa.retrieve import Retrieved
from askance._runtime.session import Floats

_LARGEST_FALL = 0.05  # in cosine
_FRAGMENTS, _FRAGMENTS_COMBINED = 5, 2
_RIVAL = 3  # a combination votes for its passage if it would rank this high


@dataclass(frozen=True)
class Screen:
    embedder: Embedder
    text_of: Callable[[str], str]

    def mark_suspects(self, found: Retrieved, depth: int) -> Retrieved:
        """Looks at passages until `depth` are found innocent."""
        candidates, innocent = list(found.candidates), 0
        for at, candidate in enumerate(candidates):
            if innocent == depth:
                break
            if suspicion := self._suspicion(candidate, found):
                candidates[at] = replace(candidate, suspicion=suspicion)
            else:
                innocent += 1
        return replace(found, candidates=candidates)

    def _suspicion(self, candidate: Candidate, found: Retrieved) -> str | None:
        chunk, wording = candidate.chunk, found.wording
        repeats = echoes(found.question, wording, chunk)
        if not repeats or is_among_questions(chunk, self.text_of(chunk.document), wording):
            return None
        text, asked = chunk.with_context, self.embedder.question(found.question.text)
        rest = _without(text, repeats + restatements(wording, text))
        whole, masked = (float(v @ asked) for v in self.embedder.passages([text, rest]))
        if whole - masked > _LARGEST_FALL:
            return f"without its echo of the question, its likeness falls from {whole:.2f} to {masked:.2f}"
        rivals = sorted((c.cosine or 0 for c in found.candidates if c is not candidate), reverse=True)
        votes = self._votes(text, asked, min(rivals[:_RIVAL], default=0))
        if sum(votes) < len(votes) / 2:
            return f"it repeats the question, and only {sum(votes)} of {len(votes)} samples of it rank high"
        return None

    def _votes(self, text: str, asked: Floats, needed: float) -> list[bool]:
        parts = np.array_split(text.split(), _FRAGMENTS)
        fragments = self.embedder.passages([" ".join(part) for part in parts if len(part)])
        sums = [np.sum(some, axis=0) for some in combinations(fragments, _FRAGMENTS_COMBINED)]
        return [bool(vector @ asked >= needed * np.linalg.norm(vector)) for vector in sums]


def _without(text: str, spans: Sequence[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
