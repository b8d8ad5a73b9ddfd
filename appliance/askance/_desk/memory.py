"""The semantic cache: a repeat is served at once, and a paraphrase only if the verifier agrees."""

import hashlib
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Self

import msgspec

from askance._desk.access import Access
from askance._desk.paraphrase import is_paraphrase
from askance._desk.request import Request
from askance._escalation.tasks import task_in
from askance._models.calibration import Calibration
from askance._models.pack import Pack
from askance._qa.pipeline import Inquiry
from askance._qa.trace import Trace
from askance._store.cache import Cache
from askance._store.library import Library, Store
from askance._values import Answer, Opening

_CANDIDATES = 3


class Remembered(msgspec.Struct, frozen=True):
    """`tokens` were sent to get it."""

    answer: Answer
    passages: tuple[Opening, ...]
    tokens: int

    def served(self, trace: Trace) -> Answer:
        trace.report("cache", f"answered before: {self.answer.question}")
        reason = self.answer.reason and f"Nothing was sent this time. Before: {self.answer.reason}"
        return replace(self.answer, by="cache", reason=reason, ms=trace.ms)


@dataclass(frozen=True)
class Memory:
    """For one question. Any document may be a rival to any answer, so a change to one touches them all."""

    cache: Cache
    pack: Pack
    question: str
    library_state: object
    state: str
    terms: str

    @classmethod
    def of(
        cls, request: Request, inquiry: Inquiry, access: Access, calibration: Calibration, caller: object
    ) -> Self | None:
        """None if the cache is not to be used. A history may change what the same words mean.

        Each `caller` has its own answers, since a hit shows another's question as well.
        """
        if not request.cache or request.history:
            return None
        library, file, pack = inquiry.store.state(), access.file, inquiry.pack
        question, task = request.question.text, task_in(request.question.text)
        state = (
            library,
            file.sha256,
            file.fault,
            pack.manifest.models,
            calibration,
            version("askance"),
            inquiry.glossary,
        )
        terms = (
            inquiry.within,
            request.risk,
            request.escalate,
            bool(access.purpose),
            task and task.kind,
            caller,
        )
        return cls(inquiry.store.cache, pack, question, library, _digest(state), _digest(terms))

    def recall(self, store: Store) -> Remembered | None:
        found = self.cache.answer_to(self.state, self.terms, self.question)
        if not found and (earlier := self._paraphrased(store)):
            found = self.cache.answer_to(self.state, self.terms, earlier)
        try:
            remembered = msgspec.json.decode(found or b"", type=Remembered)
        except msgspec.MsgspecError:
            return None
        self.cache.count_hit(remembered.tokens)
        return remembered

    def keep(self, remembered: Remembered, library: Library) -> None:
        vector = self.pack.embedder.question(self.question)
        self.cache.put(self.state, self.terms, self.question, vector, msgspec.json.encode(remembered))
        with library.reading() as store:  # a document may have been forgotten while it was being quoted
            if store.state() != self.library_state:
                self.cache.clear()

    def _paraphrased(self, store: Store) -> str | None:
        if not (earlier := self.cache.questions(self.state, self.terms)):
            return None
        vector = self.pack.embedder.question(self.question)
        cosines = {
            text: float(other @ vector) for text, other in earlier.items() if other.shape == vector.shape
        }
        for text in sorted(cosines, key=lambda text: -cosines[text])[:_CANDIDATES]:
            if is_paraphrase(self.question, text, cosines[text], self.pack, store.keywords.frequency):
                return text
        return None


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()
