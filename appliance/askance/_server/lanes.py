"""A few threads that call the engine, and a bounded queue before them."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from askance._errors import SetupError
from askance._values import Event, Listener

Result = TypeVar("Result")


class StoppingError(SetupError):
    def __init__(self) -> None:
        super().__init__("The daemon is stopping.\nTry again when it is back.")


class Lane:
    """`depth` counts the calls that run as well as those that wait."""

    def __init__(self, name: str, *, threads: int, depth: int, stopping: threading.Event) -> None:
        self.name, self._depth, self._stopping = name, depth, stopping
        self._pool = ThreadPoolExecutor(threads, name)
        self._taken: set[Future[Any]] = set()

    def __len__(self) -> int:
        return len(self._taken)

    async def run(self, call: Callable[[], Result]) -> Result:
        return await self._submit(call)

    async def events(self, call: Callable[[Listener], Result]) -> AsyncIterator[Event | Result]:
        """Each event as it happens, and then the result.

        A call that has begun runs to its end even if nobody listens, so that it gets on the record.
        """
        loop, queue = asyncio.get_running_loop(), asyncio.Queue[Event | None]()
        result = self._submit(lambda: call(lambda event: loop.call_soon_threadsafe(queue.put_nowait, event)))
        result.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            while event := await queue.get():
                yield event
            yield result.result()
        finally:
            result.cancel()

    def require_room(self) -> None:
        if len(self) >= self._depth:
            raise SetupError(f"The daemon has {self._depth} {self.name} in hand.\nTry again shortly.")

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, call: Callable[[], Result]) -> asyncio.Future[Result]:
        def unless_stopping() -> Result:
            if self._stopping.is_set():
                raise StoppingError
            return call()

        self.require_room()
        future = self._pool.submit(unless_stopping)
        self._taken.add(future)
        future.add_done_callback(self._taken.discard)
        return asyncio.wrap_future(future)
