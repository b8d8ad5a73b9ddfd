"""Which calibration decides: the library's own, while it fits the pack, or else the pack's."""

from dataclasses import dataclass
from pathlib import Path

from askance._errors import SetupError
from askance._eval.stored import Versioned, read_stored
from askance._files import replacing
from askance._ingest import chunk
from askance._models.calibration import Calibration
from askance._models.manifest import Manifest, write_json
from askance._qa import features

FILE = "calibration.json"
FORMAT = 2

_FEATURES = "set of signals"  # as stored


class _Stored(Versioned):
    calibration: Calibration


@dataclass(frozen=True)
class InForce:
    calibration: Calibration
    description: str
    problems: tuple[str, ...] = ()


def basis_of(manifest: Manifest) -> dict[str, str]:
    """What the gate's features depend on. The models left out here give it none."""
    models = {
        f"{role} model": model.fingerprint
        for role, model in manifest.models.items()
        if role not in ("clarify", "extract", "entail")
    }
    return {**models, "chunker": str(chunk.VERSION), _FEATURES: str(features.VERSION)}


def is_current(calibration: Calibration) -> bool:
    """Whether it was fitted to the features that the gate has now."""
    return calibration.basis.get(_FEATURES) == str(features.VERSION)


def shipped_calibration(manifest: Manifest) -> Calibration:
    if "select" in manifest.models and is_current(manifest.calibration):
        return manifest.calibration
    raise SetupError(
        f"The pack '{manifest.name}' is from an older askance, so it can add and search but not answer.\n"
        f"Run `askance pack build {manifest.name}`, or install a newer bundle. Your own models are kept."
    )


def in_force(library: Path, manifest: Manifest) -> InForce:
    shipped = shipped_calibration(manifest)
    problems: tuple[str, ...] = ()
    if own := _read(library / FILE):
        if not (changed := _changes(own, manifest)):
            return InForce(own, f"this library's own, from {own.questions:,} questions")
        problems = (
            f"This library's calibration is stale, as it was fitted with another {changed}, so the pack's is "
            "used. Run `askance calibrate` again, or with --reset.",
        )
    if changed := _changes(shipped, manifest):
        stale = (
            f"The pack's calibration is stale, as it was fitted with another {changed}, so the stated risk "
            "may not hold. Run `askance calibrate`, or `askance pack build standard`."
        )
        return InForce(shipped, "the pack's, stale", (*problems, stale))
    return InForce(shipped, f"the pack's, from {shipped.questions:,} questions", problems)


def store_calibration(library: Path, calibration: Calibration) -> None:
    with replacing(library / FILE) as draft:
        write_json(draft, _Stored(FORMAT, calibration))


def forget_calibration(library: Path) -> None:
    (library / FILE).unlink(missing_ok=True)


def _changes(calibration: Calibration, manifest: Manifest) -> str:
    then, now = calibration.basis, basis_of(manifest)
    return ", ".join(part for part in {**now, **then} if then.get(part) != now.get(part))


def _read(path: Path) -> Calibration | None:
    remedy = "Run `askance calibrate` again, or with --reset."
    stored = read_stored(path, _Stored, FORMAT, what="the calibration", remedy=remedy)
    return stored.calibration if stored else None
