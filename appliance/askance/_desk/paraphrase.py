"""Whether a question may be given an earlier one's answer. Each check can only say no."""

import re
from collections.abc import Callable

from askance._models.pack import Pack
from askance._text.terms import STOP_WORDS, stem, stems, words

_CLOSE_ENOUGH = 0.93  # the cosine of the questions' vectors

_NEGATION = re.compile(r"\b(?:not|no|never|cannot|none|nor|without)\b|n['’]t\b", re.IGNORECASE)
_SIGN = re.compile(r"[<>≤≥+%$€£¥#]|(?<!\w)[-−](?=\d)|(?<=\w )[AS]\b")  # the A of "type A" is no article
_DECISIVE = frozenset(["when", "where", "who", "why", "before", "after", "must", "may", "or", "all"])
_DIRECTIONS = frozenset(["from", "to", "into", "by", "than"])


def is_paraphrase(
    question: str, earlier: str, cosine: float, pack: Pack, frequency: Callable[[str], int]
) -> bool:
    """Neither model can tell `inlet` from `outlet`, so no word that differs may stand in any passage."""
    shared = stems(question) & stems(earlier) | _DIRECTIONS.intersection(words(question), words(earlier))
    differing = {word for word in words(f"{question} {earlier}") if stem(word) not in shared} - STOP_WORDS
    return (
        cosine > _CLOSE_ENOUGH
        and _skeleton(question, shared) == _skeleton(earlier, shared)
        and not any(map(frequency, differing))
        and pack.verifier is not None
        and min(pack.verifier.score(question, earlier), pack.verifier.score(earlier, question)) > 0
    )


def _skeleton(question: str, shared: frozenset[str]) -> object:
    """What a paraphrase keeps: its numbers and the shared words in their order, and its small words."""
    every = words(question)
    in_order = [stem(word) for word in every if stem(word) in shared or not word.isalpha()]
    return in_order, _DECISIVE.intersection(every), len(_NEGATION.findall(question)), _SIGN.findall(question)
