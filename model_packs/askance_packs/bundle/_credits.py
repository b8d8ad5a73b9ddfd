"""Whose work a bundle holds: the wheels' licences, and a CycloneDX bill of materials."""

import re
import uuid
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from askance._files import sha256_of
from askance._models.manifest import WEIGHTS, Manifest, write_json
from askance_packs._credits import SPDX
from askance_packs.bundle._wheels import Wheel

_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice")
_CODE = (".py", ".pyi", ".pyc", ".so", ".pyd", ".dll", ".dylib", "/")
_LONGEST_NAME = 100  # a longer `License` field is the licence's text


def write_licences(folder: Path, wheels: Mapping[Wheel, set[str]]) -> None:
    """One file for each wheel, since a stick may not tell LICENSE from license."""
    folder.mkdir()
    for wheel in wheels:
        parts = [f"{wheel.name} {wheel.version}\nLicence: {_licence_of(wheel) or 'not stated'}\n".encode()]
        with zipfile.ZipFile(wheel.path) as archive:
            texts = [n for n in archive.namelist() if _LICENCE_FILE.search(n) and not n.endswith(_CODE)]
            parts += [f"\n==> {name} <==\n\n".encode() + archive.read(name) for name in texts]
        if not texts:
            parts.append(
                f"\nIts wheel holds no licence file.\n{wheel.metadata.get('License', '')}\n".encode()
            )
        (folder / f"{wheel.name}.txt").write_bytes(b"".join(parts))


def write_bill(path: Path, ours: Wheel, wheels: Mapping[Wheel, set[str]], pack: Manifest) -> None:
    """It has no date, and no address that a wheel came from."""
    in_order = sorted(wheels, key=lambda wheel: wheel.name)
    models = _model_components(pack)
    components = [*(_wheel_component(wheel) for wheel in in_order if wheel != ours), *models]
    application = {**_wheel_component(ours), "type": "application"}
    needs = {**wheels, ours: wheels[ours] | {model["bom-ref"] for model in models}}
    bill = {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid5(uuid.NAMESPACE_OID, repr([application, components])).urn,
        "version": 1,
        "metadata": {"component": application},
        "components": components,
        "dependencies": [{"ref": wheel.name, "dependsOn": sorted(needs[wheel])} for wheel in in_order],
    }
    write_json(path, bill)


def _wheel_component(wheel: Wheel) -> dict[str, Any]:
    name = _licence_of(wheel)
    is_expression = "License-Expression" in wheel.metadata
    return {
        "type": "library",
        "bom-ref": wheel.name,
        "name": wheel.name,
        "version": str(wheel.version),
        **({} if wheel.name == "askance" else {"purl": f"pkg:pypi/{wheel.name}@{wheel.version}"}),
        "hashes": [{"alg": "SHA-256", "content": sha256_of(wheel.path)}],
        "licenses": [{"expression": name} if is_expression else {"license": {"name": name}}] if name else [],
        "properties": [{"name": "askance:file", "value": wheel.path.name}],
    }


def _model_components(pack: Manifest) -> list[dict[str, Any]]:
    components = []
    for role, model in pack.models.items():
        card, spdx = model.card, SPDX.get(model.card.licence)
        components.append(
            {
                "type": "machine-learning-model",
                "bom-ref": f"model:{role}",
                "name": card.source,
                **({"version": card.revision} if card.revision else {}),
                "description": f"The {role} model of the pack '{pack.name}', in {pack.precision}",
                "hashes": [{"alg": "SHA-256", "content": model.files[WEIGHTS]}],
                "licenses": [{"license": {"id": spdx} if spdx else {"name": card.licence}}],
            }
        )
    return components


def _licence_of(wheel: Wheel) -> str:
    """Wheels state it in one of three ways, the newest first."""
    metadata = wheel.metadata
    classifiers = [c.split(" :: ")[-1] for c in metadata.get_all("Classifier", []) if c.startswith("License")]
    field = metadata.get("License", "").strip()
    is_name = len(field) <= _LONGEST_NAME and "\n" not in field
    return metadata.get("License-Expression") or (field if is_name else "") or ", ".join(classifiers)
