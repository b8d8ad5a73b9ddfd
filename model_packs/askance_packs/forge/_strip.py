"""Takes the weights out of a graph, and notes where in the checkpoint each one is."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from safetensors import safe_open

from askance._errors import InputError
from askance._models.manifest import WEIGHTS
from askance_packs._blueprint import Slot, groups_in
from askance_packs.forge._quantise import Quantised, dampers_of, scales_of

Origin = tuple[tuple[str, ...], bool]  # the checkpoint's tensors, and whether they are transposed

_ALIGNMENT = 64
_LARGEST_CONSTANT = 8
_BYTES = {TensorProto.FLOAT: 4, TensorProto.FLOAT16: 2, TensorProto.INT8: 1, TensorProto.UINT8: 1}


def tensors_by_value(file: Path) -> dict[bytes, tuple[str, bool]]:
    """The name of each tensor and of its transpose, and which of the two it is."""
    known: dict[bytes, tuple[str, bool]] = {}
    with safe_open(file, framework="numpy") as tensors:
        for name in tensors.offset_keys():
            if tensors.get_slice(name).get_dtype() == "BF16":
                raise InputError(
                    "The checkpoint is bfloat16.\nSave it as float32 to a folder, and export that."
                )
            tensor = tensors.get_tensor(name).astype(np.float32)
            known.setdefault(identity_of(tensor), (name, False))
            known.setdefault(identity_of(tensor.T), (name, True))
    return known


def trace_weights(weights: Iterable[TensorProto], files: Iterable[Path]) -> dict[str, Origin]:
    """Matches by value, because the export renames weights, transposes some and joins others."""
    known = {identity: origin for file in files for identity, origin in tensors_by_value(file).items()}
    origins: dict[str, Origin] = {}
    for weight in weights:
        if weight.data_type != TensorProto.FLOAT or not weight.dims:
            continue
        array = numpy_helper.to_array(weight)
        # Fused attention holds its query, key and value weights side by side.
        for parts in ([array], np.array_split(array, 3, axis=-1)):
            if all(identity_of(part) in known for part in parts):
                found = [known[identity_of(part)] for part in parts]
                origins[weight.name] = tuple(name for name, _ in found), found[0][1]
                break
        if weight.name not in origins and array.size > _LARGEST_CONSTANT:
            raise InputError(
                f"The graph's weight {weight.name} is not in the checkpoint.\n"
                "Choose a model of the BERT, DistilBERT or RoBERTa architecture."
            )
    return origins


def strip_weights(
    graph: onnx.GraphProto, origins: Mapping[str, Origin], quantised: Mapping[str, Quantised]
) -> list[Slot]:
    """Points each traced weight at its place in the weights file, and returns those places."""
    layout = _Layout()
    slots = []
    for weight in graph.initializer:
        if weight.name not in origins:
            layout.tensors.append(weight)
            continue
        tensors, transposed = origins[weight.name]
        if (form := quantised.get(weight.name)) and form.encoding == "int4-groups":
            rows, columns = weight.dims
            offset = layout.place(weight.name, TensorProto.UINT8, [rows, columns // 2])
            scales = layout.place(scales_of(weight.name), TensorProto.FLOAT16, [rows, groups_in(columns), 1])
            slots.append(Slot(tensors, offset, transposed, form.encoding, scales))
        elif form:
            rows, columns = weight.dims
            offset = layout.place(weight.name, TensorProto.INT8, weight.dims)
            scales_shape = [columns] if form.encoding == "int8-columns" else [rows, 1]
            scales = layout.place(scales_of(weight.name), TensorProto.FLOAT, scales_shape)
            dampers = layout.place(dampers_of(weight.name), TensorProto.FLOAT, [rows]) if form.outliers else 0
            slots.append(Slot(tensors, offset, transposed, form.encoding, scales, form.outliers, dampers))
        else:
            slots.append(Slot(tensors, layout.place(weight.name, TensorProto.FLOAT, weight.dims), transposed))
    del graph.initializer[:]
    graph.initializer.extend(layout.tensors)
    return slots


def offset_of(weight: TensorProto) -> int:
    return next(int(entry.value) for entry in weight.external_data if entry.key == "offset")


def identity_of(array: np.ndarray) -> bytes:
    return hashlib.sha256(repr(array.shape).encode() + array.tobytes()).digest()


class _Layout:
    def __init__(self) -> None:
        self.tensors: list[TensorProto] = []
        self._end = 0

    def place(self, name: str, data_type: "TensorProto.DataType", shape: Sequence[int]) -> int:
        offset = math.ceil(self._end / _ALIGNMENT) * _ALIGNMENT
        length = math.prod(shape) * _BYTES[data_type]
        self._end = offset + length
        tensor = TensorProto(name=name, data_type=data_type, dims=shape, data_location=TensorProto.EXTERNAL)
        for key, value in (("location", WEIGHTS), ("offset", offset), ("length", length)):
            tensor.external_data.add(key=key, value=str(value))
        self.tensors.append(tensor)
        return offset
