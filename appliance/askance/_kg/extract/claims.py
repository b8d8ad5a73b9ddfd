"""From the model's claims to statements. One that it doubts may still stand in its sentence's own words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from askance._chunk import Span
from askance._facts import Claim, Facts, Mention
from askance._kg.extract.reading import HAS_VALUE, NOT_THINGS, Name, Statement
from askance._models.claims import PHRASE
from askance._text.clean import one_line
from askance._text.identifiers import OPTION
from askance._text.sentences import sentences, sentences_around
from askance._text.word_classes import AUXILIARIES

_DETERMINER = r"(?i:(?:the|an?|each|every|all|your|any) )?"
_BEFORE_SUBJECT = re.compile(rf"(?:((?:If|When|Unless) .+), |.*[:.)-] )?{_DETERMINER}")
_LINKING_WORDS = re.compile(r" (?:[A-Za-z'’-]+ ){0,8}")
_HELPER = "|".join(sorted({*AUXILIARIES, "not", "cannot", "never", "also", "only", "be"}))
_ACTS = r"[a-z]{2,}[^\W\dsu]s(?= (?:an?|the|all|to|whether|that|with|on) )"
_VERB = re.compile(rf"(?:(?: (?:{_HELPER}))+| {_ACTS}) ")
_CONDITION = r"(?i:(?:only )?(?:if|when|unless|while|with|without|except|provided)) [^,;:()\n]{1,120}?"
_TRAILING = re.compile(rf",? ({_CONDITION})(?:[,;:(]|\.?$)")
_LEADING = re.compile(rf"({_CONDITION}), (?:[^.]|\.\S)*")
_LONGEST_REST = 30  # words
_IDENTIFIER = re.compile(rf"{OPTION.pattern}|\w*_\w+")


def name_of(mention: Mention, shown: str, text: str) -> Name:
    """The model was `shown` the `text` with its headings above it."""
    shift, name = len(shown) - len(text), Name.at(shown, mention.span, mention.type, mention.confidence)
    start, end = mention.span.start - shift, mention.span.end - shift
    return replace(name, span=Span(start, end) if start >= 0 else None)


def stated(claims: Sequence[Claim], shown: str, text: str) -> Iterator[Statement]:
    for claim in claims:
        head, tail = (name_of(_whole(end, shown), shown, text) for end in (claim.head, claim.tail))
        named = one_line(claim.property.of(shown)).lower() if claim.property else ""
        is_named = named and claim.relation in (HAS_VALUE, "deadline")
        if tail.span and any(map(str.isalnum, head.text)):
            yield Statement(
                head,
                named if is_named else f"{claim.relation} {named}".strip(),
                replace(tail, type="text") if tail.type == PHRASE else tail,
                "model",
                claim.confidence,
                kind=claim.relation,
                condition=one_line(condition.of(shown)) if (condition := _condition(claim, shown)) else "",
            )


def _condition(claim: Claim, text: str) -> Span | None:
    """The model's, or by a heuristic the clause that follows the tail or opens its sentence."""
    (start, end), (opening, close) = claim.tail.span, sentences_around(text, claim.tail.span)
    found = _TRAILING.match(text, end, close) or _LEADING.fullmatch(text, opening, start)
    return claim.condition or (Span(*found.span(1)) if found else None)


def _whole(mention: Mention, text: str) -> Mention:
    """The model may point at a piece of `work_mem` or `--format`."""
    start, end = mention.span
    for found in _IDENTIFIER.finditer(text, max(0, start - 80), end + 80):
        if mention.span.overlaps(Span(*found.span())):
            start, end = min(start, found.start()), max(end, found.end())
    return replace(mention, span=Span(start, end))


def in_own_words(
    facts: Facts, shown: str, text: str, names: Sequence[Name], sure: Sequence[Statement]
) -> Iterator[Statement]:
    """A heuristic: a sentence that opens with a name is true of that, in its own words.

    The tail is that of a claim which the model doubted, or else the rest of the sentence.
    """
    doubted = sorted(stated(facts.doubted, shown, text), key=lambda each: -each.confidence)
    every = (*names, *(each.head for each in (*doubted, *sure)))
    things = {name.text: name for name in every if name.type not in NOT_THINGS}
    heads = sorted(things.values(), key=lambda name: -len(name.text))
    for sentence in sentences(text) if facts.is_working else ():
        if any(each.tail.place.overlaps(sentence) for each in sure) or text[sentence.end - 1] in "?:":
            continue
        guessed = (each for each in doubted if each.tail.place.overlaps(sentence))
        whole = (_rest_of(text, sentence, head) for head in heads)
        worded = (_worded(text, sentence, each) for each in chain(guessed, whole) if each)
        yield from islice(filter(None, worded), 1)


def _rest_of(text: str, sentence: Span, head: Name) -> Statement | None:
    start = text.find(f"{head.text} ", *sentence)
    if start < 0 or not (verb := _VERB.match(text, start + len(head.text), sentence.end)):
        return None
    rest = Span(verb.end(), sentence.end - (text[sentence.end - 1] in ".;"))
    named = replace(head, span=Span(start, verb.start()))
    is_short = len(rest.of(text).split()) <= _LONGEST_REST
    return Statement(named, "", Name.at(text, rest, "text"), "words") if is_short else None


def _worded(text: str, sentence: Span, guess: Statement) -> Statement | None:
    head, tail = guess.head.span, guess.tail.place
    if not head or not (between := _LINKING_WORDS.fullmatch(text, head.end, tail.start)):
        return None
    lead = _BEFORE_SUBJECT.fullmatch(text, sentence.start, head.start)
    if not lead or head.start < sentence.start:
        return None
    verb, _, rest = tail.of(text).partition(" ")
    if not (words := between[0].strip()):
        words, tail = verb, Span(tail.end - len(rest), tail.end)
    name, condition = Name.at(text, tail, guess.tail.type), one_line(lead[1] or guess.condition)
    worded = Statement(guess.head, words, name, "words", kind=guess.kind, condition=condition)
    return worded if name.text else None


def typed_as(names: Sequence[Name], statements: Sequence[Statement]) -> list[Statement]:
    """A contract's term stays one, a named party is a person or a firm, and a figure is a quantity."""
    types = {name.text: name.type for name in names}

    def typed(end: Name) -> Name:
        other = types.get(end.text, "")
        is_named = end.type == "party" and other in ("person", "organization")
        return replace(end, type=other) if is_named or other in ("term", "quantity") else end

    return [replace(each, head=typed(each.head), tail=typed(each.tail)) for each in statements]
