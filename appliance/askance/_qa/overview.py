"""What a document or a section is about: its title, its headings, and sentences that stand alone."""

import re
from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import TypeVar

from askance._dialogue.references import reference_in
from askance._qa.sections import Sections
from askance._qa.units import Unit
from askance._text.sentences import leads_in

Item = TypeVar("Item")

_SHORTEST_SENTENCE, _LONGEST_SENTENCE = 5, 45  # words
_SENTENCE_WORDS, _HEADING_WORDS = 55, 60  # in all
_LEANS_BACK = re.compile(
    r"(?:and|but|also|however|so|then|therefore|thus|otherwise|instead|such|for (?:example|instance)|see)\b",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(
    r"copyright|©|\blicen[sc]e|trademark|warranty of|all rights reserved", re.IGNORECASE
)
_NUMBERED = re.compile(r"(?:Chapter )?\d")
_OF_ITSELF = re.compile(
    r"this (?:\w+ )?(?:document|manual|guide|book|chapter|section|policy|report|paper|part)\b", re.IGNORECASE
)


def overview(title: str, units: Sequence[Unit], sections: Sections) -> tuple[str, list[Unit]]:
    """The text, and the sentences that it quotes."""
    units = _without_front_matter(units, sections)
    paths = list(dict.fromkeys(sections.path_of(unit) for unit in units if unit.node.kind != "heading"))
    depth = next(
        (at for at, names in enumerate(zip(*filter(None, paths), strict=False)) if len(set(names)) > 1), None
    )
    depth = min(map(len, filter(None, paths)), default=0) if depth is None else depth
    headings = list(dict.fromkeys(path[depth] for path in paths if len(path) > depth))
    sentences = _opening_sentences(units, sections)
    listed = _within(headings, [len(each.split()) for each in headings], _HEADING_WORDS)
    rest = f"; and {len(headings) - len(listed)} more" if len(listed) < len(headings) else ""
    lines = [
        title,
        *(unit.text for unit in sentences),
        *([f"It covers: {'; '.join(listed)}{rest}."] if listed else []),
    ]
    return "\n".join(lines), sentences


def _without_front_matter(units: Sequence[Unit], sections: Sections) -> Sequence[Unit]:
    """A book begins at its first numbered chapter. A short text's preamble says what it is."""
    numbered = (at for at, unit in enumerate(units) if any(map(_NUMBERED.match, sections.path_of(unit))))
    first = next(numbered, 0)
    is_book = len({sections.path_of(unit) for unit in units[:first]}) > 1
    return units[first:] if is_book and first < len(units) / 4 else units


def _opening_sentences(units: Sequence[Unit], sections: Sections) -> list[Unit]:
    """A heuristic: what the text says of itself, then each section's first sentence, then the others."""
    usable = [unit for unit in units if _stands_alone(unit)]
    firsts = [next(group) for _, group in groupby(usable, sections.path_of)]
    of_itself = [unit for unit in firsts[:3] if _OF_ITSELF.match(unit.text)]
    ranked = list(dict.fromkeys([*of_itself, *firsts, *usable]))
    kept = _within(ranked, [unit.words for unit in ranked], _SENTENCE_WORDS)
    return [unit for unit in usable if unit in kept]


def _stands_alone(unit: Unit) -> bool:
    text = unit.text
    if unit.node.kind not in ("prose", "clause") or not _SHORTEST_SENTENCE <= unit.words <= _LONGEST_SENTENCE:
        return False
    points_back = _LEANS_BACK.match(text) or (reference_in(text) and not _OF_ITSELF.match(text))
    return not (text[0].islower() or points_back or leads_in(text) or _SMALL_PRINT.search(text))


def _within(items: Sequence[Item], sizes: Sequence[int], most: int) -> list[Item]:
    """As many from the start as fit, and at least one."""
    return [
        item
        for at, (item, total) in enumerate(zip(items, accumulate(sizes), strict=True))
        if not at or total <= most
    ]
