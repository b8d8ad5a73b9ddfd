"""The stages that take a question to passages, and passages to a possible answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from askance._ask import explain
from askance._ask.attempt import Attempt
from askance._ask.candidate import Candidate
from askance._ask.draft import Draft, Form
from askance._ask.question import Question
from askance._ask.read import Reading, chosen_to_read, read
from askance._ask.rerank import DEPTH, rerank, rerank_as_needed
from askance._ask.retrieve import Retrieved, retrieve
from askance._ask.screen import Screen
from askance._ask.shape import Shaper
from askance._ask.signals import option_for
from askance._ask.trace import Trace
from askance._ask.verify import Opinions, opinions_of
from askance._chunk import StoredChunk
from askance._models.pack import Pack
from askance._store.library import Store


@dataclass
class Stages:
    within: Sequence[str]
    store: Store
    pack: Pack
    trace: Trace
    is_indexed: bool = True
    _readings: dict[tuple[str, StoredChunk], list[Reading]] = field(default_factory=dict)
    _opinions: dict[tuple[str, StoredChunk, str, Form], Opinions] = field(default_factory=dict)

    def find(self, question: Question, count: int = DEPTH, *, depth: int = DEPTH) -> Retrieved:
        """At least `count` passages, of which the reranker judges `depth`."""
        return self._reported(rerank(self._screened(question, count), self.pack.reranker, depth))

    def find_best(self, question: Question) -> Retrieved:
        """For an answer, which needs the order of only the passages that could give it."""
        return self._reported(rerank_as_needed(self._screened(question, DEPTH), self.pack.reranker))

    def _screened(self, question: Question, count: int) -> Retrieved:
        found = retrieve(question, self.within, count, self.store, self.pack)
        self.trace.searches.append(found.question.text)
        self.trace.report("retrieve", *explain.retrieval(found))
        found = Screen(self.pack.embedder, self.store.documents.text).mark_suspects(found, 2 * DEPTH)
        if any(candidate.suspicion for candidate in found.candidates):
            self.trace.report("screen", *explain.screening(found.candidates))
        return found

    def _reported(self, found: Retrieved) -> Retrieved:
        self.trace.opened((candidate.chunk for candidate in found.judged), "ranked")
        self.trace.report("rerank", *explain.reranking(found.judged))
        return found

    def read(self, found: Retrieved, candidates: Sequence[Candidate]) -> list[Reading]:
        """Best first. The reader sees each passage once, however often it is asked for."""
        question = found.question.text
        unread = [candidate for candidate in candidates if (question, candidate.chunk) not in self._readings]
        fresh = read(question, found.wording, unread, self.pack.reader)
        for candidate in unread:
            self._readings[question, candidate.chunk] = [r for r in fresh if r.candidate is candidate]
        self.trace.opened((candidate.chunk for candidate in unread), "read")
        readings = [r.of(c) for c in candidates for r in self._readings[question, c.chunk]]
        return sorted(readings, key=lambda reading: -reading.merit)

    def drafts(self, found: Retrieved, among: Sequence[Candidate], best: Reading) -> list[Draft]:
        shaper = Shaper(found.question, found.wording, self.pack.reranker, self.store.documents.unit_of)
        return shaper.drafts(among, best)

    def opinions(self, found: Retrieved, draft: Draft) -> Opinions:
        """The models see each quote once, though it may be judged alone and again among the rest."""
        key = found.question.text, draft.candidate.chunk, draft.quote, draft.form
        if key not in self._opinions:
            self._opinions[key] = opinions_of(draft, found, self.pack)
        return self._opinions[key]

    def attempt(self, found: Retrieved) -> Attempt | None:
        readings = self.read(found, chosen_to_read(found.candidates))
        self.trace.report("read", *explain.reading(readings))
        if not readings:
            return None
        drafts = self.drafts(found, found.judged, readings[0])
        self.trace.report("shape", explain.shapes(drafts))
        opinions = self.opinions(found, drafts[0])
        if said := explain.opinions(opinions):
            self.trace.report("verify", said)
        return Attempt(found, drafts, [option_for(draft, found, readings, opinions) for draft in drafts])
