"""What every format is turned into."""

import re
from dataclasses import dataclass, field
from textwrap import shorten
from typing import Literal

from askance._chunk import Cell
from askance._text.clean import one_line

BlockKind = Literal["heading", "prose", "item", "term", "code", "row", "menu"]

_LONGEST_ANCHOR = 80  # characters
_FENCED = re.compile(r"```\w*\n(.*)\n```", re.DOTALL)
_SIGNAL_WORDS = r"\W{0,4}(?:warning|caution|danger|attention|important|notice|note)s?"
WARNING = re.compile(rf"{_SIGNAL_WORDS}(?:\s*[:!.\]\n–—-]|\s*$|\s+(?-i:[A-Z]))", re.IGNORECASE)
BARE_SIGNAL_WORD = re.compile(rf"{_SIGNAL_WORDS}\W{{0,4}}", re.IGNORECASE)
# "E-041: Motor overheated" or "timeout = 20" begins a line of its own, however long the last one was.
RECORD = re.compile(r"[A-Z0-9][^:,.]{0,40}:(?:\s|$)|\S+(?::\s|\t| {2,}| [-–=] )\S")
ITEM_MARKER = re.compile(
    r"\s*(?:(?:(?:[Ss]tep|STEP) (?P<step>\d{1,3})[.:)]?|\(?(?P<number>\d{1,3})[.)]|[-*+–]"
    r"|\(?(?:[a-z]|[ivx]{2,4})\)|(?:[a-z]|[ivx]{2,4})\.(?=\s+[^\sa-z]|\s{2}))\s+"
    r"|[•◦▪■●‣➢☐☑☒\uf0a7\uf0b7]\s*)(?=\S)"
)
CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2}){1,4}\.?\s+(?=[\"“(]?(?:[A-Z][a-z]|A |[A-Z]{4}))")

_ROMAN = {
    1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl",
    10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i",
}  # fmt: skip
_LARGEST_NUMERAL = 3999  # in any style but digits


class UnreadableError(Exception):
    """A file that cannot be read. The message gives the cause, then the remedy."""


@dataclass(frozen=True)
class Block:
    """A heading, paragraph, list item or table row, with its lines unwrapped. It is never blank.

    `level` is a heading's rank. `depth` counts the items, definitions and notes that a block stands in.
    """

    kind: BlockKind
    text: str
    level: int = 0
    cells: tuple[Cell, ...] = ()
    page: int | None = None
    caption: str | None = None  # of a row's table, or of a comment
    depth: int = 0
    indent: float = 0  # in ems, from any fixed edge


@dataclass(frozen=True)
class Parsed:
    blocks: list[Block]
    title: str | None = None
    warnings: tuple[str, ...] = ()
    page_labels: dict[int, str] = field(default_factory=dict)  # as printed, where that is not the number


def heading(text: str, level: int) -> Block:
    """A lone "WARNING" is set like a heading, but belongs to the section that it stands in."""
    return Block("prose", text) if BARE_SIGNAL_WORD.fullmatch(text) else Block("heading", text, level)


def comment(text: str, author: str = "", about: str = "") -> Block:
    """Its caption stands in the citation, so that no remark passes for the document's own words."""
    by = f" by {one_line(author)}" if author.strip() else ""
    on = f" on “{shorten(about, _LONGEST_ANCHOR, placeholder='…')}”" if about else ""
    return Block("prose", f"Comment{by}{on}: {one_line(text)}", caption="Comment")


def unfenced(text: str) -> str:
    """Data that was copied from a chat or a page may still stand between its code fences."""
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1] if fenced else text


def item_number(text: str) -> int | None:
    marker = ITEM_MARKER.match(text)
    number = marker and (marker["step"] or marker["number"])
    return int(number) if number else None


def opening_heading(blocks: list[Block]) -> str | None:
    return blocks[0].text if blocks and blocks[0].kind == "heading" else None


def numeral(number: int, style: str) -> str:
    """In a style that HTML calls 1, a, A, i or I, or in 01. After z come aa and bb, as in Word."""
    if style.lower() not in ("a", "i") or not 0 < number <= _LARGEST_NUMERAL:
        return str(number).zfill(2 if style == "01" else 1)
    if style.lower() == "a":
        rounds, letter = divmod(number - 1, 26)
        text = chr(ord("a") + letter) * (rounds + 1)
    else:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.isupper() else text
