"""A question that compares two things, as one ordinary question for each. An English heuristic.

A predicate is what the question says of one thing: "is heavier", "has more members", "came out first".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from askance._text.countries import countries_in
from askance._text.word_classes import FUNCTION_WORDS, PAST_FORMS, PERSONS

Test = Literal["more", "less", "same", "different", "both", "which", "shared"]
Scale = Literal["amount", "interval", "date", "country", "words"]

_LONGEST = 300  # characters
_LONGEST_PLAIN_THING = 4  # words, of one that is no name

_HELPER = r"(?i:is|are|was|were|do|does|did|has|have|had|can|could|will)"
_SINGULAR = {"are": "is", "were": "was", "do": "does", "have": "has"}
_WH = r"(?i:which|who|what|whose)\b"
_CAPITAL = r"""(?:\([^()]*\)[^\s,]*|"[^"]*"|[^\s,]*[A-Z0-9À-ÞĀ-ɏ][^\s,]*)"""
_LINK = r"(?:of|in|on|to|for|from|at|with|by|the|an?|and|or|&|[-–]|d[aeiou]s?|de[lnr]|l[aeo]s?|v[ao]n)"
_NAME = rf"(?:[a-z]+ ){{0,4}}?{_CAPITAL}(?:,?(?: {_LINK})* {_CAPITAL})*+"
_PLURAL = r"[\w -]+[^su]s"
_TWO = rf"(?P<two>.+? (?:and|or) {_NAME}),?"
# The "both directors of the films" before a name.
_LEAD = re.compile(
    r"(?:[Bb]oth (?:of )?)?(?:(?:the )?(?P<role>[a-z]+(?: [a-z]+)??) of (?:both )?)?"
    rf"(?:(?:the )?(?:two )?(?!the |an? )(?:(?:[a-z]+ )?[a-z]+s|film)[,:]? )?(?=(?:the )?{_CAPITAL})"
)
# Each has the two things, and a clause that begins with "which" or "who". Punctuation parts the first four.
_CHOICES = (
    rf"(?i:between|out of|of|among) (?P<two>.+?),? (?P<clause>{_WH} .+)",
    rf"(?P<two>.+ or .+?)[,:;?] (?P<clause>{_WH}.+)",
    rf"(?P<clause>{_WH}(?: [\w-]+){{0,2}}), (?P<two>[^,]+ or [^,]+), (?P<rest>.+)",
    rf"(?P<clause>{_WH}.+? .+?)(?:[,:;?]| [-–—]) (?P<two>.+ or .+)",
    rf"(?P<clause>{_WH}.+?),? (?:between|out of) (?P<two>.+)",
    rf"(?P<clause>{_WH} \w+(?: [a-z]+)+?) (?P<two>(?:the )?{_CAPITAL}.* or .+)",
    rf"(?P<clause>{_WH})(?: [a-z]+)?(?:,| of) {_TWO} (?P<rest>.+)",
    rf"(?P<two>.+? and .+?) (?:are|were) .+[,.;] (?:but )?(?P<clause>{_WH}.+)",
)
_SIZES = (  # more, less, and the question
    ("heavi", "light", "How much does {} weigh?"),
    ("dear|costli|prici", "cheap", "What is the price of {}?"),
    ("tall|high", "low", "How tall is {}?"),
    ("long", "short", "How long is {}?"),
    ("wid|broad", "narrow", "How wide is {}?"),
    ("deep", "shallow", "How deep is {}?"),
    ("larg|bigg|great", "small", "How large is {}?"),
    ("fast", "slow", "What is the speed of {}?"),
    ("loud|noisi", "quiet", "What is the noise level of {}?"),
    ("hott|warm", "cold|cool", "What is the temperature of {}?"),
)
_ORIGINS = {
    "born": r"who|person|man|woman|athlete|poet|\w+(?:er|or|ist|ian|ess)(?<!paper)",
    "released": "film|movie|documentary|album|song|game|series|model|version",
    "first published": "book|novel|magazine|newspaper|journal",
    "founded": ".+",
    "founded or first made": "",
}
_QUALITIES = {
    "expensive": "price",
    "costly": "price",
    "populous": "population",
    "powerful": "power",
    "efficient": "efficiency",
}
_MORE, _LESS = ("|".join(size[side] for size in _SIZES) for side in (0, 1))
_EARLY, _LATE = "first|earlie(?:r|st)|sooner|before", "last|late(?:r|st)|after|mo(?:re|st) recent(?:ly)?"


@dataclass(frozen=True)
class Comparison:
    things: tuple[str, str]
    questions: tuple[str, str]
    test: Test
    scale: Scale
    predicate: str
    is_yes_no: bool
    role: str  # the "director", if those compared are the directors of the things


