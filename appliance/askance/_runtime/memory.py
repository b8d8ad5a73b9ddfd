"""The memory budget."""

import ctypes
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from askance._errors import SetupError
from askance._runtime import cgroup

MB = 2**20
OVERHEAD = 224 * MB  # Python, its libraries, the tokenizers and one thread's work

_AMPLE = 2048 * MB
_SIZE = re.compile(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([MG])(?:i?B)?", re.IGNORECASE)


def memory_budget() -> int | None:
    """Bytes. None if none is set, and the cgroup's limit and half the machine's memory are both ample."""
    limit = cgroup.memory_limit() or sys.maxsize
    if setting := os.environ.get("ASKANCE_MEMORY", "").strip():
        return min(_bytes_in(setting), limit)
    share = min(limit, psutil.virtual_memory().total // 2)
    return share if share < _AMPLE else None


def peak_memory(pid: int) -> int:
    """Resident bytes, mapped files included. Where the system keeps no peak, the present size."""
    with suppress(OSError):
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(peak[1]) * 1024
    memory = psutil.Process(pid).memory_info()
    return int(getattr(memory, "peak_wset", memory.rss))


def give_back() -> None:
    """glibc keeps what was freed in the middle of its heap, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _bytes_in(setting: str) -> int:
    match = _SIZE.fullmatch(setting)
    size = int(float(match[1]) * MB * (1024 if match[2] in "Gg" else 1)) if match else 0
    if size < OVERHEAD:
        raise SetupError(
            f"ASKANCE_MEMORY is {setting!r}, which is not a size of at least {OVERHEAD // MB}MB.\n"
            "Set it to one such as 512MB or 1GB, or unset it."
        )
    return size
