"""A question in the documents' own words: by their spelling, their abbreviations, and a glossary."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import ascii_lowercase

from askance._formats.blocks import UnreadableError
from askance._formats.decode import decode
from askance._kg.extract.definitions import acronyms_in
from askance._qa.state import State
from askance._text.clean import clean, one_line
from askance._text.terms import STOP_WORDS, query_terms, words
from askance._values import Listener, Notice

# A plain word, or several joined by underscores: no part of a code, a number, a path or a quotation, and no
# name within a sentence.
_PLAIN_WORDS = re.compile(r"""(?:^[A-Za-z]|(?<=\s)[a-z])[a-z_]+(?=[?!.,;:]*(?:\s|$))""")
_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]{4,24}(?![A-Za-z])")
_QUOTED = re.compile(r"""["`“][^"`”]*["`”]""")
_MOST_CORRECTED, _PASSAGES = 6, 20
_DEFINING_PASSAGES = 30
_MOST_TERMS = 6  # of a question that are looked up
GLOSSARY = "glossary.txt"

_ENTRY = re.compile(r"(.{1,80}?)\s*[=:\t]\s*(\S.{0,160})")


def corrected(question: str, state: State) -> str:
    """Without slips of one letter: words that neither the library nor the models' vocabulary has."""
    quotes, keywords = [quote.span() for quote in _QUOTED.finditer(question)], state.store.keywords
    slips = [
        found
        for plain in _PLAIN_WORDS.finditer(question)
        for found in _WORD.finditer(question, *plain.span())
        if not any(start < found.start() < end for start, end in quotes)
        and not (
            state.pack.embedder.knows(word := found[0].lower())
            or word in STOP_WORDS
            or keywords.frequency(word)
        )
    ]
    for slip in reversed(slips[:_MOST_CORRECTED]):
        if meant := _meant(slip[0].lower(), state):
            question = (
                question[: slip.start()]
                + (meant if slip[0].islower() else meant.title())
                + question[slip.end() :]
            )
    return question


def _meant(word: str, state: State) -> str | None:
    """The commonest word of the library that is one slip away. Guarded text gives none."""
    near, store = _one_slip_from(word), state.store
    chunks = store.documents.chunks(list(store.keywords.search(sorted(near), _PASSAGES, state.within)))
    texts = (chunk.with_context for chunk in chunks if not state.is_guarded(chunk))
    counts = Counter(each for text in texts for each in words(text) if each in near)
    return next((each for each, _ in counts.most_common(1)), None)


def _one_slip_from(word: str) -> set[str]:
    """People seldom miss the first letter, and to change it mostly makes another word."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    dropped = {left + right[1:] for left, right in cuts}
    swapped = {left + right[1] + right[0] + right[2:] for left, right in cuts if right[1:]}
    typed = {
        left + letter + right[skip:] for left, right in cuts for letter in ascii_lowercase for skip in (0, 1)
    }
    return (dropped | swapped | typed) - {word}


def glossed(question: str, glossary: Mapping[str, str]) -> str:
    """Each term of the glossary is followed by what it stands for, once."""
    for term, meaning in sorted(glossary.items(), key=lambda pair: -len(pair[0])):
        found = re.search(rf"(?<![\w(-]){re.escape(term)}(?![\w)-])", question, re.IGNORECASE)
        if found and not set(words(meaning)) <= set(words(question)):
            question = f"{question[: found.start()]}{meaning} ({found[0]}){question[found.end() :]}"
    return question


def with_abbreviations(question: str, state: State) -> str:
    """Either half of "Annual General Meeting (AGM)" brings the other. One with two meanings is left alone."""
    meanings: dict[str, dict[str, str]] = {}
    for short, long in _defined(question, state):
        meanings.setdefault(short, {})[long.lower()] = long
    plain = {short: long for short, longs in meanings.items() for long in longs.values() if len(longs) == 1}
    # A word in small letters is taken for an abbreviation only if it is no ordinary word.
    glossary = {
        short: long
        for short, long in plain.items()
        if short in question or not state.pack.embedder.knows(short.lower())
    }
    return glossed(question, glossary | {long: short for short, long in plain.items()})


def _defined(question: str, state: State) -> Iterator[tuple[str, str]]:
    keywords, terms = state.store.keywords, query_terms(question)[: 4 * _MOST_TERMS]
    rarest = sorted(
        (term for term in terms if term.isalpha() and keywords.frequency(term)), key=keywords.frequency
    )
    found = {
        id_
        for term in rarest[:_MOST_TERMS]
        for id_ in keywords.search([term], _DEFINING_PASSAGES, state.scope)
    }
    for chunk in state.store.documents.chunks(sorted(found)):
        for long, short in acronyms_in(chunk.text) if "(" in chunk.text else ():
            if not state.is_guarded(chunk):
                yield short.of(chunk.text), long.of(chunk.text)


def read_glossary(library: Path, listener: Listener) -> dict[str, str]:
    """On each line, what people type and what the documents say. A fault is reported, and stops nothing."""
    try:
        lines = clean(decode((library / GLOSSARY).read_bytes())[0]).split("\n")
    except FileNotFoundError:
        return {}
    except (OSError, UnreadableError):
        listener(
            Notice(
                text=f"The library's {GLOSSARY} cannot be read. Save it as UTF-8, and check its permissions."
            )
        )
        return {}
    entries = {
        at: _ENTRY.fullmatch(text)
        for at, line in enumerate(lines, 1)
        if (text := line.strip()) and text[0] != "#"
    }
    if faulty := next((at for at, entry in entries.items() if not entry), None):
        listener(
            Notice(text=f"Line {faulty} of the library's {GLOSSARY} is passed over. Write `term = meaning`.")
        )
    return {one_line(entry[1]): one_line(entry[2]) for entry in entries.values() if entry}
