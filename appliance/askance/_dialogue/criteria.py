"""From what a comparison says of its things to the question for each. An English heuristic.

A predicate is given as it follows a singular subject: "is heavier", "has more members", "came out first".
A question is a template, with `{}` for the thing.
"""

import re
from dataclasses import dataclass
from typing import Literal

from askance._dialogue.pairs import singular
from askance._text import word_classes as classes

Test = Literal["more", "less", "same", "different", "both", "which", "shared"]
Scale = Literal["amount", "interval", "date", "last date", "lifespan", "country", "words"]

HELPER = r"(?i:is|are|was|were|do|does|did|has|have|had|can|could|will)"
SINGULAR = {"are": "is", "were": "was", "do": "does", "have": "has"}


@dataclass(frozen=True)
class Criterion:
    template: str
    test: Test
    scale: Scale = "words"


_SIZES: tuple[tuple[str, str, str], ...] = (  # more, less, and the question
    ("heavi", "light", "How much does {} weigh?"),
    ("dear|costli|prici", "cheap", "What is the price of {}?"),
    ("tall", "", "How tall is {}?"),
    ("high", "low", "How high is {}?"),
    ("long", "short", "How long is {}?"),
    ("wid|broad", "narrow", "How wide is {}?"),
    ("deep", "shallow", "How deep is {}?"),
    ("thick", "thinn", "How thick is {}?"),
    ("larg|bigg|great", "small", "How large is {}?"),
    ("fast", "slow", "What is the speed of {}?"),
    ("loud|noisi", "quiet", "What is the noise level of {}?"),
    ("hott|warm", "cold|cool", "What is the temperature of {}?"),
)
_QUALITIES = {
    "expensive": "What is the price of {}?",
    "costly": "What is the price of {}?",
    "populous": "What is the population of {}?",
    "populated": "What is the population of {}?",
    "powerful": "What is the power of {}?",
    "efficient": "What is the efficiency of {}?",
}
_MORE, _LESS = ("|".join(filter(None, (size[side] for size in _SIZES))) for side in (0, 1))
_SIZED = rf"(?:(?P<more>{_MORE})|{_LESS})e(?:r|st)"
_EARLY = r"first|earlier|earliest|sooner|before|longer ago"
_LATE = r"last|later|latest|second|after|(?:more|most) recent(?:ly)?"
_ORIGINS = {
    "When was {} released?": "film|movie|documentary|album|song|single|game|series|show|model|version",
    "When was {} first published?": "book|novel|magazine|newspaper|journal|publication|comic|poem",
    "When was {} first performed?": "opera|play|musical",
    "When was {} built?": "building|bridge|tower|church|castle|ship|dam|stadium|skyscraper|canal",
    "When was {} formed?": "band|group",
    "When was {} born?": r"who|person|man|woman|\w+(?:er|or|ist|ian|ess)|athlete|poet|president",
}
_PAST = """became:become began:begin came:come won:win wrote:write sold:sell made:make took:take had:have
    went:go got:get held:hold left:leave ran:run built:build led:lead lost:lose flew:fly sang:sing died:die"""
_PRESENT_OF = dict(pair.split(":") for pair in _PAST.split())
_SILENT_E = re.compile(r"(?:[cvzu]|[^s]s|[^n]g|[^aeiou][aiou][dkmnrt]|reat|ier|[lp]et)ed\Z")
_PLURAL = re.compile(r"((?:[\w'’-]+ ){0,3}?(?:[\w-]+s|genera))(?= (?:of|in|from|for|by|that|who|\w+ed)\b|\Z)")
_NATION = r"country|nation|nationality|citizenship"


def ordering(predicate: str, kind: str, *, has_role: bool) -> Criterion | None:
    """`kind` is what the things are called, or "who". With a role, they are such as "the weight of A"."""
    predicate = re.sub(r"\b(?:the )?(first|last) (?:one )?to be (\w+)", r"\2 \1", predicate)
    if said := re.fullmatch(r"(.+?)(?: the)? (?:(more|most)|less|least) (?:often|frequently)", predicate):
        return Criterion(f"How often {inverted(said[1])}?", "less" if said[2] else "more", "interval")
    return _by_date(predicate, kind) or _by_amount(predicate, has_role=has_role)


