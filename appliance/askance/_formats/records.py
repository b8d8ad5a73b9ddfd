"""A list of codes set as plain lines is a table in all but name, and its lines are easily confused."""

import re
from collections.abc import Iterator
from dataclasses import replace

from askance._chunk import Cell, Span
from askance._formats.blocks import Block
from askance._text.identifiers import identifiers

_DEFINITION = re.compile(r"(\S+?)(?::\s+|\s{2,}|\t| [-–—=] )(\S.*)")


def with_records_as_rows(blocks: list[Block]) -> list[Block]:
    return [part for block in blocks for part in _rows_or_whole(block)]


def _rows_or_whole(block: Block) -> Iterator[Block]:
    lines = [_DEFINITION.fullmatch(line) for line in block.text.split("\n")] if block.kind == "prose" else []
    records = [line for line in lines if line and identifiers(line[1])]
    if len(records) < max(len(lines), 2):
        yield block
        return
    for record in records:
        cells = (Cell("", Span(*record.span(1))), Cell(record[1], Span(*record.span(2))))
        yield replace(block, kind="row", text=record[0], cells=cells)
