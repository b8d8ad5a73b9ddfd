"""Lets whoever began a long call stop it, or hold it up, at the points where it can safely be left."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

from askance._errors import AskanceError
from askance._values import Event, Listener

Result = TypeVar("Result")

_POLL = 0.05  # seconds

_checks: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())


class CancelledError(AskanceError):
    """Nobody waits for the result any more."""


@contextmanager
def checking(check: Callable[[], object]) -> Iterator[None]:
    """Meanwhile, in this thread, each `safe_point` calls `check`, which may raise or wait."""
    before = _checks.set((*_checks.get(), check))
    try:
        yield
    finally:
        _checks.reset(before)


def safe_point() -> None:
    for check in _checks.get():
        check()


def with_safe_points(listener: Listener) -> Listener:
    """Work may be left at any event."""

    def listening(event: Event) -> object:
        safe_point()
        return listener(event)

    return listening


def cancellable(blocking: Callable[[], Result]) -> Result:
    """Waits for a call that has too few safe points. If it is given up, it ends by itself, unheard."""
    if not _checks.get():
        return blocking()
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(blocking())
        except Exception as error:  # noqa: BLE001  (raised again in the caller's thread)
            result.set_exception(error)

    # Not an executor's thread, which would keep the process from ending.
    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    while not wait([result], _POLL).done:
        safe_point()
    return result.result()
