"""Whether an answer is right. The stated risk is a risk of being wrong by this rule."""

import string
from collections import Counter
from collections.abc import Sequence

_LONGEST_QUOTATION = 50  # words
_NO_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation))


def is_right(answer: str, accepted: Sequence[str]) -> bool:
    """Its word overlap (F1) with an accepted answer is a half or more, or it is short and contains one."""
    ours, is_short = _scored_words(answer), len(answer.split()) <= _LONGEST_QUOTATION
    for theirs in filter(None, map(_scored_words, accepted)):
        shared = (Counter(ours) & Counter(theirs)).total()
        contains = any(ours[at : at + len(theirs)] == theirs for at in range(len(ours)))
        if 4 * shared >= len(ours) + len(theirs) or (contains and is_short):
            return True
    return False


def _scored_words(text: str) -> list[str]:
    return [
        word for word in text.translate(_NO_PUNCTUATION).lower().split() if word not in {"a", "an", "the"}
    ]
