"""Whether a text states a claim, and what two texts have in common. Heuristics over words, not meaning."""

import re
from itertools import groupby

from askance._text.countries import countries_in, is_nationality
from askance._text.terms import stem, stems
from askance._text.word_classes import FUNCTION_WORDS

_FILLERS = "type types kind kinds sort sorts form forms known considered located situated based"
_EMPTY = FUNCTION_WORDS.union(_FILLERS.split())
_WORD = re.compile(r"[^\W_]+|[,;:.()]")
_NEGATION = re.compile(r"\b(?:not(?! only)|no|never|cannot|neither|nor|non)\b|n['’]t\b", re.IGNORECASE)
_HEDGE = re.compile(r"\b(?:only|if|unless|except|unlike|whether|instead|than|optional)\b", re.IGNORECASE)
_TURN = re.compile(r"\b(?:that|which|who|whose|by|about|with|without)\b(?! \d)")
_CLAUSE_BREAK = re.compile(r"[,;:.]\s|\b(?:but|because|so|although|while)\b")
_SAME_ROOT = 5  # letters, so that "director" meets "directed"


def terms_of(text: str) -> frozenset[str]:
    """The stems that carry its meaning, with one for a country however it is named."""
    countries = countries_in(text)
    named = stems(" ".join(countries))
    plain = (word for word in _WORD.findall(text) if word.isalnum() and not countries_in(word))
    terms = {stem(word.lower()) for word in plain if word.lower() not in _EMPTY}
    return frozenset(terms - named).union(countries)


def is_stated(terms: frozenset[str], text: str) -> bool:
    return bool(terms) and terms <= terms_of(text)


def echoed(terms: frozenset[str], text: str) -> frozenset[str]:
    """Those of the terms that the text has something like, which is good only for a guess."""
    roots = {_root(term) for term in terms_of(text)}
    return frozenset(term for term in terms if _root(term) in roots)


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(text))


def stance_on(claim: str, sentence: str) -> bool | None:
    """Whether the sentence plainly affirms or plainly denies the claim. None for anything less."""
    terms = terms_of(claim)
    # What follows "that" or "by" is said of something else: "a moth that feeds on orchids" is no orchid.
    turns = (turn.start() for turn in _TURN.finditer(sentence) if not re.search(rf"\b{turn[0]}\b", claim))
    main = sentence[: next(turns, None)]
    if is_negative(claim) or _HEDGE.search(sentence) or not is_stated(terms, main):
        return None
    if not (negation := _NEGATION.search(sentence)):
        return True
    denied = terms_of(_CLAUSE_BREAK.split(sentence[negation.end() :])[0])
    return False if denied and denied <= terms else None


def items_of(text: str) -> list[str]:
    """Of a list such as "an American poet, critic and editor", without the "an American"."""
    items = [item.split() for item in re.split(r",? (?:and|&) |[,;] ", text)]
    for item in items:
        while item[1:] and (item[0] in ("a", "an", "the") or (is_nationality(item[0]) and item[1].islower())):
            del item[0]
    return [" ".join(item) for item in items if item]


def common_phrase(text: str, other: str, given: frozenset[str]) -> str | None:
    """The longest run of the text's words that the other has too, and that is not `given` already."""
    shared = terms_of(other) - given
    runs = groupby(_WORD.findall(text), lambda word: not word.isdigit() and bool(terms_of(word) & shared))
    phrases = [" ".join(run) for is_shared, run in runs if is_shared]
    phrases = [items_of(phrase)[0] for phrase in phrases if phrase != "born"]
    return max(phrases, key=lambda phrase: (not is_nationality(phrase), len(phrase.split())), default=None)


def _root(term: str) -> str:
    return term[:_SAME_ROOT] if term.isalpha() and term.islower() else term
