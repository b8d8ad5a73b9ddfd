"""Plain text. Its structure is only implied, so headings, lists and wrapped lines are heuristics."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from askance._formats.blocks import (
    CLAUSE_NUMBER,
    ITEM_MARKER,
    RECORD,
    WARNING,
    Block,
    Parsed,
    heading,
    opening_heading,
)

_UNDERLINE = re.compile(r"([=\-~])\1{2,}")
_HEADING = re.compile(r"(?:\d+(?:\.\d+)*\.? +)?[^\W_a-z](?:(?!: |\.{5})[^\t]){0,78}(?<![.:;,!?])")
_LONGEST_HEADING_WORDS = 10
_EMS = 0.5  # in a character
_SHORTEST_WRAPPED_LINE, _WIDEST_WRAPPED_LINE = 50, 160


def parse(text: str) -> Parsed:
    blocks = text_blocks(text)
    return Parsed(blocks, opening_heading(blocks))


def text_blocks(text: str) -> list[Block]:
    """Only white space is ever changed, so a quote is verbatim in the original too."""
    paragraphs = [lines for part in re.split(r"\n\s*\n", text) if (lines := _lines(part))]
    blocks: list[Block] = []
    for lines, following in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        first, *rest = (line.text for line in lines)
        if rest and _UNDERLINE.fullmatch(rest[0]):
            blocks += [heading(first, 1 if rest[0][0] == "=" else 2), Block("prose", rest[0])]
            blocks += _body(lines[2:])
        elif (
            _heads_its_paragraph(lines)
            if rest
            else following and _is_heading(first, following[0].text, blocks)
        ):
            blocks += [heading(first, 2 if blocks else 1), *_body(lines[1:])]
        else:
            blocks += _body(lines)
    return blocks


class _Line(NamedTuple):
    text: str
    indent: int


def _lines(paragraph: str) -> list[_Line]:
    lines = (line for line in paragraph.split("\n") if line.strip())
    return [_Line(line.strip(), len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())) for line in lines]


def _is_heading(line: str, following: str, before: list[Block]) -> bool:
    beside_item = ITEM_MARKER.match(following) or (before and before[-1].kind == "item")
    if (ITEM_MARKER.match(line) and beside_item) or WARNING.match(line):
        return False
    return len(line.split()) <= _LONGEST_HEADING_WORDS and _HEADING.fullmatch(line) is not None


def _heads_its_paragraph(lines: list[_Line]) -> bool:
    """A short line, directly above a far longer one that begins a sentence, or the only one in capitals."""
    first, second = lines[0].text, lines[1].text
    if first.isupper() and not second.isupper() and not any(map(str.isdigit, first)):
        return _is_heading(first, second, [])
    is_sentence = second[0].isupper() and len(second) > max(2 * len(first), _SHORTEST_WRAPPED_LINE)
    return is_sentence and not RECORD.match(second) and _is_heading(first, second, [])


def _body(lines: list[_Line]) -> Iterator[Block]:
    width = max((len(line.text) for line in lines), default=0)
    wrapped: list[list[_Line]] = []
    for previous, line in zip([None, *lines], lines, strict=False):
        is_marked = _is_marked(line.text) or WARNING.match(line.text)
        if (
            previous
            and not (is_marked or _is_set_under(previous, line))
            and _wraps(previous.text, line.text, width)
        ):
            wrapped[-1].append(line)
        else:
            wrapped.append([line])
    joined = [_Line(" ".join(line.text for line in parts), parts[0].indent) for parts in wrapped]
    indents = sorted({line.indent for line in joined if ITEM_MARKER.match(line.text)})
    prose: list[_Line] = []
    is_led_into = False  # by a colon, after which lines need no bullets to be a list
    for text, indent in joined:
        is_item = ITEM_MARKER.match(text) or (is_led_into and not text.endswith((".", ":")))
        if prose and (is_item or _is_marked(text) or WARNING.match(text) or indent != prose[-1].indent):
            yield _prose(prose)
            prose = []
        if is_item:
            depth = indents.index(indent) if indent in indents else 0
            yield Block("item", text, depth=depth, indent=indent * _EMS)
        else:
            prose.append(_Line(text, indent))
        is_led_into = text.endswith(":") or bool(is_led_into and is_item and not _is_marked(text))
    if prose:
        yield _prose(prose)


def _prose(lines: list[_Line]) -> Block:
    return Block("prose", "\n".join(line.text for line in lines), indent=lines[0].indent * _EMS)


def _is_marked(line: str) -> bool:
    return bool(ITEM_MARKER.match(line) or CLAUSE_NUMBER.match(line))


def _is_set_under(above: _Line, line: _Line) -> bool:
    """As a definition is under its term. An item's lines hang under its marker too, but go on with it."""
    return (
        line.indent > above.indent and len(above.text) < _SHORTEST_WRAPPED_LINE and not _is_marked(above.text)
    )


def _wraps(previous: str, line: str, width: int) -> bool:
    """`width` is the paragraph's. No editor wraps lines wider than a page, nor far short of its width."""
    if previous.endswith((".", "!", "?", ":")) or (RECORD.match(previous) and RECORD.match(line)):
        return False
    if width > _WIDEST_WRAPPED_LINE or len(previous) + len(line.split()[0]) < width / 2:
        return False
    return line[0].islower() or len(previous) >= _SHORTEST_WRAPPED_LINE
