"""Gap-directed retrieval, after SlimPLM: a draft names the thing that the question only describes.

"Who founded the firm that makes the motor?" becomes "What is the firm that makes the motor?", and then,
with that draft put in, "Who founded Halvern?". Only the second is searched for.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from askance._ask.attempt import Attempt
from askance._ask.candidate import Candidate
from askance._ask.chain import Chain, End
from askance._ask.draft import Draft
from askance._ask.gate import Option, Signals, log_odds, probability
from askance._ask.hops import promoted
from askance._ask.question import as_question
from askance._ask.rerank import rerank_also
from askance._ask.retrieve import Retrieved, reworded
from askance._ask.stages import Stages
from askance._chunk import Span, StoredChunk
from askance._language.descriptions import description_in
from askance._language.likeness import ALIKE, likeness, name_words, share_named
from askance._language.sentences import sentences
from askance._language.terms import roots

_DEPTH = 4  # a question that names its subject needs little reranking
_WORTH_A_SEARCH = 0.1  # the draft's confidence, unless the walk bears it out
_LONGEST_NAME = 8  # words


@dataclass(frozen=True)
class _Bridge:
    """The first step's answer."""

    end: End
    description: Span
    option: Option
    chain: Chain | None  # that goes over the same thing


@dataclass(frozen=True)
class Stepwise:
    stages: Stages
    found: Retrieved
    chains: Sequence[Chain]

    def attempt(self) -> Attempt | None:
        if not (bridge := self._bridge()):
            return None
        asked, (start, end) = self.found.question.text, bridge.description
        question = as_question(asked[:start] + bridge.end.name + asked[end:])
        self.stages.trace.report("gap", f"so the rest is: {question.text}")
        if not (second := self.stages.attempt(self._about(bridge, self.stages.find(question, depth=_DEPTH)))):
            return None
        options = [
            Option(
                "stepwise", self._signals(bridge, draft, option), bridge.option.objection or option.objection
            )
            for draft, option in zip(second.drafts, second.options, strict=True)
        ]
        chunks = bridge.end.chunk, second.drafts[0].candidate.chunk
        shown = promoted(self.found, dict.fromkeys(chunks, self._confidence(bridge.option)))
        return Attempt(shown, [bridge.end.cited_in(draft) for draft in second.drafts], options)

    def _bridge(self) -> _Bridge | None:
        chunk, description = self._described()
        if not description:
            return None
        phrase = description.of(self.found.question.text)
        question = f"What is {phrase if description.start else phrase.replace('The ', 'the ', 1)}?"
        self.stages.trace.report("gap", f"first: {question}")
        alone = replace(reworded(self.found, question, self.stages.store), question=as_question(question))
        alone = rerank_also(
            replace(alone, candidates=[]), [Candidate.unsearched(chunk)], self.stages.pack.reranker
        )
        if not (first := self.stages.attempt(alone)):
            return None
        name = first.drafts[0].guess
        if len(name.split()) > _LONGEST_NAME or not name_words(name):
            return None
        start = chunk.text.find(name, max(chunk.text.find(first.drafts[0].quote), 0))
        chains = (c for c in self.chains if c.first.chunk == chunk and likeness(c.first.name, name) >= ALIKE)
        chain, option = next(chains, None), max(first.options, key=self._confidence)
        if start < 0 or (not chain and self._confidence(option) < _WORTH_A_SEARCH):
            return None
        return _Bridge(End(chunk, name, Span(start, start + len(name))), description, option, chain)

    def _described(self) -> tuple[StoredChunk, Span | None]:
        """The passage to begin with, and the part of the question that it accounts for."""
        question, best = self.found.question.text, self.found.candidates[0].chunk
        for chain in self.chains[:1]:
            evidence = f"{chain.first.chunk.context} {chain.subject} {chain.first.sentence}"
            if description := description_in(question, evidence, chain.second.chunk.with_context):
                return chain.first.chunk, description
        sentence = max((span.of(best.text) for span in sentences(best.text)), key=self.found.wording.coverage)
        description = description_in(question, f"{best.context} {sentence}")
        rest = question[: description.start] + question[description.end :] if description else ""
        return best, description if roots(rest) - roots(best.with_context) else None

    def _about(self, bridge: _Bridge, found: Retrieved) -> Retrieved:
        """Only the other passages that name the thing, with the one that the walk reached."""
        reached = [bridge.chain.second.chunk] if bridge.chain else []
        kept = [
            candidate
            for candidate in found.candidates
            if candidate.chunk != bridge.end.chunk
            and (
                candidate.chunk in reached or share_named(bridge.end.name, candidate.chunk.with_context) == 1
            )
        ]
        known = {candidate.chunk: candidate for candidate in kept}
        wanted = [known.get(chunk) or Candidate.unsearched(chunk) for chunk in reached] or kept[:1]
        return rerank_also(replace(found, candidates=kept), wanted, self.stages.pack.reranker)

    def _signals(self, bridge: _Bridge, draft: Draft, option: Option) -> Signals:
        chunk, first = draft.candidate.chunk, bridge.end.chunk
        subjects = [each.name for each in self.stages.store.graph.mentions([chunk.id]) if each.is_subject]
        steps = self._confidence(bridge.option), self._confidence(option)
        described = roots(bridge.description.of(self.found.question.text))
        is_reached = bridge.chain is not None and bridge.chain.second.chunk.document == chunk.document
        return {
            "first_step": log_odds(steps[0]),
            "second_step": log_odds(steps[1]),
            "both_steps": log_odds(steps[0] * steps[1]),
            "first_margin": bridge.option.signals.get("margin", 0),
            "second_margin": option.signals.get("margin", 0),
            "walk": bridge.chain.chance if bridge.chain and is_reached else 0,
            "is_about_it": max((likeness(name, bridge.end.name) for name in subjects), default=0),
            "description": len(described & roots(first.with_context)) / len(described),
            "coverage": self.found.wording.coverage(f"{first.with_context} {chunk.with_context}"),
            "is_sentence": float(draft.form == "sentence"),
        }

    def _confidence(self, option: Option) -> float:
        """By the pack's own calibration, so that a library's does not change what a signal means."""
        return probability(option, self.stages.pack.manifest.calibration)
