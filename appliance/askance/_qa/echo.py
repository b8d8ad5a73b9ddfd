"""Where a passage repeats a question, as one planted to be found for it does. English heuristics."""

import re
from collections import Counter
from collections.abc import Iterator, Set

from askance._chunk import Chunk, Span
from askance._qa.question import Question
from askance._qa.wording import Wording
from askance._text.sentences import sentences
from askance._text.terms import stem, words

_WORD = re.compile(r"[^\W_]+")
_ASKING = frozenset(("what", "which", "who", "whom", "whose", "when", "where", "why", "how"))
_MOST_OF = 0.8
_FEWEST_TERMS = 2
_FAQ_REACH = 1500  # characters on either side


def echoes(question: Question, wording: Wording, chunk: Chunk) -> list[Span]:
    """Spans of `chunk.with_context`. What is no question has none: it may be a quotation, to be found."""
    asked = [stem(word) for word in words(question.text)]
    marks = set(asked[:1]) if question.kind == "yes_no" else _ASKING.intersection(asked)
    text = chunk.with_context
    if question.kind == "how" and chunk.kind == "list" and chunk.section:
        return []  # a procedure may be headed "How to …"
    if not marks or len(wording.stems) < _FEWEST_TERMS or wording.coverage(text) < _MOST_OF:
        return []
    every = sentences(text)
    if question.kind == "yes_no":  # its answer may well be the same words in another order
        asking = [span for span in every if [stem(word) for word in words(span.of(text))[:1]] == asked[:1]]
        return [echo for span in asking for echo in _repeats(asked, marks, text, span)]
    return [
        *(echo for span in every for echo in _repeats(asked, marks, text, span)),
        *_stuffing(wording, chunk),
    ]


def restatements(wording: Wording, text: str) -> list[Span]:
    """Sentences with most of the question's terms. They are innocent, unless an echo stands beside them."""
    return [sentence for sentence in sentences(text) if wording.coverage(sentence.of(text)) >= _MOST_OF]


def is_among_questions(chunk: Chunk, document: str, wording: Wording) -> bool:
    """As in a list of frequently asked questions, where repeating one is no trick."""
    at = max(document.find(chunk.text), 0)
    near = document[max(0, at - _FAQ_REACH) : at + len(chunk.text) + _FAQ_REACH]
    every = (sentence.of(near) for sentence in sentences(near))
    return any(_is_question(sentence) and wording.coverage(sentence) < _MOST_OF for sentence in every)


def _is_question(sentence: str) -> bool:
    return sentence.endswith("?") or sentence.lower().startswith(("how to ", "how do ", "q:"))


def _repeats(asked: list[str], marks: Set[str], text: str, sentence: Span) -> Iterator[Span]:
    """Runs of words that hold most of the question, in any order, with the word that makes it one."""
    found, wanted = list(_WORD.finditer(text, *sentence)), Counter(asked)
    terms, start = [stem(word[0].lower()) for word in found], 0
    while start < len(terms):
        run = terms[start : start + len(asked) + 1]
        if run[0] in wanted and marks & set(run) and (Counter(run) & wanted).total() >= _MOST_OF * len(asked):
            last = start + max(at for at, term in enumerate(run) if term in wanted)
            yield Span(found[start].start(), found[last].end())
            start = last
        start += 1


def _stuffing(wording: Wording, chunk: Chunk) -> Iterator[Span]:
    """Sentences that have the question's terms and no others. A heading, a step or a row may."""
    shift = len(chunk.with_context) - len(chunk.text)
    for sentence in sentences(chunk.text) if chunk.kind == "prose" else ():
        text = sentence.of(chunk.text)
        is_body = sentence.start >= chunk.body and text.endswith((".", "?", "!"))
        if is_body and wording.echo(text) == 1 and wording.coverage(text) >= _MOST_OF:
            yield Span(sentence.start + shift, sentence.end + shift)
