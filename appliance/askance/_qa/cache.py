"""The semantic cache: a repeat is served at once, and a paraphrase only if the verifier agrees."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version

import msgspec

from askance._escalation.tasks import task_in
from askance._models.pack import Pack
from askance._qa.marked import question_key
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._text.sentences import NEGATION
from askance._text.terms import STOP_WORDS, stem, stems, words
from askance._values import Answer, Opening, Outcome

_CANDIDATES = 3
_SIGN = re.compile(r"[<>≤≥+%$€£¥#]|(?<!\w)[-−](?=\d)|(?<=\w )[AS]\b")  # the A of "type A" is no article
_DECISIVE = frozenset(words("when where who why before after must may or all no not"))
_DIRECTIONS = frozenset(["from", "to", "into", "by", "than"])


class _Entry(msgspec.Struct, frozen=True):
    """`tokens` were sent to get it."""

    answer: Answer
    passages: tuple[Opening, ...]
    tokens: int


class SemanticCache:
    """For one question. Any document may be a rival to any answer, so a change to one touches them all."""

    def __init__(self, state: State) -> None:
        self._state, self._stored, self._question = state, state.store.cache, state.asked
        # A history may change what words mean, and a mark overrules what was answered before it.
        is_plain = not state.request.history and question_key(state.asked) not in state.marked
        self._is_used = state.request.cache and is_plain
        self._library = state.store.state() if self._is_used else None

    def recall(self) -> Answer | None:
        if not self._is_used:
            return None
        found, earlier = self._stored.answer_to(*self._key, self._question), None
        if not found and (earlier := self._paraphrased()):
            found = self._stored.answer_to(*self._key, earlier)
        try:
            entry = msgspec.json.decode(found or b"", type=_Entry)
        except msgspec.MsgspecError:
            return None
        if earlier and entry.answer.working:  # "highest" and "lowest" stand in no row, and change the plan
            return None
        self._stored.count_hit(entry.tokens)
        self._state.trace.report("cache", f"answered before: {entry.answer.question}")
        self._state.trace.openings.update((each.passage, each) for each in entry.passages)
        reason = entry.answer.reason and f"Nothing was sent this time. Before: {entry.answer.reason}"
        return replace(entry.answer, by="cache", reason=reason)

    def keep(self, outcome: Outcome) -> Outcome:
        state, trace = self._state, self._state.trace
        # A local answer with a reason stands in for a written one, which may be had next time.
        is_final = state.is_indexed and (outcome.by == "remote" or not outcome.reason)
        if self._is_used and isinstance(outcome, Answer) and is_final:
            entry = msgspec.json.encode(_Entry(outcome, tuple(trace.openings.values()), trace.tokens_sent))
            self._stored.put(*self._key, self._question, state.pack.embedder.question(self._question), entry)
            with state.library.reading() as store:  # a document may have been forgotten meanwhile
                if store.state() != self._library:
                    self._stored.clear()
        return outcome

    @cached_property
    def _key(self) -> tuple[str, str]:
        """What every answer rests on, and the terms of this call."""
        state, request, task = self._state, self._state.request, task_in(self._question)
        policy, models = (state.access.file.sha256, state.access.file.fault), state.pack.manifest.models
        basis = (self._library, *policy, models, state.calibration, version("askance"), state.glossary)
        terms = (state.within, request.risk, request.escalate, bool(state.access.purpose), task and task.kind)
        # Each caller has its own answers, since a hit shows another's question as well.
        return _digest(basis), _digest((*terms, (state.journal.caller, state.library.limited_to)))

    def _paraphrased(self) -> str | None:
        if not (earlier := self._stored.questions(*self._key)):
            return None
        pack, frequency = self._state.pack, self._state.store.keywords.frequency
        vector = pack.embedder.question(self._question)
        cosines = {
            text: float(other @ vector) for text, other in earlier.items() if other.shape == vector.shape
        }
        nearest = sorted(cosines, key=lambda text: -cosines[text])[:_CANDIDATES]
        return next(
            (t for t in nearest if is_paraphrase(self._question, t, cosines[t], pack, frequency)), None
        )


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()


def is_paraphrase(
    question: str, earlier: str, cosine: float, pack: Pack, frequency: Callable[[str], int]
) -> bool:
    """Neither model can tell `inlet` from `outlet`, so no word that differs may stand in any passage."""
    shared = stems(question) & stems(earlier) | _DIRECTIONS.intersection(words(question), words(earlier))
    differing = {word for word in words(f"{question} {earlier}") if stem(word) not in shared} - STOP_WORDS
    return (
        cosine > SETTINGS.paraphrase_cosine
        and _skeleton(question, shared) == _skeleton(earlier, shared)
        and not any(map(frequency, differing))
        and min(pack.verifier.score(question, earlier), pack.verifier.score(earlier, question)) > 0
    )


def _skeleton(question: str, shared: frozenset[str]) -> object:
    """What a paraphrase keeps: its numbers and the shared words in their order, and its small words."""
    every = words(question)
    in_order = [stem(word) for word in every if stem(word) in shared or not word.isalpha()]
    return in_order, _DECISIVE.intersection(every), len(NEGATION.findall(question)), _SIGN.findall(question)