def sameness(predicate: str, *, are_people: bool) -> Criterion | None:
    if not (said := re.fullmatch(r"(.+?) (?:the (same)|(?:a )?different) ?(.*)", predicate)):
        return None
    verb, noun = said[1], said[3] if said[2] else singular(said[3])
    test: Test = "same" if said[2] else "different"
    has = re.fullmatch(r"is|was|ha[sd]|(?:does|did) (?:have|share)|shares?|(?:is|was) of", verb)
    if re.match(_NATION, noun) and (has or verb.endswith(" from")):
        is_nationality = are_people or not noun.startswith("country")
        template = "What is the nationality of {}?" if is_nationality else "What country is {} from?"
        return Criterion(template, test, "country")
    if not noun:
        return Criterion("What is {}?", test) if has else None
    if noun.startswith("number of "):
        return Criterion(f"How many {noun.removeprefix('number of ')} {inverted(verb)}?", test, "amount")
    scale: Scale = "country" if re.match(_NATION, noun) else "date" if noun == "year" else "words"
    if has and not re.match(r"(?:type|kind|sort) of", noun):
        return Criterion(f"What is the {noun} of {{}}?", test, scale)
    return Criterion(f"What {noun} {inverted(verb)}?", test, scale)


def in_common(noun: str) -> Criterion:
    if re.match(_NATION, noun):
        return Criterion("What is the nationality of {}?", "shared", "country")
    if re.match(r"(?:type|kind|sort) of", noun):
        return Criterion(f"What {noun} is {{}}?", "shared")
    return Criterion(f"What is the {singular(noun)} of {{}}?" if noun else "What is {} known as?", "shared")


def said_of_one(helper: str, rest: str) -> str:
    """As it would follow one thing: "is a film director" for "are" and "film directors"."""
    helper = helper.lower()
    noun = _PLURAL.match(rest)
    if helper in ("are", "were") and noun and singular(noun[1]) != noun[1]:
        is_bare = not classes.FUNCTION_WORDS.intersection(noun[1].split())
        if is_bare and not re.match(r"\w+ed \w+ ", noun[1]):
            rest = f"{'an' if rest[0] in 'aeioAEIO' else 'a'} {singular(noun[1])}{rest[noun.end() :]}"
    return f"{SINGULAR.get(helper, helper)} {rest}".strip()


def inverted(predicate: str) -> str:
    """`was {} born` for "was born", and `did {} win` for "won"."""
    verb, _, rest = predicate.partition(" ")
    after = rest.partition(" ")[0]
    is_perfect = after == "been" or after in classes.PAST_FORMS | {"had"} or after.endswith("ed")
    if verb in ("has", "have", "had") and not is_perfect:
        return f"{'did' if verb == 'had' else 'does'} {{}} have {rest}".strip()
    if re.fullmatch(HELPER, verb):
        return f"{verb} {{}} {rest}".strip()
    if verb in _PRESENT_OF or verb.endswith("ed"):
        return f"did {{}} {_present(verb)} {rest}".strip()
    return f"does {{}} {singular(verb)} {rest}".strip()


def _present(past: str) -> str:
    known = (verb for verb in (_PRESENT_OF.get(past), past[:-1], past[:-2]) if verb in classes.VERBS)
    if verb := _PRESENT_OF.get(past) or next(known, None):
        return verb
    if _SILENT_E.search(past) and past != "debuted":
        return past[:-1]
    return re.sub(r"([^lsf])\1\Z", r"\1", re.sub(r"i\Z", "y", past[:-2]))


