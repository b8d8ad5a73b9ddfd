"""A question and a passage as the reader sees them. It learnt from plain, well-formed sentences."""

import re
from dataclasses import dataclass

from askance._chunk import Chunk, Span
from askance._qa.cells import open_cells
from askance._qa.near_miss import near_miss
from askance._qa.wording import Wording
from askance._text.sentences import statements
from askance._text.terms import STOP_WORDS

_LONGEST_SUBJECT = 80


@dataclass(frozen=True)
class Region:
    """A part of the chunk's text that an answer may lie in, and how far it has moved in the presentation."""

    span: Span
    shift: int


@dataclass(frozen=True)
class Presentation:
    question: str
    text: str
    regions: list[Region]


def present(question: str, wording: Wording, chunk: Chunk) -> Presentation:
    # Titles distract the reader, so it sees them only if they supply part of the question.
    needs_context = wording.coverage(chunk.with_context) > wording.coverage(chunk.text)
    lead = f"{chunk.context}\n" if needs_context else ""
    text, regions = _row(lead, chunk, wording) if chunk.cells else _prose(lead, chunk, question)
    return Presentation(_as_written(question, text), text, regions)


def _prose(lead: str, chunk: Chunk, question: str) -> tuple[str, list[Region]]:
    """An answer lies within one sentence, and not in one about another code or model than was asked about."""
    every = statements(chunk.text)
    in_play = [sentence for sentence in every if not near_miss(question, sentence.of(chunk.text))] or every
    return lead + chunk.text, [Region(sentence, len(lead)) for sentence in in_play]


def _row(lead: str, row: Chunk, wording: Wording) -> tuple[str, list[Region]]:
    """A sentence for each cell, such as "The shelf of Drive belt is C1"."""
    wanted = open_cells(row, wording) or list(row.cells)
    given = [cell for cell in row.cells if cell not in wanted] or [row.cells[0]]
    subject = ", ".join(cell.value.of(row.text) for cell in given)[:_LONGEST_SUBJECT]
    text, regions = lead, []
    for cell in row.cells:
        if cell.header == subject:
            text += f"{subject} means "
        elif cell.header:
            text += (
                f"The {cell.header.lower()} is "
                if cell in given
                else f"The {cell.header.lower()} of {subject} is "
            )
        regions += [Region(cell.value, len(text) - cell.value.start)] if cell in wanted else []
        text += f"{cell.value.of(row.text)}. "
    return text.rstrip(), regions


def _as_written(question: str, text: str) -> str:
    """A question typed in lower case borrows the text's capitals."""
    if question.islower():
        words = sorted(re.findall(r"\w+", text))  # lower case sorts last, and so wins where both occur
        forms = {word.lower(): word for word in words if word.lower() not in STOP_WORDS}
        question = re.sub(r"\w+", lambda word: forms.get(word[0], word[0]), question)
    return question[0].upper() + question[1:].rstrip("?. ") + "?"