class _Frame(NamedTuple):
    """The `form` "or" is a choice that shows less plainly than "which", so it must ask for an order."""

    form: Literal["which", "or", "than", "both", "shared"]
    one: str
    other: str
    predicate: str
    kind: str = ""  # what the things are called, or "who"


class _Criterion(NamedTuple):
    template: str  # of the question, with `{}` for the thing
    test: Test
    scale: Scale = "words"


def comparison_in(question: str) -> Comparison | None:
    text = " ".join(question.replace("“", '"').replace("”", '"').split()).rstrip("?. ")
    if len(text) > _LONGEST or "{}" in text:
        return None
    return next(filter(None, map(_comparison, _frames(text))), None)


def _frames(text: str) -> Iterator[_Frame]:
    """Each way to read the text as two things and a predicate, the likeliest first."""
    for at, pattern in enumerate(_CHOICES):
        if said := re.fullmatch(pattern, text):
            clause = f"{said['clause']} {said.groupdict().get('rest', '')}".strip()
            yield _Frame("which" if at < 4 else "or", *_halves(said["two"]), *_predicate_and_kind(clause))
    if said := re.fullmatch(rf"({_HELPER}) (.+?) (than|(?:different )?from|as|before|after) (.+)", text):
        first = re.fullmatch(rf"({_NAME}|the [a-z]+) (.+)", said[2])
        if (
            first
            and first[1] != "I"
            and (said[3] not in ("before", "after") or said[1].lower() in ("was", "were", "did"))
        ):
            joint = said[3].removesuffix("from") if said[3] not in ("than", "as") else ""
            yield _Frame("than", first[1], said[4], f"{_singular(said[1])} {first[2]} {joint}".strip())
    if said := re.fullmatch(rf"({_HELPER}) {_TWO}(?: (?P<rest>.+))?", text):
        yield from _said_of_two(_singular(said[1]), said["two"], said["rest"] or "")
    yield from _open_frames(text)


def _said_of_two(helper: str, two: str, rest: str) -> Iterator[_Frame]:
    """Such as "Are A and B both magazines?" and "Was A or B born first?"."""
    # The predicate may have capitals of its own, which were taken for the end of the name.
    before, _, last = two.rpartition(" ")
    is_an_adjective = countries_in(last) and last not in countries_in(last) and not rest.startswith("both ")
    own = re.fullmatch(r"(.+ (?:and|or) .+?) ((?:from|in|an?) .+)", two) if not rest else None
    if own or is_an_adjective:
        two, rest = own.groups() if own else (before.rstrip(","), f"{last} {rest}".strip())
    if " and " in two:
        is_both = two.startswith("both ") or (helper in ("is", "was") and re.fullmatch(_PLURAL, rest))
        yield _Frame(
            "both", *_halves(two), f"{helper} {'both ' * bool(is_both)}{rest}".replace("both both", "both")
        )
    elif helper in ("is", "was", "did") and not two.startswith("either "):
        yield _Frame("which" if re.match("an? |from ", rest) else "or", *_halves(two), f"{helper} {rest}")


def _open_frames(text: str) -> Iterator[_Frame]:
    """What the two have in common. The predicate is the question for each."""
    sharing = r"(?:both )?(?:(?:have|share|hold) in common|share)"
    for pattern in (
        rf"{_WH} (?:(?P<noun>.+?) )??(?:do|does|did) (?P<two>.+?),? {sharing}",
        rf"{_WH} (?:(?P<noun>.+?) )??(?:is|was) (?:shared by|common to|common between) (?P<two>.+)",
        rf"{_TWO} (?:{sharing}|have(?=.* in common)) (?:what|which) ?(?P<noun>.*?)(?: ?in common)?",
    ):
        if said := re.fullmatch(pattern, text):
            noun = re.sub(r"(?<!s)s$", "", said["noun"] or "")
            asked = f"What is the {noun} of {{}}?" if noun else "What is {} known as?"
            yield _Frame("shared", *_halves(said["two"]), asked)
    if re.search(r"(?i)\bboth\b", text):
        if said := re.fullmatch(
            rf"((?:[Ii]n )?{_WH}[^,]*?) (are|were|do|did|have) {_TWO}(?: both)?(.*)", text
        ):
            yield _Frame("shared", *_halves(said["two"]), f"{said[1]} {_singular(said[2])} {{}}{said[4]}?")
        elif said := re.fullmatch(rf"{_TWO} (?:both )?(\w+) (?:both )?(.*\bwh(?:at|ich)\b.*)", text):
            yield _Frame("shared", *_halves(said["two"]), f"{{}} {_singular(said[2])} {said[3]}?")


