"""The judge reads the likeliest part of a passage, and the verifier looks for a near miss in an answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from askance._chunk import Chunk, Span, StoredChunk
from askance._models.select import Selection
from askance._qa.candidate import Candidate
from askance._qa.read import Reading
from askance._qa.select import Evidence
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._qa.units import Unit, units_of, words_in
from askance._text.sentences import NEGATION, sentences_around

_LONGEST_UNIT, _LONGEST_SENTENCE, _LONGEST_HEADINGS = 640, 480, 150  # characters
_ASKS_FOR_A_PROPERTY = re.compile(r"what(?:['’]s| is| was) the [a-z -]+ of\b.*", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|These)\b")

_Passage = tuple[str, tuple[Span, ...]]  # with its units


def judge(state: State, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each with its `judgement`, and with the judge's say in which of its units answer."""
    state.trace.opened((candidate.chunk for candidate in candidates), "read")
    shown = [as_read(candidate.chunk, list(candidate.unit_logits)) for candidate in candidates]
    opinions = _opinions(state, [(text, tuple(spans.values())) for text, spans in shown])
    return [
        _with_opinion(candidate, list(spans), opinion)
        for candidate, (_, spans), opinion in zip(candidates, shown, opinions, strict=True)
    ]


def judge_alone(state: State, answer: Evidence) -> float:
    """A second look, in doubt: the sentences around an answer can mislead the judge, or flatter it."""
    candidate = answer.candidate
    is_in_doubt = SETTINGS.low_judgement < candidate.judgement < SETTINGS.high_judgement
    if not is_in_doubt or _PRONOUN.match(answer.text):  # alone, "It was founded by…" would fit any firm
        return candidate.judgement
    return _opinions(state, [(as_evidence(candidate.chunk, answer.text), ())])[0].answers


def _opinions(state: State, passages: Sequence[_Passage]) -> list[Selection]:
    asked = state.question.with_last_turn
    seen = state.once(("judge", asked), dict[_Passage, Selection])
    unseen = [passage for passage in dict.fromkeys(passages) if passage not in seen]
    seen.update(zip(unseen, state.pack.judge.select(asked, unseen), strict=True))
    return [seen[passage] for passage in passages]


def _with_opinion(candidate: Candidate, shown: Sequence[Unit], opinion: Selection) -> Candidate:
    """A unit that the judge was not shown counts as the least likely of those that it was."""
    selection, logits = candidate.selection, dict(zip(shown, opinion.units, strict=False))
    if selection and logits:
        own = (logits.get(unit, min(opinion.units)) for unit in units_of(candidate.chunk))
        blended = (
            first + SETTINGS.judges_say * (second - first)
            for first, second in zip(selection.units, own, strict=True)
        )
        selection = replace(selection, units=tuple(blended))
    return replace(candidate, selection=selection, judgement=opinion.answers)


def verify(state: State, reading: Reading | None) -> float:
    """The verifier compares two statements, so it is asked only about the sentence that holds a value."""
    question = state.question
    if not (reading and question.asks_for_a_value) or reading.candidate.chunk.kind == "row":
        return 0
    text = reading.candidate.chunk.text
    sentence = sentences_around(text, reading.span).of(text)[:_LONGEST_SENTENCE]
    # It takes "X has a weight of 3 kg" for a swap of "the weight of X", but a figure has no role to swap.
    is_a_property = _ASKS_FOR_A_PROPERTY.fullmatch(question.text) and any(map(str.isdigit, reading.text))
    if is_a_property and not NEGATION.search(f"{question.text} {sentence}"):
        return 0
    return state.pack.verifier.score(question.text, sentence)


def as_read(chunk: StoredChunk, ranked: Sequence[Unit]) -> tuple[str, dict[Unit, Span]]:
    """What the judge sees, in training as in use, and where each unit stands in that.

    It has the headings, and the first of the `ranked` units that fit, each with those that it stands under.
    """
    every, kept = units_of(chunk), set[Unit]()
    last_of = {unit.node.number: unit for unit in every}
    for unit in ranked:
        wider = {*kept, unit}
        while unit.node.parent in last_of:
            wider.add(unit := last_of[unit.node.parent])
        if not kept or words_in(wider) <= SETTINGS.words_judged:
            kept = wider
    text, spans, end = _headings_of(chunk), {}, 0
    for unit in (unit for unit in every if unit in kept):
        between = chunk.text[end : unit.span.start]
        text += "\n… " if between.strip() else between
        spans[unit] = Span(len(text), len(text := text + unit.text[:_LONGEST_UNIT]))
        end = unit.span.end
    return text, spans


def as_evidence(chunk: Chunk, quote: str) -> str:
    """A quote with all the headings above it."""
    own = chunk.text[: chunk.body]
    return f"{_headings_of(chunk)}{'' if own.strip() in quote else own}{quote[:_LONGEST_UNIT]}"


def _headings_of(chunk: Chunk) -> str:
    """As one line. Of a long one, the title and the nearest headings say most."""
    line = " > ".join(filter(None, chunk.context.split("\n")))
    if len(line) > _LONGEST_HEADINGS:
        line = f"{line[: _LONGEST_HEADINGS // 3]} … {line[-2 * _LONGEST_HEADINGS // 3 :]}"
    return line and f"{line}:\n"
