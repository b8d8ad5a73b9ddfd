"""A quote, marked in the text around it."""

import re
from dataclasses import dataclass

from textual.content import Content

from askance_tui._app.words import MUTED, text

# Each can be told from the other without colour.
QUOTE, ANSWER = "underline $foreground on $primary 30%", "bold reverse $success"


@dataclass(frozen=True)
class Excerpt:
    content: Content
    start: int  # of the quote


def locate(words: str, document: str, start: int = 0) -> tuple[int, int] | None:
    """Where the words stand, white space aside."""
    if (at := document.find(words, start)) >= 0:
        return at, at + len(words)
    found = re.compile(r"\s*".join(map(re.escape, words.split()))).search(document, start)
    return found.span() if found else None


def excerpt(document: str, quote: str, span: tuple[int, int], passage: str, reach: int) -> Excerpt:
    """`span` is the answer within the quote. The `passage` tells a quote from its repeats."""
    near = locate(passage, document) or (0, 0)
    if not (found := locate(quote, document, near[0]) or locate(quote, document)):
        note = text("The document no longer has these words:\n\n", "$text-warning")
        return Excerpt(note + text(quote), 0)
    start, end = found
    first, last = max(0, start - reach), min(len(document), end + reach)
    if first:  # no half word at either edge
        first = document.find(" ", first, start) + 1 or first
    if last < len(document):
        last = max(document.rfind(" ", end, last), end)
    marked = text(document[start:end], QUOTE)
    if (answer := quote[span[0] : span[1]]).strip() and answer.split() != quote.split():
        before = locate(quote[: span[0]], marked.plain) or (0, 0)
        if within := locate(answer, marked.plain, before[1]):
            marked = marked.stylize(ANSWER, *within)
    lead = text("… " * bool(first), MUTED) + text(document[first:start])
    rest = text(document[end:last]) + text(" …" * (last < len(document)), MUTED)
    return Excerpt(lead + marked + rest, len(lead))
