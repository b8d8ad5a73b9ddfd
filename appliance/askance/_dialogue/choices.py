"""The shapes of a question that offers two things to choose from. An English heuristic."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from askance._dialogue.criteria import HELPER, SINGULAR, ordering, said_of_one
from askance._dialogue.pairs import Pair, name_ending, pair_in, pair_of, singular, subject_and_rest
from askance._text import word_classes as classes

# A "which" clause, the text of the things, and the word that joins those.
_Parts = tuple[str, str, str]

_WH = r"(?i:which|who|what|whose)\b"
_AMONG = r"(?i:between|out of|of|among|amongst)"
_PARTING = re.compile(r"[,:;?] | [-–—]+ |—")
_ASIDE = re.compile(r" (?:of (?:the|these|those) (?:two|following)|of (?:these|them)|one)\b")
_OWNED = re.compile(
    r"ha[sd] (?:the|an?) (?P<role>[a-z]+) (?:(?:who|that) |(?=born|died|is |was ))(?P<rest>.+)"
    r"|whose (?P<owned>[a-z]+) (?P<more>.+)"
)


def choices_in(text: str) -> Iterator[tuple[Pair, str]]:
    """Each way to read the text as two things and a predicate, the likeliest first."""
    for asking, listed, conjunction in chain(_things_first(text), _things_last(text), _things_inside(text)):
        if (pair := pair_in(listed, conjunction)) and (asked := _asked(asking)):
            role, kind, predicate = asked
            yield _nested(replace(pair, role=pair.role or role, kind=kind or pair.kind), predicate)
    if said := re.fullmatch(rf"({HELPER}) (.+ or .+)", text):  # "Was A or B born first?"
        listed, rest = subject_and_rest(said[2], "or")
        predicate = said_of_one(said[1], rest)
        # "Can A or B run dry?" asks for a yes or a no.
        is_choice = ordering(predicate, "", has_role=False) or re.match("(?:is|was) (?:an?|from) ", predicate)
        if is_choice and not listed.startswith("either") and (pair := pair_in(listed, "or")):
            yield pair, predicate


def _things_first(text: str) -> Iterator[_Parts]:
    """Such as "Between A and B, who is older?"."""
    if said := re.fullmatch(rf"{_AMONG} (?:the two,? )?(.+?),? ((?:which|who|what|whose)\b.+)", text):
        yield said[2], said[1], "and|or"
    if said := re.fullmatch(rf"(.+ (?:or|vs\.?) .+?)(?:[,:;?]| [-–—]) ({_WH}.+)", text):
        yield said[2], said[1], r"or|vs\.?"
    said = re.fullmatch(rf"(.+? and .+?) (?:are|were) .+[,.;] (?:but )?({_WH}.+)", text)
    if said and _orders(said[2]):
        yield said[2], said[1], "and"


def _things_last(text: str) -> Iterator[_Parts]:
    """Such as "Who is older, A or B?", where the comma may be missing or one of several."""
    if not re.match(_WH, text):
        return
    if (said := re.fullmatch(r"(.+?),? (?:between|out of) (.+)", text)) and _orders(said[1]):
        yield said[1], said[2], "and|or"
    before, _, last = text.rpartition(" or ")
    parts = [(text[: at.start()], text[at.end() :]) for at in _PARTING.finditer(before.rstrip(","))]
    if parts and "," not in last and name_ending(parts[0][0])[1]:
        parts.reverse()  # "Which is in Austin, Texas, A or B?"
    for asking, listed in parts:
        yield asking, listed, "or"
        if _orders(asking) or pair_of(*listed.split(" or ", 1)):
            return  # a later comma would only drop one of three things
    asking, first = name_ending(before)
    if first and _orders(asking):
        yield asking, f"{first} or {last}", "or"


def _things_inside(text: str) -> Iterator[_Parts]:
    """Such as "Which of A and B is heavier?" and "Which magazine, A or B, is older?"."""
    said = re.fullmatch(rf"({_WH}(?: [\w-]+){{0,2}}?)(?:,| {_AMONG}) (.+)", text)
    if said and not re.search(rf"\b{HELPER}\b", said[1]):
        listed, rest = subject_and_rest(said[2], "and|or")
        if rest and (" or " in listed or _orders(f"which {rest}")):
            yield f"{said[1]} {rest}", listed, "or" if " or " in listed else "and"


def _orders(clause: str) -> bool:
    asked = _asked(clause)
    return bool(asked and ordering(asked[2], "", has_role=False))


def _asked(clause: str) -> tuple[str, str, str] | None:
    """The role, the kind and the predicate of "Which film's director is older"."""
    wh, *words = _ASIDE.sub("", re.sub(r"^(\w+)['’]s\b", r"\1 is", clause), count=1).split()
    for at, word in enumerate(words):
        is_verb = word in classes.AUXILIARIES | classes.PAST_FORMS | {"whose"} or word.endswith("ed")
        is_present = word.endswith("s") and singular(word) in classes.VERBS
        is_followed = words[at + 1 : at + 2] and words[at + 1] in classes.AUXILIARIES
        comes_before = words[at + 1 : at + 2] and words[at + 1] in ("more", "less", "fewer", "the", "a", "an")
        if wh.lower() == "who" or word in classes.AUXILIARIES:
            break
        if not is_followed and (is_verb or is_present or (comes_before and word.endswith("s"))):
            break
    else:
        return None
    kind, predicate = " ".join(words[:at]), " ".join([SINGULAR.get(word, word), *words[at + 1 :]])
    if wh.lower() == "whose":
        return kind, "", predicate
    kind, _, role = kind.replace("’", "'").partition("'s ")
    return role, singular(kind) or ("who" if wh.lower() == "who" else ""), predicate


def _nested(pair: Pair, predicate: str) -> tuple[Pair, str]:
    """With "has the director who died first" as "died first", said of the directors."""
    if pair.role or not (said := _OWNED.fullmatch(predicate)):
        return pair, predicate
    rest = re.sub("^born", "was born", said["rest"] or said["more"])
    return replace(pair, role=said["role"] or said["owned"]), rest
