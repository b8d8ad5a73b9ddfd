"""What the clarifier sees beside a question, in training as in use."""

from collections.abc import Iterable, Sequence

from askance._values import Turn

_USER_TURNS = 3
_USER_WORDS, _ASSISTANT_WORDS = 16, 28
_PLACE_WORDS, _QUOTE_WORDS = 14, 32


def as_history(history: Sequence[Turn]) -> str:
    """The start of the last few questions, and of the last answer."""
    asked = [_clipped(turn.text, _USER_WORDS) for turn in history if turn.role == "user"][-_USER_TURNS:]
    told = [_clipped(turn.text, _ASSISTANT_WORDS) for turn in history[-1:] if turn.role == "assistant"]
    return f"history: {' | '.join(asked + told) or 'none'}"


def as_rivals(question: str, quotes: Iterable[tuple[str, str]]) -> tuple[str, str]:
    """Two quotes, each after its title and headings. They go on either side of the pair, to be compared."""
    best, rival = (
        f"{_clipped(place, _PLACE_WORDS)}: {_clipped(quote, _QUOTE_WORDS)}" for place, quote in quotes
    )
    return f"{question} | {best}", f"rival: {rival}"


def _clipped(text: str, count: int) -> str:
    return " ".join(text.split(maxsplit=count)[:count])
