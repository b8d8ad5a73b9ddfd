"""What a rewording must leave as it is: figures, units, codes, names and links, found by heuristics."""

import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from askance._chunk import Span
from askance._models.read import Reader, TokenScores
from askance._text.identifiers import identifiers_and_parts
from askance._text.quantities import with_unit
from askance._text.terms import stems, words
from askance._text.word_classes import CARDINALS

_LEAD = 2  # of another value over the claim's, in the reader's logits
_JOINT = re.compile(r";\s|,?\s(?:and|but|whereas|while)\s(?=[^\W\d])")
_NUMBER = re.compile(r"(?<![\w.,])(?<![^\W\d]-)\d+(?:[.,]\d+)*")
_NAME = re.compile(r"\b[A-Z][^\W\d]+(?: [A-Z][^\W\d]+)*")
_WITHIN_A_SENTENCE = re.compile(r"(?<=[\w,;] )")
_REST = r"""[^\s<>"'()\[\]]"""
_SCHEME = r"""\b[a-z][a-z0-9+.-]{0,30}://|\b(?:mailto|javascript|data|tel):|(?<=[(<"'=])//"""
_HOST = r"(?<![\w.+@-])(?:[\w.+-]+@)?(?:[\w-]+\.)+(?:[^\W\d_]{2,}|(?<=\d\.)\d+(?=[:/]))\b"
_LINK = re.compile(rf"(?:{_SCHEME}){_REST}+|{_HOST}(?:[:/?#]{_REST}*)?|(?<=\]\(){_REST}+", re.IGNORECASE)


class _Gap(NamedTuple):
    """`own` are the places in the source of the value that was taken out, and `rivals` those of others."""

    question: str
    own: Sequence[Span]
    rivals: Sequence[Span]


def is_misattributed(claim: str, source: str, reader: Reader) -> bool:
    """Each is taken out of the claim in turn, and the reader is asked what belongs in the gap."""
    gaps = [gap for part in _statements(claim) for gap in _gaps(part, source) if gap.own and gap.rivals]
    readings = reader.read([(gap.question, source) for gap in gaps])
    return any(
        _best(scores, gap.rivals) > _best(scores, gap.own) + _LEAD
        for gap, scores in zip(gaps, readings, strict=True)
    )


def _statements(claim: str) -> Iterator[str]:
    """A sentence that gives several things a figure each is asked about in parts."""
    start = 0
    for joint in _JOINT.finditer(claim):
        before = claim[start : joint.start()]
        if figures(before) and figures(claim[joint.end() :]) and "between" not in before:
            yield before
            start = joint.end()
    yield claim[start:]


def _gaps(claim: str, source: str) -> Iterator[_Gap]:
    def without(span: Span) -> str:
        return f"{claim[: span.start].rstrip('$£€')}what{claim[span.end :].rstrip('. ')}?"

    for find in (figures, codes):
        held = [(with_unit(source, span), value) for span, value in find(source)]
        for span, value in find(claim):
            own, rivals = ([at for at, other in held if (other == value) is same] for same in (True, False))
            yield _Gap(without(span), own, rivals)
    rivals = [at for at in names(source) if stems(at.of(source)).isdisjoint(stems(claim))]
    for span in names(claim, at_the_start=True):
        if span.start or not re.search(rf"\b{re.escape(span.of(claim).lower())}\b", source):  # else no name
            name = stems(span.of(claim))
            own = [at for at in names(source, at_the_start=True) if stems(at.of(source)) & name]
            yield _Gap(without(span), own, rivals)


def _best(scores: TokenScores, spans: Sequence[Span]) -> float:
    def score(span: Span) -> float:
        tokens = [at for at, (start, end) in enumerate(scores.offsets) if span.overlaps(Span(start, end))]
        return float(scores.starts[tokens].max(initial=-inf) + scores.ends[tokens].max(initial=-inf))

    return max(map(score, spans))


def particulars(text: str) -> set[str]:
    """Codes, names, numbers, and their units, which a column's header may hold."""
    found = {key for _, key in codes(text)}
    found |= stems(" ".join(span.of(text) for span in names(text)))
    for span, value in figures(text):
        found |= {value, *stems(text[span.end : with_unit(text, span).end])}
    return found


def counts_in_words(text: str) -> set[str]:
    """As `particulars` gives them when they are in digits."""
    return {f"={CARDINALS.index(word)}" for word in words(text) if word in CARDINALS}


def figures(text: str) -> list[tuple[Span, str]]:
    """Each with its value, as a key."""
    found = []
    for number in _NUMBER.finditer(text):
        is_negative = re.search(r"(?<![\w.])[-−]\Z", text[max(0, number.start() - 2) : number.start()])
        found.append((Span(*number.span()), f"={'-' if is_negative else ''}{number[0].replace(',', '')}"))
    return found


def codes(text: str) -> list[tuple[Span, str]]:
    return [(each.span, f"#{each.key}") for each in identifiers_and_parts(text) if each.family]


def names(text: str, *, at_the_start: bool = False) -> list[Span]:
    """Runs of capitalised words. The first word of a sentence counts only if names may be `at_the_start`."""
    found = []
    for name in _NAME.finditer(text):
        is_first = not (at_the_start or _WITHIN_A_SENTENCE.match(text, name.start()))
        start = name.start() + (len(name[0].partition(" ")[0]) + 1 if is_first else 0)
        if start < name.end() and stems(text[start : name.end()]):
            found.append(Span(start, name.end()))
    return found


def links(text: str) -> set[str]:
    """Whatever could be followed or typed as one: a URL, a bare host, an email address."""
    return {link.rstrip(".,;:!?*_`") for link in _LINK.findall(text)}
