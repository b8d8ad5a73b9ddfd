"""The text layer of a PDF page: what a person sees of it, in segments."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, pairwise

import pypdfium2

from askance._formats.blocks import Block
from askance._formats.pdf.annotations import Entry, annotations_of, filled_in
from askance._formats.pdf.grids import with_ruled_tables
from askance._formats.pdf.lines import Page, Segment, lines_of
from askance._formats.pdf.phrases import phrases, segment_of, with_drawn_signs
from askance._formats.pdf.rules import Drawing, Rule, around, overlap, turned_box
from askance._formats.pdf.unseen import split_off_watermark, without_hidden, without_struck
from askance._formats.pdf.words import Word, words_of

_BLANK = re.compile(r"[_.…]{3,}")

_TICK = re.compile(r"[$€£]?(-?\d[\d,]{0,12}(?:\.\d{1,6})?) ?[%kKM]?")
_FEWEST_TICKS = 4
_AROUND = 3.5  # ems from the axes that the chart's other labels may lie


def text_layer(page: pypdfium2.PdfPage, drawing: Drawing) -> Page:
    """The page is turned so that most of its text is upright."""
    with closing(page.get_textpage()) as characters:
        stored = list(words_of(characters))
    words, watermark = split_off_watermark(without_hidden(page, stored, drawing.pictures))
    quarters = Counter(word.quarters for word in words).most_common(1)[0][0] if words else 0
    rules, bars = drawing.rules(quarters), drawing.bars(quarters)
    added = annotations_of(page, quarters)
    in_force = without_struck(words, bars + added.strokes, quarters)
    kept = with_drawn_signs([_without_blank(word, added.entries) for word in in_force], bars)
    _, bottom, _, top = paper = turned_box(page.get_bbox(), quarters)
    upright, sideways = _segments(
        [word for word in kept if word.letters or not added.entries], quarters, rules.upright
    )
    on_paper = [
        one for one in upright if overlap(paper, (one.left, one.baseline, one.right, one.baseline + one.size))
    ]
    layer = Page(
        on_paper,
        sideways,
        bottom,
        top,
        asides=added.comments,
        watermark=" ".join(dict.fromkeys(word.segment.text for word in watermark)),
        has_struck_text=in_force != words,
        has_hidden_text=len(on_paper) < len(upright) or len(words) + len(watermark) < len(stored),
    )
    return with_ruled_tables(_without_charts(filled_in(layer, added.entries, rules), rules.level), rules)


def _without_blank(word: Word, entries: list[Entry]) -> Word:
    """The line on which a value is written."""
    blank = _BLANK.search("".join(letter for letter, _ in word.letters)) if entries else None
    if not blank or not any(overlap(turned_box(word.box, word.quarters), each.box) for each in entries):
        return word
    kept = word.keeping(word.letters[: blank.start()] or word.letters[blank.end() :])
    left, _, right, _ = turned_box(around([box for _, box in kept.letters] or [word.box]), word.quarters)
    return replace(kept, segment=replace(kept.segment, left=left, right=right))


def _segments(words: list[Word], quarters: int, walls: list[Rule]) -> tuple[list[Segment], list[Segment]]:
    """The upright ones, and those that run in another direction."""
    upright, sideways = [], []
    for direction, group in groupby(words, lambda word: word.quarters):
        for phrase in phrases(list(group), walls if direction == quarters else []):
            if not (segment := segment_of(phrase)).text:
                continue
            if direction == quarters:
                upright.append(segment)
            else:
                left, bottom, right, top = turned_box(around([word.box for word in phrase]), quarters)
                sideways.append(replace(segment, left=left, right=right, baseline=(bottom + top) / 2))
    return upright, sideways


def _without_charts(page: Page, level: list[Rule]) -> Page:
    """A heuristic keeps the labels of a chart out of the tables and the lines beside it."""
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
