"""From words to segments, with heuristics for scripts, ligatures and signs that are drawn."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from askance._formats.pdf.lines import Segment
from askance._formats.pdf.rules import Rule
from askance._formats.pdf.words import Word
from askance._formats.runs import LOWERED, RAISED, Run, fraction, typeset
from askance._text.clean import one_line

_BULLET = re.compile("[•◦▪■●‣►➢☐☑☒]")
_ENDS_IN_LIGATURE = re.compile("(?:f[fijlt]|Th)$")
_BULLET_GAP = 3.0  # in ems, as the rest
_TOUCHING, _NO_ROOM = 0.15, 0.04
_SCRIPT_SIZES = 0.45, 0.88
_LEAST_RISE, _MOST_RISE, _LEAST_DROP, _MOST_DROP = 0.2, 0.7, 0.08, 0.4
_LONGEST_BAR, _TALLEST_HALF = 50, 20  # of a fraction, in points


def phrases(words: list[Word], walls: list[Rule]) -> Iterator[list[Word]]:
    phrase: list[Word] = []
    line = words[0].segment  # the last word that is no script
    for word in words:
        is_script = bool(phrase and _shift(word.segment, line))
        is_level = (
            is_script or word.segment.is_level_with(line) or (len(phrase) == 1 and _shift(line, word.segment))
        )
        if phrase and (not is_level or _are_parted(phrase, word, walls)):
            yield phrase
            phrase = []
        line = line if phrase and is_script else word.segment
        phrase.append(word)
    yield phrase


def _are_parted(phrase: list[Word], word: Word, walls: list[Rule]) -> bool:
    before, after = phrase[-1].segment, word.segment
    gap = max(after.left - before.right, before.left - after.right)  # some scripts run leftwards
    if not word.follows_space and abs(gap) < _TOUCHING * after.size:
        return False
    widest = _BULLET_GAP if _BULLET.fullmatch(before.text) else word.widest_space
    between = walls[bisect(walls, (phrase[0].segment.middle,)) : bisect(walls, (after.middle,))]
    return gap > widest * max(before.size, after.size) or any(wall.covers(after.baseline) for wall in between)


def _shift(word: Segment, line: Segment) -> int:
    if not (rise := (word.baseline - line.baseline) / line.size):
        return 0
    is_smaller = _SCRIPT_SIZES[0] <= word.size / line.size <= _SCRIPT_SIZES[1]
    touches = abs(word.left - line.right) < _TOUCHING * line.size
    if not (is_smaller or (touches and word.size == line.size and word.text.isdecimal())):
        return 0
    if not -(_MOST_RISE if touches else _MOST_DROP) < rise < _MOST_RISE:
        return 0
    return (
        RAISED
        if rise > _LEAST_RISE
        else LOWERED
        if rise < -(_LEAST_DROP if is_smaller else _LEAST_RISE)
        else 0
    )


def segment_of(phrase: list[Word]) -> Segment:
    words = [word.segment for word in phrase]
    runs, plain = list[Run](), list[Segment]()
    for at, word in enumerate(words):
        shift = _shift(word, plain[-1] if plain else words[min(at + 1, len(words) - 1)])
        shift = max(shift, 0) if not plain else shift
        if at and _is_spaced(words[at - 1], phrase[at], is_script=bool(shift or runs[-1].shift)):
            runs.append(Run(" ", shift if shift == runs[-1].shift else 0))
        runs.append(Run(word.text, shift))
        plain += [] if shift else [word]
    sizes: Counter[float] = Counter()
    for word in plain:
        sizes[word.size] += len(word.text)
    size = sizes.most_common(1)[0][0]
    return replace(
        next(word for word in plain if word.size == size),
        text=one_line(typeset(runs)),
        left=min(word.left for word in words),
        right=max(word.right for word in words),
        is_bold=plain[0].is_bold and plain[-1].is_bold,
        is_typed=all(each.is_typed for each in plain),
    )


def _is_spaced(before: Segment, word: Word, *, is_script: bool) -> bool:
    """PDFium breaks the line at a script. Some writers put a space that takes no room after a ligature."""
    after = word.segment
    gap = (after.left - before.right) / max(before.size, after.size)
    if is_script:
        return gap > _TOUCHING
    is_split = abs(gap) < _NO_ROOM and after.text[:1].islower() and _ENDS_IN_LIGATURE.search(before.text)
    return word.follows_space and not is_split


def with_drawn_signs(words: list[Word], bars: list[Rule]) -> list[Word]:
    """A short bar may be that of a fraction or, as TeX draws it, an underscore."""
    words = list(words)
    by_height = sorted(words, key=_baseline)
    for bar in (bar for bar in bars if bar.end - bar.start < _LONGEST_BAR):
        low, high = (bisect(by_height, bar.at + way * _TALLEST_HALF, key=_baseline) for way in (-1, 1))
        near = [
            word
            for word in by_height[low:high]
            if abs(_baseline(word) - bar.at) < 1.2 * word.segment.size
            and max(word.segment.left - bar.end, bar.start - word.segment.right) < word.segment.size
        ]
        if (found := _fraction(bar, near) or _underscore(bar, near)) and found[0] in words:
            line, text, parts = found
            sign = replace(line.segment, text=text, left=bar.start, right=bar.end)
            words = [word for word in words if word not in parts] if parts else words
            at = words.index(line) + (line.segment.left < bar.start)
            words.insert(at, replace(line, segment=sign, follows_space=bool(parts)))
            for following in words[at + 1 : at + 2] if not parts else ():
                following.follows_space = False
    return words


def _baseline(word: Word) -> float:
    return word.segment.baseline


def _fraction(bar: Rule, near: list[Word]) -> tuple[Word, str, list[Word]] | None:
    """One word above the bar and one below, beside a line that runs between them."""
    stack = [word for word in near if bar.start - 1 < word.segment.left and word.segment.right < bar.end + 1]
    if len(stack) != 2:
        return None
    below, above = (word.segment for word in stack)
    beside = [word for word in near if below.baseline + 1 < _baseline(word) < bar.at < above.baseline]
    if (
        not beside
        or bar.end - bar.start > max(each.right - each.left for each in (above, below)) + above.size
    ):
        return None
    return (
        min(beside, key=lambda word: abs(word.segment.right - bar.start)),
        typeset(fraction(above.text, below.text)),
        stack,
    )


def _underscore(bar: Rule, near: list[Word]) -> tuple[Word, str, list[Word]] | None:
    level = [
        word for word in near if abs(_baseline(word) - bar.at) < 1 and bar.end - bar.start < word.segment.size
    ]
    before = [word for word in level if -1 < bar.start - word.segment.right < 2]
    is_followed = any(-1 < word.segment.left - bar.end < 2 for word in level)
    return (before[0], "_", []) if before and is_followed else None
