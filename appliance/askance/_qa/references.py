"""Follows "see Section 20.3" to its text, and says so when that is not in the library."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from askance._chunk import Span, StoredChunk
from askance._qa import outcomes
from askance._qa.extract import Attempt, extract
from askance._qa.rerank import scored
from askance._qa.sections import Sections
from askance._qa.state import State
from askance._text.name_keys import name_key
from askance._text.near_miss import near_miss
from askance._text.references import Reference, references
from askance._text.terms import stems
from askance._values import Abstention, Answer, Outcome

_MOST_REFERENCES, _MOST_DOCUMENTS, _MOST_PLACES, _MOST_READ = 3, 6, 50, 4
_LEADING_WORDS = 20  # characters, such as "given in"
_FITS = 0.3  # a confidence


def follow_references(first: Attempt, attempts: Iterator[Attempt]) -> Iterator[Attempt]:
    """An answer that only points elsewhere is given with what it points to. Any other is tried first."""
    only_points = _only_points(first)
    if only_points and (hop := _hop(first)) and max(hop.pack_verdict.confidences) >= _FITS:
        here, there = first.drafts[-1], hop.drafts[-1]
        both = replace(
            there,
            text=f"{here.text}\n{there.text}",
            citations=(*here.citations, *there.citations),
            others=(*here.chunks, *there.others),
        )
        yield replace(first, drafts=[both], options=first.options[-1:])
    yield from attempts
    if not only_points and (hop := _hop(first)):
        yield hop


def _only_points(attempt: Attempt) -> bool:
    """As in "for the period given in Section 4", where the reader marks the reference or what leads to it."""
    text, guess = attempt.evidence.text, attempt.drafts[0].guess
    start = text.find(guess)
    return start >= 0 and any(
        each.span.overlaps(Span(start, start + len(guess) + _LEADING_WORDS)) for each in references(text)
    )


def _hop(first: Attempt) -> Attempt | None:
    state, referrer = first.state, first.evidence.candidate
    targets = [
        chunk
        for reference in references(first.evidence.text)[:_MOST_REFERENCES]
        for chunk in _target(state, reference, referrer.chunk.document)
        if chunk.id != referrer.chunk.id and (not state.scope or chunk.document in state.scope)
    ]
    if not targets:
        return None
    targets = sorted(targets, key=lambda chunk: -state.wording.share(stems(chunk.text)))[:_MOST_READ]
    state.trace.opened(targets, "ranked")
    state.trace.report("hop", f"passages that the best text refers to: {len(targets)}")
    # A section need not repeat what it is about, so the selector reads it under the text that led to it.
    led_in = [replace(each, context=f"{each.context}\n{first.evidence.text}") for each in targets]
    selected = scored(state, [replace(referrer, chunk=chunk) for chunk in led_in])
    hops = [
        replace(each, chunk=chunk, near_miss=near_miss(state.question.text, chunk.with_context))
        for chunk, each in zip(targets, selected, strict=True)
    ]
    return extract(replace(state, candidates=sorted(hops, key=lambda each: -each.score)))


def note_missing(state: State, outcome: Outcome) -> Outcome:
    """For what an answer or an excerpt refers to."""
    if isinstance(outcome, Answer) and outcome.citations:
        text, document = outcome.answer, outcome.citations[0].document
    elif isinstance(outcome, Abstention) and outcome.excerpt:
        text, document = outcome.excerpt.text, outcome.excerpt.document
    else:
        return outcome
    for reference in references(text)[:_MOST_REFERENCES]:
        if not _target(state, reference, document) and not _may_be_there(state, reference, document):
            lead = "It refers to" if reference.number else "That is in"
            return outcomes.noted(outcome, f"{lead} {reference.span.of(text)}, which is not in this library.")
    return outcome


def _target(state: State, reference: Reference, own: str) -> list[StoredChunk]:
    """A bare number is of its own document, or else of another file of the same manual, in its folder."""
    documents = state.store.documents
    named = _named(state, reference.document) if reference.document else []
    if not reference.number:
        return [chunk for document in named[:1] for chunk in documents.chunks_of(document)]
    found = state.store.keywords.search([reference.number.partition("(")[0]], _MOST_PLACES, named)
    beside = [
        chunk.document
        for chunk in documents.chunks(list(found))
        if PurePath(chunk.document).parent == PurePath(own).parent
        and any(line.startswith(reference.number) for line in (chunk.title, chunk.section or ""))
    ]
    among = named if reference.document else [own, *beside * ("." in reference.number)]
    for document in list(dict.fromkeys(among))[:_MOST_DOCUMENTS]:
        chunks = documents.chunks_of(document)
        if units := Sections(chunks).numbered(reference.number):
            return list(dict.fromkeys(unit.chunk for unit in units))
        if chunks and chunks[0].title.startswith((f"{reference.number}. ", f"{reference.number} ")):
            return chunks
    return []


def _named(state: State, name: str) -> list[str]:
    wanted = f" {name_key(name)} "
    return [
        each.id
        for each in state.store.documents.all()
        if any(wanted in f" {name_key(called)} " for called in (each.title, PurePath(each.id).stem))
    ]


def _may_be_there(state: State, reference: Reference, own: str) -> bool:
    """A document may be a chapter of another, and a number may stand where no reader saw a heading."""
    documents = state.store.documents
    if reference.document:
        holding = documents.chunks(state.store.keywords.with_phrase(reference.document, _MOST_PLACES))
        in_heading = any(name_key(reference.document) in name_key(chunk.context) for chunk in holding)
        return in_heading or bool(_named(state, reference.document))
    text, number = documents.text(own), reference.number.partition("(")[0]
    cited = sum(each.number.partition("(")[0] == number for each in references(text))
    return len(re.findall(rf"(?<![\w.]){re.escape(number)}(?!\.?\w)", text)) > cited
