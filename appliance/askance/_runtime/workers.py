"""The thread budget."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import psutil

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8
_BYTES_PER_THREAD = 128 * 2**20  # a generous share for one model's activations


def thread_budget() -> int:
    """One thread for each physical core that this process may use and has memory for."""
    cores = psutil.cpu_count(logical=False) or 1
    process = psutil.Process()
    if hasattr(process, "cpu_affinity"):  # macOS has none
        cores = min(cores, len(process.cpu_affinity()))
    return max(1, min(cores, _MOST_THREADS, psutil.virtual_memory().available // _BYTES_PER_THREAD))


class Workers:
    """Threads shared by all the models of a pack. onnxruntime releases the GIL while it runs."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(thread_budget(), thread_name_prefix="askance")

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(self._pool.map(work, items))

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
