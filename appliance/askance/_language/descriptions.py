"""The part of a question that describes a thing instead of naming it. A heuristic over English word order."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

from askance._chunk import Span
from askance._language import word_classes as classes
from askance._language.phrases import Token, tokens_of
from askance._language.terms import roots

_RELATIVES = ("that", "which", "who", "whom", "whose", "where")
_ASKING = ("what", "how")
_MOST_TOKENS = 80
# What a word adds to a description, by whether the evidence has it and whether the sequel has.
_WORTH = {(True, False): 1, (True, True): 0.3, (False, False): -0.15, (False, True): -1}
_AGENT_WORTH = 0.2  # the "maker" of "the maker of", which the evidence may word otherwise


def description_in(question: str, evidence: str, sequel: str = "") -> Span | None:
    """The "the firm that made it" of "Who founded the firm that made it?".

    That is the phrase which `evidence` best accounts for. `sequel` is a text that may account for the rest.
    """
    tokens, held, later = tokens_of(question)[:_MOST_TOKENS], roots(evidence), roots(sequel)
    totals = [0, *accumulate(_worth(tokens, at, held, later) for at in range(len(tokens)))]
    phrases = [(totals[end] - totals[start], start, end) for start, end in _phrases(tokens)]
    worth, start, end = max(phrases, key=lambda each: (each[0], each[1] - each[2]), default=(0, 0, 0))
    return Span(tokens[start].span.start, tokens[end - 1].span.end) if worth >= 1 else None


def _worth(tokens: Sequence[Token], at: int, held: set[str], later: set[str]) -> float:
    token = tokens[at]
    if not token.is_content:
        return 0.01 * (token.word in classes.ARTICLES or token.text == ")")
    own = roots(token.text)
    place = own <= held, own <= later and not (token.is_name and own <= held)
    is_agent = token.word.endswith(("er", "or")) and any(t.word == "of" for t in tokens[at + 1 : at + 2])
    return _AGENT_WORTH if is_agent and not any(place) else _WORTH[place]


def _phrases(tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """Those that are more than a name, and that leave something to ask."""
    content = sum(token.is_content for token in tokens)
    for start in (at for at in range(len(tokens)) if _opens_phrase(tokens, at)):
        inside, is_plain_name = 0, True
        for at, token in enumerate(tokens[start:], start):
            inside += token.is_content
            if inside == content or token.word in _ASKING or token.text == "?":
                break
            is_plain_name &= not token.is_content or token.is_name or token.text[0].isdigit()
            goes_on = token.is_name and any(t.is_name and t.is_content for t in tokens[at + 1 : at + 2])
            if (token.is_content or token.text == ")") and not is_plain_name and not goes_on:
                yield start, at + 1


def _opens_phrase(tokens: Sequence[Token], at: int) -> bool:
    token = tokens[at]
    if not at:
        return token.is_content or token.word in classes.ARTICLES
    before = tokens[at - 1]
    # A relative clause goes with its noun.
    small = list(takewhile(lambda earlier: not earlier.is_content, reversed(tokens[:at])))
    if len(small) < at and any(earlier.word in _RELATIVES for earlier in small):
        return False
    if token.word in classes.ARTICLES:
        return True
    if not token.is_content or before.word in classes.DETERMINERS | classes.WH_WORDS | {"'s", "’s", "many"}:
        return False
    return not before.is_content or (token.is_name and not before.is_name)
