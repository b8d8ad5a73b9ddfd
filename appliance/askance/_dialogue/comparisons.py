"""A question that compares two things, as one plain question for each. An English heuristic."""

import re
from dataclasses import dataclass, replace

from askance._dialogue.choices import choices_in
from askance._dialogue.criteria import (
    HELPER,
    SINGULAR,
    Criterion,
    Scale,
    Test,
    in_common,
    inverted,
    ordering,
    said_of_one,
    sameness,
)
from askance._dialogue.pairs import Pair, pair_in, pair_of, singular, subject_and_rest
from askance._text import word_classes as classes

_LONGEST = 300  # characters


@dataclass(frozen=True)
class Comparison:
    """`predicate` is what the question says of its things, such as "is heavier"."""

    things: tuple[str, str]
    questions: tuple[str, str]
    test: Test
    scale: Scale
    predicate: str
    is_yes_no: bool
    role: str  # the "director", if those compared are the directors of the things


def comparison_in(question: str) -> Comparison | None:
    text = " ".join(question.replace("“", '"').replace("”", '"').split()).rstrip("? ").removesuffix(".")
    if len(text) > _LONGEST or "{}" in text:
        return None
    return _choice(text) or _against(text) or _of_both(text) or _in_common(text)


def _comparison(pair: Pair, criterion: Criterion, predicate: str, *, is_yes_no: bool = False) -> Comparison:
    one, other = (
        criterion.template.replace("{}", f"the {pair.role} of {thing}" if pair.role else thing)
        for thing in pair.things
    )
    questions = (one[0].upper() + one[1:], other[0].upper() + other[1:])
    return Comparison(
        pair.things, questions, criterion.test, criterion.scale, predicate, is_yes_no, pair.role
    )


def _choice(text: str) -> Comparison | None:
    """Such as "Which is heavier, A or B?"."""
    for pair, predicate in choices_in(text):
        if criterion := ordering(predicate, pair.role or pair.kind, has_role=bool(pair.role)):
            return _comparison(pair, criterion, predicate)
        if pair.are_names and _is_impersonal(predicate):
            return _comparison(pair, Criterion(f"{inverted(predicate)}?", "which"), predicate)
    return None


def _against(text: str) -> Comparison | None:
    """Such as "Is A heavier than B?" and "Does A use the same oil as B?"."""
    joint = r"than|(?<= )before|(?<= )after|as|from(?<=different from)"
    said = re.fullmatch(rf"({HELPER}) (.+?) ({joint}) (.+?)(?: (?:is|was|does|did|has))?", text)
    if not said:
        return None
    one, rest = subject_and_rest(said[2])
    predicate = said_of_one(said[1], f"{rest} {said[3]}" if said[3] in ("before", "after") else rest)
    if owned := re.fullmatch(r"(.+['’]s) (.+?) (\w+er|the same)", said[2]):
        one, predicate = f"{owned[1]} {owned[2]}", said_of_one(said[1], owned[3])
    if not (pair := pair_of(one, said[4])) or re.match(r"\W?\d[\d.,]*(?: |$)", said[4]):
        return None  # "heavier than 40 kg" has one thing
    if said[3] in ("as", "from"):
        criterion = sameness(predicate, are_people=bool(pair.role))
    else:
        criterion = ordering(predicate, pair.role, has_role=bool(pair.role))
    is_plain = said[3] == "than" and all(thing.startswith("the ") for thing in pair.things)
    if said[3] in ("before", "after") and not re.match(r"was \w+ \w+$|did ", predicate):
        return None  # "Must A be drained before B?" asks for a rule, and not for dates
    if not criterion or not (pair.are_names or is_plain):
        return None
    return _comparison(pair, criterion, predicate, is_yes_no=True)


def _of_both(text: str) -> Comparison | None:
    """Such as "Are A and B in the same country?" and "Are A and B both magazines?"."""
    if said := re.fullmatch(r"(?i:is|was) the ([a-z ]+) the same (?:for|on|in) (.+)", text):
        text = f"Do {said[2]} have the same {said[1]}"
    if not (said := re.fullmatch(rf"({HELPER}) (.+ (?:and|&) .+)", text)):
        return None
    listed, rest = subject_and_rest(said[2], "and|&")
    if not rest or not (pair := pair_in(listed, "and")) or not pair.are_names:
        return None
    says_both = listed.startswith("both ") or re.search(r"\bboth\b", rest)
    rest = re.sub(r"^(?:[a-z]+s (?=have |both ))?(?:both |each )?", "", rest)
    if owned := re.fullmatch(r"have (?:the )?([a-z]+s) (?:(?:that|who) (?:are )?)?(.+ same .+)", rest):
        pair, rest = replace(pair, role=singular(owned[1])), owned[2]
    helper = "is" if owned and rest.startswith(("from", "of")) else said[1]
    predicate = said_of_one(helper, rest)
    if criterion := sameness(predicate, are_people=bool(pair.role)):
        return _comparison(pair, criterion, predicate, is_yes_no=True)
    if (says_both or re.match("(?:is|was) an? ", predicate)) and _is_impersonal(predicate):
        return _comparison(pair, Criterion(f"{inverted(predicate)}?", "both"), predicate, is_yes_no=True)
    return None


def _in_common(text: str) -> Comparison | None:
    """Such as "What profession do A and B share?" and "A and B are both what?"."""
    sharing = r"(?:both )?(?:(?:have|share|hold) in common|share)"
    said = re.fullmatch(rf"(?i:what|which) (?:(.+?) )??(?:do|does|did) (.+?),? {sharing}", text)
    said = said or re.fullmatch(
        r"(?i:what|which) (?:(.+?) )??(?:is|was) (?:shared by|common to|common between) (.+)", text
    )
    if said:
        noun, listed = said[1] or "", said[2]
    elif said := re.fullmatch(rf"(.+?),? (?:{sharing}|have(?=.* in common)) (?:what|which) ?(.*)", text):
        noun, listed = said[2].removesuffix("in common").strip(), said[1]
    else:
        return _shared_by_both(text)
    pair = pair_in(re.sub("^Both ", "", listed), "and")
    return _comparison(pair, in_common(noun), noun) if pair and pair.are_names else None


def _shared_by_both(text: str) -> Comparison | None:
    """An open question that says "both", asked of each."""
    if said := re.fullmatch(r"((?i:what|which|in wh\w+|where)\b[^,]*?) (are|were|do|did|have) (.+)", text):
        listed, rest = subject_and_rest(said[3], "and")
        template = f"{said[1]} {SINGULAR.get(said[2], said[2])} {{}} {rest.removeprefix('both')}"
    elif said := re.fullmatch(
        r"(.+? and .+?),? (?:both )?(are|were|have|(?<=both )\w+) (.*\bwh(?:at|ich)\b.*)", text
    ):
        listed, rest = re.sub("^Both ", "both ", said[1]), said[3]
        template = f"{{}} {said_of_one(said[2], rest.removeprefix('both '))}"
        rest = text[len(listed) :].strip(", ")
    else:
        return None
    pair = pair_in(listed, "and")
    if not pair or not pair.are_names or not (listed.startswith("both ") or "both" in rest.split()[:2]):
        return None
    scale: Scale = "country" if re.search(r"(?i:what|which) (?:country|nationality)", text) else "words"
    return _comparison(pair, Criterion(" ".join(template.split()) + "?", "shared", scale), "")


def _is_impersonal(predicate: str) -> bool:
    """With a subject of its own, as in "should I use", it says nothing of the things."""
    return not (classes.PERSONS - {"one"}).intersection(predicate.lower().split())
