"""A pack as one ZIP file, to carry to a machine with no network."""

import shutil
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from askance._errors import InputError
from askance._files import replacing
from askance._models.manifest import MANIFEST, Manifest, parse_manifest
from askance._models.pack import Pack
from askance._places import packs_folder
from askance._values import Listener, Notice
from askance_packs._credits import APACHE, CREDITS, licence_files
from askance_packs._install import installing

_SIGNATURE = "manifest.json.sig"  # the manifest has the hash of every other file
_SIGNATURE_BYTES = 64
_LARGEST_PACK = 8 * 2**30
_LARGEST_MANIFEST = 2**20


def export_pack(folder: Path, archive: Path, signer: Callable[[bytes], bytes] | None = None) -> None:
    if archive.is_dir() or not archive.parent.is_dir():
        raise InputError(f"Cannot write {archive}.\nName a file in a folder that exists.")
    with closing(Pack(folder)) as pack:
        pack.verify()
    with (
        replacing(archive, is_private=False) as draft,
        zipfile.ZipFile(draft, "w", strict_timestamps=False) as output,
    ):
        for name in members_of(pack.manifest):
            output.write(folder / name, name)
        for name, text in licence_files(pack.manifest).items():
            output.writestr(name, text)
        if signer:
            output.writestr(_SIGNATURE, signer((folder / MANIFEST).read_bytes()))


def import_pack(archive: Path, listener: Listener, key: Path | None = None) -> Path:
    if not archive.is_file():
        raise InputError(f"There is no file {archive}.\nName a file made by `askance pack export`.")
    try:
        with zipfile.ZipFile(archive) as source:
            return _unpack(source, archive, listener, key)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
        raise InputError(
            f"{archive} is not a whole pack: {error}.\nCopy it again, or make it with `askance pack export`."
        ) from error


def members_of(manifest: Manifest) -> list[str]:
    """Roles and files have fixed names and no others are unpacked, so nothing lands outside the folder."""
    return [MANIFEST, *(f"{role}/{name}" for role, model in manifest.models.items() for name in model.files)]


def _unpack(source: zipfile.ZipFile, archive: Path, listener: Listener, key: Path | None) -> Path:
    size = sum(member.file_size for member in source.infolist())
    if size > _LARGEST_PACK or source.getinfo(MANIFEST).file_size > _LARGEST_MANIFEST:
        raise zipfile.BadZipFile(f"it unpacks to {size:,} bytes, far more than a pack holds")
    listed = source.read(MANIFEST)
    if key:
        _check_signature(source, listed, archive, key)
    manifest = parse_manifest(listed, archive)
    target, members = packs_folder() / manifest.name, members_of(manifest)
    known = {*members, _SIGNATURE, CREDITS, APACHE}
    if strangers := [name for name in source.namelist() if name not in known and not _is_inner_folder(name)]:
        raise zipfile.BadZipFile(f"it holds {strangers[0]!r}, which is no part of one")
    with installing(target, listener) as draft:
        for name in members:
            (draft / name).parent.mkdir(exist_ok=True)
            with source.open(name) as packed, (draft / name).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    if not key and _SIGNATURE in source.namelist():
        listener(Notice(text="The pack is signed, but without --key its signature was not checked."))
    return target


def _is_inner_folder(name: str) -> bool:
    return name.endswith("/") and not name.startswith("/") and ".." not in name


def _check_signature(source: zipfile.ZipFile, manifest: bytes, archive: Path, key: Path) -> None:
    from askance_packs._signing import is_signed  # cryptography is slow to import

    if _SIGNATURE not in source.namelist():
        raise InputError(f"{archive} is not signed.\nAsk for one made with `askance pack export --sign KEY`.")
    with source.open(_SIGNATURE) as signature:
        if not is_signed(manifest, signature.read(_SIGNATURE_BYTES + 1), key):
            raise InputError(
                f"{archive} was not signed with {key}, or has changed since.\n"
                "Check the key, or get the pack again."
            )
