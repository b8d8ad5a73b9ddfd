"""A blueprint: everything of a model but its weights and vocabulary, small enough for git.

Its graphs read their weights from `weights.bin` at fixed offsets, so building a model
is a matter of writing that one file. No ONNX tooling is needed for it.
"""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from askance._errors import InputError
from askance._files import sha256_of
from askance._models.manifest import ModelCard, Precision, Role, Sha256

BLUEPRINT = "blueprint.json"
CHECKPOINT = "model.safetensors"
ADAPTER = "adapter.safetensors"

_NARROW_TABLE = 512

Encoding = Literal["float32", "int8-columns", "int8-rows", "int4-groups"]
FileName = Annotated[str, Meta(pattern=r"\A\w[\w.-]*\Z")]


class Slot(Struct, frozen=True, omit_defaults=True):
    """One weight of a graph: checkpoint tensors, joined along their last axis and encoded.

    `outliers` are input channels that the graph divides by a factor, for which the weight makes up.
    """

    tensors: tuple[str, ...]
    offset: int
    transposed: bool = False
    encoding: Encoding = "float32"
    scales_offset: int = 0
    outliers: dict[int, int] = {}
    dampers_offset: int = 0


class SourceFile(Struct, frozen=True):
    sha256: Sha256
    size: int


class Blueprint(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`card.source` is a hub name if `card.revision` is set, and otherwise a folder."""

    role: Role
    card: ModelCard
    files: dict[FileName, SourceFile]
    adapter: Sha256 | None = None


def groups_in(columns: int) -> int:
    """Of each row of an int4 table. Each group has a scale of its own."""
    return 16 if columns > _NARROW_TABLE else 8


def graph_file(folder: Path, precision: Precision) -> Path:
    return folder / f"{precision}.onnx"


def slots_file(folder: Path, precision: Precision) -> Path:
    return folder / f"{precision}.slots.jsonl"


def read_slots(folder: Path, precision: Precision) -> list[Slot]:
    return msgspec.json.Decoder(Slot).decode_lines(slots_file(folder, precision).read_bytes())


def adapter_file(folder: Path, blueprint: Blueprint) -> Path | None:
    path = folder / ADAPTER
    if blueprint.adapter and not (path.is_file() and sha256_of(path) == blueprint.adapter):
        raise InputError(f"{path} is missing or altered.\nRestore it, or run `askance forge train` again.")
    return path if blueprint.adapter else None


def read_blueprint(folder: Path) -> Blueprint:
    try:
        return msgspec.json.decode((folder / BLUEPRINT).read_bytes(), type=Blueprint)
    except (OSError, msgspec.MsgspecError) as error:
        raise InputError(
            f"{folder} is not a blueprint: {error}.\nMake one with `askance forge export` or `train`."
        ) from error
