"""Puts a pack in place whole, or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock

from askance._errors import InputError, SetupError
from askance._files import flush_to_disk
from askance._models.manifest import MANIFEST
from askance._models.pack import Pack
from askance._values import Listener, Progress


@contextmanager
def installing(target: Path, listener: Listener) -> Iterator[Path]:
    """Yields an empty folder, which replaces `target` once it is filled and has passed its probes."""
    if target.exists() and not (target / MANIFEST).exists() and any(target.iterdir()):
        raise InputError(f"{target} exists and is not a pack.\nMove it away, or give the pack another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft, previous, lock = (
        target.with_name(f".{target.name}.{end}") for end in ("draft", "previous", "lock")
    )
    with FileLock(lock):
        _settle(target, draft, previous)  # a killed build could not tidy up
        draft.mkdir()
        try:
            yield draft
            listener(Progress(task="Probing the models on this machine", done=0, total=1))
            with closing(Pack(draft)) as pack:
                pack.verify()
            listener(Progress(task="Probing the models on this machine", done=1, total=1))
            for file in draft.rglob("*.*"):
                flush_to_disk(file)
            if target.exists():
                _set_aside(target, previous)
            draft.rename(target)
        finally:
            _settle(target, draft, previous)


def _set_aside(target: Path, previous: Path) -> None:
    try:
        target.rename(previous)
    except PermissionError as error:  # Windows moves no folder that has a mapped file
        raise SetupError(
            f"Cannot replace {target}: {error.strerror}.\nStop any askance that uses it, and try again."
        ) from error


def _settle(target: Path, draft: Path, previous: Path) -> None:
    if previous.exists() and not target.exists():
        previous.rename(target)
    for leftover in (draft, previous):
        shutil.rmtree(leftover, ignore_errors=True)
