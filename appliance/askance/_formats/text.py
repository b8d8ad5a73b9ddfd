"""Plain text. Its structure is only implied, so headings, lists and wrapped lines are heuristics."""

import re
from collections.abc import Iterator

from askance._formats.blocks import ITEM_MARKER, RECORD, WARNING, Block, Parsed, heading, opening_heading
from askance._formats.decode import decode

_UNDERLINE = re.compile(r"([=\-~])\1{2,}")
_HEADING = re.compile(r"(?:\d+(?:\.\d+)*\.? +)?[^\W_a-z](?:(?!: )[^\t]){0,78}(?<![.:;,!?])")
_LONGEST_HEADING_WORDS = 10
_SHORTEST_WRAPPED_LINE = 50


def parse(data: bytes) -> Parsed:
    text, warnings = decode(data)
    blocks = text_blocks(text)
    return Parsed(blocks, opening_heading(blocks), warnings)


def text_blocks(text: str) -> list[Block]:
    """Only white space is ever changed, so a quote is verbatim in the original too."""
    paragraphs = [lines for part in re.split(r"\n\s*\n", text) if (lines := _lines(part))]
    blocks: list[Block] = []
    for lines, following in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]):
            blocks += [heading(lines[0], 1 if lines[1][0] == "=" else 2), Block("prose", lines[1])]
            blocks += _body(lines[2:])
        elif len(lines) == 1 and following and _is_heading(lines[0], following[0], blocks):
            blocks.append(heading(lines[0], 2 if blocks else 1))
        else:
            blocks += _body(lines)
    return blocks


def _lines(paragraph: str) -> list[str]:
    return [line.strip() for line in paragraph.split("\n") if line.strip()]


def _is_heading(line: str, following: str, before: list[Block]) -> bool:
    beside_item = ITEM_MARKER.match(following) or (before and before[-1].kind == "item")
    if (ITEM_MARKER.match(line) and beside_item) or WARNING.match(line):
        return False
    return len(line.split()) <= _LONGEST_HEADING_WORDS and _HEADING.fullmatch(line) is not None


def _body(lines: list[str]) -> Iterator[Block]:
    parts: list[str] = []
    for previous, line in zip(["", *lines], lines, strict=False):
        wraps = bool(parts) and _wraps(previous, line)
        leaves_item = bool(parts) and not wraps and ITEM_MARKER.match(parts[0])
        if parts and (ITEM_MARKER.match(line) or WARNING.match(line) or leaves_item):
            yield _block(parts)
            parts = []
        parts += [" " if wraps else "\n", line] if parts else [line]
    if parts:
        yield _block(parts)


def _wraps(previous: str, line: str) -> bool:
    if previous.endswith((".", "!", "?", ":")) or (RECORD.match(previous) and RECORD.match(line)):
        return False
    return line[0].islower() or len(previous) >= _SHORTEST_WRAPPED_LINE


def _block(parts: list[str]) -> Block:
    return Block("item" if ITEM_MARKER.match(parts[0]) else "prose", "".join(parts))
