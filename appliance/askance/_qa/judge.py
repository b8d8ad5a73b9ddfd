"""The judge reads a whole answer under its headings, and the verifier looks for a near miss in it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from askance._chunk import Chunk
from askance._qa.question import Question
from askance._qa.read import Reading
from askance._qa.select import Evidence
from askance._qa.state import State
from askance._text.sentences import NEGATION, sentences, sentences_around

_LONGEST_EVIDENCE, _LONGEST_SUBJECT, _LONGEST_HEADINGS, _LONGEST_QUESTION = 480, 100, 120, 320  # characters
_ASKS_FOR_A_PROPERTY = re.compile(r"what(?:['’]s| is| was) the [a-z -]+ of\b.*", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|These)\b")


def judge(state: State, answers: Sequence[Evidence]) -> list[float]:
    """For each, the logit that it answers the question."""
    state.trace.opened((unit.chunk for answer in answers for unit in answer.units), "read")
    asked, texts = as_asked(state.question), list(map(as_read, answers))
    seen = state.once(("judge", asked), dict[str, float])
    unseen = [text for text in dict.fromkeys(texts) if text not in seen]
    seen.update(zip(unseen, state.pack.judge.scores(asked, unseen), strict=True))
    return [seen[text] for text in texts]


def verify(state: State, reading: Reading | None) -> float:
    """The verifier compares two statements, so it is asked only about the sentence that holds a value."""
    question = state.question
    if not (reading and question.asks_for_a_value) or reading.candidate.chunk.kind == "row":
        return 0
    text = reading.candidate.chunk.text
    sentence = sentences_around(text, reading.span).of(text)[:_LONGEST_EVIDENCE]
    # It takes "X has a weight of 3 kg" for a swap of "the weight of X", but a figure has no role to swap.
    is_a_property = _ASKS_FOR_A_PROPERTY.fullmatch(question.text) and any(map(str.isdigit, reading.text))
    if is_a_property and not NEGATION.search(f"{question.text} {sentence}"):
        return 0
    return state.pack.verifier.score(question.text, sentence)


def as_asked(question: Question) -> str:
    """A long question opens and closes with its point."""
    text, half = question.with_last_turn, _LONGEST_QUESTION // 2
    return text if len(text) <= _LONGEST_QUESTION else f"{text[:half]} … {text[-half:]}"


def as_read(answer: Evidence) -> str:
    return as_evidence(answer.candidate.chunk, answer.text)


def as_evidence(chunk: Chunk, quote: str) -> str:
    """What the judge sees, in training as in use: the headings, what the quote refers to, and the quote."""
    before = chunk.text[: max(chunk.text.find(quote[:_LONGEST_SUBJECT].partition("\n")[0]), 0)]
    earlier = [sentence.of(before) for sentence in sentences(before) if sentence.end > chunk.body]
    subject = ""
    if earlier and earlier[-1].endswith("?"):
        subject = earlier[-1]
    elif _PRONOUN.match(quote):
        subject = next((sentence for sentence in reversed(earlier) if not _PRONOUN.match(sentence)), "")
    subject = subject or _definition(chunk, quote)
    lines = (*chunk.context.split("\n"), chunk.text[: chunk.body])
    headings = " > ".join(line for line in lines if line and line not in quote)
    if len(headings) > _LONGEST_HEADINGS:
        headings = f"{headings[: _LONGEST_HEADINGS // 3]} … {headings[-2 * _LONGEST_HEADINGS // 3 :]}"
    above = (headings and f"{headings}:", subject and f"[{subject[:_LONGEST_SUBJECT]}]")
    return "\n".join(filter(None, (*above, quote[:_LONGEST_EVIDENCE])))


def _definition(chunk: Chunk, quote: str) -> str:
    """What a quoted term is, without which "The default is 5" may be about anything."""
    for term, below in pairwise(chunk.nodes):
        if term.kind == "term" and below.kind == "prose" and term.span.of(chunk.text) in quote:
            text = below.span.of(chunk.text)
            opening = sentences(text)[0].of(text)
            return "" if opening in quote else opening
    return ""
