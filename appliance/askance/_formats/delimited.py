"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from askance._formats.blocks import Parsed, unfenced
from askance._formats.tables import table_blocks

_DELIMITERS = "\t;,|"  # on a tie the earlier wins: beside semicolons, commas are decimal marks
_STATED_DELIMITER = re.compile(r"sep=(.)\n")
_SAMPLE_ROWS = 200


def parse(text: str) -> Parsed:
    rows, warnings = read_rows(text)
    return Parsed(table_blocks(rows, header="usual"), warnings=warnings)


def read_rows(text: str) -> tuple[list[list[str]], tuple[str, ...]]:
    """The cells of each row, and any warnings."""
    text = unfenced(text)
    warnings: tuple[str, ...] = ()
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    if stated := _STATED_DELIMITER.match(text):
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text, candidate))
    try:
        rows = list(_rows(text, delimiter, strict=True))
    except csv.Error:
        # Read leniently, one unclosed quote would swallow every later row into a single cell.
        rows = [next(_rows(line, delimiter), []) for line in text.split("\n")]
        warnings = ("its quotation marks do not pair up, so each line was read as one row; check them",)
    return rows, warnings


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, strict=strict, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> int:
    """How many rows share a width. `csv.Sniffer` is misled by title rows and decimal commas."""
    widths = Counter(len(row) for row in islice(_rows(text, delimiter), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
