"""Names by their capital letters, and dates: the heuristic for a pack that has no extractor."""

import re
from collections.abc import Iterator

from askance._chunk import Span
from askance._facts import Facts, Mention
from askance._kg.extract.reading import BY_RULE, unnumbered_sentences
from askance._text import word_classes as classes
from askance._text.phrases import YEAR

PARTICLES = frozenset(("of", "the", "de", "del", "der", "di", "da", "du", "la", "le", "van", "von", "&"))

_WORD = re.compile(r"(?:[A-Z]\.|(?:St|Jr|Sr|Dr|Mrs?)\.|[^\W_]+(?:(?:- ?|['’](?!s\b))[^\W_]+)*)|\S")
_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = re.compile(rf"\b(?:\d\d? {_MONTH}(?: \d{{4}})?|{_MONTH} (?:\d\d?, )?\d{{4}}|{_MONTH} \d\d?)\b")
_TIME = re.compile(f"{_DATE.pattern}|{YEAR.pattern}")
_NOT_FIRST = classes.FUNCTION_WORDS | classes.VERBS | classes.PAST_FORMS | classes.CONJUNCTIONS
_LONGEST = 10  # words


def guess_facts(text: str) -> Facts:
    times = [Span(*found.span()) for found in _TIME.finditer(text)]
    rest = _TIME.sub(lambda found: "·" * len(found[0]), text)
    runs = [(run, sentence) for sentence in unnumbered_sentences(text) for run in _runs(rest, sentence)]
    # Any word has a capital at the start of a sentence, so alone it needs a second witness.
    sure = [run for run, sentence in runs if run.start > sentence.start or not run.of(text).istitle()]
    seen = {word for run, _ in runs if run in sure or " " in run.of(text) for word in run.of(text).split()}
    names = [run for run, _ in runs if run.of(text).split()[0] in seen]
    typed = sorted([*((span, "time") for span in times), *((span, "name") for span in names)])
    return Facts(tuple(Mention(span=span, type=type_, confidence=BY_RULE) for span, type_ in typed), ())


def _runs(text: str, sentence: Span) -> Iterator[Span]:
    run: list[re.Match[str]] = []
    for word in (*_WORD.finditer(text, *sentence), None):
        if word and word[0][0].isupper():
            if run or not _is_common(word[0], opens=word.start() == sentence.start):
                run.append(word)
        elif word and run and word[0] in PARTICLES and (word[0] != "the" or run[-1][0] == "of"):
            run.append(word)
        elif run:
            while run[-1][0] in PARTICLES:
                run.pop()
            if len(run) <= _LONGEST and run[-1].end() - run[0].start() > 1:
                yield Span(run[0].start(), run[-1].end())
            run = []


def _is_common(word: str, *, opens: bool) -> bool:
    if opens:
        return word.istitle() and (word.lower() in _NOT_FIRST or word.endswith(("ly", "ing")))
    return word in ("I", "The", "A", "An", "It", "He", "She")
