"""An encoder whose graphs are checked whenever they are loaded, and run where they pass their probes."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tokenizers import Tokenizer

from askance._errors import SetupError
from askance._files import sha256_in_one_go
from askance._models.encoder import Encoder, tokenizer_in
from askance._models.manifest import GRAPH, PROBES, TOKENIZER, WEIGHTS, Manifest, Role, graphs_of
from askance._models.probes import LARGEST_ERROR, probe_error
from askance._runtime.providers import Accelerator, note_use
from askance._runtime.session import AcceleratorError, Floats, Inputs, Session, Tuning
from askance._runtime.session_cache import SessionCache


@dataclass(frozen=True)
class Host:
    """What the models of a pack share. `tell` takes what the user should hear."""

    sessions: SessionCache
    accelerator: Accelerator | None
    threads: int
    tell: Callable[[str], None]
    tokenizers: dict[str, Tokenizer] = field(default_factory=dict)  # by hash, since most models have the same


@dataclass(frozen=True)
class Placement:
    """Where a model runs, why if not on the accelerator, and its largest probe error there."""

    where: str
    why: str | None
    probe_error: float


class PlacedEncoder(Encoder):
    """A model that its accelerator fails once, at any length, stays on the CPU."""

    def __init__(self, pack: Path, manifest: Manifest, role: Role, host: Host) -> None:
        self._pack_name, self._role, self._host = manifest.name, role, host
        self._model = model = manifest.models[role]
        self._folder = pack / role
        self._checked: dict[str, tuple[int, ...]] = {}
        self._check(*model.files)
        if (vocabulary := model.files[TOKENIZER]) not in host.tokenizers:
            host.tokenizers[vocabulary] = tokenizer_in(self._folder)
        super().__init__(self._folder, model.card, host.tokenizers[vocabulary])
        self._graphs = graphs_of(model.static) if model.static else {model.card.token_limit: GRAPH}
        self._size = (self._folder / WEIGHTS).stat().st_size
        self._accelerator = host.accelerator
        self._refusal: str | None = None
        self._giving_up = threading.Lock()
        self.has_passed = False

    def load(self) -> None:
        self._session_for(0)

    def placement(self) -> Placement:
        """Checks every file and tries every graph afresh, and keeps none."""
        self._checked.clear()
        self._check(*self._model.files)
        accelerator = self._accelerator
        tried = [(session.where, error) for session, error in map(self._open, self._graphs.values())]
        if self._accelerator is not accelerator:  # the graphs that had passed have moved with the rest
            return self.placement()
        places = dict.fromkeys(where for where, _ in tried)
        return Placement(" or ".join(places), self._refusal, max(error for _, error in tried))

    def _outputs(self, inputs: Inputs) -> list[Floats]:
        session = self._session_for(len(inputs["input_ids"]))
        try:
            return session.run(inputs)
        except AcceleratorError as error:
            self._give_up(session.accelerator, error)
        return self._outputs(inputs)

    def _session_for(self, tokens: int) -> Session:
        graph = next((name for length, name in self._graphs.items() if tokens <= length), GRAPH)
        return self._host.sessions.session(self._folder / graph, self._size, lambda: self._open(graph)[0])

    def _open(self, graph: str) -> tuple[Session, float]:
        self._check(graph, WEIGHTS, PROBES)
        if accelerator := self._accelerator:
            try:
                return self._probed(
                    Session(self._folder / graph, accelerator, Tuning(threads=self._host.threads))
                )
            except AcceleratorError as error:
                self._give_up(accelerator, error)
        is_large = self._role in ("read", "critique", "entail")
        tuning = Tuning(
            # The largest models often have one text to read while the other cores wait.
            threads=self._host.threads if is_large else 1,
            arena=not (is_large or self._host.sessions.budget),
            quick_start=self._role != "extract",  # no question waits for that one, and its head is large
        )
        return self._probed(Session(self._folder / graph, tuning=tuning))

    def _probed(self, session: Session) -> tuple[Session, float]:
        error = probe_error(self, session, self._folder / PROBES)
        if error <= LARGEST_ERROR:
            self.has_passed = True
            note_use(session, session.accelerator)
            return session, error
        figures = f"(error {error:.2f}, limit {LARGEST_ERROR})"
        if session.accelerator:
            raise AcceleratorError(f"fails its probes {figures}")
        raise SetupError(
            f"The pack '{self._pack_name}' is refused: its {self._role} model fails its probes on this "
            f"machine {figures}.\n"
            "Use another pack, or build this one unquantised with `askance pack build --fp32`."
        )

    def _give_up(self, accelerator: Accelerator | None, error: AcceleratorError) -> None:
        with self._giving_up:
            if self._accelerator:
                self._accelerator, self._refusal = None, f"{accelerator} {error}"
                self._host.tell(f"The {self._role} model runs on the CPU, as {self._refusal}.")
        self._host.sessions.drop(*(self._folder / graph for graph in self._graphs.values()))

    def _check(self, *files: str) -> None:
        """A graph may be loaded long after the first, so a file that has changed since is hashed again."""
        for file in files:
            path = self._folder / file
            state = _state_of(path)
            is_known = state == self._checked.get(file)
            if not state or not (is_known or sha256_in_one_go(path) == self._model.files[file]):
                raise SetupError(
                    f"The pack '{self._pack_name}' is damaged: {self._role}/{file} is missing or altered.\n"
                    "Build it again with `askance pack build`, or import it again."
                )
            self._checked[file] = state


def _state_of(path: Path) -> tuple[int, ...] | None:
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