def _by_date(predicate: str, kind: str) -> Criterion | None:
    origin = next(
        (template for template, kinds in _ORIGINS.items() if re.fullmatch(kinds, kind.rpartition(" ")[2])),
        "When was {} founded?" if kind else "When was {} founded or born?",
    )
    if said := re.fullmatch(r"(?:has |did )?lived? (?:a |the )?(long|short)e(?:r|st)(?: life)?", predicate):
        return Criterion("When was {} born?", "more" if said[1] == "long" else "less", "lifespan")
    aged = r"(?:is|was) (?:the |an? )?(?:([oe]lde|earlie)(?:r|st)|(?:young|new)e(?:r|st)|mo(?:re|st) recent)"
    if said := re.fullmatch(rf"{aged}(?: \w+)?", predicate):
        return Criterion(origin, "less" if said[1] else "more", "date")
    if re.fullmatch(r"has (?:been (?:around|in \w+)|existed) (?:for )?(?:the )?longe(?:r|st)", predicate):
        return Criterion(origin, "less", "date")
    if said := re.fullmatch(rf"(?:is|was) (?:the )?(?:({_EARLY})|{_LATE}) to (.+)", predicate):
        return Criterion(f"When did {{}} {said[2]}?", "less" if said[1] else "more", "date")
    if said := re.fullmatch(r"ha[sd] (?:the|an?) (?:(earlie)|late)(?:r|st) (.+)", predicate):
        return Criterion(f"What is the {said[2]} of {{}}?", "less" if said[1] else "more", "date")
    predicate = re.sub(r"^(was|is) first (\w+)$", r"\1 \2 first", predicate)
    if not (said := re.fullmatch(rf"(.+?)(?: the)? (?:({_EARLY})|{_LATE})", predicate)):
        return None
    event = re.sub(r"^(?:came|did come) out$", "was released", said[1])
    template = origin if event in ("came", "did come", "was", "is") else f"When {inverted(event)}?"
    is_death = re.search(r"\b(?:died?|pass(?:ed)? away)\b", event)
    return Criterion(template, "less" if said[2] else "more", "last date" if is_death else "date")


def _by_amount(predicate: str, *, has_role: bool) -> Criterion | None:
    def criterion(template: str, said: re.Match[str]) -> Criterion:
        return Criterion(template, "more" if said["more"] else "less", "amount")

    if said := re.fullmatch(
        rf"(?:is|was) (?:the |an? )?{_SIZED}(?: (?:in|by) (?P<aspect>.+)| \w+)?", predicate
    ):
        if said["aspect"]:
            return criterion(f"What is the {said['aspect'].removeprefix('terms of ')} of {{}}?", said)
        sizes = (size for size in _SIZES if re.search(rf"\b(?:{size[0]}|{size[1] or size[0]})e", predicate))
        return criterion("What is {}?" if has_role else next(sizes)[2], said)
    if said := re.fullmatch(rf"(?P<verb>.+?) (?:the |an? )?{_SIZED}(?: (?P<noun>.+))?", predicate):
        if counted := re.fullmatch(r"(?:number|amount) of (.+)", said["noun"] or ""):
            return criterion(f"How many {counted[1]} {inverted(said['verb'])}?", said)
        if not said["noun"]:
            how = "long" if re.search("(?:long|short)e", predicate) else "fast" if "fast" in predicate else ""
            return criterion(f"How {how} {inverted(said['verb'])}?", said) if how else None
        if re.fullmatch(r"ha[sd]|(?:does|did) have", said["verb"]):
            return criterion(f"What is the {said['noun']} of {{}}?", said)
        return criterion(f"What {said['noun']} {inverted(said['verb'])}?", said)
    counting = r"(?P<verb>.+?) (?:the |(?P<article>an?) )?(?:(?P<more>more|most)|less|least|fewer|fewest)"
    if not (said := re.fullmatch(rf"{counting}(?: (?P<noun>.+))?", predicate)) or said["article"]:
        return None
    if said["verb"] in ("is", "was"):
        template = _QUALITIES.get((said["noun"] or "").partition(" ")[0])
        return criterion(template, said) if template else None
    noun, *rest = re.split(r"(?= (?:in|of|on|for|at|per|to) )", said["noun"] or "")
    tail = "".join(rest)
    many = "many" if noun.endswith(("s", "people", "children", "staff")) else "much"
    return criterion(" ".join(f"How {many} {noun} {inverted(said['verb'])}{tail}?".split()), said)
