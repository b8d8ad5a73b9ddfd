"""The machines that a bundle can be for, as wheel tags and environment markers."""

import platform
import re
import sys
from dataclasses import dataclass

from askance._errors import InputError

_GLIBC, _MACOS = (2, 28), (14, 0)  # the oldest that onnxruntime's and NumPy's wheels allow
_SPELLINGS = {"darwin": "macos", "win": "windows", "amd64": "x86_64", "x64": "x86_64", "arm64": "aarch64"}


@dataclass(frozen=True)
class Platform:
    name: str
    system: str  # as `platform.system()` gives it
    machine: str  # as `platform.machine()` does
    oldest: tuple[int, ...]  # version of glibc or macOS
    tags: tuple[str, ...]


def _linux(machine: str) -> Platform:
    # pip derives the older tags for macOS, but not for manylinux.
    tags = [f"manylinux_2_{minor}" for minor in range(_GLIBC[1], 4, -1)]
    return Platform(
        f"linux-{machine}",
        "Linux",
        machine,
        _GLIBC,
        tuple(f"{tag}_{machine}" for tag in (*tags, "manylinux2014")),
    )


PLATFORMS = (
    _linux("x86_64"),
    _linux("aarch64"),
    Platform("macos-arm64", "Darwin", "arm64", _MACOS, (f"macosx_{_MACOS[0]}_0_arm64",)),
    Platform("windows-x64", "Windows", "AMD64", (), ("win_amd64",)),
    Platform("windows-arm64", "Windows", "ARM64", (), ("win_arm64",)),
)


@dataclass(frozen=True)
class Target:
    platform: Platform
    python: str

    @property
    def markers(self) -> dict[str, str]:
        """Every variable that a marker may name, so that none is taken from the build machine."""
        is_windows = self.platform.system == "Windows"
        return {
            "implementation_name": "cpython",
            "implementation_version": f"{self.python}.0",
            "os_name": "nt" if is_windows else "posix",
            "platform_machine": self.platform.machine,
            "platform_python_implementation": "CPython",
            "platform_release": "0",
            "platform_system": self.platform.system,
            "platform_version": "0",
            "python_full_version": f"{self.python}.0",
            "python_version": self.python,
            "sys_platform": "win32" if is_windows else self.platform.system.lower(),
        }

    @property
    def description(self) -> dict[str, object]:
        """What the installer compares with its machine."""
        return {
            "platform": self.platform.name,
            "python": self.python,
            "system": self.platform.system,
            "machine": _usual(self.platform.machine),
            "oldest": self.platform.oldest,
        }

    def __str__(self) -> str:
        return f"{self.platform.name} with Python {self.python}"


def target_of(name: str | None, python: str | None) -> Target:
    """By default, this machine and this Python."""
    name = name or f"{platform.system()}-{platform.machine()}"
    found = [known for known in PLATFORMS if _parts(known.name) == _parts(name)]
    if not found:
        names = ", ".join(known.name for known in PLATFORMS)
        raise InputError(f"There is no bundle for {name!r}.\nGive --platform one of {names}.")
    python = python or f"{sys.version_info.major}.{sys.version_info.minor}"
    if not (version := re.fullmatch(r"3\.([1-9][0-9])(\.[0-9]+)?", python)) or int(version[1]) < 11:
        raise InputError(f"askance does not run on Python {python!r}.\nGive --python 3.11, or a later one.")
    return Target(found[0], f"3.{version[1]}")


def _parts(name: str) -> tuple[str, ...]:
    return tuple(_usual(part) for part in re.split("[-_/]", name, maxsplit=1))


def _usual(word: str) -> str:
    word = word.lower().replace("-", "_")
    return _SPELLINGS.get(word, word)
