"""The files of a pack. This is a stored format: see docs/packs.md before changing it."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from askance._errors import SetupError
from askance._models.calibration import Calibration
from askance._places import packs_folder

FORMAT = 5
MANIFEST = "manifest.json"
GRAPH, WEIGHTS, TOKENIZER, PROBES = "model.onnx", "weights.bin", "tokenizer.json", "probes.json"
MODEL_FILES = (GRAPH, WEIGHTS, TOKENIZER, PROBES)
LINKER, SCHEMA = "linker.onnx", "schema.json"  # an extractor has these as well
POINTER = "pointer.onnx"  # and this, if it has learnt claims

BaseRole = Literal["embed", "rerank", "read", "entail"]  # the forge exports these
PairRole = Literal["critique", "verify", "clarify"]
TrainedRole = Literal[PairRole, "select", "extract"]  # and trains these
Role = Literal[BaseRole, TrainedRole]
ROLES: tuple[Role, ...] = get_args(Role)
# A pack may have the others besides. Up to format 4 it needed only `embed`, `rerank` and `read`.
REQUIRED: tuple[Role, ...] = ("embed", "select", "read", "critique", "verify", "clarify", "extract")
TRAINED_ROLES: tuple[TrainedRole, ...] = get_args(TrainedRole)
Precision = Literal["int8", "fp32"]
Pooling = Literal["mean", "cls"]
PackName = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9][A-Za-z0-9._-]{0,63}\Z")]
Sha256 = Annotated[str, Meta(pattern=r"\A[0-9a-f]{64}\Z")]
SHORTEST_TOKEN_LIMIT = 64


class Static(Struct, frozen=True):
    """The static variant of a model: its graphs' lengths in tokens, and that model's fingerprint."""

    lengths: Annotated[tuple[Annotated[int, Meta(ge=SHORTEST_TOKEN_LIMIT)], ...], Meta(min_length=1)]
    variant_of: str


def graphs_of(static: Static) -> dict[int, str]:
    """Shortest first. All read the same weights."""
    *shorter, longest = sorted(static.lengths)
    return {**{length: f"model-{length}.onnx" for length in shorter}, longest: GRAPH}


def files_of(role: Role, static: Static | None = None) -> tuple[str, ...]:
    files = (*MODEL_FILES, LINKER, SCHEMA) if role == "extract" else MODEL_FILES
    return tuple(dict.fromkeys((*files, *(graphs_of(static).values() if static else ()))))


class ModelCard(Struct, frozen=True, kw_only=True):
    """Where a model came from and how text is given to it."""

    source: str
    revision: str | None
    licence: str
    token_limit: Annotated[int, Meta(ge=SHORTEST_TOKEN_LIMIT)]
    pooling: Pooling | None = None
    query_prefix: str = ""
    passage_prefix: str = ""


class Model(Struct, frozen=True, omit_defaults=True):
    card: ModelCard
    files: dict[str, Sha256]
    static: Static | None = None

    def __post_init__(self) -> None:
        if self.static and max(self.static.lengths) != self.card.token_limit:
            raise ValueError("the longest graph must be as long as the token limit")

    @property
    def fingerprint(self) -> str:
        """Equal for two models exactly when they turn the same text into the same numbers, but for rounding.

        A static variant has its model's very weights, and so shares its vectors, graph and calibration.
        """
        if self.static:
            return self.static.variant_of
        card = self.card
        usage = (card.token_limit, card.pooling, card.query_prefix, card.passage_prefix)
        deciding = (GRAPH, WEIGHTS, TOKENIZER, LINKER, POINTER, SCHEMA)
        hashes = [self.files[name] for name in deciding if name in self.files]
        return hashlib.sha256(msgspec.json.encode([usage, hashes])).hexdigest()[:16]


class Manifest(Struct, frozen=True, kw_only=True):
    format: int
    name: PackName
    precision: Precision
    models: dict[Role, Model]
    calibration: Calibration

    def __post_init__(self) -> None:
        needed: tuple[Role, ...] = REQUIRED if self.format > 4 else ("embed", "rerank", "read")
        for role in (*needed, *self.models):
            model = self.models.get(role)
            files = files_of(role, model.static if model else None)
            if not model or set(model.files) - {POINTER} != set(files):
                raise ValueError(f"the {role} model must list exactly {', '.join(files)}")


class _AnyManifest(Struct):
    format: int


def parse_manifest(data: bytes, origin: Path) -> Manifest:
    try:
        if (found := msgspec.json.decode(data, type=_AnyManifest).format) > FORMAT:
            raise SetupError(
                f"The pack {origin} has format {found}, and this askance reads up to {FORMAT}.\n"
                "Upgrade askance, or build the pack with this version."
            )
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise SetupError(
            f"The manifest of {origin} is damaged: {error}.\nBuild or import the pack again."
        ) from error


def read_manifest(folder: Path) -> Manifest:
    try:
        return parse_manifest((folder / MANIFEST).read_bytes(), folder)
    except (FileNotFoundError, NotADirectoryError):
        build = f"Run `askance pack build {folder.name}` while online, or `askance pack import FILE`."
        remedy = build if folder.parent == packs_folder() else "Name one that `askance pack list` shows."
        raise SetupError(f"There is no model pack at {folder}.\n{remedy}") from None


def write_json(path: Path, value: object) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n")
