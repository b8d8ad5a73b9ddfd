"""Which calibration decides: the library's own, while it fits the pack, or else the pack's."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from askance._ask import signals
from askance._errors import SetupError
from askance._files import replacing
from askance._ingest import chunk
from askance._models.calibration import Calibration
from askance._models.manifest import Manifest, write_json

FILE = "calibration.json"
FORMAT = 1


class _Versioned(msgspec.Struct):
    format: int


class _Stored(_Versioned):
    calibration: Calibration


@dataclass(frozen=True)
class InForce:
    calibration: Calibration
    description: str
    problems: tuple[str, ...] = ()


def basis_of(manifest: Manifest) -> dict[str, str]:
    """What the gate's signals depend on. The clarifier and the extractor give it none."""
    models = {
        f"{role} model": model.fingerprint
        for role, model in manifest.models.items()
        if role not in ("clarify", "extract")
    }
    return {**models, "chunker": str(chunk.VERSION), "set of signals": str(signals.VERSION)}


def in_force(library: Path, manifest: Manifest) -> InForce:
    problems: tuple[str, ...] = ()
    if own := _read(library / FILE):
        if not (changed := _changes(own, manifest)):
            return InForce(own, f"this library's own, from {own.questions:,} questions")
        problems = (
            f"This library's calibration is stale, as it was fitted with another {changed}, so the pack's is "
            "used. Run `askance calibrate` again, or with --reset.",
        )
    shipped = manifest.calibration
    if not shipped.tallies:
        remedy = "`askance pack build` or `askance calibrate` gives one that does"
        return InForce(shipped, f"the pack's, which states no risk; {remedy}", problems)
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
    try:
        data = path.read_bytes()
        if msgspec.json.decode(data, type=_Versioned).format > FORMAT:
            raise SetupError(f"{path} was written by a newer askance.\nUpgrade askance to use it.")
        return msgspec.json.decode(data, type=_Stored).calibration
    except FileNotFoundError:
        return None
    except (OSError, msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise SetupError(f"Cannot read the calibration {path}: {error}.\n{remedy}") from error
