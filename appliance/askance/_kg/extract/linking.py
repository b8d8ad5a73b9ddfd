"""Relations in a sentence's own words, from its grammatical subject to the next name. Heuristics."""

import re
from collections.abc import Iterator, Sequence

from askance._chunk import Span
from askance._kg.extract.reading import NOT_THINGS, Name, Statement, unnumbered_sentences
from askance._text import word_classes as classes

_BEFORE_SUBJECT = re.compile(r"[\"“` ]*(?:(?:The (?:[a-z]+ )?|Version )[\"“`]?)?")
_ASIDE = re.compile(r"[\"”`]? ?(?:\([^()]*\))?")
_PLAIN_WORDS = re.compile(r"[A-Za-z][A-Za-z '’-]*")
_NEXT_WORD = re.compile(r"['’]s\b|-| ([a-z]+)")
_ADVERBS = frozenset(("also", "now", "then", "later", "not", "never", "only", "still", "first"))
_NEW_CLAUSE = (classes.CONJUNCTIONS | classes.WH_WORDS | classes.PERSONS | {"that"}) - {"after", "before"}
_BEING = frozenset(("is", "are", "was", "were"))
_BEFORE_FIGURE = ("in", "on", "within", "every", "for", "at", "until")
_MOST_WORDS, _MOST_LEADING_WORDS = 6, 10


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
