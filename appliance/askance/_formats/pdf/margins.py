"""Heuristics that drop running headers, footers and page numbers, and read the numbers as they go."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from askance._formats.pdf.lines import Line, Page, body_size, lines_of

_NUMBER = r"(?P<number>[0-9]{1,6}|(?=[ivxl])(?-i:(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})))"
_ALONE = re.compile(rf"[-–—\[( ]*{_NUMBER}(?: ?(?:/|of) ?\d+)?[-–—\]) ]*", re.IGNORECASE)
_NAMED = re.compile(rf"(?:\b(?:page|seite|página|pagina) |第 ?){_NUMBER}(?![^\W页])", re.IGNORECASE)
_AT_AN_END = re.compile(rf"^{_NUMBER}(?= )"), re.compile(rf"(?<= ){_NUMBER}$")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_MARGIN = 0.12  # of the page's height
_NUMBER_MARGIN = 0.2
_MARGIN_LINES = 3
_SET_APART = 1.6  # ems from the body
_RUNNING_SHARE = 0.4  # of the pages
_TITLE_SIZE = 1.12  # times the body's
_SMALL_PRINT = 0.8
_RUN_GAP = 3  # pages from one printed number to the next


@dataclass(frozen=True)
class _Candidate:
    """A line near the top or the bottom of a page, and set apart from the body."""

    page: int
    line: Line
    is_top: bool
    depth: float  # how far it is from the edge, as a share of the page's height
    number: str  # what may be its page number
    is_plainly_numbered: bool  # the number stands alone or follows "page"
    wording: str  # the rest of its text

    @property
    def count(self) -> tuple[bool, int]:
        """The same for all the numbers of one run."""
        return self.number.isdigit(), _value(self.number) - self.page


def without_margins(pages: list[Page]) -> tuple[list[Page], dict[int, str]]:
    """The pages' bodies, and the printed number of each page that is in a consistent run of them."""
    body = body_size(pages)
    candidates = [found for number, page in enumerate(pages, 1) for found in _candidates(number, page)]
    counted = _in_runs([one for one in candidates if one.number and _may_be_numbered(one, body)])
    running = [*counted, *_repeated(candidates, len(pages), body)]
    heights = {(one.is_top, round(one.depth, 2)) for one in running}
    running += [
        one
        for one in candidates
        if one.is_plainly_numbered
        and ((one.is_top, round(one.depth, 2)) in heights or (one.wording == "" and one.count[1] == 0))
        and one.line.size < _TITLE_SIZE * body
    ]
    dropped = {id(segment) for one in running for segment in one.line.segments}
    stamps = Counter(text for page in pages for text in {segment.text for segment in page.turned})
    bodies = [
        replace(
            page,
            segments=[segment for segment in page.segments if id(segment) not in dropped],
            turned=[one for one in page.turned if stamps[one.text] < max(3, _RUNNING_SHARE * len(pages))],
        )
        for page in pages
    ]
    return bodies if any(page.segments for page in bodies) else pages, _labels(counted)


def _candidates(number: int, page: Page) -> Iterator[_Candidate]:
    lines = lines_of(page.segments)
    for is_top, inwards in ((True, lines), (False, lines[::-1])):
        waiting: list[_Candidate] = []
        has_number = False  # a numbered line further in is then a footnote
        for line, inner in zip(inwards[:_MARGIN_LINES], [*inwards[1:], None], strict=False):
            edge = page.top - line.baseline if is_top else line.baseline - page.bottom
            if line.table or edge > _NUMBER_MARGIN * (page.top - page.bottom) or _is_row(line, lines):
                break
            parts = ("", False, line.text) if has_number else _split(line)
            waiting.append(_Candidate(number, line, is_top, edge / (page.top - page.bottom), *parts))
            has_number = has_number or waiting[-1].is_plainly_numbered
            if inner is None or abs(line.ems_below(inner)) > _SET_APART:
                yield from waiting
                waiting = []


