"""A pack as one ZIP file, to carry to a machine with no network."""

import shutil
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from askance._errors import InputError
from askance._files import replacing
from askance._models.manifest import MANIFEST, Manifest, files_of, parse_manifest
from askance._models.pack import Pack
from askance._places import packs_folder
from askance._values import Listener
from askance_packs._install import installing

_LARGEST_PACK = 8 * 2**30
_LARGEST_MANIFEST = 2**20


def export_pack(folder: Path, archive: Path) -> None:
    if archive.is_dir() or not archive.parent.is_dir():
        raise InputError(f"Cannot write {archive}.\nName a file in a folder that exists.")
    with closing(Pack(folder)) as pack:
        pack.verify()
    with replacing(archive) as draft, zipfile.ZipFile(draft, "w", strict_timestamps=False) as output:
        for name in _members(pack.manifest):
            output.write(folder / name, name)


def import_pack(archive: Path, listener: Listener) -> Path:
    if not archive.is_file():
        raise InputError(f"There is no file {archive}.\nName a file made by `askance pack export`.")
    try:
        with zipfile.ZipFile(archive) as source:
            return _unpack(source, archive, listener)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{archive} is not a whole pack: {error}.\nCopy it again, or make it with `askance pack export`."
        ) from error


def _members(manifest: Manifest) -> list[str]:
    """Roles and files have fixed names and no others are unpacked, so nothing lands outside the folder."""
    return [MANIFEST, *(f"{role}/{name}" for role in manifest.models for name in files_of(role))]


def _unpack(source: zipfile.ZipFile, archive: Path, listener: Listener) -> Path:
    size = sum(member.file_size for member in source.infolist())
    if size > _LARGEST_PACK or source.getinfo(MANIFEST).file_size > _LARGEST_MANIFEST:
        raise zipfile.BadZipFile(f"it unpacks to {size:,} bytes, far more than a pack holds")
    manifest = parse_manifest(source.read(MANIFEST), archive)
    target, members = packs_folder() / manifest.name, _members(manifest)
    if strangers := [name for name in source.namelist() if name not in members and not name.endswith("/")]:
        raise zipfile.BadZipFile(f"it holds {strangers[0]!r}, which is no part of one")
    with installing(target, listener) as draft:
        for name in members:
            (draft / name).parent.mkdir(exist_ok=True)
            with source.open(name) as packed, (draft / name).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    return target
