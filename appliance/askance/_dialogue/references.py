"""Words in a question that point outside it. Heuristics."""

import re
from dataclasses import dataclass

from askance._chunk import Span
from askance._text import word_classes as classes
from askance._text.identifiers import identifiers
from askance._text.phrases import Phrase, Token, phrases, tokens_of
from askance._text.terms import words

_PRONOUNS = frozenset(("it", "its", "he", "him", "his", "she", "her", "they", "them", "their"))
_POSSESSIVES = frozenset(("its", "his", "her", "their"))
_PLURALS = frozenset(("they", "them", "their", "these", "those"))
PEOPLE = frozenset(("he", "him", "his", "she", "her"))
# As in "how long does it take to" and "is it safe to", where "it" stands for what follows.
_EMPTY_IT = re.compile(
    r"it(?:['’]s)? (?:\w+ ){0,2}?(?:takes?|took|costs?|means?|matter|safe|necessary|true|ok|okay|legal|best"
    r"|better|allowed|permitted|required|compulsory|mandatory|important|wise|worth|hard|easy|normal|fine"
    r"|idea|sense|\w+[ai]ble) (?:\w+ ){0,3}?(?:to|that|if|when|for|whether)\b",
    re.IGNORECASE,
)
_TIMES = frozenset(
    ("year", "month", "week", "time", "day", "morning", "season", "summer", "winter", "way", "case")
)
_PLURAL = re.compile(r"(?<![siu])(?<!serie)(?<!specie)s\Z")
_WORDS_IN_A_KIND = 3


@dataclass(frozen=True)
class Reference:
    """`noun` is the `film` of "this film". A description, such as "the film", may need nothing more."""

    span: Span
    word: str
    noun: str | None = None
    is_possessive: bool = False

    @property
    def is_plural(self) -> bool:
        return self.word in _PLURALS

    @property
    def is_person(self) -> bool:
        return self.word in PEOPLE


def reference_in(question: str) -> Reference | None:
    """The first pronoun or "this film" that nothing earlier in the question accounts for."""
    tokens, found = tokens_of(question), phrases(question)
    for at, token in enumerate(tokens):
        if token.is_name or _has_antecedent(token, tokens, found):
            continue
        phrase = next((p for p in found if p.span.start == token.span.start), None)
        if token.word in _PRONOUNS and not _EMPTY_IT.match(question, token.span.start):
            owns = token.word in _POSSESSIVES and (token.word != "her" or phrase is not None)
            return Reference(token.span, token.word, is_possessive=owns)
        if token.word in classes.DEMONSTRATIVES and (pointing := _pointing(tokens, at, phrase)):
            return pointing
    return None


def descriptions_in(question: str) -> list[Reference]:
    """Each "the film" that no identifier or "of …" pins down. The likeliest to lack a name comes first."""
    found = [
        phrase
        for phrase in phrases(question)
        if phrase.determiner == "the"
        and phrase.head.isalpha()
        and not _PLURAL.search(phrase.head)
        and not re.match(r" (?:of|for)\b", question[phrase.span.end :])
    ]
    found.sort(key=lambda phrase: (phrase.tokens[-1].text.istitle(), phrase.is_aspect, -phrase.span.start))
    return [Reference(phrase.span, "the", _kind(phrase)) for phrase in found]


def is_vague(question: str) -> bool:
    """As "help" and "it does not work" are."""
    empty = classes.FUNCTION_WORDS | classes.VAGUE_WORDS
    return bool(words(question)) and not identifiers(question) and set(words(question)) <= empty


def _pointing(tokens: list[Token], at: int, phrase: Phrase | None) -> Reference | None:
    token, before = tokens[at], tokens[at - 1] if at else None
    after = tokens[at + 1] if tokens[at + 1 :] else None
    follows_verb = before is not None and before.word.removesuffix("s") in classes.VERBS
    is_object = follows_verb and phrase is not None and not tokens[at + len(phrase.tokens) + 2 :]
    follows_noun = before is not None and (before.is_content or before.word in ("one", "ones", "so", "all"))
    is_conjunction = token.word == "that" and follows_noun and not is_object
    if after and after.word in ("one", "ones"):
        return Reference(Span(token.span.start, after.span.end), token.word)
    if phrase:
        is_known = phrase.tokens[-1].is_name or phrase.head in _TIMES or identifiers(phrase.noun)
        return None if is_conjunction or is_known else Reference(phrase.span, token.word, _kind(phrase))
    ends_clause = after is None or not after.text[0].isalnum()
    is_subject = before is None or before.word in classes.AUXILIARIES
    is_narrowed = after is not None and after.word in ("who", "that", "which", "of")
    return Reference(token.span, token.word) if (ends_clause or is_subject) and not is_narrowed else None


def _has_antecedent(pronoun: Token, tokens: list[Token], found: list[Phrase]) -> bool:
    """Within its own clause, only a possessive can point back: "Is rugby like it?" does not mean rugby."""
    earlier = [p for p in found if p.span.end <= pronoun.span.start and not p.is_aspect]
    if not earlier:
        return False
    between = [t for t in tokens if earlier[0].span.end <= t.span.start < pronoun.span.start]
    breaks = classes.CONJUNCTIONS | classes.WH_WORDS | {"that", ",", ".", "?", ";", ":"}
    is_owned = pronoun.word in _POSSESSIVES and any(phrase.is_name or phrase.determiner for phrase in earlier)
    return is_owned or any(token.word in breaks for token in between)


def _kind(phrase: Phrase) -> str:
    kept = [token.text for token in phrase.tokens if token.word not in classes.ADJECTIVES]
    return " ".join(kept[-_WORDS_IN_A_KIND:])