def _comparison(frame: _Frame) -> Comparison | None:
    (one, role), (other, _) = _thing_and_role(frame.one), _thing_and_role(frame.other)
    predicate = frame.predicate
    # "has the director who died first" is said of the directors.
    owning = r"(?:\w+ )?(?:both )?(?:[a-z]+s )?(?:ha(?:s|ve) (?:the|an?)|whose) ([a-z]+) (?:who |that )?"
    if owned := re.fullmatch(rf"{owning}((?:is|was|born|died|from|share|have) .+)", predicate):
        role, predicate = owned[1], re.sub("^(?=born|from)", "was ", owned[2])
    role = role.removesuffix("s")
    are_names = all(re.search(_CAPITAL, thing) for thing in (one, other))
    if not (_is_thing(one) and _is_thing(other)) or one.lower() == other.lower():
        return None
    criterion = _sameness(predicate, is_of_people=bool(role)) if frame.form in ("than", "both") else None
    if frame.form == "than" and not (are_names or (one[:4] == other[:4] == "the ")):
        return None
    if frame.form in ("than", "which", "or"):
        criterion = (
            criterion or _by_date(predicate, "who" if role else frame.kind) or _by_amount(predicate, role)
        )
    elif not are_names:
        return None
    if not criterion and are_names and frame.form != "than" and frame.form != "or":
        criterion = (
            _Criterion(predicate, "shared") if frame.form == "shared" else _claim(frame.form, predicate)
        )
    if not criterion:
        return None
    first, second = (
        criterion.template.replace("{}", f"the {role} of {each}" if role else each) for each in (one, other)
    )
    questions = (first[0].upper() + first[1:], second[0].upper() + second[1:])
    is_yes_no, predicate = frame.form in ("than", "both"), predicate.replace(" both ", " ")
    return Comparison((one, other), questions, criterion.test, criterion.scale, predicate, is_yes_no, role)


def _halves(two: str) -> tuple[str, str]:
    """A title may hold a conjunction too, so the evenest cut is taken. A list of three gives nothing."""
    joints = list(re.finditer(",? or ", two)) or list(re.finditer(",? and ", two))
    halves = [(two[: joint.start()], two[joint.end() :]) for joint in joints]
    halves.sort(key=lambda pair: (not _thing_and_role(pair[1])[1], abs(len(pair[0]) - len(pair[1]))))
    is_a_list = re.search(r"(?:^|, )(the [^,]+|\S+\d), (?:the [^,]+|\S+\d),? (?:and|or) ", two)
    return halves[0] if halves and not (is_a_list and not two.startswith("both ")) else ("", "")


def _thing_and_role(text: str) -> tuple[str, str]:
    lead = _LEAD.match(text)
    return (text[lead.end() :].strip(" ,"), lead["role"] or "") if lead else (text.strip(" ,"), "")


def _is_thing(text: str) -> bool:
    """An amount, as in "heavier than 40 kg", is none."""
    words = text.removeprefix("the ").split()
    if not words or re.fullmatch(r"\W?\d[\d.,]*(?: [a-z]+)?", text):
        return False
    if PERSONS.intersection(words) or words[-1] in FUNCTION_WORDS:
        return False
    is_plain = len(words) <= _LONGEST_PLAIN_THING and FUNCTION_WORDS.isdisjoint(words)
    return is_plain or bool(re.match(_CAPITAL, words[0]))


def _predicate_and_kind(clause: str) -> tuple[str, str]:
    """The "has more members" and the "band" of "Which band has more members"."""
    present = r"\w+s(?= (?:more|less|fewer|the|an?|\w+er)\b)"
    verb = "|".join([_HELPER, "whose", *sorted(PAST_FORMS), r"\w+ed", present])
    said = re.fullmatch(r"(?i:(who)) (\S+)(.*)", clause) or re.fullmatch(
        rf"(?:.*? )??(\S+) ({verb})\b(?!(?:(?<=ed) \w+)? {_HELPER}\b)(.*)", clause
    )
    kind = re.sub("^(?:which|what|one)$", "", said[1].lower()) if said else ""
    return (f"{_singular(said[2])}{said[3]}", kind) if said else ("", "")


def _singular(verb: str) -> str:
    return _SINGULAR.get(verb.lower(), verb.lower())


def _inverted(predicate: str) -> str:
    """`was {} born` for "was born", and `does {} use` for "uses". A past tense is left for the models."""
    verb, _, rest = predicate.partition(" ")
    if verb in ("has", "had") and not re.match(r"(?:won|had|\w+e[dn])\b", rest):
        return f"does {{}} have {rest}".strip()
    if re.fullmatch(_HELPER, verb):
        return f"{verb} {{}} {rest}".strip()
    helper = "does" if verb.endswith("s") else "did"
    return f"{helper} {{}} {'die' if verb == 'died' else verb.removesuffix('s')} {rest}".strip()


