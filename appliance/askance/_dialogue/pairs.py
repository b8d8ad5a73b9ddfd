"""Where the two things of a comparison begin and end. Heuristics over capitals and English word order."""

import re
from dataclasses import dataclass

from askance._text import word_classes as classes
from askance._text.countries import is_nationality
from askance._text.identifiers import identifiers

_WORD = re.compile(r'\([^()]*\)\S*|"[^"]*"\S*|\S+')
_PREPOSITION = r"of|in|on|to|for|from|at|with|by"
_LINK = re.compile(
    rf"{_PREPOSITION}|the|an?|and|or|&|[-–]|vs?\.?|d[aeiou]s?|de[lnr]|l[aeo]s?|v[ao]n|[ae]l|y|et|und|bin"
)
_OPENS_PREDICATE = re.compile(
    rf"{_PREPOSITION}|an?|both|each|more|less|fewer|share|\w{{3,}}ed|\w{{3,}}er|also|either|still"
)
# The "both directors of the films" before a name.
_LEAD = re.compile(
    r"(?:both (?:of )?|either )?(?:the (?=[a-z]))?(?:two )?"
    r"(?:(?P<role>[a-z]+(?: [a-z]+){0,2}?) of (?:both )?(?:the (?=[a-z]))?)?"
    r"(?:(?!the |an? )(?P<kind>(?:[a-z]+ )?[a-z]+s|film|movie|band|album|song|book|novel)[,:]? )?"
)
_MOST_WORDS, _MOST_PLAIN_WORDS = 14, 4


@dataclass(frozen=True)
class Pair:
    """`role` is the "director" of "the directors of the films A and B", and `kind` is its "film"."""

    things: tuple[str, str]
    role: str = ""
    kind: str = ""

    @property
    def are_names(self) -> bool:
        return all(any(map(_is_capital, _WORD.findall(thing))) for thing in self.things)


def pair_in(text: str, conjunction: str) -> Pair | None:
    """`text` is the two things and nothing else."""
    joints = list(re.finditer(rf",? (?:{conjunction}) ", text)) or list(re.finditer(" & ", text))
    halves = [(text[: joint.start()], text[joint.end() :]) for joint in joints]
    if len(halves) > 1 and all(identifiers(part) for part in re.split(f" (?:{conjunction}) ", text)):
        return None
    # A title may hold the conjunction too.
    halves.sort(key=lambda two: (not _lead(two[1])[1], two[0][-1:] != ")", abs(len(two[0]) - len(two[1]))))
    if not halves or (_is_a_list(*halves[0]) and not text.startswith("both ")):
        return None
    return pair_of(*halves[0])


def pair_of(one: str, other: str) -> Pair | None:
    (one, role, kind), (other, other_role, _) = _lead(one), _lead(re.sub("^(?:that|those) of ", "", other))
    if (owned := re.fullmatch(r"(.+)['’]s ([a-z ]+)", one)) and (
        also := re.fullmatch(rf"(.+)['’]s?(?: {owned[2]})?", other)
    ):
        one, other, role = owned[1], also[1], owned[2]
    if other_role not in ("", role) or one.lower() == other.lower():
        return None
    if (last := re.fullmatch(r"(.*[A-Z0-9]\S*) ([a-z]+s)", other)) and _is_capital(one.rpartition(" ")[2]):
        other, kind = last[1], singular(last[2])  # "A and B films"
    return Pair((one, other), role, kind) if _is_thing(one) and _is_thing(other) else None


def subject_and_rest(text: str, conjunction: str | None = None) -> tuple[str, str]:
    """Parts "A and B located in Kent" after the B. With a conjunction, the subject runs past one."""
    joint = re.search(rf" (?:{conjunction}) ", text) if conjunction else None
    start = joint.end() if joint else 0
    again = re.search(r" and (?=(?:the )?[a-z]+ of )", text[start:]) if joint else None
    start += again.end() if again else 0
    start += len(text[start:]) - len(_without_lead(text[start:]))
    words = list(_WORD.finditer(text, start))
    count = _subject_length([word[0] for word in words])
    end = words[count - 1].end() if count else start
    return text[:end].rstrip(","), text[end:].strip()


