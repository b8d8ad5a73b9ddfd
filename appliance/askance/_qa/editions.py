"""Answers come from the edition in force, unless the question or its scope names another."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from askance._qa import outcomes
from askance._qa.state import Answerer, State
from askance._store.editions import Pair
from askance._store.library import Store
from askance._text.editions import KINDS, REVISION, Revision
from askance._text.sentences import NEGATION, sentences
from askance._text.terms import stems, words
from askance._values import Answer, Citation, Clarification, Outcome

_SORT = rf"(?:edition|version|revision|issue|{KINDS})"
_LEAD = r"(?i:,? ?\b(?:in|under|of|from|for|according to|per) )?(?i:the )?"
_BY_REVISION = re.compile(rf"{_LEAD}(?:{REVISION.pattern}),?")
_BY_YEAR = re.compile(
    rf"{_LEAD}(?i:\b(?P<year>(?:19|20)\d\d) {_SORT}\b|\b{_SORT} (?:of |from )?(?P<after>(?:19|20)\d\d)\b),?"
)
_BY_YEAR_OF_TITLE = re.compile(rf"(?i:\b(?P<year>(?:19|20)\d\d) (?=(?:\w+ ){{1,3}}{_SORT}\b))")
_IN_THE_PAST = re.compile(r"(?i),? ?\bin (?P<year>(?:19|20)\d\d)\b,?")
_PAST_TENSE = re.compile(r"(?i)^(?:in \d+,? )?(?:\w+ ){0,3}(?:was|were|did)\b")
_BY_AGE = re.compile(rf"{_LEAD}(?i:\b(?:old|older|previous|earlier|superseded) {_SORT}\b),?")
_SAME_POINT = 0.4  # of a sentence's words
_MOST_EDITIONS = 3
_IN_DOUBT = "These editions differ, and nothing says which is in force. Settle that with `askance supersede`."
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


def in_force(state: State) -> State:
    """With the other editions hidden, and the question without the words that name one."""
    editions = _Editions.of(state.asked, state.within, state.store)
    return replace(state.rephrased(editions.question), hidden=editions.hidden)


def across_editions(state: State, answer: Answerer) -> Outcome:
    """Where nothing says which edition is in force and they differ, each gives its answer."""
    editions, asked = _Editions.of(state.asked, state.within, state.store), state.asked
    if editions.question == asked or (state.intent and state.intent.choices):
        return _answered(replace(state, hidden=editions.hidden), editions, answer)
    return replace(_answered(in_force(state), editions, answer), question=asked)


def _answered(state: State, editions: "_Editions", answer: Answerer) -> Outcome:
    if isinstance(outcome := answer(state), Clarification):
        return outcome
    citations = outcome.citations if isinstance(outcome, Answer) else ()
    first = next((each.document for each in citations or outcome.passages), "")
    others = [
        other
        for other in editions.in_doubt_with(first)
        if not isinstance(outcome, Answer) or any(editions.differs(each, other) for each in citations)
    ][:_MOST_EDITIONS]
    results = [
        outcome,
        *(answer(replace(state, within=[each], hidden=frozenset(), may_ask=False)) for each in others),
    ]
    if others and any(isinstance(each, Answer) for each in results):
        labelled = list(zip(_names_of([first, *others]), results, strict=True))
        return outcomes.noted(outcomes.answers(state, labelled), _IN_DOUBT)
    if isinstance(outcome, Answer):
        note = editions.note_on(citations)
    else:
        note = editions.doubt_about(closest.document, closest.text) if (closest := outcome.excerpt) else None
    return outcomes.noted(outcome, note) if note else outcome


@dataclass(frozen=True)
class _Editions:
    """The editions among the documents that a question may use, and those of them that it does not."""

    store: Store
    pairs: Sequence[Pair]
    hidden: frozenset[str]
    question: str  # without the words that name an edition

    @classmethod
    def of(cls, question: str, within: Sequence[str], store: Store) -> "_Editions":
        scope = set(within)
        pairs = [pair for pair in store.editions.pairs() if not scope or scope >= {pair.older, pair.newer}]
        older = frozenset(pair.older for pair in pairs)
        if not pairs:
            return cls(store, pairs, older, question)
        named, rest = _named(question, pairs, store)
        passed_over = {other for each in named for other in _others(each, pairs)} - named
        return cls(store, pairs, (older | passed_over) - named, rest)

    def in_doubt_with(self, document: str) -> list[str]:
        """The hidden editions of which nothing says that this one replaces them."""
        replaced = {pair.older for pair in self.pairs if pair.is_ordered}
        return [p.older for p in self.pairs if p.newer == document and p.older in self.hidden - replaced]

    def note_on(self, citations: Sequence[Citation]) -> str | None:
        """What a reader should know of the editions of the quoted documents."""
        for citation in citations:
            if doubt := self.doubt_about(citation.document, citation.quote):
                return doubt
        differing = (
            pair.older
            for citation in citations
            for pair in self.pairs
            if pair.is_ordered and pair.newer == citation.document and self.differs(citation, pair.older)
        )
        names = ", ".join(dict.fromkeys(PurePath(each).name for each in differing))
        return f"An older edition says otherwise: {names}." if names else None

    def doubt_about(self, document: str, quote: str) -> str | None:
        """Why a quote may not be in force."""
        if any(pair.is_ordered and pair.older == document for pair in self.store.editions.pairs()):
            return "This is from an edition that a newer one replaces."
        if self.store.editions.is_withdrawn(document):
            return "This document says that it is no longer in force."
        for other in self.in_doubt_with(document):
            text = self.store.documents.text(other)
            if any(line.strip() not in text for line in quote.splitlines()):
                _, name = _names_of([document, other])
                return f"Another edition, {name}, lacks this, and may be the one in force."
        return None

    def differs(self, citation: Citation, other: str) -> bool:
        """A heuristic: the other's likest sentence has another figure, or a negation more or less."""
        text = self.store.documents.text(other)
        for said in (span.of(citation.quote) for span in sentences(citation.quote)):
            if said not in text and (wanted := stems(said)):
                near = self.store.keywords.search(words(f"{citation.section or ''} {said}"), 3, [other])
                chunks = self.store.documents.chunks(list(near))
                theirs = [span.of(chunk.text) for chunk in chunks for span in sentences(chunk.text)]
                likest = max(theirs, key=lambda each: len(wanted & stems(each)), default="")
                if len(wanted & stems(likest)) >= _SAME_POINT * len(wanted) and _gist(likest) != _gist(said):
                    return True
        return False


