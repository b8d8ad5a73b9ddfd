"""Names that a text defines: acronyms, and a contract's terms such as "the Supplier". Heuristics."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from askance._chunk import Span
from askance._kg.extract.reading import NOT_THINGS, Name, Synonym, overlaid

_TERM = r"[A-Z][a-z]++(?: [A-Z][a-z]++){0,3}"
_NICKNAMED = re.compile(
    rf"\((?:hereinafter,? (?:referred to as |called )?(?:the )?[\"“]?|the [\"“]|[\"“])({_TERM})[\"”]?\)"
)
_DEFINED = re.compile(rf"[\"“]({_TERM})[\"”] (?:shall )?(?:means?|refers to|has the meaning)\b")
_CAPITALISED = re.compile(rf"(?:\b[Tt]he |\b(?!The ))({_TERM})\b")
# What may stand between a party's name and its term: its legal form, and a description set off by a comma.
_DESCRIPTION = re.compile(r"(?: [A-Z][\w.]*)?\.?(?:, an? [^();\n]{1,200}| of [^();\n]{1,60})?,? ?")
_ACRONYM = re.compile(r"\( ?([A-Z][A-Za-z&.]{0,8}[A-Z]\.?) ?[),;]")
_WORD = re.compile(r"[^\W_]+")
_OPENING = re.compile(r" ?\( ?")


def with_terms(text: str, names: Sequence[Name], known: Collection[str]) -> list[Name]:
    """`known` are the terms that the document has used before."""
    terms = {found[1] for pattern in (_NICKNAMED, _DEFINED) for found in pattern.finditer(text)}
    if not terms and not known:
        return list(names)
    spans = [
        Span(*used.span(1)) for used in _CAPITALISED.finditer(text) if used[1] in terms or used[1] in known
    ]
    longer = [name for name in names if name.text.removeprefix("The ") not in {*terms, *known}]
    return overlaid(names, overlaid([Name.at(text, span, "term") for span in spans], longer))


def acronyms_in(text: str) -> Iterator[tuple[Span, Span]]:
    """Both halves of each "variable frequency drive (VFD)"."""
    for found in _ACRONYM.finditer(text):
        letters = [letter.lower() for letter in found[1] if letter.isupper()]
        words = list(_WORD.finditer(text, max(0, found.start() - 150), found.start()))[-len(letters) :]
        if [word[0][0].lower() for word in words] == letters:
            yield Span(words[0].start(), words[-1].end()), Span(*found.span(1))


def with_acronyms(text: str, names: Sequence[Name]) -> list[Name]:
    """Their halves, where they have not been found as names."""
    halves = [Name.at(text, span, "other") for spans in acronyms_in(text) for span in spans]
    return overlaid(halves, names) if halves else list(names)


def synonyms(text: str, names: Sequence[Name]) -> Iterator[Synonym]:
    things = [name for name in names if name.type not in NOT_THINGS]
    for name, short in pairwise(things):
        if _OPENING.fullmatch(text, name.place.end, short.place.start) and _abbreviates(
            short.text, name.text
        ):
            yield Synonym(short, name, "library")
    for found in _NICKNAMED.finditer(text):
        term = next((name for name in things if name.span == found.span(1)), None)
        parties = (name for name in things if name.type != "term" and name.place.end <= found.start())
        party = next((p for p in parties if _DESCRIPTION.fullmatch(text, p.place.end, found.start())), None)
        if term and party:
            yield Synonym(term, party, "document")


def _abbreviates(short: str, name: str) -> bool:
    letters = [letter.lower() for letter in short if letter.isupper()]
    initials = iter(word[0].lower() for word in _WORD.findall(name))
    return len(letters) > 1 and " " not in short and all(letter in initials for letter in letters)
