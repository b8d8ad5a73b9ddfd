"""Finds a quote again in a text that has been read anew."""

import re
from difflib import SequenceMatcher

_TOKEN = re.compile(r"\S+")
_LEAST_SHARED = 0.5  # of the quote's characters


def counterpart(quote: str, text: str) -> str:
    """The stretch of the text that is most like the quote, in whole words. Empty if none is."""
    if quote in text:
        return quote
    tokens, wanted = list(_TOKEN.finditer(text)), quote.split()
    if len(tokens) > 3 * len(wanted):
        at, before, size = SequenceMatcher(None, [t[0] for t in tokens], wanted, False).find_longest_match()
        if size:
            tokens = tokens[max(0, at - 2 * before - 1) : at + 2 * (len(wanted) - before)]
        elif len(wanted) > 1:
            return ""
    start, end = (tokens[0].start(), tokens[-1].end()) if tokens else (0, 0)
    blocks = SequenceMatcher(None, text[start:end], quote, False).get_matching_blocks()
    shared = [block for block in blocks if block.size > 1]
    if not shared or sum(block.size for block in shared) < _LEAST_SHARED * len(quote):
        return ""
    first, last = start + shared[0].a, start + shared[-1].a + shared[-1].size
    touched = [token for token in tokens if token.end() > first and token.start() < last]
    return text[touched[0].start() : touched[-1].end()] if touched else ""
