"""A library as one ZIP file, without its journal. This is a stored format: see docs/upkeep.md."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from askance._egress.policy_file import FILE, PolicyFile
from askance._errors import InputError, SetupError
from askance._eval import in_force
from askance._files import make_private, replacing
from askance._ingest.walk import is_gone
from askance._store.library import DATABASE, Library

FORMAT = 1

_MANIFEST = "library.json"
_LARGEST_NOTE = 2**20  # bytes of the manifest or the calibration
_DRAFT = ".import-"


class _Manifest(msgspec.Struct):
    format: int
    guarded: frozenset[str] = frozenset()  # the labels that needed a purpose where it was made


def export_library(library: Library, archive: Path, guarded: Set[str]) -> int:
    """Returns the number of documents."""
    if archive.is_dir() or not archive.parent.is_dir() or archive.parent == library.folder:
        raise InputError(
            f"Cannot write {archive}.\nName a file in a folder that exists, outside the library."
        )
    if archive.exists() and not _is_an_export(archive):
        raise InputError(f"{archive} exists, and is no export of a library.\nName another file.")
    with library.reading() as store:
        if not store.documents.count():
            raise InputError(
                f"The library {library.folder} is empty.\nAdd documents with `askance add PATH`."
            )
    with _explaining(archive), TemporaryDirectory(prefix=".export-", dir=archive.parent) as scratch:
        count = library.copy_to(Path(scratch, DATABASE))
        with replacing(archive) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as output:
            output.writestr(_MANIFEST, msgspec.json.encode(_Manifest(FORMAT, frozenset(guarded))))
            output.write(Path(scratch, DATABASE), DATABASE)
            if (calibration := library.folder / in_force.FILE).exists():
                output.writestr(in_force.FILE, calibration.read_bytes())
    return count


def import_library(library: Library, policy: PolicyFile, archive: Path, *, replace: bool) -> int:
    """Returns the number of documents. The library changes in one transaction, after every check."""
    if not archive.is_file():
        raise InputError(f"There is no file {archive}.\nName a file made by `askance export`.")
    with library.writing() as store:
        if not replace and (count := store.documents.count()):
            raise InputError(
                f"The library {library.folder} already has {count:,} documents.\n"
                "Name another with --library, or give them up with --replace."
            )
        for stale in library.folder.glob(f"{_DRAFT}*"):
            shutil.rmtree(stale)
        with TemporaryDirectory(prefix=_DRAFT, dir=library.folder) as scratch:
            ids, guarded = _unpack(archive, folder := Path(scratch))
            if unguarded := sorted(guarded - policy.guarded(guarded)):
                raise InputError(
                    f"{archive} has text that needs a purpose, and this library would not ask for one.\n"
                    f"Put [access] with ask_purpose = {json.dumps(unguarded)} in {library.folder / FILE}."
                )
            store.take_over(folder / DATABASE)
            in_force.forget_calibration(library.folder)
            if (folder / in_force.FILE).exists():
                make_private(folder / in_force.FILE)
                (folder / in_force.FILE).replace(library.folder / in_force.FILE)
        # A file that was never on this machine is not out of date.
        store.documents.stop_watching(each.file for each in store.documents.files() if is_gone(each.file))
        store.sweep()
    return len(ids)


def _is_an_export(file: Path) -> bool:
    """Or empty, as one that `mktemp` made is."""
    with suppress(OSError, zipfile.BadZipFile):
        if file.is_file() and file.stat().st_size:
            with zipfile.ZipFile(file) as source:
                return {_MANIFEST, DATABASE} <= set(source.namelist())
        return file.is_file()
    return False


def _unpack(archive: Path, folder: Path) -> tuple[set[str], frozenset[str]]:
    """Only fixed names are unpacked, so none lands outside the folder. Gives the ids and guarded labels."""
    try:
        with zipfile.ZipFile(archive) as source:
            names = [DATABASE, *({in_force.FILE} & set(source.namelist()))]
            if any(source.getinfo(name).file_size > _LARGEST_NOTE for name in (_MANIFEST, *names[1:])):
                raise zipfile.BadZipFile("its manifest or calibration is far too large")
            manifest = msgspec.json.decode(source.read(_MANIFEST), type=_Manifest)
            if manifest.format > FORMAT:
                raise SetupError(f"{archive} was written by a newer askance.\nUpgrade askance to import it.")
            if (needed := 3 * source.getinfo(DATABASE).file_size) > shutil.disk_usage(folder).free:
                raise SetupError(
                    f"Importing {archive} needs {needed // 2**20 + 1:,} MB.\nFree some disk space."
                )
            for name in names:
                source.extract(name, folder)
        return _checked_ids(Library(folder)), manifest.guarded
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, msgspec.MsgspecError) as error:
        raise InputError(
            f"{archive} is not a whole library: {error}.\nCopy it again, or make it with `askance export`."
        ) from error


def _checked_ids(copy: Library) -> set[str]:
    try:
        with copy.reading() as store:
            if fault := store.health.fault() or (not store.documents.count() and "it has no documents"):
                raise zipfile.BadZipFile(fault)
            return {document.id for document in store.documents.all()}
    except SetupError as error:
        if isinstance(error.__cause__, OSError | None):  # a full disk, or a newer library
            raise
        raise zipfile.BadZipFile(error.__cause__) from error


@contextmanager
def _explaining(archive: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"Cannot write {archive}: {error}.\nCheck its permissions and free space."
        ) from error
