"""Distrusts a passage whose likeness to the question rests on repeating it.

Two tests, after RAGMask and RAGPart, are run on the few passages that English heuristics find to repeat it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import combinations

import numpy as np

from askance._chunk import Chunk, Span
from askance._models.embed import Embedder
from askance._qa.candidate import Candidate
from askance._qa.question import Question, Wording
from askance._qa.settings import SETTINGS
from askance._qa.state import State
from askance._qa.trace import SHOWN, place
from askance._runtime.session import Floats
from askance._text.sentences import sentences
from askance._text.terms import stem, words

_FRAGMENTS, _FRAGMENTS_COMBINED = 5, 2
_RIVAL = 3  # a combination votes for its passage if it would rank this high
_WORD = re.compile(r"[^\W_]+")
_ASKING = frozenset(("what", "which", "who", "whom", "whose", "when", "where", "why", "how"))
_MOST_OF = 0.8
_FEWEST_TERMS = 2
_FAQ_REACH = 1500  # characters on either side


def screen(state: State) -> State:
    """Marks suspects, until it has seen as many innocent passages as could ever be reranked."""
    candidates, suspects = list(state.candidates), list[str]()
    for at, candidate in enumerate(candidates):
        if at - len(suspects) == SETTINGS.depth:
            break
        if suspicion := _suspicion(candidate, state):
            candidates[at] = replace(candidate, suspicion=suspicion)
            suspects.append(f"{place(candidate.chunk)}: {suspicion}")
    if suspects:
        state.trace.report("screen", f"suspected of being planted: {len(suspects)}", suspects[:SHOWN])
    return replace(state, candidates=candidates)


def _suspicion(candidate: Candidate, state: State) -> str | None:
    chunk, wording, embedder = candidate.chunk, state.wording, state.pack.embedder
    repeats = echoes(state.question, wording, chunk)
    if not repeats or _is_among_questions(chunk, state.store.documents.text(chunk.document), wording):
        return None
    text, asked = chunk.with_context, embedder.question(state.question.text)
    # Sentences with most of the question's terms are innocent, unless an echo stands beside them.
    restatements = [each for each in sentences(text) if wording.coverage(each.of(text)) >= _MOST_OF]
    whole, masked = (
        float(v @ asked) for v in embedder.passages([text, _without(text, repeats + restatements)])
    )
    if whole - masked > SETTINGS.largest_fall:
        return f"without its echo of the question, its likeness falls from {whole:.2f} to {masked:.2f}"
    rivals = sorted((c.cosine or 0 for c in state.candidates if c is not candidate), reverse=True)
    votes = _votes(text, asked, min(rivals[:_RIVAL], default=0), embedder)
    if sum(votes) < len(votes) / 2:
        return f"it repeats the question, and only {sum(votes)} of {len(votes)} samples of it rank high"
    return None


def _votes(text: str, asked: Floats, needed: float, embedder: Embedder) -> list[bool]:
    parts = np.array_split(text.split(), _FRAGMENTS)
    fragments = embedder.passages([" ".join(part) for part in parts if len(part)])
    sums = [np.sum(some, axis=0) for some in combinations(fragments, _FRAGMENTS_COMBINED)]
    return [bool(vector @ asked >= needed * np.linalg.norm(vector)) for vector in sums]


def _without(text: str, spans: Sequence[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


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


def _is_among_questions(chunk: Chunk, document: str, wording: Wording) -> bool:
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
