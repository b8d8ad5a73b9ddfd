"""Gets a blueprint's source files, checked against their hashes.

`hf_hub_download` would send the versions of what is installed, and the release of it that the forge needs
has no way to report progress to a caller.
"""

import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

import httpx
from filelock import FileLock

from askance._errors import SetupError
from askance._files import sha256_of
from askance._places import downloads_folder
from askance._values import Listener, Notice, Progress
from askance_packs._blueprint import Blueprint, SourceFile

_ATTEMPTS = 3
_TIMEOUT = httpx.Timeout(300, connect=15)  # a mirror may fetch the whole file before its first byte
_BUSY = (429, 502, 503, 504)
_USUAL_WAIT, _LONGEST_WAIT = 10, 300  # seconds; the hub counts requests over five minutes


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
                for size in _download(url, file, paths[name], listener):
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


def _download(url: str, file: SourceFile, target: Path, listener: Listener) -> Iterator[int]:
    """Yields the bytes held so far. A broken transfer is resumed, in this run or the next."""
    partial, login = target.with_suffix(".partial"), _login()
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            yield from _transfer(url, login, file.size, partial)
            break
        except OSError:
            raise
        except Exception as error:  # a proxy's faults have no common base with httpx's
            if attempt == _ATTEMPTS or (wait := _wait_after(error)) is None:
                raise _explained(url, error) from error
            if wait:
                listener(Notice(text=f"The server is busy: trying again in {wait} s."))
                time.sleep(wait)
    if not _matches(partial, file):
        partial.unlink()
        raise SetupError(
            f"{url} does not have the pinned SHA-256, so it was discarded.\n"
            "Try again; if it persists, a proxy or mirror is altering the file."
        )
    partial.replace(target)


def _login() -> dict[str, str]:
    """httpx drops it when a redirect leads to another host."""
    token = os.environ.get("HF_TOKEN", "").strip()
    if not re.fullmatch("[!-~]*", token):  # or an error would quote it
        raise SetupError("HF_TOKEN has a character that no token has.\nCopy it again, or unset it.")
    return {"Authorization": f"Bearer {token}"} if token else {}


def _wait_after(error: Exception) -> int | None:
    """Seconds, or None if trying again is no use."""
    if not isinstance(error, httpx.HTTPStatusError):
        return 0 if isinstance(error, httpx.TransportError) else None
    if error.response.status_code not in _BUSY:
        return None
    headers = error.response.headers
    asked = re.fullmatch("([0-9]{1,9})", headers.get("Retry-After", "")) or re.search(
        r"\bt=([0-9]{1,9})", headers.get("RateLimit", "")
    )
    return min(int(asked[1]), _LONGEST_WAIT) if asked else _USUAL_WAIT


def _explained(url: str, error: Exception) -> SetupError:
    cause = str(error).partition("\n")[0].partition(" for url")[0].rstrip(".") or type(error).__name__
    status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else None
    remedy = (
        "Set HF_TOKEN to a valid token of yours"
        if status in (401, 403, 429)
        else "Check the connection and any proxy (http:// or socks5://)"
    )
    return SetupError(
        f"Cannot download {url}: {cause}.\n"
        f"{remedy}, or bring a pack from another machine with `askance pack import`."
    )


def _transfer(url: str, login: dict[str, str], size: int, partial: Path) -> Iterator[int]:
    held = partial.stat().st_size if partial.exists() else 0
    headers = login | ({"Range": f"bytes={held}-", "Accept-Encoding": "identity"} if 0 < held < size else {})
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT) as response:
        response.raise_for_status()
        with partial.open("ab" if response.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as file:
            for data in response.iter_bytes():
                file.write(data)
                if file.tell() > size:
                    return
                yield file.tell()
