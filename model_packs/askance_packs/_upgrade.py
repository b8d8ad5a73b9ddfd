"""Brings an installed pack of an older format up to date, and keeps the models that are the user's own."""

import shutil
from contextlib import suppress
from pathlib import Path

from askance._errors import SetupError
from askance._files import sha256_of
from askance._models.manifest import (
    FORMAT,
    MANIFEST,
    PROBES,
    REQUIRED,
    Manifest,
    Model,
    Precision,
    Role,
    read_manifest,
    write_json,
)
from askance._places import DEFAULT_PACK, bundled_packs, packs_folder
from askance._values import Listener
from askance_packs._build import build_model
from askance_packs._install import installing
from askance_packs._recipe import read_recipe

# The probes of the reranker, critic, reader and extractor that askance shipped, and has replaced.
_SUPERSEDED = {
    "ba10912c67db07505ac12fe7d4d741a1cac69f6bc35bf7a46ca8a9a1512a74e0",
    "18e687c75d2781c732bfc03d85aa5c2db89621fa41dbf5298f6ba920b59a5191",
    "3fefb433f298adc19c941f5fd418a3854ea983db98ac32da43f0d597ec2e5e70",
    "08ff2a601cb04195bbd2fead956c5ead60494866b733d67bf5a4c54d2993677a",
}


def is_outdated(folder: Path) -> bool:
    try:
        return read_manifest(folder).format < FORMAT
    except SetupError:
        return False


def upgrade_pack(folder: Path, listener: Listener) -> Path:
    old, standard = read_manifest(folder), read_recipe(DEFAULT_PACK)
    is_static = all(model.static for model in old.models.values())
    with installing(folder, listener) as draft:
        models = {
            role: _copied(role, model, folder, draft)
            for role, model in old.models.items()
            if model.files[PROBES] not in _SUPERSEDED
        }
        for role in (role for role in REQUIRED if role not in models):
            blueprint = standard.blueprints[role]
            if at_hand := _at_hand(role, sha256_of(blueprint / PROBES), old.precision, is_static=is_static):
                models[role] = _copied(role, read_manifest(at_hand).models[role], at_hand, draft)
            else:
                models[role] = build_model(blueprint, old.precision, draft / role, listener, static=is_static)
        upgraded = Manifest(
            format=FORMAT,
            name=old.name,
            precision=old.precision,
            models=models,
            calibration=standard.calibration,
        )
        write_json(draft / MANIFEST, upgraded)
    return folder


def _at_hand(role: Role, probes: str, precision: Precision, *, is_static: bool) -> Path | None:
    """Another pack that has the model, as a newer bundle brings, spares the download."""
    for folder in (*sorted(packs_folder().glob("[!.]*")), *bundled_packs().values()):
        with suppress(SetupError):
            manifest = read_manifest(folder)
            model = (
                manifest.models.get(role)
                if (manifest.format, manifest.precision) == (FORMAT, precision)
                else None
            )
            if model and model.files[PROBES] == probes and bool(model.static) == is_static:
                return folder
    return None


def _copied(role: Role, model: Model, source: Path, target: Path) -> Model:
    (target / role).mkdir()
    for name in model.files:
        shutil.copyfile(source / role / name, target / role / name)
    return model
