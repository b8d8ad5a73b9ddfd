"""Where things live: an argument first, then a variable, then the platform's own folder."""

import os
import sys
from pathlib import Path

import platformdirs

DEFAULT_PACK = "standard"
_BUNDLED = "share/askance/packs/*/manifest.json"

StrPath = str | os.PathLike[str]


def absolute(path: StrPath) -> Path:
    """The path without `~`, `..` or links, so that one file has one name."""
    # Unlike Path's methods, these raise for neither a link loop nor an unknown `~user`.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


def data_folder() -> Path:
    return platformdirs.user_data_path("askance", appauthor=False)


def downloads_folder() -> Path:
    return platformdirs.user_cache_path("askance", appauthor=False) / "downloads"


def library_folder(given: StrPath | None = None) -> Path:
    return absolute(given or os.environ.get("ASKANCE_LIBRARY") or data_folder() / "library")


def packs_folder() -> Path:
    return absolute(os.environ.get("ASKANCE_PACKS_DIR") or data_folder() / "packs")


def bundled_packs() -> dict[str, Path]:
    """The one that came with this installation, if a bundle made it."""
    return {found.parent.name: found.parent for found in Path(sys.prefix).glob(_BUNDLED)}


def pack_choice(given: StrPath | None = None) -> str:
    return os.fspath(given or os.environ.get("ASKANCE_PACK") or min(bundled_packs(), default=DEFAULT_PACK))


def pack_folder(given: StrPath | None = None) -> Path:
    """A bare name is an installed pack, or failing that the bundled one, or one in the working folder."""
    choice = pack_choice(given)
    installed = packs_folder() / choice
    is_name = Path(choice).name == choice and choice != ".."
    if not installed.exists() and (bundled := bundled_packs().get(choice)):
        return bundled
    if is_name and (installed.exists() or not Path(choice, "manifest.json").exists()):
        return installed
    return absolute(choice)