def _names_of(documents: Sequence[str]) -> list[str]:
    """As much of the end of each path as tells them apart."""
    paths = [PurePath(each).parts for each in documents]
    depth = next(n for n in range(1, 1 + max(map(len, paths))) if len({p[-n:] for p in paths}) == len(paths))
    return [str(PurePath(*path[-depth:])) for path in paths]


def _gist(sentence: str) -> tuple[set[str], bool]:
    return set(_FIGURE.findall(sentence)), bool(NEGATION.search(sentence))


def _others(document: str, pairs: Iterable[Pair]) -> set[str]:
    return {each for pair in pairs if document in pair[:2] for each in pair[:2]}


def _named(question: str, pairs: Sequence[Pair], store: Store) -> tuple[set[str], str]:
    """The editions that the question names, and the rest of it."""
    ordered = [pair for pair in pairs if pair.is_ordered]
    patterns = [_BY_REVISION, _BY_YEAR, _BY_YEAR_OF_TITLE, _BY_AGE]
    patterns += [_IN_THE_PAST] * bool(_PAST_TENSE.match(question))
    every = {each for pair in pairs for each in pair[:2]}
    for pattern in patterns:
        named, rest = set[str](), " ".join(pattern.sub(" ", question).split()).replace(" ?", "?")
        for said in pattern.finditer(question):
            if pattern is _BY_REVISION:
                named |= {each for each in every if store.editions.of(each).version == Revision.of(said)}
            elif pattern is _BY_AGE:
                named |= {pair.older for pair in ordered} - {
                    pair.older for pair in ordered if any(pair.newer == other.older for other in ordered)
                }
            else:
                year = int(said["year"] or said["after"])
                named |= {each for each in every if store.editions.of(each).year == year}
        if named and stems(rest):
            return named, rest if len(pattern.findall(question)) == 1 else question
    # Where nothing says which is in force, a word of its path may, as the name of an office does.
    asked = set(words(question))
    for older, newer, is_ordered in pairs:
        ours, theirs = set(words(older)), set(words(newer))
        for each, telling in ((older, ours - theirs), (newer, theirs - ours)):
            if not is_ordered and asked & telling:
                return {each}, question
    return set(), question
