"""A checkpoint with its trained adapter merged in, in NumPy.

An adapter file has two matrices for each weight that it changes, and the whole tensors of its head.
That of a pruned model also lists the rows or columns that a weight keeps, to which the two are then added.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from askance._runtime.session import Floats

UP, DOWN = ".lora_up", ".lora_down"
ROWS, COLUMNS = ".kept_rows", ".kept_columns"


@contextmanager
def merged_tensors(checkpoint: Path, adapter: Path | None) -> Iterator[Callable[[str], Floats]]:
    """Yields a function that gives a tensor by its name."""
    trained = (
        {name: value.astype(np.float32) for name, value in load_file(adapter).items()} if adapter else {}
    )
    with safe_open(checkpoint, framework="numpy") as base:

        def tensor(name: str) -> Floats:
            if name in trained:
                return trained[name]
            weight: Floats = base.get_tensor(name).astype(np.float32, copy=False)
            for axis, kept in enumerate((name + ROWS, name + COLUMNS)):
                if kept in trained:
                    weight = weight.take(trained[kept].astype(int), axis)
            if name + UP in trained:
                # Rank by rank, as a matrix product rounds differently from one CPU to the next.
                for column, row in zip(trained[name + UP].T, trained[name + DOWN], strict=True):
                    weight = weight + np.outer(column, row)
            return weight

        yield tensor
