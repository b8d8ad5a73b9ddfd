"""In a troubleshooting note, the problem matches the question, but the cause and the remedy answer it.

The parts of a note are known by their headings, which is an English heuristic.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from askance._qa.units import Unit
from askance._text.terms import stems

_PROBLEM = re.compile(r"(?:problem|symptom|issue|question|error|fault)s?(?: description)?|diagnosis")
_CAUSE = re.compile(r"(?:(?:root|possible|probable) )?causes?|explanation")
_REMEDY = re.compile(
    r"(?:re)?solutions?|remedy|answer|workarounds?|fix|(?:corrective |recommended )?actions?"
)


def remedy_in(sections: Sequence[Sequence[Unit]], chosen: Sequence[Unit]) -> list[Unit]:
    """Most telling first. Empty unless the first section has a problem or cause, and a later one a remedy."""
    names = [" ".join(re.findall(r"[a-z]+", heading.text.lower())) for heading, *_ in sections]
    if not names or not (_PROBLEM.fullmatch(names[0]) or _CAUSE.fullmatch(names[0])):
        return []
    cause = chosen if _CAUSE.fullmatch(names[0]) else ()
    for name, (_, *body) in zip(names[1:], sections[1:], strict=True):
        if name == names[0]:  # the next note
            break
        if _CAUSE.fullmatch(name):
            cause = body
        elif _REMEDY.fullmatch(name) and body:
            return [*cause[:1], *_while_on_topic(body, [*sections[0], *cause]), *cause[1:]]
    return []


def _while_on_topic(body: Sequence[Unit], before: Sequence[Unit]) -> list[Unit]:
    """The last section of a page runs on into its footer."""
    known, kept = stems(" ".join(unit.text for unit in before)), list[Unit]()
    for _, block in groupby(body, lambda unit: unit.node.number):
        units = list(block)
        own = stems(" ".join(unit.text for unit in units))
        if kept and units[0].node.kind == "prose" and known.isdisjoint(own):
            break
        known, kept = known | own, kept + units
    return kept
