"""Checks a bundle with this askance, and so runs nothing that the bundle holds."""

from pathlib import Path
from typing import Any

from askance._errors import InputError
from askance_packs._signing import is_signed
from askance_packs.bundle.install import HASHES, SIGNATURE, RefusalError, check_files


def verify_bundle(folder: Path, key: Path | None) -> dict[str, Any]:
    """Returns its description, or raises RefusalError."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.\nName one made by `askance bundle build`.")
    if key and key.is_relative_to(folder):
        raise InputError(f"{key} came with the bundle, so it proves nothing.\nGet the key by another way.")
    if key and (folder / HASHES).is_file():
        if not (folder / SIGNATURE).is_file():
            raise RefusalError(f"The bundle is not signed: {SIGNATURE} is missing.\nAsk for a signed one.")
        if not is_signed((folder / HASHES).read_bytes(), (folder / SIGNATURE).read_bytes(), key):
            raise RefusalError(
                f"{SIGNATURE} was not made with {key}, or {HASHES} has changed since.\n"
                "Check the key, or get the bundle again."
            )
    return {**check_files(folder), "signed": (folder / SIGNATURE).exists()}
