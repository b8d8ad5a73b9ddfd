"""Sorts sentences by whether MCP's client may have them, and makes replies of those that it may."""

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from askance._chunk import Span, StoredChunk
from askance._egress.mcp_gateway import Item, PartlyWithheld
from askance._egress.payload import Excerpt
from askance._store.library import Store
from askance._text.sentences import sentences
from askance._text.terms import STOP_WORDS, words
from askance._values import Abstention, Answer, Citation, Clarification, Outcome, Passage
from askance._values import Excerpt as ClosestText

_WORD = re.compile(r"[^\W_]+")
_COPIED = "The best evidence also stands in a document whose label the policy keeps here."


@dataclass(frozen=True)
class LabelFilter:
    """A document that may leave can still hold a sentence of one that may not."""

    store: Store
    labels: Set[str]

    def is_open(self, document: str, text: str) -> bool:
        return all(is_open for _, is_open in self._sorted(document, text))

    def excerpts(self, document: str, text: str) -> list[Excerpt]:
        """Its open sentences."""
        return [
            Excerpt(document=document, position=(0, span.start), headings=(), passage=text, span=span)
            for span, is_open in self._sorted(document, text)
            if is_open
        ]

    def passages(self, passages: Iterable[Passage]) -> list[Item]:
        items = (
            Item(
                {
                    **place_of(each),
                    "text": self._partly_withheld(each.document, each.text),
                    "score": each.score,
                },
                self.excerpts(each.document, each.text),
            )
            for each in passages
        )
        return [item for item in items if item.excerpts]

    def outcome(self, outcome: Outcome, opened: Sequence[StoredChunk], said: str) -> Item:
        """Without its passages. `opened` are all that it may draw on, and `said` is what the client wrote."""
        citations = outcome.citations if isinstance(outcome, Answer) else ()
        kept = self._kept_words(opened) - set(words(said))

        def masked(text: str) -> str:
            return _WORD.sub(lambda word: "…" if word[0].lower() in kept else word[0], text)

        value: dict[str, Any] = {
            "outcome": outcome.outcome,
            "question": masked(outcome.question),
            "answer": None,
            "confidence": outcome.confidence,
            "by": outcome.by,
            "citations": [],
            "clarification": None,
            "excerpt": None,
            "working": None,
            "reason": outcome.reason and masked(outcome.reason),
        }
        if not all(self._may_quote(each.document, each.quote, opened) for each in citations):
            return Item(value | {"outcome": "abstain", "confidence": None, "reason": _COPIED})
        if isinstance(outcome, Answer):
            value |= {"answer": masked(outcome.answer), "citations": list(map(quote_of, citations))}
            value["working"] = outcome.working and masked(outcome.working)
            opened = [each for each in opened if each.document in {cited.document for cited in citations}]
        elif isinstance(outcome, Clarification):
            options = list(map(masked, outcome.options))
            value["clarification"] = {
                "stage": outcome.stage,
                "question": masked(outcome.prompt),
                "options": options,
                "answers": [],  # they would leave without their sources
            }
        quotes = [(each.document, each.quote) for each in citations]
        if (closest := isinstance(outcome, Abstention) and outcome.excerpt) and self._may_show(
            closest, opened
        ):
            value["excerpt"] = {**place_of(closest), "text": closest.text}
            quotes.append((closest.document, closest.text))
        sources = dict.fromkeys([*quotes, *((each.document, each.text) for each in opened)])
        return Item(value, [excerpt for source in sources for excerpt in self.excerpts(*source)])

    def _may_show(self, closest: ClosestText, opened: Sequence[StoredChunk]) -> bool:
        """Whole or not at all: with a sentence left out, it might say something else."""
        return all(
            self._may_quote(closest.document, line.strip(), opened) for line in closest.text.split("\n")
        )

    def _may_quote(self, document: str, quote: str, opened: Sequence[StoredChunk]) -> bool:
        """A quote may be a part of a sentence, too short to show whose copy it is."""
        closed = (
            span.of(chunk.text)
            for chunk in opened
            for span, is_open in self._sorted(chunk.document, chunk.text)
            if chunk.document == document and not is_open
        )
        is_a_part = any(quote in sentence for sentence in closed)
        return not is_a_part and self.is_open(document, quote)

    def _kept_words(self, chunks: Sequence[StoredChunk]) -> set[str]:
        """Those that only closed sentences have. An option or a reason may have been made of them."""
        found = {True: set(STOP_WORDS), False: set[str]()}
        for chunk in chunks:
            for span, is_open in self._sorted(chunk.document, chunk.text):
                found[is_open].update(words(span.of(chunk.text)))
        return found[False] - found[True]

    def _partly_withheld(self, document: str, text: str) -> PartlyWithheld:
        runs: list[Span | None] = []
        for is_open, group in groupby(self._sorted(document, text), lambda each: each[1]):
            spans = [span for span, _ in group]
            runs.append(Span(spans[0].start, spans[-1].end) if is_open else None)
        return PartlyWithheld(text, tuple(runs))

    def _sorted(self, document: str, text: str) -> list[tuple[Span, bool]]:
        """Each sentence, and whether it is open."""
        labels, are_all_open = self.store.labels, self.store.labels.in_use <= self.labels
        return [
            (span, are_all_open or labels.of(document, text, span.of(text)) <= self.labels)
            for span in sentences(text)
        ]


def place_of(source: Passage | Citation | ClosestText) -> dict[str, Any]:
    return {name: getattr(source, name) for name in ("document", "title", "page", "page_label", "section")}


def quote_of(citation: Citation) -> dict[str, Any]:
    """Without its span, which redaction would shift."""
    return {**place_of(citation), "quote": citation.quote}
