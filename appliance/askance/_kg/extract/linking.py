"""Relations by heuristics: in a sentence's own words, and from a row's first cell to its others."""

import re
from collections.abc import Iterator, Sequence

from askance._chunk import Cell, Span
from askance._kg.extract.reading import NOT_THINGS, Name, Reading, Statement, in_order, unnumbered_sentences
from askance._text import word_classes as classes
from askance._text.quantities import unit_of_column

_BEFORE_SUBJECT = re.compile(r"[\"“` ]*(?:(?:The (?:[a-z]+ )?|Version )[\"“`]?)?")
_ASIDE = re.compile(r"[\"”`]? ?(?:\([^()]*\))?")
_PLAIN_WORDS = re.compile(r"[A-Za-z][A-Za-z '’-]*")
_NEXT_WORD = re.compile(r"['’]s\b|-| ([a-z]+)")
_ADVERBS = frozenset(("also", "now", "then", "later", "not", "never", "only", "still", "first"))
_NEW_CLAUSE = (classes.CONJUNCTIONS | classes.WH_WORDS | classes.PERSONS | {"that"}) - {"after", "before"}
_BEING = frozenset(("is", "are", "was", "were"))
_BEFORE_FIGURE = ("in", "on", "within", "every", "for", "at", "until")
_MOST_WORDS, _MOST_LEADING_WORDS = 6, 10
_LONGEST_VALUE = 8  # words
_LONGEST_HEADER = 60  # characters


def linking_words(text: str, names: Sequence[Name], subject: Name | None) -> Iterator[Statement]:
    """A sentence that opens with "It" or "The motor" is taken to be about the `subject`."""
    last_named = None
    for start, end in unnumbered_sentences(text):
        inside = [name for name in names if start <= name.place.start < end]
        if not inside:
            continue
        first, lead = inside[0], text[start : inside[0].place.start]
        pronoun, _, rest = lead.partition(" ")
        if first.type not in NOT_THINGS and _BEFORE_SUBJECT.fullmatch(lead):
            last_named, aside = first, _ASIDE.match(text, first.place.end)
            yield from _predicates(text, first, aside.end() if aside else first.place.end, inside)
        elif pronoun in ("It", "He", "She"):
            if head := next((each for each in (last_named, subject) if each and _fits(pronoun, each)), None):
                yield from _predicates(text, head, first.place.start - len(rest), inside)
        else:
            last_named = None
            if subject and (words := _about_the_subject(lead, first)) and _ends_its_phrase(text, first):
                yield Statement(subject, words, first, "words")


def _predicates(text: str, head: Name, start: int, names: Sequence[Name]) -> Iterator[Statement]:
    """Each of "was founded by A", "in 1987" and "and has its office in B"."""
    before: Statement | None = None
    tails = [name for name in names if name.place.start >= start]
    for at, tail in enumerate(tails):
        words = _words(Span(start, tail.place.start).of(text))
        if before and before.tail != tail and len(words) == 1 and words[0] in _BEFORE_FIGURE:
            if tail.type not in NOT_THINGS:
                return
            is_passive = before.relation.endswith(" by")
            stem = (
                before.relation.removesuffix(" by") if is_passive else f"{before.relation} {before.tail.text}"
            )
            relation = f"{stem} {words[0]}"
        elif (not at or words[:1] == ["and"]) and _is_predicate(words := words[bool(at) :], tail):
            relation = " ".join(words)
        else:
            return
        if not _ends_its_phrase(text, tail):
            return
        yield (before := Statement(head, relation, tail, "words"))
        start = tail.place.end


def _about_the_subject(lead: str, tail: Name) -> str | None:
    """The words of "The motor is supplied by", or of an instruction that ends in a quantity."""
    words = _words(lead)
    if not 1 < len(words) <= _MOST_LEADING_WORDS or _NEW_CLAUSE.intersection(map(str.lower, words)):
        return None
    if words[0] in ("The", "Its"):
        verb = next((at for at, word in enumerate(words) if at > 1 and _is_verb(word)), None)
        return " ".join(words[1:]) if verb and _is_predicate(words[verb:], tail) else None
    is_instruction = words[0].lower() in classes.VERBS | {"do", "never", "always"} or words[1] == "the"
    is_instruction &= words[0].lower() not in classes.FUNCTION_WORDS - {"do", "never", "always"}
    return " ".join([words[0].lower(), *words[1:]]) if is_instruction and tail.type == "quantity" else None


