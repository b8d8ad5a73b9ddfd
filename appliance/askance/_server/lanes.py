"""A few threads that call the engine, and a bounded queue before them."""

import asyncio
import threading
import time
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing, suppress
from typing import Any, TypeVar, cast

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from askance._errors import SetupError
from askance._runtime.cancellation import CancelledError, checking, safe_point
from askance._values import Event, Listener

Result = TypeVar("Result")


class StoppingError(CancelledError):
    def __init__(self) -> None:
        super().__init__("The daemon is stopping.\nTry again when it is back.")


class Stopping(threading.Event):
    """Set when the daemon is told to stop."""

    _since = 0.0

    def set(self) -> None:
        if not self.is_set():
            self._since = time.monotonic()
            super().set()

    def check(self, grace: float = 0) -> None:
        """Raises once it has been set for so many seconds."""
        if self.is_set() and time.monotonic() >= self._since + grace:
            raise StoppingError


class Lane:
    """`depth` counts the calls that run as well as those that wait.

    A call is left at its next safe point if its client hangs up, or `grace` seconds after a stop.
    """

    def __init__(self, name: str, *, threads: int, depth: int, stopping: Stopping, grace: float = 0) -> None:
        self.name, self._depth, self._stopping, self._grace = name, depth, stopping, grace
        self._pool = ThreadPoolExecutor(threads, name)
        self._taken: set[Future[Any]] = set()

    def __len__(self) -> int:
        return len(self._taken)

    async def run(self, call: Callable[[], Result], client: Request) -> Result:
        async with aclosing(self.events(lambda _: call(), client)) as results:
            return cast(Result, await anext(results))  # it has no events

    async def events(
        self, call: Callable[[Listener], Result], client: Request
    ) -> AsyncGenerator[Event | Result, None]:
        """Each event as it happens, and then the result."""
        loop, queue = asyncio.get_running_loop(), asyncio.Queue[Event | None]()
        is_unwanted = threading.Event()
        result = self._submit(
            lambda: call(lambda event: loop.call_soon_threadsafe(queue.put_nowait, event)), is_unwanted
        )
        hang_up = asyncio.create_task(_hang_up_of(client))
        for each in (result, hang_up):
            each.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            while event := await queue.get():
                yield event
            if not result.done():
                raise ClientDisconnect
            yield result.result()
        finally:
            is_unwanted.set()
            result.cancel()
            hang_up.cancel()

    def require_room(self) -> None:
        if len(self) >= self._depth:
            raise SetupError(f"The daemon has {self._depth} {self.name} in hand.\nTry again shortly.")

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, call: Callable[[], Result], is_unwanted: threading.Event) -> asyncio.Future[Result]:
        def check() -> None:
            self._stopping.check(self._grace)
            if is_unwanted.is_set():
                raise CancelledError("The client has hung up.")

        def while_wanted() -> Result:
            self._stopping.check()
            with checking(check):
                safe_point()
                return call()

        self.require_room()
        future = self._pool.submit(while_wanted)
        self._taken.add(future)
        future.add_done_callback(self._taken.discard)
        return asyncio.wrap_future(future)


async def _hang_up_of(client: Request) -> None:
    with suppress(HTTPException):  # a body that no route reads may be too large, or too slow
        while (await client.receive())["type"] != "http.disconnect":
            pass
