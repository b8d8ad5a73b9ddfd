"""The wordings of an answer: all of its evidence, and the bare value or cell where that loses nothing."""

import re
from dataclasses import dataclass
from typing import Literal

from askance._chunk import Span, StoredChunk
from askance._qa.candidate import Candidate
from askance._qa.cells import named_cell, open_cells
from askance._qa.read import Reading
from askance._qa.select import Evidence
from askance._qa.state import State
from askance._text.citations import cite
from askance._text.near_miss import has_sibling
from askance._text.phrases import tokens_of
from askance._text.quantities import cell_text
from askance._text.references import references
from askance._text.sentences import NEGATION, sentences_around
from askance._values import Citation

# The first three are narrowed. A `sentence` holds the value asked for, and a `statement` is any other text.
Form = Literal["value", "cell", "named cell", "sentence", "statement"]
_LONGEST_VALUE = 12  # words
_PLAIN_SENTENCE = 20  # words; a longer sentence mostly qualifies its value
_LONG_SENTENCE = 48  # a still longer one buries it
_CLEAR_CELL = 0.8  # the reader's share; below it, the whole row is given
_CONDITION = re.compile(
    r"\b(?:if|unless|except|only|provided|subject to|without|but|however|otherwise|until|when(?:ever)?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class Draft:
    """One wording of an answer, before the gate has judged it."""

    form: Form
    text: str
    guess: str
    candidate: Candidate
    citations: tuple[Citation, ...]
    others: tuple[StoredChunk, ...] = ()  # further passages that it quotes

    @property
    def chunks(self) -> list[StoredChunk]:
        return [self.candidate.chunk, *self.others]

    @property
    def quote(self) -> str:
        """What it quotes of its own passage."""
        own = (each.quote for each in self.citations if each.quote in self.candidate.chunk.text)
        return max(own, key=lambda quote: (self.guess in quote, len(quote)), default=self.citations[0].quote)


def narrow(state: State, evidence: Evidence, reading: Reading | None) -> list[Draft]:
    """Shortest first."""
    candidate, question = evidence.candidate, state.question
    chunk, guess = candidate.chunk, reading.text if reading else evidence.units[0].text

    def narrowed(form: Form, span: Span, text: str | None = None) -> Draft:
        return Draft(
            form=form,
            text=text or span.of(chunk.text),
            guess=span.of(chunk.text),
            candidate=candidate,
            citations=(cite(chunk, span),),
        )

    is_pointed_at = reading is not None and question.asks_for_a_value and evidence.holds(reading.span)
    whole = Draft(
        form="sentence" if is_pointed_at else "statement",
        text=evidence.text,
        guess=guess,
        candidate=candidate,
        citations=evidence.citations,
        others=tuple(dict.fromkeys(unit.chunk for unit in evidence.units if unit.chunk != chunk)),
    )
    if chunk.cells and len(evidence.units) == 1 and question.kind != "yes_no":
        if cell := named_cell(chunk, state.wording):
            return [narrowed("named cell", cell.value, cell_text(chunk, cell))]
        cells = [c for c in open_cells(chunk, state.wording) if reading and c.value.overlaps(reading.span)]
        is_clear = is_pointed_at and reading is not None and reading.share >= _CLEAR_CELL
        if len(cells) == 1 and (chunk.part or (is_clear and _is_short(cells[0].value.of(chunk.text)))):
            return [narrowed("cell", cells[0].value, cell_text(chunk, cells[0]))]
    if not (reading and is_pointed_at and _stands_alone(state, evidence, reading)):
        return [whole]
    value = narrowed("value", reading.span)
    return [value] if has_sibling(question.text, whole.text) else [value, whole]


def _stands_alone(state: State, evidence: Evidence, reading: Reading) -> bool:
    """Alone, "mineral oil" may say the opposite of its sentence or lead-in, and "38 kg" only half of it."""
    text = evidence.candidate.chunk.text
    sentence = sentences_around(text, reading.span).of(text)
    is_governed = any(unit.node.kind not in ("prose", "term", "heading", "clause") for unit in evidence.units)
    qualifiers = (
        each[0].lower() for pattern in (NEGATION, _CONDITION) for each in pattern.finditer(sentence)
    )
    is_qualified = any(word not in state.question.text.lower() for word in qualifiers)
    words = len(sentence.split())
    is_buried = words > _LONG_SENTENCE and reading.margin > 0
    is_plain = words <= _PLAIN_SENTENCE and (state.question.kind == "amount" or _is_definite(reading.text))
    only_points = any(each.span.overlaps(reading.span) for each in references(text))
    is_agreed = evidence.likeliest.span.overlaps(reading.span)
    return (
        _is_short(reading.text)
        and (state.is_compared or (is_agreed and (is_plain or is_buried)))
        and not is_governed
        and not is_qualified
        and not only_points
    )


def _is_definite(text: str) -> bool:
    """A figure or a name is whole. Ordinary words may be only a beginning, as in "a file that …"."""
    tokens = [token._replace(opens_sentence=False) for token in tokens_of(text) if token.is_content]
    definite = sum(token.is_name or token.text[0].isdigit() for token in tokens)
    return 3 * definite >= len(tokens)


def _is_short(text: str) -> bool:
    return len(text.split()) <= _LONGEST_VALUE
