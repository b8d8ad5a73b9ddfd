"""Whether a claim gives a figure, a code or a name to the wrong thing.

Each in turn is taken out of the claim, and the reader is asked what belongs in the gap.
"""

import re
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from askance._chunk import Span
from askance._escalation.particulars import codes, figures, names
from askance._models.read import Reader, TokenScores
from askance._text.quantities import with_unit
from askance._text.terms import stems

_LEAD = 2  # of another value over the claim's, in the reader's logits
_JOINT = re.compile(r";\s|,?\s(?:and|but|whereas|while)\s(?=[^\W\d])")


class _Gap(NamedTuple):
    """`own` are the places in the source of the value that was taken out, and `rivals` those of others."""

    question: str
    own: Sequence[Span]
    rivals: Sequence[Span]


def is_misattributed(claim: str, source: str, reader: Reader) -> bool:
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
