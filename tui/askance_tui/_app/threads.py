"""Runs the engine's calls off the thread that draws, so that the screen never waits."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from typing import TypeVar

from askance import Event
from askance_tui._app.host import Listener

Result = TypeVar("Result")

_NAME = "askance-tui"


class _Stopped(BaseException):
    """Raised through the engine by its listener. It unwinds as Ctrl+C does at the command line."""


async def in_thread(call: Callable[[Listener], Result], on_event: Listener | None = None) -> Result:
    """If the caller is cancelled, it goes on at once, and the call stops at its next event."""
    loop, context, is_over = asyncio.get_running_loop(), copy_context(), threading.Event()
    future: Future[Result] = Future()

    def deliver(event: Event) -> None:
        if on_event and not is_over.is_set():
            on_event(event)

    def listener(event: Event) -> None:
        if is_over.is_set():
            raise _Stopped
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(deliver, event, context=context)

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call(listener))
            except BaseException as error:  # noqa: BLE001 (it is the caller's)
                future.set_exception(error)

    # Not a pool, whose threads Python waits for: a silent endpoint would keep the user from quitting.
    threading.Thread(target=run, name=_NAME, daemon=True).start()
    try:
        return await asyncio.wrap_future(future)
    finally:
        is_over.set()


def wait_for_threads(seconds: float) -> None:
    """Gives calls that were cancelled a moment to tidy up."""
    deadline = time.monotonic() + seconds
    for thread in threading.enumerate():
        if thread.name == _NAME:
            thread.join(max(0, deadline - time.monotonic()))
