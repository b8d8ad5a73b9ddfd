"""The part of a question that describes a thing instead of naming it. A heuristic over English word order."""

from collections.abc import Iterator, Sequence, Set
from itertools import accumulate, takewhile

from askance._chunk import Span
from askance._text import word_classes as classes
from askance._text.phrases import Token, tokens_of
from askance._text.terms import roots

_RELATIVES = ("that", "which", "who", "whom", "whose", "where")
_POSSESSIVES = ("'s", "’s")
_ASKING = ("what", "how")
_MOST_TOKENS = 80
# What a word adds to a description, by whether the evidence has it and whether the sequel has.
_WORTH = {(True, False): 1, (True, True): 0.3, (False, False): -0.15, (False, True): -1}
_BY_GRAMMAR = 0.2  # a word that neither text has, such as the "maker" of "the maker of"
_TIE_BREAK = 0.01


def description_in(question: str, evidence: str, sequel: str = "") -> Span | None:
    """The "the firm that made it" of "Who founded the firm that made it?".

    That is the phrase which `evidence` best accounts for. `sequel` is a text that may account for the rest.
    """
    tokens, held, later = tokens_of(question)[:_MOST_TOKENS], roots(evidence), roots(sequel)
    totals = [0, *accumulate(_worth(tokens, at, held, later) for at in range(len(tokens)))]
    phrases = [
        (totals[end] - totals[start], start, end)
        for start, end in _phrases(tokens)
        if any(token.is_content and roots(token.text) <= held for token in tokens[start:end])
    ]
    worth, start, end = max(phrases, key=lambda each: (each[0], each[1] - each[2]), default=(0, 0, 0))
    if worth < 1:
        return None
    first, last = tokens[start].span.start, tokens[end - 1].span.end
    return Span(first, last + (question.count('"', first, last) % 2 and question.startswith('"', last)))


def is_plainly_a_description(phrase: str) -> bool:
    """It has a relative clause, or says whose maker, supplier or other agent is meant."""
    tokens = tokens_of(phrase)
    is_owned = any(token.text in _POSSESSIVES for token in tokens) and _is_agent(tokens[-1])
    return is_owned or any(_is_relative(tokens, at) or _is_agent_of(tokens, at) for at in range(len(tokens)))


def _worth(tokens: Sequence[Token], at: int, held: Set[str], later: Set[str]) -> float:
    token = tokens[at]
    if _is_relative(tokens, at):
        return 1
    if not token.is_content:
        return _TIE_BREAK * (token.word in classes.ARTICLES or token.text == ")")
    own = roots(token.text)
    place = own <= held, own <= later and not (token.is_name and own <= held)
    if _is_relative(tokens, at + 1):
        return max(_WORTH[place], 0)
    follows_name = at > 0 and (tokens[at - 1].is_name or tokens[at - 1].text in _POSSESSIVES)
    is_verb = token.word in classes.VERBS | classes.PAST_FORMS or token.word.endswith("ed")
    belongs = _is_agent_of(tokens, at) or (follows_name and not is_verb) or _ends_a_role(tokens, at)
    return _BY_GRAMMAR if belongs and not any(place) else _WORTH[place]


def _is_relative(tokens: Sequence[Token], at: int) -> bool:
    """After a noun that has an article, so not the "which" of "played which part"."""
    if not 0 < at < len(tokens) or tokens[at].word not in _RELATIVES or tokens[at].is_name:
        return False
    noun = len(list(takewhile(lambda earlier: earlier.is_content, reversed(tokens[:at]))))
    return 0 < noun < at and tokens[at - noun - 1].word in classes.ARTICLES and not tokens[at - 1].is_name


def _is_agent(token: Token) -> bool:
    return (
        token.is_content
        and not token.is_name
        and token.word.endswith(("er", "or"))
        and token.word != "number"
    )


def _ends_a_role(tokens: Sequence[Token], at: int) -> bool:
    """The last word of "the X2's fan maker"."""
    return at > 1 and _is_agent(tokens[at]) and tokens[at - 2].text in _POSSESSIVES


def _is_agent_of(tokens: Sequence[Token], at: int) -> bool:
    return _is_agent(tokens[at]) and any(token.word == "of" for token in tokens[at + 1 : at + 2])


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
    if not token.is_content or before.word in classes.DETERMINERS | classes.WH_WORDS | {
        *_POSSESSIVES,
        "many",
    }:
        return False
    return not before.is_content or (token.is_name and not before.is_name)
