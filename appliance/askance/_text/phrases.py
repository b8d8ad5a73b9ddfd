"""Noun phrases and names in a question. Heuristics over English word order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from askance._chunk import Span
from askance._text import word_classes as classes
from askance._text.identifiers import identifiers

_TOKEN = re.compile(
    r"(?:[A-Za-z]\.){2,}|[^\W_]+(?:(?:[-_‐‑–/&]|\.(?=\w)|['’](?!s\b))[^\W_]+)*|['’]s\b|[,;:.!?()]"
)
_CONTRACTION = re.compile(r"(?:n['’]t|['’](?:re|ve|ll|d|m))\Z")
_ADJECTIVE_ENDING = re.compile(r"\w{3}(?:[ai]ble|ous|ful|ly)\Z")
_NOT_ADJECTIVES = frozenset(("supply", "assembly", "family", "timetable", "variable", "consumable"))
_POSSESSIVE = ("'s", "’s")
_ASKING = ("what", "which", "whose", "many", "much", "other")
MARK = r"(?:[A-Z]|[IVX]{2,4}|v?\d{1,3}(?:\.\d+)*[a-z]?)"  # the C of "revision C"
YEAR = re.compile(r"(?<![\w.-])(?:1[5-9]|20)\d\d(?![\w-]|\.\d)")


class Token(NamedTuple):
    text: str
    span: Span
    opens_sentence: bool

    @property
    def word(self) -> str:
        """In lower case, and without the `n't` or `'ve` of a contraction."""
        if (whole := self.text.lower()).isalpha():
            return whole
        word = _CONTRACTION.sub("", whole)
        return {"ca": "can", "wo": "will"}.get(word, word) if word != whole else word

    @property
    def is_name(self) -> bool:
        if self.text.isalpha() and self.text.islower():  # most words
            return False
        capitals = sum(map(str.isupper, self.text)) - self.opens_sentence
        return (capitals > 0 and self.word != "i") or bool(identifiers(self.text))

    @property
    def is_content(self) -> bool:
        is_acronym = self.text.isupper() and self.word != "i" and not self.opens_sentence
        return self.text[0].isalnum() and (is_acronym or self.word not in classes.FUNCTION_WORDS)


@dataclass(frozen=True)
class Phrase:
    """`span` takes in the determiner, and `tokens` do not."""

    determiner: str | None
    tokens: tuple[Token, ...]
    span: Span

    @property
    def noun(self) -> str:
        return " ".join(token.text for token in self.tokens)

    @property
    def head(self) -> str:
        return self.tokens[-1].word

    @property
    def is_name(self) -> bool:
        return any(token.is_name for token in self.tokens)

    @property
    def is_aspect(self) -> bool:
        return not self.is_name and (self.head.removesuffix("s") in classes.ASPECTS or self.head.isdigit())


def tokens_of(text: str) -> list[Token]:
    found: list[Token] = []
    for match in _TOKEN.finditer(text):
        found.append(Token(match[0], Span(*match.span()), not found or found[-1].text in ".!?:"))
    return found


def phrases(text: str) -> list[Phrase]:
    tokens = tokens_of(text)
    verbs = set(_verbs(tokens))
    found, start = [], 0
    for at in range(len(tokens) + 1):
        if at < len(tokens) and tokens[at].is_content and at not in verbs:
            continue
        run, before = tokens[start:at], tokens[start - 1] if start else None
        while run and _is_adjective(run[-1]):
            run.pop()
        if run and not (before and before.word == "how"):
            opener = before if before and before.word in classes.DETERMINERS else None
            is_led = before and (opener or before.word in _ASKING or _is_owned(tokens, start))
            determiner = before.word if before and is_led else None
            found.append(
                Phrase(determiner, tuple(run), Span((opener or run[0]).span.start, run[-1].span.end))
            )
        start = at + 1
    return found


def name_in(phrase: Phrase) -> Span | None:
    """The `the XR-200` of `the XR-200 motor`, and the `Room 4` of `Room 4 keys`."""
    if not (named := [at for at, token in enumerate(phrase.tokens) if token.is_name]):
        return None
    first, last = named[0], named[-1]
    last += any(token.text[0].isdigit() for token in phrase.tokens[last + 1 : last + 2])
    if last == len(phrase.tokens) - 1:  # "revision C" is nothing without its first word
        first = first if identifiers(phrase.noun) else 0
    start = phrase.span.start if not first and phrase.determiner == "the" else phrase.tokens[first].span.start
    return Span(start, phrase.tokens[last].span.end)


def _is_owned(tokens: Sequence[Token], at: int) -> bool:
    return at > 1 and tokens[at - 1].text in _POSSESSIVE and tokens[at - 2].is_content


def _is_adjective(token: Token) -> bool:
    has_ending = _ADJECTIVE_ENDING.search(token.word) and token.word not in _NOT_ADJECTIVES
    return not token.is_name and (token.word in classes.ADJECTIVES or bool(has_ending))


def _verbs(tokens: Sequence[Token]) -> Iterator[int]:
    for at, token in enumerate(tokens):
        before = tokens[at - 1].word if not token.opens_sentence else ""
        if token.word in classes.VERB_CARRIERS:
            yield from _carried_verb(tokens, at + 1)
        if token.is_name or before in classes.DETERMINERS - {"that"}:
            continue
        is_last = not any(later.is_content for later in tokens[at + 1 : at + 2])
        is_past = token.word in classes.PAST_FORMS or (len(token.word) > 4 and token.word.endswith("ed"))
        is_known = token.word in classes.VERBS
        if (
            (is_past and not token.word.endswith("eed") and (is_last or before in classes.WH_WORDS))
            or before in classes.PERSONS - {"one"} | {"who"}
            or (before in ("what", "that", "which") and token.word.removesuffix("s") in classes.VERBS)
            or (before in ("", "to", "please") and is_known)
        ):
            yield at


def _carried_verb(tokens: Sequence[Token], start: int) -> Iterator[int]:
    """The `weigh` of "does the pump weigh"."""
    clause: list[int] = []
    for at in range(start, len(tokens)):
        if tokens[at].word in classes.AUXILIARIES | classes.PERSONS or tokens[at].text in ",;:.!?":
            if tokens[at].text not in ",;:.!?":
                return
            break
        clause.append(at)
    # A verb has its subject before it, so it is never the first word of a run.
    possible = [at for at in clause[1:] if tokens[at].is_content and not tokens[at].is_name]
    possible = [
        at for at in possible if tokens[at - 1].is_content or tokens[at - 1].word in ("this", "that", "not")
    ]
    known = [at for at in possible if tokens[at].word in classes.VERBS]
    ends = [at for at in known or possible if at + 1 not in (known or possible)]
    yield from ends[:1]