def name_ending(text: str) -> tuple[str, str]:
    """Parts "Which band came first The Exies" before the name that it ends with."""
    words = list(_WORD.finditer(text))
    at = len(words)
    while at > 1 and (_is_capital(words[at - 1][0]) or _LINK.fullmatch(words[at - 1][0])):
        at -= 1
    while at < len(words) and not _is_capital(words[at][0]) and words[at][0] != "the":
        at += 1
    start = words[at].start() if at < len(words) else len(text)
    return text[:start].strip(), text[start:]


def singular(noun: str) -> str:
    if noun.endswith(("ss", "us", "is", "series", "species")):
        return noun
    if noun.endswith("genera"):
        return noun.removesuffix("era") + "us"
    return re.sub(r"(?<=[cs]h)es$|(?<=ss)es$|s$", "", re.sub(r"(?<!mov)ies$", "y", noun))


def _subject_length(words: list[str]) -> int:
    at = 1 if words[:1] == ["the"] else 0
    while at < min(len(words), _MOST_PLAIN_WORDS) and not _is_capital(words[at]):
        if at and _opens_predicate(words[at]):
            return at
        at += 1
    if at == len(words) or not _is_capital(words[at]):
        return 0
    return _name_length(words, at + 1)


def _name_length(words: list[str], first: int) -> int:
    """Of a subject whose `first` words end in a capital."""
    end = first
    for at in range(first, len(words)):
        if _is_capital(words[at]):
            end = at + 1
        elif not _LINK.fullmatch(words[at]):
            break
    name, rest = words[:end], words[end:]
    if rest[1:] and identifiers(name[-1]) and not _opens_predicate(rest[0]) and _opens_predicate(rest[1]):
        return end + (singular(rest[0]) == rest[0])  # the "motor" of "the XR-200 motor"
    if rest and _opens_predicate(rest[0]) and not (rest[0].endswith("er") and is_nationality(name[-1])):
        return end
    # The predicate has capitals of its own: "American directors", "from Texas".
    for at in range(end - 1, first - 1, -1):
        is_parted = at == end - 1 and (words[at - 1].endswith(",") or is_nationality(words[at]))
        if is_parted or (not rest and re.fullmatch(_PREPOSITION, words[at])):
            return at
    return end


def _opens_predicate(word: str) -> bool:
    is_verb = word in classes.VERBS or word in classes.PAST_FORMS or word in classes.AUXILIARIES
    return is_verb or bool(_OPENS_PREDICATE.fullmatch(word))


def _without_lead(text: str) -> str:
    lead = _LEAD.match(text)
    rest = text[lead.end() :] if lead else text
    is_name = _is_capital(rest.removeprefix("the ").partition(" ")[0])
    return rest if is_name else re.sub("^(?:both|either) ", "", text)


def _lead(text: str) -> tuple[str, str, str]:
    """The thing itself, its role and its kind."""
    thing, lead = _without_lead(text), _LEAD.match(text)
    if not lead or lead.end() != len(text) - len(thing):
        return thing.strip(" ,"), "", ""
    return thing.strip(" ,"), singular(lead["role"] or ""), singular(lead["kind"] or "")


def _is_capital(word: str) -> bool:
    return word[:1] in ("(", '"') or any(letter.isupper() or letter.isdigit() for letter in word)


def _is_thing(text: str) -> bool:
    words = _WORD.findall(text)
    if not words or len(words) > _MOST_WORDS or words[-1] in classes.FUNCTION_WORDS | {"other"}:
        return False
    inner = words[words[0] in classes.ARTICLES :]
    if _is_capital(inner[0]):
        return not classes.AUXILIARIES.intersection(inner) or _is_capital(inner[-1])
    return len(inner) <= _MOST_PLAIN_WORDS and not classes.FUNCTION_WORDS.intersection(inner)


def _is_a_list(one: str, other: str) -> bool:
    """Three things, which "Paris, Texas or Rome" is not."""
    first, comma, second = _without_lead(one).partition(", ")
    are_alike = bool(identifiers(second)) or second[:1].islower() or (" " in first and " " in second)
    return bool(comma) and "," not in other and are_alike and (bool(identifiers(one)) or " " in other)
