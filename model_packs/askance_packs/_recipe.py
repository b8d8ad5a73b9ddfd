"""A recipe: a TOML file that names blueprints and a calibration, and inherits what it does not name."""

import re
from dataclasses import dataclass
from pathlib import Path

import msgspec

from askance._errors import InputError
from askance._eval.in_force import is_current
from askance._models.calibration import Calibration
from askance._models.manifest import ROLES, PackName, Role
from askance_packs._blueprint import read_blueprint

_RECIPES = Path(__file__).parent / "recipes"
_BLUEPRINTS = Path(__file__).parent / "blueprints"


class _RecipeFile(msgspec.Struct, forbid_unknown_fields=True):
    extends: str = "standard"
    embed: str | None = None
    rerank: str | None = None
    select: str | None = None
    read: str | None = None
    critique: str | None = None
    verify: str | None = None
    clarify: str | None = None
    extract: str | None = None
    entail: str | None = None
    calibration: str | None = None
    description: str = ""

    def __post_init__(self) -> None:
        if self.extends not in shipped_recipes():
            raise ValueError(f"`extends` must be one of {', '.join(shipped_recipes())}")


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    blueprints: dict[Role, Path]
    calibration: Calibration


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in _RECIPES.glob("*.toml"))


def blueprint_named(name: str) -> Path:
    """A folder, or else a blueprint that askance ships."""
    return _own_or_shipped(name, Path.cwd(), _BLUEPRINTS)


def _own_or_shipped(name: str, own: Path, shipped: Path) -> Path:
    return own / name if (own / name).exists() or not (shipped / name).exists() else shipped / name


def read_recipe(name_or_file: str) -> Recipe:
    """What a recipe names is looked for beside it, then among what askance ships."""
    path = _RECIPES / f"{name_or_file}.toml" if name_or_file in shipped_recipes() else Path(name_or_file)
    if not path.is_file():
        raise InputError(
            f"There is no recipe '{name_or_file}'.\n"
            f"Name one of {', '.join(shipped_recipes())}, or the path of a recipe's .toml file."
        )

    def find(name: str, shipped: Path) -> Path:
        return _own_or_shipped(name, path.parent, shipped)

    try:
        name = msgspec.convert(re.sub(r"[^A-Za-z0-9._-]", "-", path.stem), PackName)
        file = msgspec.toml.decode(path.read_bytes(), type=_RecipeFile)
        own_calibration = file.calibration and msgspec.json.decode(
            find(file.calibration, _RECIPES).read_bytes(), type=Calibration
        )
    except (OSError, UnicodeDecodeError, msgspec.MsgspecError) as error:
        raise InputError(f"The recipe {path} is faulty: {error}.\nSee docs/packs.md for its keys.") from error
    blueprints = {role: find(named, _BLUEPRINTS) for role in ROLES if (named := getattr(file, role))}
    if path == _RECIPES / "standard.toml":
        assert own_calibration
        calibration = own_calibration
    else:
        parent = read_recipe(file.extends)
        blueprints = parent.blueprints | blueprints
        calibration = (
            own_calibration if own_calibration and is_current(own_calibration) else parent.calibration
        )
    for role, folder in blueprints.items():
        if (found := read_blueprint(folder).role) != role:
            raise InputError(
                f"The recipe {path} uses {folder.name} to {role}, but it was exported to {found}.\n"
                f"Name a blueprint made with `--role {role}`."
            )
    return Recipe(name, file.description, blueprints, calibration)
