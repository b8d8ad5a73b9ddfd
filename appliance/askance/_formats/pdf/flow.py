"""Heuristics that put together a sentence which the end of a column or a page has cut."""

import re
from dataclasses import dataclass, replace

from askance._formats.blocks import WARNING, Block
from askance._formats.pdf.lines import run_on
from askance._text.sentences import sentences

_ENDED = re.compile(r"[.!?:。！？：][\"'”’)\]]*(?: ?[\d⁰¹²³⁴-⁹]{1,3})?$")
_DECIMAL = re.compile(r"\d\.\d{1,2}$")
CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table) \d[\d.-]*[.:]? [A-Z]")
_MOST_ASIDES = 40  # footnotes, captions and rows between the two halves


@dataclass(frozen=True)
class Piece:
    """A block, with what its place on the page says about its neighbours."""

    block: Block
    size: float = 0  # of its type; a row or a stamp has none
    opens_column: bool = False  # it is the first of its column or page, captions and tables aside
    fills_last_line: bool = False


def with_whole_sentences(pieces: list[Piece]) -> list[Block]:
    """The end of a cut sentence joins its start. What follows it stays on its own page."""
    whole: list[Piece] = []
    for piece in pieces:
        at = _cut_off(whole, piece)
        if at is None:
            whole.append(piece)
            continue
        start, text = whole[at].block, piece.block.text
        end = len(text) if start.page == piece.block.page else next(iter(sentences(text)))[1]
        rest = text[end:].strip()
        joined = replace(start, text=run_on([start.text, text[:end]]))
        whole[at] = replace(piece, block=joined, fills_last_line=piece.fills_last_line and not rest)
        if rest:
            whole.append(replace(piece, block=replace(piece.block, text=rest)))
    return [piece.block for piece in whole]


def _cut_off(earlier: list[Piece], piece: Piece) -> int | None:
    """The position of the unfinished paragraph that `piece` goes on with."""
    text = piece.block.text
    if not piece.opens_column or piece.block.kind != "prose" or WARNING.match(text) or CAPTION.match(text):
        return None
    for at in reversed(range(max(0, len(earlier) - _MOST_ASIDES), len(earlier))):
        before = earlier[at]
        if (piece.block.page or 0) - (before.block.page or 0) > 1 or before.block.kind in ("heading", "code"):
            return None
        if before.size < piece.size - 0.5 or CAPTION.match(before.block.text):
            continue
        tail = before.block.text[-12:]
        if before.size > piece.size + 0.5 or (_ENDED.search(tail) and not _DECIMAL.search(tail)):
            return None
        return at if text[0].islower() or before.fills_last_line else None
    return None
