"""What stands on a page, typeset or scanned. Lengths are in points, and heights count upwards."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from askance._formats.blocks import Block

SOFT_HYPHEN = "\xad"  # stands for a hyphen that ends a line
FULL_LINE = "\x01"  # stands between two lines of a cell if a word may be broken there
FIGURE = re.compile(r"[^\w\s]{0,2}\d[\d., ]*[^\w\s]{0,2}[⁰¹²³⁴-⁹]*")
UNSPACED_SCRIPT = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")

_LINE_END_HYPHEN = re.compile("(?<=\\w)[-\u2010]$")
_SAME_LINE = 0.5  # in ems; a superscript is raised by less
USUAL_SIZE = 10.0


@dataclass(frozen=True)
class Segment:
    """Words with no wide gap between them: a whole line of prose, or one line of a table's cell."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    order: int | None = None  # in which the file stores it; a scan has none
    is_typed: bool = False  # in a typewriter's face, as code is
    table: "Table | None" = None  # a ruled table holds its place among the text as one segment

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def is_level_with(self, other: "Segment") -> bool:
        return abs(self.baseline - other.baseline) < _SAME_LINE * max(self.size, other.size)


@dataclass(frozen=True)
class Line:
    segments: list[Segment]

    @cached_property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)

    @cached_property
    def _longest(self) -> Segment:
        return max(self.segments, key=lambda segment: len(segment.text))

    @property
    def left(self) -> float:
        return self.segments[0].left

    @property
    def right(self) -> float:
        return self.segments[-1].right

    @property
    def baseline(self) -> float:
        return self._longest.baseline

    @property
    def size(self) -> float:
        return self._longest.size

    @property
    def is_bold(self) -> bool:
        return all(segment.is_bold for segment in self.segments)

    @property
    def is_typed(self) -> bool:
        return all(segment.is_typed for segment in self.segments)

    @property
    def table(self) -> "Table | None":
        return self.segments[0].table

    def ems_below(self, other: "Line") -> float:
        return (other.baseline - self.baseline) / self.size


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    columns: list[Segment]  # where the cells of its first row lie
    has_marked_header: bool


@dataclass(frozen=True)
class Page:
    """`turned` runs in another direction than the rest, as a stamp in the margin does."""

    segments: list[Segment] = field(default_factory=list)
    turned: list[Segment] = field(default_factory=list)
    bottom: float = 0
    top: float = 1
    asides: list[Block] = field(default_factory=list)  # comments and the like, which follow its text
    watermark: str = ""
    has_struck_text: bool = False
    has_hidden_text: bool = False


def lines_of(segments: Iterable[Segment]) -> list[Line]:
    """From the top down, each from left to right."""
    rows: list[list[Segment]] = []
    for segment in sorted(segments, key=lambda segment: -segment.baseline):
        if rows and segment.is_level_with(rows[-1][0]) and not (segment.table or rows[-1][0].table):
            rows[-1].append(segment)
        else:
            rows.append([segment])
    return [Line(sorted(row, key=lambda segment: segment.left)) for row in rows]


def body_size(pages: Iterable[Page]) -> float:
    """The size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for page in pages:
        for segment in page.segments:
            sizes[segment.size] += len(segment.text)
    return sizes.most_common(1)[0][0] if sizes else USUAL_SIZE


def run_on(lines: Iterable[str]) -> str:
    """Joins wrapped lines. A hyphen that ended one becomes `SOFT_HYPHEN`, to be judged later."""
    parts: list[str] = []
    for line in filter(None, lines):
        if parts:
            above = parts[-1] = _LINE_END_HYPHEN.sub(SOFT_HYPHEN, parts[-1])
            is_unspaced = UNSPACED_SCRIPT.match(above[-1]) and UNSPACED_SCRIPT.match(line)
            is_broken = re.fullmatch(rf".?[{SOFT_HYPHEN}{FULL_LINE}]|\w[–—]|[\w/]/", above[-2:])
            parts.append("" if is_unspaced or is_broken else " ")
        parts.append(line)
    return "".join(parts)
