"""One question has the same passages taken apart by many stages."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

Result = TypeVar("Result")

_TEXTS, _LONGEST = 1024, 2000  # characters; a whole document is not worth holding on to


def remembered(work: Callable[[str], Result]) -> Callable[[str], Result]:
    """The result must not be mutable."""
    cached = lru_cache(_TEXTS)(work)
    return wraps(work)(lambda text: cached(text) if len(text) <= _LONGEST else work(text))
