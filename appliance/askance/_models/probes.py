"""Does the quantised model, on this device, still agree with the original?

Some CPUs saturate on int8 arithmetic and return nonsense with no error, so a hash is not enough.
"""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from askance._models.encoder import Encoder
from askance._runtime.session import Floats, Inputs, Session

# An embedding at this error has a cosine of about 0.97 to the original.
LARGEST_ERROR = 0.25


class Probe(msgspec.Struct, frozen=True, omit_defaults=True):
    """One text or a pair, and the `signature` of what the original fp32 model makes of it."""

    texts: list[str]
    expected: list[float]
    marks: dict[str, list[int]] = {}


def signature(outputs: Sequence[Floats]) -> Floats:
    """A model's outputs as one short vector: scores as they are, token states averaged."""
    return np.concatenate([output.mean(axis=0) if output.ndim > 1 else output for output in outputs])


def probe_inputs(encoder: Encoder, probes_file: Path) -> list[tuple[Inputs, list[float]]]:
    """Each probe as the model takes it, and what is expected of it."""
    return [
        (
            encoder.inputs(*(encoder.tokens(text).ids for text in probe.texts), marks=probe.marks)[0],
            probe.expected,
        )
        for probe in msgspec.json.decode(probes_file.read_bytes(), type=list[Probe])
    ]


def probe_error(encoder: Encoder, session: Session, probes_file: Path) -> float:
    """The root-mean-square error over all probes, as a share of the expected values' spread."""
    probes = probe_inputs(encoder, probes_file)
    found = np.concatenate([signature(session.run(inputs)) for inputs, _ in probes])
    expected = np.concatenate([values for _, values in probes])
    if found.shape != expected.shape or not np.isfinite(found).all():
        return float("inf")
    return float(np.sqrt(np.mean((found - expected) ** 2)) / expected.std())
