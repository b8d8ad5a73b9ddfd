"""The words that keyword search indexes and looks for, and their stems."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

from Stemmer import Stemmer

from askance._text.identifiers import identifiers, identifiers_and_parts

Result = TypeVar("Result")

_TEXTS, _LONGEST = 1024, 2000  # characters; a whole document is not worth holding on to

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be been before being but by can could did do does
    for from had has have he her his how i if in into is it its many may me might much must my of on or our
    s shall she should so some such than that the their them then there these they this those to was we were
    what when where which while who whom whose why will with would you your""".split()  # noqa: SIM905
)

_ROOT = 5  # letters
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")  # Japanese, Chinese, Korean
_SCRIPTED = re.compile(r"[₀-₉]+|\b[A-Za-z]{1,2}[²³](?!\w)|(?P<raised>[⁰¹²³⁴-⁹]+)")


def remembered(work: Callable[[str], Result]) -> Callable[[str], Result]:
    """Many stages take the same passages apart. The result must not be mutable."""
    cached = lru_cache(_TEXTS)(work)
    return wraps(work)(lambda text: cached(text) if len(text) <= _LONGEST else work(text))


def words(text: str) -> list[str]:
    if text.isascii():  # the same, but quicker
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(_SCRIPTED.sub(_as_typed, text).lower())


def _as_typed(scripted: re.Match[str]) -> str:
    """CO₂ and m² are typed as CO2 and m2. An exponent or a note's mark is a word of its own."""
    plain = unicodedata.normalize("NFKC", scripted[0])
    return f" {plain} " if scripted["raised"] else plain


@lru_cache(maxsize=2**15)
def stem(word: str) -> str:
    """By Snowball. Threads must not share a stemmer."""
    return word if word in STOP_WORDS else str(Stemmer("english", 0).stemWord(word))


@remembered
def stems(text: str) -> frozenset[str]:
    """Of the content words only."""
    return frozenset(map(stem, set(words(text)) - STOP_WORDS))


@remembered
def roots(text: str) -> frozenset[str]:
    """Cruder than stems, so that `director` meets `directed`, and `weighs` `weight`."""
    return frozenset(stem(word)[:_ROOT] if word.isalpha() else word for word in set(words(text)) - STOP_WORDS)


def extra_index_terms(text: str) -> list[str]:
    """What SQLite's tokenizer would not find by itself."""
    scripted = [] if text.isascii() else [word for word in _WORD.findall(text) if _SCRIPTED.search(word)]
    keys = [identifier.key for identifier in identifiers_and_parts(text)]
    return keys + words(" ".join(scripted)) + _bigrams(text)


def query_terms(question: str) -> list[str]:
    """Stop words only slow a search down, unless they are all that there is."""
    question = unicodedata.normalize("NFC", question)  # a combining accent would split its word
    plain = words(question)
    content = [word for word in plain if word not in STOP_WORDS] or plain
    keys = [identifier.key for identifier in identifiers(question)]
    return list(dict.fromkeys(content + keys + _bigrams(question)))


def _bigrams(text: str) -> list[str]:
    runs = [] if text.isascii() else _UNSPACED.findall(unicodedata.normalize("NFKC", text))
    return [run[at : at + 2] for run in runs for at in range(max(1, len(run) - 1))]
