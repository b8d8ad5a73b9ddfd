"""An installed pack. Each model is checked and loaded when it is first needed."""

import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from askance._models.embed import Embedder
from askance._models.extract import Extractor
from askance._models.manifest import Manifest, Role, read_manifest
from askance._models.pairs import PairScorer
from askance._models.placed import Host, PlacedEncoder, Placement
from askance._models.read import Reader
from askance._models.select import Selector
from askance._runtime.background import in_background, is_gentle
from askance._runtime.memory import memory_budget
from askance._runtime.providers import Graphs, choose
from askance._runtime.session_cache import SessionCache
from askance._runtime.workers import Workers
from askance._values import Listener, Notice


class Pack:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.choice = choose(_graphs_of(self.manifest))
        self._is_gentle = is_gentle()
        self._workers = Workers()
        self._untold = deque([self.choice.complaint] if self.choice.complaint else [])
        self.host = Host(
            SessionCache(memory_budget()), self.choice.accelerator, self._workers.threads, self._untold.append
        )
        self._encoders: dict[Role, PlacedEncoder] = {}
        self._extractor: Extractor | None = None
        self._locks = {role: threading.Lock() for role in self.manifest.models}

    @property
    def embedder(self) -> Embedder:
        return Embedder(self._encoder("embed"), self._workers)

    @property
    def selector(self) -> Selector | None:
        """A pack of format 4 or below has none, and can only add and search."""
        return Selector(self._encoder("select"), self._workers) if "select" in self.manifest.models else None

    @property
    def reranker(self) -> PairScorer | None:
        return self._optional("rerank")

    @property
    def reader(self) -> Reader:
        return Reader(self._encoder("read"), self._workers)

    @property
    def judge(self) -> Selector:
        return Selector(self._encoder("critique"), self._workers)

    @property
    def verifier(self) -> PairScorer:
        return PairScorer(self._encoder("verify"), self._workers)

    @property
    def entailer(self) -> PairScorer | None:
        """Scores whether the second text follows from the first."""
        return self._optional("entail")

    @property
    def question_roles(self) -> list[Role]:
        """The models that a question may need, short of checking a remote reply."""
        return [role for role in self.manifest.models if role not in ("extract", "entail")]

    @property
    def clarifier(self) -> PairScorer:
        return PairScorer(self._encoder("clarify"), self._workers)

    @property
    def extractor(self) -> Extractor | None:
        """Only a pack of format 4 or below may lack one."""
        if self._extractor is None and "extract" in self.manifest.models:
            self._extractor = Extractor(self._encoder("extract"), self.folder / "extract", self._workers)
        return self._extractor

    def load(self, *roles: Role) -> None:
        """Loads several models side by side, which is quicker than meeting them one by one.

        Under a memory budget only the first is loaded ahead, since the others may not be needed.
        """
        wanted = roles[:1] if self.host.sessions.budget else roles
        new = [role for role in wanted if not (role in self._encoders and self._encoders[role].has_passed)]
        new.sort(key=lambda role: role not in ("critique", "read"))  # they take the longest
        # More threads than cores, since half of the work holds the GIL and the hashing does not.
        with ThreadPoolExecutor(None if self._workers.threads > 1 else 1, "askance-load") as loaders:
            list(loaders.map(lambda role: self._encoder(role).load(), new))

    def placements(self) -> dict[Role, Placement]:
        """Where each model passes its probes. Raises if a file is damaged, or if it passes them nowhere."""
        return {role: self._encoder(role).placement() for role in self.manifest.models}

    def verify(self) -> dict[Role, float]:
        """Each model's probe error."""
        return {role: placement.probe_error for role, placement in self.placements().items()}

    def announce(self, listener: Listener) -> None:
        """Says, once, what does not run where it was asked to."""
        while self._untold:
            with suppress(IndexError):  # another thread was quicker
                listener(Notice(text=self._untold.popleft()))

    @contextmanager
    def indexing(self, listener: Listener) -> Iterator[None]:
        """What this thread has the models do meanwhile gives way to other work."""
        with in_background() if self._is_gentle else nullcontext():
            self.announce(listener)
            yield
        self.announce(listener)

    def close(self) -> None:
        self._workers.close()
        self.host.sessions.close()
        self._encoders.clear()
        self.host.tokenizers.clear()
        self._extractor = None

    def _optional(self, role: Role) -> PairScorer | None:
        return PairScorer(self._encoder(role), self._workers) if role in self.manifest.models else None

    def _encoder(self, role: Role) -> PlacedEncoder:
        with self._locks[role]:
            if role not in self._encoders:
                self._encoders[role] = PlacedEncoder(self.folder, self.manifest, role, self.host)
            return self._encoders[role]


def _graphs_of(manifest: Manifest) -> Graphs:
    if all(model.static for model in manifest.models.values()):
        return "static"
    return "dynamic" if manifest.precision == "int8" else "float"
