"""Corrects a slip of one letter, against the library's own words."""

import re
from collections import Counter
from string import ascii_lowercase

from askance._qa.stages import Stages
from askance._text.terms import STOP_WORDS, words

# A plain word, or several joined by underscores: no part of a code, a number, a path or a quotation, and no
# name within a sentence.
_PLAIN_WORDS = re.compile(r"""(?:^[A-Za-z]|(?<=\s)[a-z])[a-z_]+(?=[?!.,;:]*(?:\s|$))""")
_WORD = re.compile(r"(?<![A-Za-z])[A-Za-z]{4,24}(?![A-Za-z])")
_QUOTED = re.compile(r"""["`“][^"`”]*["`”]""")
_MOST_CORRECTED, _PASSAGES = 6, 20


def corrected(question: str, stages: Stages) -> str:
    """Only a word that neither the library nor the models' vocabulary has is taken for a slip."""
    quotes, keywords = [quote.span() for quote in _QUOTED.finditer(question)], stages.store.keywords
    slips = [
        found
        for plain in _PLAIN_WORDS.finditer(question)
        for found in _WORD.finditer(question, *plain.span())
        if not any(start < found.start() < end for start, end in quotes)
        and not (
            stages.pack.embedder.knows(word := found[0].lower())
            or word in STOP_WORDS
            or keywords.frequency(word)
        )
    ]
    for slip in reversed(slips[:_MOST_CORRECTED]):
        if meant := _meant(slip[0].lower(), stages):
            question = (
                question[: slip.start()]
                + (meant if slip[0].islower() else meant.title())
                + question[slip.end() :]
            )
    return question


def _meant(word: str, stages: Stages) -> str | None:
    """The commonest word of the library that is one slip away. Guarded text gives none."""
    near, store = _one_slip_from(word), stages.store
    chunks = store.documents.chunks(list(store.keywords.search(sorted(near), _PASSAGES, stages.within)))
    texts = (chunk.with_context for chunk in chunks if not stages.is_guarded(chunk))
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