def _words(gap: str) -> list[str]:
    """None if punctuation breaks it. A last article belongs to the name that follows."""
    words = gap.split() if _PLAIN_WORDS.fullmatch(gap := gap.strip(' "“`')) else []
    return words[:-1] if words and words[-1] in classes.ARTICLES else words


def _is_predicate(words: Sequence[str], tail: Name) -> bool:
    verb = next((word for word in words if word not in _ADVERBS), "")
    if len(words) > _MOST_WORDS or _NEW_CLAUSE.intersection(words):
        return False
    if len(words) == 1 and verb in _BEING:  # "is a German skier" says nothing of Germany
        return tail.type in ("quantity", "code")
    return _is_verb(verb) or (verb.endswith("s") and verb.islower() and verb not in classes.FUNCTION_WORDS)


def _is_verb(word: str) -> bool:
    is_past = word in classes.PAST_FORMS or (word.endswith("ed") and not word.endswith("eed"))
    return is_past or word in classes.AUXILIARIES or (word.endswith("s") and word[:-1] in classes.VERBS)


def _ends_its_phrase(text: str, name: Name) -> bool:
    """Not the `Texas` of "a Texas lawyer"."""
    after = _NEXT_WORD.match(text, name.place.end)
    return not after or name.type in ("quantity", "code") or after[1] in classes.FUNCTION_WORDS


def _fits(pronoun: str, name: Name) -> bool:
    return name.type == "name" or (pronoun == "It") != (name.type == "person")


def read_row(text: str, cells: Sequence[Cell], names: Sequence[Name], above: Sequence[Name]) -> Reading:
    """`above` are the subjects of the title and the headings."""
    held = [(cell.header[:_LONGEST_HEADER], _held(text, cell, names)) for cell in cells]
    found = [name for _, values in held for name in values]
    # A row number or a date is no key while the row has something better.
    keys = [(header, values[0]) for header, values in held[:2] if len(values) == 1]
    keys.sort(key=lambda pair: pair[1].type in NOT_THINGS - {"value"})
    if not keys:
        return Reading(in_order(dict.fromkeys([*above, *found])), (), above)
    key_header, first = keys[0]
    key = Name(first.text, "item", first.span) if first.type == "value" else first
    statements = [
        Statement(key, "means" if header == key.text else header, value, "table")
        for header, values in held
        for value in values
        if header and value != first
    ]
    if above and key_header:
        statements.append(Statement(above[0], key_header, key, "table"))
    rest = [name for name in found if name != first]
    return Reading(in_order(dict.fromkeys([*above, key, *rest])), statements, [key, *above])


def _held(text: str, cell: Cell, names: Sequence[Name]) -> list[Name]:
    """A short cell is one value. A longer one holds the names in it."""
    span = Span(cell.value.start, cell.value.start + len(cell.value.of(text).rstrip(". ")))
    inside = [name for name in names if span.start <= name.place.start and name.place.end <= cell.value.end]
    value = span.of(text)
    if value.lstrip("-−").replace(".", "").replace(",", "").isdigit():
        if unit := unit_of_column(cell.header):
            return [Name(f"{value} {unit}", "quantity", span)]
        return [name for name in inside if name.span == span] or [Name(value, "number", span)]
    is_all_names = sum(len(name.text) for name in inside) >= 0.7 * len(value)
    has_code = any(name.type == "code" for name in inside)
    is_long = len(value.split()) > _LONGEST_VALUE or len(value) > 15 * _LONGEST_VALUE
    return inside if is_all_names or has_code or is_long else [Name.at(text, span, "value")]