def _is_row(line: Line, lines: list[Line]) -> bool:
    """A table's header is repeated on each page too, but its columns go on below it."""
    near = [other for other in lines if other is not line and abs(other.ems_below(line)) < 6]
    return len(line.segments) > 1 and sum(len(other.segments) == len(line.segments) for other in near) > 1


def _split(line: Line) -> tuple[str, bool, str]:
    """The line's page number if it may have one, whether that is plain, and its other text."""
    texts = [segment.text for segment in line.segments]
    for at in (-1, 0, len(texts) // 2):
        if alone := _ALONE.fullmatch(texts[at]):
            del texts[at]
            return alone["number"], True, " ".join(texts)
    for pattern in (_NAMED, *_AT_AN_END):
        if found := pattern.search(line.text):
            is_plain = pattern is _NAMED and not (line.text.endswith(".") and len(line.text.split()) > 4)
            return found["number"], is_plain, line.text[: found.start()] + line.text[found.end() :]
    return "", False, line.text


def _value(number: str) -> int:
    if number.isdigit():
        return int(number)
    values = [_ROMAN[letter] for letter in number]
    return sum(-value if value < after else value for value, after in pairwise([*values, 0]))


def _may_be_numbered(candidate: _Candidate, body: float) -> bool:
    """Headings such as "Step 2" and "2 Wiring" may also count up with the pages."""
    line = candidate.line
    if candidate.is_plainly_numbered and not candidate.wording:
        return True
    if candidate.is_top and line.size >= body and (line.is_bold or line.size >= _TITLE_SIZE * body):
        return candidate.is_plainly_numbered and line.right - line.left > 25 * line.size
    if candidate.is_plainly_numbered:
        return line.size >= body or candidate.is_top or candidate.depth < _MARGIN  # else a footnote
    return candidate.depth < (_MARGIN if line.size < body else _MARGIN / 2) and not line.text.endswith(".")


def _in_runs(numbered: list[_Candidate]) -> list[_Candidate]:
    """Those whose number agrees with one on a page nearby."""
    seen = {(one.page, one.count) for one in numbered}
    steps = [step for step in range(-_RUN_GAP, _RUN_GAP + 1) if step]
    return [one for one in numbered if any((one.page + step, one.count) in seen for step in steps)]


def _repeated(candidates: list[_Candidate], page_count: int, body: float) -> Iterator[_Candidate]:
    alike: defaultdict[tuple[bool, str], list[_Candidate]] = defaultdict(list)
    for one in candidates:
        text = one.wording if one.is_plainly_numbered and _may_be_numbered(one, body) else one.line.text
        if one.depth < _MARGIN:
            is_small = one.line.size < _SMALL_PRINT * body
            alike[one.is_top, re.sub(r"\d+", "", text) if is_small else text].append(one)
    for group in alike.values():
        depth = sorted(one.depth for one in group)[len(group) // 2]
        group = [one for one in group if abs(one.depth - depth) < 0.015]
        first, pages = group[0], sorted({one.page for one in group})
        stands_out = first.is_top and (first.line.is_bold or first.line.size >= _TITLE_SIZE * body)
        spans_chapter = any(last - start <= 4 for start, last in zip(pages, pages[2:], strict=False))
        if len(pages) >= max(2, _RUNNING_SHARE * page_count) or spans_chapter:
            # Where it first stands out, it is the title of what follows.
            yield from group[1:] if stands_out and not first.is_plainly_numbered else group


def _labels(counted: list[_Candidate]) -> dict[int, str]:
    """Where two runs claim a page, the longer has it. An unnumbered page within a run is counted."""
    runs: defaultdict[tuple[bool, int], list[_Candidate]] = defaultdict(list)
    for one in counted:
        runs[one.count].append(one)
    labels: dict[int, str] = {}
    for (is_arabic, offset), run in sorted(runs.items(), key=lambda pair: len(pair[1])):
        labels |= {one.page: one.number for one in run}
        for one, following in pairwise(run):
            if is_arabic and following.page - one.page <= _RUN_GAP:
                labels |= {page: str(page + offset) for page in range(one.page, following.page + 1)}
    return labels
