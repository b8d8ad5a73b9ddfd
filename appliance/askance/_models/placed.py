"""An encoder whose graphs are checked whenever they are loaded, and run where they pass their probes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from askance._errors import SetupError
from askance._files import sha256_of
from askance._models.encoder import Encoder
from askance._models.manifest import GRAPH, PROBES, WEIGHTS, Manifest, Role, graphs_of
from askance._models.probes import LARGEST_ERROR, probe_error
from askance._runtime.providers import Accelerator, note_use
from askance._runtime.session import AcceleratorError, Floats, Inputs, Session
from askance._runtime.shelf import Shelf


@dataclass(frozen=True)
class Host:
    """What the models of a pack share. `tell` takes what the user should hear."""

    shelf: Shelf
    accelerator: Accelerator | None
    threads: int
    tell: Callable[[str], None]


@dataclass(frozen=True)
class Placement:
    """Where a model runs, why if not on the accelerator, and its largest probe error there."""

    where: str
    why: str | None
    probe_error: float


class PlacedEncoder(Encoder):
    def __init__(self, pack: Path, manifest: Manifest, role: Role, host: Host) -> None:
        self._pack_name, self._role, self._model, self._host = (
            manifest.name,
            role,
            manifest.models[role],
            host,
        )
        self._folder = pack / role  # the files are checked before the tokenizer is read
        static = self._model.static
        self._graphs = graphs_of(static) if static else {self._model.card.token_limit: GRAPH}
        self._accelerator = host.accelerator
        self._refusal: str | None = None
        self.has_passed = False
        self._check(*(file for file in self._model.files if file != WEIGHTS))
        self._size = (self._folder / WEIGHTS).stat().st_size if (self._folder / WEIGHTS).is_file() else 0
        super().__init__(self._folder, self._model.card)

    def load(self) -> None:
        self._session_for(0)

    def placement(self) -> Placement:
        """Tries every graph afresh, and keeps none."""
        found: list[tuple[str, float]] = []
        accelerator = self._accelerator
        for graph in self._graphs.values():
            session, error = self._open(graph)
            found.append((session.where, error))
            del session
            if self._accelerator is not accelerator and len(found) > 1:  # the earlier ones moved with it
                return self.placement()
        places = dict.fromkeys(where for where, _ in found)
        return Placement(" or ".join(places), self._refusal, max(error for _, error in found))

    def _outputs(self, inputs: Inputs) -> list[Floats]:
        session = self._session_for(len(inputs["input_ids"]))
        try:
            return session.run(inputs)
        except AcceleratorError as error:
            self._give_up(session.accelerator, error)
        self._host.shelf.drop(*(self._folder / graph for graph in self._graphs.values()))
        return self._outputs(inputs)

    def _session_for(self, tokens: int) -> Session:
        graph = next((name for length, name in self._graphs.items() if tokens <= length), GRAPH)
        return self._host.shelf.session(self._folder / graph, self._size, lambda: self._open(graph)[0])

    def _open(self, graph: str) -> tuple[Session, float]:
        self._check(graph, WEIGHTS)
        if accelerator := self._accelerator:
            try:
                return self._probed(Session(self._folder / graph, accelerator, self._host.threads))
            except AcceleratorError as error:
                self._give_up(accelerator, error)
        return self._probed(Session(self._folder / graph))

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
        if self._accelerator:
            self._accelerator, self._refusal = None, f"{accelerator} {error}"
            self._host.shelf.drop(*(self._folder / graph for graph in self._graphs.values()))
            self._host.tell(f"The {self._role} model runs on the CPU, as {self._refusal}.")

    def _check(self, *files: str) -> None:
        for file in files:
            path = self._folder / file
            if not path.is_file() or sha256_of(path) != self._model.files[file]:
                raise SetupError(
                    f"The pack '{self._pack_name}' is damaged: {self._role}/{file} is missing or altered.\n"
                    "Build it again with `askance pack build`, or import it again."
                )
