"""Groups a document's blocks into the runs that belong together: prose, a list, a table row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from askance._chunk import ChunkKind
from askance._formats.blocks import BARE_SIGNAL_WORD, WARNING, Block, item_number

_ASIDES_BETWEEN_STEPS = 3
_WARNING_REACH = 4  # blocks before the first step
_LONGEST_LEAD_IN_WORDS = 40
_LONGEST_STEP_WORDS = 60  # on average; longer items are numbered paragraphs, as in a contract


@dataclass(frozen=True)
class Run:
    """`blocks` are positions in the document, and `headings` the path above them."""

    kind: ChunkKind
    blocks: range
    headings: tuple[str, ...]


def outline(blocks: Sequence[Block]) -> Iterator[Run]:
    """Every block is in exactly one run, in order. A heading opens the run that follows it."""
    starts = [at for at, block in enumerate(blocks) if not at or block.kind == "heading"]
    path: list[Block] = []
    for start, stop in pairwise([*starts, len(blocks)]):
        if (first := blocks[start]).kind == "heading":
            path = [*(above for above in path if above.level < first.level), first]
        headings = tuple(above.text for above in path)
        for kind, run in _section_runs(blocks, range(start, stop)):
            caption = blocks[run.start].caption
            yield Run(kind, run, (*headings, caption) if caption else headings)


def _section_runs(blocks: Sequence[Block], section: range) -> Iterator[tuple[ChunkKind, range]]:
    for is_table, group in groupby(section, lambda at: blocks[at].kind == "row"):
        positions = list(group)
        if is_table:
            yield from (("row", range(at, at + 1)) for at in positions)
            continue
        done, stop = positions[0], positions[-1] + 1
        while found := _next_list(blocks, range(done, stop)):
            if found.start > done:
                yield "prose", range(done, found.start)
            yield "list", found
            done = found.stop
        if done < stop:
            yield "prose", range(done, stop)


def _next_list(blocks: Sequence[Block], within: range) -> range | None:
    """The next list of two items or more, with its lead-in and its warnings."""
    first = within.start
    while first < within.stop:
        if blocks[first].kind != "item":
            first += 1
            continue
        stop = _end_of_list(blocks, range(first, within.stop))
        lengths = [len(blocks[at].text.split()) for at in range(first, stop) if blocks[at].kind == "item"]
        if len(lengths) > 1 and sum(lengths) <= _LONGEST_STEP_WORDS * len(lengths):
            return range(_start_of_lead_in(blocks, range(within.start, first)), stop)
        first = stop
    return None


def _end_of_list(blocks: Sequence[Block], within: range) -> int:
    stop, number = within.start, 0
    for at in within:
        block, numbered = blocks[at], item_number(blocks[at].text)
        resumes = numbered == number + 1 and number > 0
        if at - stop > _ASIDES_BETWEEN_STEPS:
            break
        if block.kind == "item" and (at == stop or resumes):
            stop, number = at + 1, numbered or number
        elif block.kind == "item":
            break
        elif at == stop and _is_warning(blocks, at):
            stop = at + 1
    return stop


def _is_warning(blocks: Sequence[Block], at: int) -> bool:
    return bool(WARNING.match(blocks[at].text) or (at and BARE_SIGNAL_WORD.fullmatch(blocks[at - 1].text)))


def _start_of_lead_in(blocks: Sequence[Block], before: range) -> int:
    start = next((at for at in before[-_WARNING_REACH:] if _is_warning(blocks, at)), before.stop)
    if start == before.stop and before and len(blocks[start - 1].text.split()) <= _LONGEST_LEAD_IN_WORDS:
        start -= 1
    return start - 1 if start > before.start and blocks[start - 1].kind == "heading" else start
