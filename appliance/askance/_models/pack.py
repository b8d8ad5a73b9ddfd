"""An installed pack. Each model is checked and loaded when it is first needed."""

import threading
from pathlib import Path

from askance._errors import SetupError
from askance._files import sha256_of
from askance._models.embed import Embedder
from askance._models.encoder import Encoder
from askance._models.extract import Extractor
from askance._models.manifest import PROBES, PairRole, Role, read_manifest
from askance._models.pairs import PairScorer
from askance._models.probes import LARGEST_ERROR, probe_error
from askance._models.read import Reader
from askance._runtime.workers import Workers


class Pack:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self._workers = Workers()
        self._encoders: dict[Role, Encoder] = {}
        self._extractor: Extractor | None = None
        self._locks = {role: threading.Lock() for role in self.manifest.models}

    @property
    def embedder(self) -> Embedder:
        return Embedder(self._encoder("embed"), self._workers)

    @property
    def reranker(self) -> PairScorer:
        return PairScorer(self._encoder("rerank"), self._workers)

    @property
    def reader(self) -> Reader:
        return Reader(self._encoder("read"), self._workers)

    @property
    def critic(self) -> PairScorer | None:
        return self._trained("critique")

    @property
    def verifier(self) -> PairScorer | None:
        return self._trained("verify")

    @property
    def clarifier(self) -> PairScorer | None:
        return self._trained("clarify")

    @property
    def extractor(self) -> Extractor | None:
        if self._extractor is None and "extract" in self.manifest.models:
            self._extractor = Extractor(self._encoder("extract"), self.folder / "extract", self._workers)
        return self._extractor

    def load(self, *roles: Role) -> None:
        """Loads several models side by side, which is quicker than meeting them one by one."""
        self._workers.map(self._encoder, [role for role in roles if role not in self._encoders])

    def verify(self) -> dict[Role, float]:
        """Each model's probe error. Raises if a file is damaged or an error is too large."""
        return {role: self._open(role)[1] for role in self.manifest.models}

    def close(self) -> None:
        self._workers.close()
        self._encoders.clear()
        self._extractor = None

    def _trained(self, role: PairRole) -> PairScorer | None:
        return PairScorer(self._encoder(role), self._workers) if role in self.manifest.models else None

    def _encoder(self, role: Role) -> Encoder:
        with self._locks[role]:
            if role not in self._encoders:
                self._encoders[role] = self._open(role)[0]
            return self._encoders[role]

    def _open(self, role: Role) -> tuple[Encoder, float]:
        model, folder, name = self.manifest.models[role], self.folder / role, self.manifest.name
        for file, sha256 in model.files.items():
            if not (folder / file).is_file() or sha256_of(folder / file) != sha256:
                raise SetupError(
                    f"The pack '{name}' is damaged: {role}/{file} is missing or altered.\n"
                    "Build it again with `askance pack build`, or import it again."
                )
        encoder = Encoder(folder, model.card)
        error = probe_error(encoder, folder / PROBES)
        if not error <= LARGEST_ERROR:
            raise SetupError(
                f"The pack '{name}' is refused: its {role} model fails its probes on this machine "
                f"(error {error:.2f}, limit {LARGEST_ERROR}).\n"
                "Use another pack, or build this one unquantised with `askance pack build --fp32`."
            )
        return encoder, error
