"""Whether an answer is right. The stated risk is a risk of being wrong by this rule."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from askance._text.sentences import sentences

_LONGEST_VALUE = 12  # words; in an accepted answer this short, the figures are the answer
_LONGEST_QUOTATION = 80  # words, or twice the accepted answer if that is more
_LONGEST_NAME, _LONGEST_AROUND_A_NAME = 5, 50  # words; a longer answer buries a name or a figure
_NO_PUNCTUATION = str.maketrans(dict.fromkeys(string.punctuation))
_FIGURE = re.compile(r"(?:(?<![\w.,-])-)?\d+(?:[.,]\d+)*")
_NEGATION = re.compile(r"\b(?:not|never|no|cannot)\b|n['’]t\b", re.IGNORECASE)
_WARNING = re.compile(r"\W*(?:do not|don['’]t|never|warning|caution|danger)\b.*\w", re.IGNORECASE)


def is_right(answer: str, accepted: Sequence[str]) -> bool:
    """It gives an accepted answer, and changes no figure, loses no negation and leaves out no warning."""
    return any(
        _gives(answer, each) and _keeps_meaning(answer, each) for each in accepted if scored_words(each)
    )


def _gives(answer: str, accepted: str) -> bool:
    """Half their words are shared; or, not much longer, it has the value whole or half of the text."""
    ours, theirs, length = scored_words(answer), scored_words(accepted), len(accepted.split())
    room = _LONGEST_AROUND_A_NAME if length <= _LONGEST_NAME else max(_LONGEST_QUOTATION, 2 * length)
    is_held = f" {' '.join(theirs)} " in f" {' '.join(ours)} " or (
        not _is_value(accepted) and _covers(answer, accepted)
    )
    are_alike = 4 * (Counter(ours) & Counter(theirs)).total() >= len(ours) + len(theirs)
    return are_alike or (is_held and len(answer.split()) <= room)


def _keeps_meaning(answer: str, accepted: str) -> bool:
    ours, is_negated = _figures(answer), bool(_NEGATION.search(answer))
    if _is_value(accepted):
        theirs = _figures(accepted)
        are_same = theirs <= ours or bool(ours and ours <= theirs)  # "1998" for "3 May 1998" changes none
        return are_same and (is_negated or not _NEGATION.search(accepted))
    every = [sentence.of(accepted) for sentence in sentences(accepted)]
    given = [sentence for sentence in every if _covers(answer, sentence)] or every
    return not any(_WARNING.match(sentence) for sentence in every if sentence not in given) and all(
        _figures(sentence) <= ours and (is_negated or not _NEGATION.search(sentence)) for sentence in given
    )


def _is_value(accepted: str) -> bool:
    return len(accepted.split()) <= _LONGEST_VALUE and len(sentences(accepted)) == 1


def _covers(answer: str, text: str) -> bool:
    """Half of the text's pairs of adjacent words stand in the answer."""
    ours, theirs = (set(pairwise(re.findall(r"\w+", each.lower()))) for each in (answer, text))
    return bool(theirs) and 2 * len(theirs & ours) >= len(theirs)


def _figures(text: str) -> set[str]:
    """With their signs. 1,200 is 1200, and 4,70 is 4.7."""
    found = (
        re.sub(r",(?=\d{3}\b)", "", figure).replace(",", ".")
        for figure in _FIGURE.findall(text.replace("−", "-"))
    )
    return {figure.rstrip("0").rstrip(".") if figure.count(".") == 1 else figure for figure in found}


def scored_words(text: str) -> list[str]:
    return [
        word for word in text.translate(_NO_PUNCTUATION).lower().split() if word not in {"a", "an", "the"}
    ]
