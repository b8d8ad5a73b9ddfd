"""Gets a blueprint's source files, checked against their hashes.

`hf_hub_download` would send the user's token and the versions of what is installed, and the release of it
that the forge needs has no way to report progress to a caller.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import httpx
from filelock import FileLock

from askance._errors import SetupError
from askance._files import sha256_of
from askance._places import downloads_folder
from askance._values import Listener, Progress
from askance_packs._blueprint import Blueprint, SourceFile

_ATTEMPTS = 3
_TIMEOUT = httpx.Timeout(300, connect=15)  # a mirror may fetch the whole file before its first byte


def fetch_sources(blueprint: Blueprint, listener: Listener) -> dict[str, Path]:
    card = blueprint.card
    if card.revision is None:
        return {name: _local(Path(card.source, name), file) for name, file in blueprint.files.items()}

    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    paths = {name: downloads_folder() / file.sha256 for name, file in blueprint.files.items()}
    downloads_folder().mkdir(parents=True, exist_ok=True)
    total, finished = sum(file.size for file in blueprint.files.values()), 0
    for name, file in blueprint.files.items():
        with FileLock(paths[name].with_suffix(".lock")):
            if not _matches(paths[name], file):
                url = f"{hub}/{card.source}/resolve/{card.revision}/{name}"
                for size in _download(url, file, paths[name]):
                    listener(Progress(task=f"Downloading {card.source}", done=finished + size, total=total))
        finished += file.size
    return paths


def _matches(path: Path, file: SourceFile) -> bool:
    return path.is_file() and sha256_of(path) == file.sha256


def _local(path: Path, file: SourceFile) -> Path:
    if not _matches(path, file):
        raise SetupError(
            f"{path} is missing or has changed since its export.\nRun `askance forge export` again."
        )
    return path


def _download(url: str, file: SourceFile, target: Path) -> Iterator[int]:
    """Yields the bytes held so far. A broken transfer is resumed, in this run or the next."""
    partial = target.with_suffix(".partial")
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            yield from _transfer(url, file.size, partial)
            break
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            if attempt == _ATTEMPTS or not isinstance(error, httpx.TransportError):
                cause = str(error).partition("\n")[0].partition(" for url")[0] or type(error).__name__
                raise SetupError(
                    f"Cannot download {url}: {cause}.\n"
                    "Check the connection, or bring a pack from another machine with `askance pack import`."
                ) from error
    if not _matches(partial, file):
        partial.unlink()
        raise SetupError(
            f"{url} does not have the pinned SHA-256, so it was discarded.\n"
            "Try again; if it persists, a proxy or mirror is altering the file."
        )
    partial.replace(target)


def _transfer(url: str, size: int, partial: Path) -> Iterator[int]:
    held = partial.stat().st_size if partial.exists() else 0
    headers = {"Range": f"bytes={held}-", "Accept-Encoding": "identity"} if 0 < held < size else {}
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT) as response:
        response.raise_for_status()
        with partial.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as file:
            for data in response.iter_bytes():
                file.write(data)
                if file.tell() > size:
                    return
                yield file.tell()
