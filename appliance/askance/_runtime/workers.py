"""The thread budget."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import psutil

from askance._errors import SetupError
from askance._runtime import cgroup
from askance._runtime.background import is_in_background, is_on_battery, lower_thread_priority
from askance._runtime.memory import MB, OVERHEAD, memory_budget

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS, _MOST_THREADS_ASKED = 8, 256
_BYTES_PER_THREAD = 128 * MB  # a generous share for one model's activations


def thread_budget() -> int:
    """As set, or one thread for each physical core that this process may use and has memory for."""
    if setting := os.environ.get("ASKANCE_THREADS", "").strip():
        return _threads_in(setting)
    cores = psutil.cpu_count(logical=False) or 1
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS has none
        cores = min(cores, len(process.cpu_affinity()))
    room = psutil.virtual_memory().available
    if budget := memory_budget():
        room = min(room, budget - OVERHEAD)
    return max(1, min(cores, cgroup.core_limit() or cores, _MOST_THREADS, room // _BYTES_PER_THREAD))


def _threads_in(setting: str) -> int:
    if setting not in map(str, range(1, _MOST_THREADS_ASKED + 1)):
        raise SetupError(
            f"ASKANCE_THREADS is {setting!r}.\n"
            f"Set it to a number from 1 to {_MOST_THREADS_ASKED}, or unset it."
        )
    return int(setting)


def one_ahead(batches: Iterable[Item]) -> Iterator[Item]:
    """Each once the next has been begun, so that the workers never wait for a batch to be stored."""
    waiting: list[Item] = []
    for batch in batches:
        yield from waiting
        waiting = [batch]
    yield from waiting


class Workers:
    """Threads shared by all the models of a pack. onnxruntime releases the GIL while it runs.

    Work in the background has threads of its own, so that a question never queues behind it.
    """

    def __init__(self) -> None:
        self.threads = thread_budget()
        self._pool = ThreadPoolExecutor(self.threads, "askance")
        self._background = ThreadPoolExecutor(self.threads, "askance-background", lower_thread_priority)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(self.stream(work, items))

    def stream(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Begins at once, and gives each result when it is ready, so that the caller can work meanwhile."""
        if not is_in_background():
            return self._pool.map(work, items)
        if is_on_battery():
            return (self._then_rest(work, item) for item in items)
        return self._background.map(work, items)

    def close(self) -> None:
        for pool in (self._pool, self._background):
            pool.shutdown(cancel_futures=True)

    def _then_rest(self, work: Callable[[Item], Result], item: Item) -> Result:
        """One thread, for half of the time."""
        start = time.monotonic()
        result = self._background.submit(work, item).result()
        time.sleep(time.monotonic() - start)
        return result
