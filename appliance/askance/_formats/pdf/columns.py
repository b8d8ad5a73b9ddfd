"""Reading order, from where the text stands. Heuristics tell columns of prose from those of a table."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from askance._formats.pdf.lines import UNSPACED_SCRIPT, Line, Segment, lines_of

_MOST_GUTTERS = 12  # that are tried in one region
_DEEPEST = 12  # regions within regions
_NARROWEST_PROSE = 7  # in ems
_OVERHANG = 0.5  # of a quotation mark that hangs in the gutter
_BAND_GAP = 1.7  # between two lines, right across the columns
_LONGEST_CELL = 5  # lines, on average


def columns(segments: list[Segment], depth: int = 0) -> Iterator[list[Line]]:
    """The page's regions in reading order: what spans its columns, and each column."""
    lines = lines_of(segments)
    found = [
        (gutter, stretch)
        for gutter in (_gutters(segments) if depth < _DEEPEST else ())
        for stretch in _clear_stretches(lines, gutter)
        if _are_columns(*_sides(lines[stretch], gutter))
    ]
    if not found:
        yield from [lines] if lines else []
        return
    gutter, stretch = max(found, key=lambda pair: pair[1].stop - pair[1].start)
    above, below = _segments(lines[: stretch.start]), _segments(lines[stretch.stop :])
    for region in (above, *_sides(lines[stretch], gutter), below):
        yield from columns(region, depth + 1)


def _segments(lines: list[Line]) -> list[Segment]:
    return [segment for line in lines for segment in line.segments]


def _sides(lines: list[Line], gutter: float) -> tuple[list[Segment], list[Segment]]:
    segments = _segments(lines)
    return [one for one in segments if one.middle < gutter], [one for one in segments if one.middle >= gutter]


def _gutters(segments: list[Segment]) -> list[float]:
    """Just left of where many lines begin, from left to right."""
    starts = Counter(3 * (segment.left // 3) - 1 for segment in segments)
    return sorted(start for start, _ in starts.most_common(_MOST_GUTTERS))


def _clear_stretches(lines: list[Line], gutter: float) -> Iterator[slice]:
    """Runs of lines that leave the gutter empty, less the tables and headings that only happen to."""

    def is_clear(at: int) -> bool:
        return not any(one.left + _OVERHANG * one.size < gutter < one.right for one in lines[at].segments)

    def is_table(band: slice) -> bool:
        sides = _sides(lines[band], gutter)
        rows = sum(line.left < gutter < line.right and len(line.segments) > 2 for line in lines[band])
        return rows > 1 and not any(map(_is_prose, sides)) and not _are_stored_apart(*sides)

    for clear, group in groupby(range(len(lines)), is_clear):
        if not clear:
            continue
        run = list(group)
        starts = [at for at in run if at == run[0] or lines[at].ems_below(lines[at - 1]) > _BAND_GAP]
        bands = [slice(*ends) for ends in pairwise([*starts, run[-1] + 1])]
        last = bands[-1]
        heads_what_follows = last.stop < len(lines) and last.stop - last.start == 1
        if heads_what_follows and not all(_sides(lines[last], gutter)):
            bands.pop()
        for tabular, adjacent in groupby(bands, is_table):
            if not tabular:
                kept = list(adjacent)
                yield slice(kept[0].start, kept[-1].stop)


def _are_columns(left: list[Segment], right: list[Segment]) -> bool:
    if not left or not right:
        return False
    lefts, rights = lines_of(left), lines_of(right)
    if lefts[-1].baseline > rights[0].baseline + 1 or rights[-1].baseline > lefts[0].baseline + 1:
        return False  # one ends before the other begins
    are_prose = _is_prose(left) and _is_prose(right)
    if min(len(lefts), len(rights)) < 2:
        return are_prose and len(lefts) > 3 and rights[0].text[0:1].islower() and _is_top(rights[0], lefts)
    if _are_stored_apart(left, right):
        in_rows = len(lefts) + len(rights) - len(lines_of(left + right))
        return are_prose or in_rows < min(len(lefts), len(rights))  # else a table, stored by column
    return are_prose and not _open_in_step(lefts, rights)


def _is_top(line: Line, beside: list[Line]) -> bool:
    return abs(line.ems_below(beside[0])) < 0.5


def _is_prose(segments: list[Segment]) -> bool:
    """Most of the text is in lines of several words."""
    wide = sum(
        len(segment.text)
        for segment in segments
        if segment.right - segment.left >= _NARROWEST_PROSE * segment.size
        and (segment.text.count(" ") > 1 or UNSPACED_SCRIPT.search(segment.text))
    )
    return wide > 0.6 * sum(len(segment.text) for segment in segments)


def _are_stored_apart(left: list[Segment], right: list[Segment]) -> bool:
    """A file goes from side to side in each row of a table, but hardly ever between columns."""
    stored = sorted(
        (segment.order, side is left)
        for side in (left, right)
        for segment in side
        if segment.order is not None
    )
    crossings = sum(one[1] != other[1] for one, other in pairwise(stored))
    return bool(stored) and crossings <= 1 + min(len(left), len(right)) // 12


def _open_in_step(lefts: list[Line], rights: list[Line]) -> bool:
    """The cells of a table's row begin side by side, and the paragraphs of two columns only by chance."""
    left, right = _openers(lefts), _openers(rights)
    in_step = len(left) + len(right) - len(lines_of(left + right))
    is_often = in_step >= max(2, len(lefts) / _LONGEST_CELL)
    return is_often and in_step >= max(0.75 * min(len(left), len(right)), 0.55 * max(len(left), len(right)))


def _openers(lines: list[Line]) -> list[Segment]:
    """The start of each line that does not read as the rest of the line above."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    return [lines[0].segments[0]] + [
        line.segments[0]
        for above, line in pairwise(lines)
        if not (line.text[:1].islower() or UNSPACED_SCRIPT.match(line.text))
        or above.right - left < 0.6 * (right - left)
    ]
