"""A heuristic keeps the labels of a chart out of the tables and the lines beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from askance._formats.blocks import Block
from askance._formats.pdf.lines import Page, Segment, lines_of
from askance._formats.pdf.rules import Rule

_TICK = re.compile(r"[$€£]?(-?\d[\d,]{0,12}(?:\.\d{1,6})?) ?[%kKM]?")
_FEWEST_TICKS = 4
_AROUND = 3.5  # ems from the axes that the chart's other labels may lie


def without_charts(page: Page, level: list[Rule]) -> Page:
    for axis in list(_axes(page.segments)):
        top, bottom, reach = axis[0], axis[-1], _AROUND * axis[0].size
        marks = [rule for tick in axis for rule in level if _marks(rule, tick)]
        floors = [rule for rule in marks if rule.end - rule.start > reach]
        others = [one for one in page.segments if one not in axis]
        is_alone = (
            sum(any(abs(one.baseline - tick.baseline) < 1 for one in others) for tick in axis) < len(axis) / 2
        )
        if not is_alone and len(marks) < len(axis) - 1:
            continue
        right = max((rule.end for rule in floors), default=top.right)
        inside = [
            one
            for one in page.segments
            if top.left - reach < one.left
            and one.right < right + reach / 2
            and bottom.baseline - 2 * reach < one.baseline < top.baseline + reach
            and (one in axis or (floors and one.middle > top.left))
        ]
        if inside:
            text = " ".join(line.text for line in lines_of(inside))
            rest = [one for one in page.segments if one not in inside]
            page = replace(page, segments=rest, asides=[*page.asides, Block("prose", text, caption="Chart")])
    return page


def _marks(rule: Rule, tick: Segment) -> bool:
    """A table's rules run between its rows, and a chart's point at their middles."""
    return 0 < rule.at - tick.baseline < 0.6 * tick.size and 0 < rule.start - tick.right < 2 * tick.size


def _axes(segments: list[Segment]) -> Iterator[list[Segment]]:
    """Figures, flush right, that fall in even steps at even distances."""
    columns: dict[int, list[tuple[Segment, float]]] = defaultdict(list)
    for one in sorted(segments, key=lambda one: -one.baseline):
        if figure := _TICK.fullmatch(one.text):
            edge = next((edge for edge in columns if abs(edge - one.right) < 2), round(one.right))
            columns[edge].append((one, float(figure[1].replace(",", ""))))
    for column in columns.values():
        axis: list[Segment] = []
        last = 0.0, 0.0
        for (upper, high), (lower, low) in pairwise(column):
            step = round(high - low, 6), upper.baseline - lower.baseline
            if step[0] != last[0] or abs(step[1] - last[1]) > 1 or step[0] <= 0:
                yield from [axis] if len(axis) >= _FEWEST_TICKS else []
                axis = [upper]
            axis, last = [*axis, lower], step
        yield from [axis] if len(axis) >= _FEWEST_TICKS else []
