"""A parser's sign of life. One that gives none for too long is taken to hang, and is stopped."""

from collections.abc import Callable

listeners: list[Callable[[], object]] = []


def beat() -> None:
    """Call after each bounded piece of slow work, such as a page."""
    for listener in listeners:
        listener()
