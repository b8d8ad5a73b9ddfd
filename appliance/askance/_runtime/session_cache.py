"""The graphs that are loaded. Under a memory budget, idle ones make room and are loaded again when needed."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from askance._runtime.memory import OVERHEAD, give_back
from askance._runtime.session import Session

IDLE_SECONDS = 300.0


@dataclass
class _Loaded:
    session: Session
    size: int
    last_used: float


class SessionCache:
    """A session that is dropped while it runs lives until that run ends."""

    def __init__(self, budget: int | None) -> None:
        self.budget = budget
        self._loaded: dict[Path, _Loaded] = {}
        self._lock = threading.Lock()
        self._loading: defaultdict[Path | None, threading.Lock] = defaultdict(threading.Lock)
        self._timer: threading.Timer | None = None

    def session(self, graph: Path, size: int, load: Callable[[], Session]) -> Session:
        """`size` is about what it takes once loaded."""
        if found := self._find(graph):
            return found
        with self._lock:
            loading = self._loading[None if self.budget else graph]  # loading takes memory of its own
        with loading:
            if found := self._find(graph):
                return found
            if self.budget:
                self._make_room(self.budget - OVERHEAD - size)
            session = load()
            if self.budget:
                give_back()
            with self._lock:
                self._loaded[graph] = _Loaded(session, size, time.monotonic())
                self._watch()
            return session

    def graphs(self) -> list[Path]:
        with self._lock:
            return list(self._loaded)

    def drop(self, *graphs: Path) -> None:
        with self._lock:
            for graph in graphs:
                self._loaded.pop(graph, None)
        give_back()

    def close(self) -> None:
        with self._lock:
            self._loaded.clear()
            if self._timer:
                self._timer.cancel()
            self._timer = None

    def _find(self, graph: Path) -> Session | None:
        with self._lock:
            if not (loaded := self._loaded.get(graph)):
                return None
            loaded.last_used = time.monotonic()
            return loaded.session

    def _make_room(self, allowance: int) -> None:
        with self._lock:
            while self._loaded and sum(loaded.size for loaded in self._loaded.values()) > allowance:
                del self._loaded[min(self._loaded, key=lambda graph: self._loaded[graph].last_used)]
        give_back()

    def _watch(self) -> None:
        """Wakes when the first graph could have become idle, and not at all with none loaded."""
        if self.budget and self._loaded and not self._timer:
            due = min(loaded.last_used for loaded in self._loaded.values()) + IDLE_SECONDS
            self._timer = threading.Timer(due - time.monotonic(), self._drop_idle)
            self._timer.daemon = True
            self._timer.start()

    def _drop_idle(self) -> None:
        with self._lock:
            since = time.monotonic() - IDLE_SECONDS
            self._loaded = {graph: each for graph, each in self._loaded.items() if each.last_used > since}
            self._timer = None
            self._watch()
        give_back()
