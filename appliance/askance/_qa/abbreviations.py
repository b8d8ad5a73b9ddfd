"""A question in the documents' own words, by a glossary and by the abbreviations that they define."""

import re
from collections.abc import Iterator, Mapping

from askance._kg.extract.definitions import acronyms_in
from askance._qa.stages import Stages
from askance._text.terms import query_terms, words

_PASSAGES = 30
_MOST_TERMS = 6  # of a question that are looked up


def glossed(question: str, glossary: Mapping[str, str]) -> str:
    """Each term of the glossary is followed by what it stands for, once."""
    for term, meaning in sorted(glossary.items(), key=lambda pair: -len(pair[0])):
        found = re.search(rf"(?<![\w(-]){re.escape(term)}(?![\w)-])", question, re.IGNORECASE)
        if found and not set(words(meaning)) <= set(words(question)):
            question = f"{question[: found.start()]}{meaning} ({found[0]}){question[found.end() :]}"
    return question


def with_abbreviations(question: str, stages: Stages) -> str:
    """Either half of "Annual General Meeting (AGM)" brings the other. One with two meanings is left alone."""
    meanings: dict[str, dict[str, str]] = {}
    for short, long in _defined(question, stages):
        meanings.setdefault(short, {})[long.lower()] = long
    plain = {short: long for short, longs in meanings.items() for long in longs.values() if len(longs) == 1}
    # A word in small letters is taken for an abbreviation only if it is no ordinary word.
    glossary = {
        short: long
        for short, long in plain.items()
        if short in question or not stages.pack.embedder.knows(short.lower())
    }
    return glossed(question, glossary | {long: short for short, long in plain.items()})


def _defined(question: str, stages: Stages) -> Iterator[tuple[str, str]]:
    keywords, terms = stages.store.keywords, query_terms(question)[: 4 * _MOST_TERMS]
    rarest = sorted(
        (term for term in terms if term.isalpha() and keywords.frequency(term)), key=keywords.frequency
    )
    found = {id_ for term in rarest[:_MOST_TERMS] for id_ in keywords.search([term], _PASSAGES, stages.scope)}
    for chunk in stages.store.documents.chunks(sorted(found)):
        for long, short in acronyms_in(chunk.text) if "(" in chunk.text else ():
            if not stages.is_guarded(chunk):
                yield short.of(chunk.text), long.of(chunk.text)