def _by_date(predicate: str, kind: str) -> _Criterion | None:
    origin = f"When was {{}} {next(event for event, kinds in _ORIGINS.items() if re.fullmatch(kinds, kind))}?"
    aged = r"(?:is|was) (?:the |an? )?(?:([oe]lde|earlie)(?:r|st)|(?:young|new)e(?:r|st)|mo(?:re|st) recent)"
    if re.fullmatch(r"has (?:been (?:around|in \w+)|existed) (?:the )?longe(?:r|st)", predicate):
        return _Criterion(origin, "less", "date")
    if said := re.fullmatch(rf"{aged}(?: \w+)?", predicate):
        return _Criterion(origin, "less" if said[1] else "more", "date")
    if said := re.fullmatch(rf"(?:is|was) (?:the )?(?:({_EARLY})|{_LATE}) to (.+)", predicate):
        return _Criterion(f"When did {{}} {said[2]}?", "less" if said[1] else "more", "date")
    predicate = re.sub(r"^(was|is) first (\w+)$", r"\1 \2 first", predicate)
    if not (said := re.fullmatch(rf"(.+?)(?: the)? (?:({_EARLY})|{_LATE})", predicate)):
        return None
    event = re.sub(r"^(?!died)(?=\w+ed$)", "was ", said[1].replace("came out", "released"))
    template = origin if event in ("came", "was", "is") else f"When {_inverted(event)}?"
    return _Criterion(template, "less" if said[2] else "more", "date")


def _by_amount(predicate: str, role: str) -> _Criterion | None:
    degree = rf"(?P<degree>(?P<more>(?:{_MORE})e(?:r|st)|mo(?:re|st))|(?:{_LESS}|few)e(?:r|st)|less|least)"
    if not (
        said := re.fullmatch(
            rf"(?P<verb>.+?) (?:the |an? (?!more|less))?{degree}(?: (?P<noun>.+))?", predicate
        )
    ):
        return None
    verb, noun = said["verb"], said["noun"] or ""
    test: Test = "more" if said["more"] else "less"
    size = next((each[2] for each in _SIZES if re.match(f"{each[0]}|{each[1]}", said["degree"])), None)
    if noun in ("often", "frequently"):
        return _Criterion(f"How often {_inverted(verb)}?", "less" if said["more"] else "more", "interval")
    if verb.endswith((" a", " an")) or noun.startswith("than "):  # "has more than 300 pages" is a claim
        return None
    if verb in ("is", "was"):
        quality = noun.removeprefix("in ") if noun.startswith("in ") else _QUALITIES.get(noun)
        template = (
            f"What is the {quality} of {{}}?" if quality else size and ("What is {}?" if role else size)
        )
    elif size and not noun:
        template = f"How {'long' if 'long' in size else 'fast'} {_inverted(verb)}?"
    elif size:
        is_owned = verb in ("has", "had", "does have")
        template = f"What is the {noun} of {{}}?" if is_owned else f"What {noun} {_inverted(verb)}?"
    else:
        template = " ".join(
            f"How {'many' if noun.endswith('s') else 'much'} {noun} {_inverted(verb)}?".split()
        )
    return _Criterion(template, test, "amount") if template else None


def _sameness(predicate: str, *, is_of_people: bool) -> _Criterion | None:
    if not (
        said := re.fullmatch(r"(.+?) (?:the (same)|(?:a )?different) (.+)", predicate.replace(" both ", " "))
    ):
        return None
    verb, noun = said[1], said[3]
    test: Test = "same" if said[2] else "different"
    if re.match("nationalit|citizenship", noun) or (noun.startswith("countr") and is_of_people):
        return _Criterion("What is the nationality of {}?", test, "country")
    if noun.startswith("countr"):
        place = "What country is {} from?" if verb.endswith("from") else f"What country {_inverted(verb)}?"
        return _Criterion(place, test, "country")
    is_owned = re.fullmatch(r"is|was|(?:\w+ )?(?:ha(?:s|d|ve)|shares?|of)", verb)
    template = f"What is the {noun} of {{}}?" if is_owned else f"What {noun} {_inverted(verb)}?"
    return _Criterion(template, test, "date" if noun == "year" else "words")


def _claim(form: Literal["which", "both"], predicate: str) -> _Criterion | None:
    """With a subject of its own, as in "should I use", a predicate says nothing of the things."""
    words = predicate.lower().split()
    if not words[1:] or (PERSONS - {"one"}).intersection(words) or (form == "both" and "both" not in words):
        return None
    helper, _, rest = predicate.replace(" both ", " ").replace(" considered ", " ").partition(" ")
    if helper in ("is", "was") and re.fullmatch(_PLURAL, rest) and FUNCTION_WORDS.isdisjoint(rest.split()):
        rest = f"{'an' if rest[0] in 'aeioAEIO' else 'a'} {re.sub('(?<!mov)ies$', 'ys', rest)[:-1]}"
    return _Criterion(f"{_inverted(f'{helper} {rest}')}?", form)
