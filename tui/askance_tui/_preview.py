"""How much of a source is worth showing."""

import re

from askance import Answer, Citation

_SENTENCE_START = re.compile(r"^|(?<=[.!?:] )|(?<=\n)")
_ROOT = 5  # letters that two forms of a word share


def needs_no_quote(citation: Citation, answer: Answer) -> bool:
    """A sentence or a procedure is its own quote, and a list of titles cites only where each begins."""
    is_listed = f"- {citation.title}" in answer.answer.splitlines()
    return is_listed or "".join(citation.quote.split()) in "".join(answer.answer.split())


def from_the_match(passage: str, question: str) -> str:
    """From the first sentence that has the most of the question's longer words. A heuristic."""
    wanted = {word[:_ROOT] for word in re.findall(r"\w{4,}|\w*\d\w*", question.lower())}
    starts = [found.start() for found in _SENTENCE_START.finditer(passage)]
    counts = [
        sum(root in passage[start:end].lower() for root in wanted)
        for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    start = starts[counts.index(max(counts))]
    return f"… {passage[start:]}" if start else passage
