"""Fills a graph's slots from a checkpoint, one tensor at a time, in NumPy."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from askance._runtime.session import Floats
from askance_packs._adapter import merged_tensors
from askance_packs._blueprint import Slot, groups_in

# Without VNNI, x86 sums pairs of products in 16 bits, and full-range weights saturate that silently.
_MATRIX_LEVELS = 64
# Embedding rows are only looked up, so they may use the whole byte.
_TABLE_LEVELS = 127
_LEAST_SCALE = np.finfo(np.float16).smallest_normal


def write_weights(
    checkpoint: Path, adapter: Path | None, slots: Iterable[Slot], target: Path
) -> Iterator[Slot]:
    """Yields each slot once it is written. The bytes are the same on every machine."""
    with merged_tensors(checkpoint, adapter) as tensor, target.open("wb") as file:
        for slot in slots:
            for offset, array in _encode(joined(slot, tensor), slot):
                file.seek(offset)
                file.write(np.ascontiguousarray(array).data)
            yield slot


def joined(slot: Slot, tensor: Callable[[str], Floats]) -> Floats:
    return np.concatenate(
        [each.T if slot.transposed else each for each in map(tensor, slot.tensors)], axis=-1
    )


def _encode(weight: Floats, slot: Slot) -> Iterator[tuple[int, np.ndarray]]:
    if slot.encoding == "float32":
        yield slot.offset, weight
        return
    if slot.encoding == "int4-groups":
        yield from _in_four_bits(weight, slot)
        return
    if slot.outliers:
        factors = np.ones((len(weight), 1), dtype=np.float32)
        factors[list(slot.outliers), 0] = list(slot.outliers.values())
        weight = weight * factors
        yield slot.dampers_offset, 1 / factors
    axis, levels = (0, _MATRIX_LEVELS) if slot.encoding == "int8-columns" else (1, _TABLE_LEVELS)
    largest = np.abs(weight).max(axis=axis, keepdims=True)
    scales = np.where(largest > 1e-30, largest / levels, 1).astype(np.float32)
    yield slot.offset, np.rint(weight / scales).astype(np.int8)
    yield slot.scales_offset, scales


def _in_four_bits(table: Floats, slot: Slot) -> Iterator[tuple[int, np.ndarray]]:
    """Sixteen levels from -7.5 to 7.5. A byte holds a value from each half of its row."""
    groups = table.reshape(len(table), groups_in(table.shape[1]), -1)
    scales = np.maximum(np.abs(groups).max(axis=2, keepdims=True) / 8, _LEAST_SCALE).astype(np.float16)
    levels = np.floor(groups / scales + 8).clip(0, 15).astype(np.uint8).reshape(len(table), 2, -1)
    yield slot.offset, 16 * levels[:, 0] + levels[:, 1]
    yield slot.scales_offset, scales
