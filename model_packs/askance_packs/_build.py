"""From a recipe to an installed pack."""

import importlib.util
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from askance._errors import InputError, SetupError
from askance._files import sha256_of
from askance._models import manifest
from askance._models.manifest import Manifest, Model, Precision, Role
from askance._places import packs_folder
from askance._values import Listener, Progress
from askance_packs._blueprint import CHECKPOINT, adapter_file, graph_file, read_blueprint, read_slots
from askance_packs._download import fetch_sources
from askance_packs._install import installing
from askance_packs._recipe import Recipe
from askance_packs._vocabulary import with_vocabulary
from askance_packs._weights import write_weights


def build_pack(recipe: Recipe, precision: Precision, listener: Listener, *, static: bool = False) -> Path:
    if static:
        _static_maker(precision)  # a wrong call is refused before any download
    variant = "static" if static else precision
    name = recipe.name if variant == "int8" else f"{recipe.name}-{variant}"
    target = packs_folder() / name
    with installing(target, listener) as draft:
        models = {
            role: build_model(blueprint, precision, draft / role, listener, static=static)
            for role, blueprint in recipe.blueprints.items()
        }
        contents = Manifest(
            format=manifest.FORMAT,
            name=name,
            precision=precision,
            models=models,
            calibration=recipe.calibration,
        )
        manifest.write_json(draft / manifest.MANIFEST, contents)
    return target


def _static_maker(precision: Precision) -> Callable[[Role, Model, Path], Model]:
    if precision != "int8":
        raise InputError("The static variant is int8.\nGive --static or --fp32, not both.")
    if not importlib.util.find_spec("onnx"):
        raise SetupError(
            "Building the static variant needs onnx, which is not installed.\n"
            'Run `pip install ".[static]"` in a checkout of askance.'
        )
    from askance_packs._static.variant import make_static

    return make_static


def build_model(
    blueprint_folder: Path, precision: Precision, folder: Path, listener: Listener, *, static: bool
) -> Model:
    blueprint = read_blueprint(blueprint_folder)
    adapter_file(blueprint_folder, blueprint)  # a damaged blueprint is refused before any download
    model = write_model(blueprint_folder, fetch_sources(blueprint, listener), precision, folder, listener)
    if static:
        task = f"Fixing the shapes and scales of the {blueprint.role} model"
        listener(Progress(task=task, done=0, total=1))
        model = _static_maker(precision)(blueprint.role, model, folder)
        listener(Progress(task=task, done=1, total=1))
    return model


def write_model(
    blueprint_folder: Path,
    sources: Mapping[str, Path],
    precision: Precision,
    folder: Path,
    listener: Listener,
) -> Model:
    blueprint = read_blueprint(blueprint_folder)
    adapter, files = adapter_file(blueprint_folder, blueprint), manifest.files_of(blueprint.role)
    files += (manifest.POINTER,) * (blueprint_folder / manifest.POINTER).exists()
    folder.mkdir()
    shutil.copyfile(graph_file(blueprint_folder, precision), folder / manifest.GRAPH)
    for name in {manifest.PROBES, manifest.LINKER, manifest.POINTER, manifest.SCHEMA}.intersection(files):
        shutil.copyfile(blueprint_folder / name, folder / name)
    (folder / manifest.TOKENIZER).write_bytes(with_vocabulary(blueprint_folder / manifest.TOKENIZER, sources))

    slots = read_slots(blueprint_folder, precision)
    task = f"Building the {precision} {blueprint.role} model"
    written = write_weights(sources[CHECKPOINT], adapter, slots, folder / manifest.WEIGHTS)
    for done, _ in enumerate(written, 1):
        listener(Progress(task=task, done=done, total=len(slots)))
    return Model(blueprint.card, {name: sha256_of(folder / name) for name in files})
