"""What a passage is about, by its title, its headings or the name that it opens with. Heuristics."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from askance._chunk import SECTION_SEPARATOR, Span, StoredChunk
from askance._kg.extract.figures import codes
from askance._kg.extract.reading import NOT_THINGS, PARTICLES, Name
from askance._text import word_classes as classes
from askance._text.name_keys import name_key, without_parenthesis
from askance._text.sentences import sentences

_QUOTES = "\"“”' "
_END_OF_NAME = re.compile(
    r",? ?(?:\((?![^()]{1,20}\) [A-Z])|\[)|,? (?:is|was|are|were|refers to|may refer to)\b"
)
_DEFINITION = re.compile(r"\b(?:is|was|are|were) (?:an?|the|one)\b|\brefers? to\b")
_FIELD = re.compile(
    r"(?:In|[A-Z][a-z]+ed (?:in|on|by)) [^,.()]{1,40}, (?:the )?"
)  # "In Norse myth, Andlang is"
_KNOWN_AS = re.compile(
    r"\b(?:known|referred to)(?: \w+ly)? (?:as|by (?:his|her) \w+ name)(?: \w+ly)?[\"“ ]+(?:the )?\Z"
)
_LIFE = re.compile(r"\s?\((?:[^()]{0,80}\b(?:born|died|née)\b|[^()]{0,80}\d{3}\s?[-–][^()]{0,40}\d{3})")
_AFTERTHOUGHT = re.compile(r",| or | also | known ")
_BEFORE_NAME = re.compile(r"[\"“' ]*(?:The )?")
_WORD = re.compile(r"[^\W_][\w'’-]*")
_SMALL_WORDS = (
    classes.FUNCTION_WORDS | PARTICLES | {"y", "e", "al", "el", "bin", "ibn", "und", "et", "zu", "v"}
)
_LONGEST_WORDS, _LONGEST_TITLE = 14, 150


def title_subject(chunk: StoredChunk, names: Sequence[Name]) -> Name | None:
    """The `XR-200` of "Tarnwell XR-200 service manual", or the whole title if that is a name."""
    title = without_parenthesis(chunk.title[: _LONGEST_TITLE + 1])
    is_file_name = PurePath(chunk.document).name.startswith(title) and PurePath(chunk.document).suffix
    words = title.split()
    while words and words[-1].lower() in classes.PAPERWORK and (words[-1].islower() or codes(title)):
        words.pop()
    name = " ".join(words).rstrip(",:-– ")
    if len(found := codes(name)) == 1 and (name != title or not _is_title_case(name)):
        name = found[0].of(name)
    if same := _among(names, name):
        return same
    if not name or len(title) > _LONGEST_TITLE or name.lower() in classes.PAPERWORK:
        return None
    if is_file_name and not (name[0].isupper() and "_" not in name):
        return None
    return Name(name, "code" if codes(name) == [(0, len(name))] else "name", None)


def heading_subject(chunk: StoredChunk, names: Sequence[Name]) -> Name | None:
    """The nearest heading that has one code, or that the passage uses as a name."""
    for heading in reversed((chunk.section or "").split(SECTION_SEPARATOR)):
        code = found[0].of(heading) if len(found := codes(heading)) == 1 else None
        if same := _among(names, code or heading):
            return same
        if code:
            return Name(code, "code", None)
    return None


def defined_name(text: str, names: Sequence[Name]) -> Name | None:
    """The name of an opening such as "Kiss, Kiss (1960) is a book", which a model tends to cut up."""
    first = next(iter(sentences(text[:600])), None)
    if not first or not (end := _END_OF_NAME.search(text, first.start, first.end + 1)):
        return None
    is_life = bool(_LIFE.match(text, end.start()))
    if not is_life and not _DEFINITION.search(text, end.start(), end.start() + 400):
        return None
    field = _FIELD.match(text, first.start, end.start())
    phrase = text[field.end() if field else first.start : end.start()].strip(_QUOTES)
    if not _is_title_case(phrase):
        phrase = _AFTERTHOUGHT.split(phrase)[0].strip(_QUOTES)
        if not _is_title_case(phrase) and not _is_defined_here(phrase, text[end.start() :]):
            return None
        phrase = phrase if _is_title_case(phrase) else phrase.removeprefix("An ").removeprefix("A ")
    words = _WORD.findall(phrase)
    if not words or len(words) > _LONGEST_WORDS or (len(words) == 1 and words[0].lower() in _SMALL_WORDS):
        return None
    span = Span(start := text.index(phrase), start + len(phrase))
    inside = [name for name in names if name.place.overlaps(span)]
    if same := _among(inside, phrase):
        return Name(same.text, "person", same.span) if is_life and same.type == "name" else same
    return Name.at(text, span, "person" if is_life else _type_of(inside, span))


def opening_name(text: str, names: Sequence[Name]) -> Name | None:
    first = next(iter(names), None)
    opens = first and first.type not in NOT_THINGS and _BEFORE_NAME.fullmatch(text, 0, first.place.start)
    return first if opens else None


def other_names(text: str, subject: Name, names: Sequence[Name]) -> list[Name]:
    """Those of "better known as", before the opening sentence comes to its verb."""
    verb = _DEFINITION.search(text, subject.place.end)
    early = [name for name in names if verb and subject.place.end < name.place.start < verb.start()]
    return [name for name in early if " " in name.text and _KNOWN_AS.search(text, 0, name.place.start)]


def is_fuller_form(name: Name, title: Name) -> bool:
    """Whether the text opens with "Frank Russell Capra" under the title "Frank Capra"."""
    full, short = name_key(name.text).split(), name_key(title.text).split()
    return 1 < len(short) < len(full) and set(short) <= set(full) and short[-1] == full[-1]


def _among(names: Sequence[Name], text: str) -> Name | None:
    key = name_key(text)
    return next((name for name in names if name.type != "quantity" and name_key(name.text) == key), None)


def _is_title_case(phrase: str) -> bool:
    words = _WORD.findall(phrase)
    if not words or words[0].islower() or words[-1] in _SMALL_WORDS:
        return False
    # "After Paris, Anna Roth was a nurse" opens with no name.
    is_led_in = words[0].lower() in _SMALL_WORDS - classes.ARTICLES and "," in phrase
    return not is_led_in and all(not w.islower() or w[0].isdigit() or w in _SMALL_WORDS for w in words)


def _is_defined_here(phrase: str, rest: str) -> bool:
    """With no capitals to go by, "Il rossetto is a" and "An apple tart is a" define. "The pump" does not."""
    first, *others = phrase.split() or [""]
    if first == "The":
        opens = bool(others) and not others[0].islower()
    else:
        opens = first in ("A", "An") or (first[:1].isupper() and first.lower() not in classes.FUNCTION_WORDS)
    has_verb = any(word in classes.PAST_FORMS | classes.AUXILIARIES or word.endswith("ed") for word in others)
    return opens and not has_verb and bool(rest.lstrip().startswith("(") or _DEFINITION.match(rest.lstrip()))


def _type_of(inside: Sequence[Name], span: Span) -> str:
    """That of a name which makes up most of it."""
    most = (
        n.type for n in inside if n.type not in NOT_THINGS and len(n.text) > 0.7 * (span.end - span.start)
    )
    return next(most, "other")
