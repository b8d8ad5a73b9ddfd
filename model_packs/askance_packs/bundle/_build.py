"""Gathers a bundle into a folder. The hashes are written last, so half a bundle never passes for one."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from askance._engine import Appliance
from askance._errors import InputError
from askance._models.manifest import Manifest, write_json
from askance._models.pack import Pack
from askance._values import Listener, Notice, Progress
from askance_packs._archive import members_of
from askance_packs._credits import licence_files
from askance_packs._signing import Signer
from askance_packs.bundle import install
from askance_packs.bundle._credits import write_bill, write_licences
from askance_packs.bundle._pip import build_wheel, find_checkout
from askance_packs.bundle._targets import Target
from askance_packs.bundle._wheels import Wheel, gather

_PROVIDERS = ("openvino", "qnn")
EXTRAS = ("mcp", "ocr", *_PROVIDERS)  # the forge is for a connected machine


def build_bundle(
    folder: Path,
    target: Target,
    pack: Path,
    listener: Listener,
    *,
    extras: Sequence[str] = (),
    library: Path | None = None,
    signer: Signer | None = None,
) -> None:
    for extra in set(extras) - set(EXTRAS):
        raise InputError(f"A bundle cannot hold the extra {extra!r}.\nChoose from {', '.join(EXTRAS)}.")
    checkout = find_checkout()
    with _filling(folder), TemporaryDirectory(prefix="askance-wheels-") as scratch:
        with _task("Checking and copying the pack", listener):
            manifest = _copy_pack(pack, folder / install.PACKS)
        if set(extras) & set(_PROVIDERS) and not manifest.models["embed"].static:
            listener(Notice(text="An NPU wants a static pack: see `askance pack build --static`."))
        if library:
            _try_library(library, pack, listener)
            shutil.copyfile(library, folder / install.LIBRARY)
        with _task(f"Building askance's wheel from {checkout}", listener):
            ours = Wheel.read(build_wheel(checkout, Path(scratch)))
        wheels = gather(ours, extras, target, listener)
        for wheel in wheels:
            _copy(wheel.path, folder / install.WHEELS / wheel.path.name)
        write_licences(folder / "licences", wheels)
        for name, text in licence_files(manifest).items():
            (folder / name).write_bytes(text)
        write_bill(folder / "sbom.cdx.json", ours, wheels, manifest)
        _copy_ours(checkout, folder)
        description = {
            "format": install.FORMAT,
            "version": str(ours.version),
            **target.description,
            "pack": manifest.name,
            "extras": sorted(set(extras)),
            "wheel": ours.path.name,
        }
        write_json(folder / install.DESCRIPTION, description)
        seal(folder, signer)


def seal(folder: Path, signer: Signer | None) -> None:
    """In the forms that sha256sum and openssl read, so that checking needs nothing from the bundle."""
    hashes = "".join(f"{sha256}  {name}\n" for name, sha256 in install.hashes_in(folder).items()).encode()
    if signer:
        (folder / install.SIGNATURE).write_bytes(signer(hashes))
    (folder / install.HASHES).write_bytes(hashes)


@contextmanager
def _filling(folder: Path) -> Iterator[None]:
    is_new = not folder.exists()
    if not is_new and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder.\nName a new one.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for made in [folder] if is_new else list(folder.iterdir()):
            if made.is_dir():
                shutil.rmtree(made, ignore_errors=True)
            else:
                made.unlink()
        raise


@contextmanager
def _task(task: str, listener: Listener) -> Iterator[None]:
    listener(Progress(task=task, done=0, total=1))
    yield
    listener(Progress(task=task, done=1, total=1))


def _copy_pack(folder: Path, packs: Path) -> Manifest:
    with closing(Pack(folder)) as pack:
        pack.verify()
    for name in members_of(pack.manifest):
        _copy(folder / name, packs / pack.manifest.name / name)
    return pack.manifest


def _try_library(archive: Path, pack: Path, listener: Listener) -> None:
    """A fault is better found here than behind the air gap."""
    with TemporaryDirectory(prefix="askance-library-") as scratch, Appliance.open(scratch, pack=pack) as box:
        box.import_library(archive)
        for problem in box.status().problems:
            listener(Notice(text=f"With this pack, the bundled library will report: {problem}"))


def _copy_ours(checkout: Path, folder: Path) -> None:
    _copy(checkout / "model_packs/askance_packs/bundle/install.py", folder / "install.py")
    _copy(checkout / "packaging/askance.service", folder / "askance.service")
    for file in (checkout / "README.md", checkout / "LICENSE", *(checkout / "docs").rglob("*.*")):
        if not file.name.startswith("."):
            _copy(file, folder / file.relative_to(checkout))


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
