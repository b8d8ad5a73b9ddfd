"""What a container or a systemd unit allows this process. psutil sees only the whole machine."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

ROOT = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def memory_limit() -> int | None:
    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    limits = (limit for folder in _folders("memory") for name in names for limit in _numbers(folder / name))
    return min(limits, default=None)


def lacks_memory_controller() -> bool:
    """As on Raspberry Pi OS, where a limit on memory is then accepted and ignored."""
    return (
        "cpu" in (controllers := _text(ROOT / "cgroup.controllers").split()) and "memory" not in controllers
    )


def core_limit() -> int | None:
    """A quota of one and a half cores keeps two threads busy for part of the time."""
    shares = [
        _numbers(folder / "cpu.max")
        or _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        for folder in _folders("cpu")
    ]
    return min((math.ceil(share[0] / share[1]) for share in shares if len(share) == 2), default=None)


def _folders(controller: str) -> Iterator[Path]:
    """This process's group and those above it, whose limits bind it too, in version 1 or 2."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            path = PurePosixPath(group.lstrip("/"))
            yield from (ROOT / controllers / each for each in (path, *path.parents))


def _numbers(file: Path) -> list[int]:
    """No limit is written as `max` or as -1."""
    return [int(word) for word in _text(file).split() if word.isdecimal()]


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="replace")
    return ""
