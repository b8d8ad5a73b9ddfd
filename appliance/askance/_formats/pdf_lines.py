"""A line of a PDF page, with its place and type. Lengths are in points, and heights count upwards."""

from dataclasses import dataclass
from functools import cached_property

SOFT_HYPHEN = "\xad"  # stands for a hyphen that ends a line


@dataclass(frozen=True)
class Segment:
    """Words with no wide gap between them: a whole line of prose, or one line of a table's cell."""

    text: str
    left: float
    right: float


@dataclass(frozen=True)
class Line:
    segments: list[Segment]
    bottom: float
    size: float
    is_bold: bool

    @cached_property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments)

    @property
    def left(self) -> float:
        return self.segments[0].left

    @property
    def right(self) -> float:
        return self.segments[-1].right

    @property
    def place(self) -> tuple[str, int]:
        """The same for a running header on every page, whatever its page number."""
        return self.text.strip("0123456789 "), round(self.bottom)

    def ems_below(self, other: "Line") -> float:
        return (other.bottom - self.bottom) / self.size
