#!/usr/bin/env python3
"""Builds a bundle for each platform, and has uv confirm from its metadata that no wheel is missing or spare.

With --qemu it also installs and questions the aarch64 one, on Debian's arm64 Python. That needs a Debian
machine with qemu-user, and Linux 6.7 or later, where a user namespace can have binfmt_misc to itself.
"""

import argparse
import os
import re
import subprocess
from pathlib import Path

from packaging.utils import canonicalize_name

from askance._cli.demo import QUESTIONS, SAMPLE
from askance._places import pack_folder
from askance._values import ignore
from askance_packs.bundle._build import build_bundle
from askance_packs.bundle._targets import Target, target_of

UV_PLATFORMS = {
    "linux-x86_64": "x86_64-manylinux_2_28",
    "linux-aarch64": "aarch64-manylinux_2_28",
    "macos-arm64": "aarch64-apple-darwin",
    "windows-x64": "x86_64-pc-windows-msvc",
    "windows-arm64": "aarch64-pc-windows-msvc",
}
# Files that begin as 64-bit ELF files do and name machine 0xb7, which is AArch64.
BINFMT_RULE = (
    r":aarch64:M::\x7fELF\x02" + r"\x00" * 13 + r"\xb7\x00:" + r"\xff" * 5 + r"\x00" * 13 + r"\xff\xff:"
)
# qemu 7 shows the host's /proc/cpuinfo, and onnxruntime crashes on one that is not an Arm's.
CORTEX_A72 = "processor\t: {}\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\nCPU part\t: 0xd08\n\n"
UNDER_QEMU = """
mount --bind "$HOME/cpuinfo" /proc/cpuinfo
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
printf %s "$1$(command -v qemu-aarch64):" > /proc/sys/fs/binfmt_misc/register
"$QEMU_LD_PREFIX/usr/bin/python3" "$2/install.py" "$HOME/prefix"
"$HOME/prefix/bin/askance" pack verify
"$HOME/prefix/bin/askance" add "$3"
"$HOME/prefix/bin/askance" ask "$4"
"""


def is_complete(bundle: Path, target: Target, extras: list[str]) -> bool:
    options = [
        "--no-config",
        "--no-python-downloads",
        "--no-index",
        "--only-binary=:all:",
        "--no-header",
        "--no-annotate",
    ]
    machine = [f"--python-platform={UV_PLATFORMS[target.platform.name]}", f"--python-version={target.python}"]
    pins = subprocess.run(
        ["uv", "pip", "compile", "-", "--find-links", bundle / "wheels", *options, *machine],
        input=f"askance[{','.join(extras)}]",
        env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": "14.0"},
        stdout=subprocess.PIPE,
        text=True,
    ).stdout
    held = {canonicalize_name(wheel.name.partition("-")[0]) for wheel in (bundle / "wheels").iterdir()}
    return set(re.findall(r"^(\S+)==", pins, re.MULTILINE)) == held


def unpack_arm_python(folder: Path) -> Path:
    """From this machine's apt sources, with lists of its own, so that the system is left as it is."""
    for part in ("lists/partial", "archives/partial"):
        (folder / part).mkdir(parents=True)
    settings = ["APT::Architecture=arm64", "APT::Architectures=arm64", f"Dir::State::status={os.devnull}"]
    settings += [f"Dir::State={folder}", f"Dir::Cache={folder}"]
    apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "-d", "--no-install-recommends", "python3", "libstdc++6"], check=True)
    for package in (folder / "archives").glob("*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder / "root"], check=True)
    return folder / "root"


def run_under_qemu(bundle: Path, folder: Path) -> bool:
    root = folder / "debian/root"
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(folder), "QEMU_CPU": "cortex-a72"}
    environment["QEMU_LD_PREFIX"] = str(root if root.exists() else unpack_arm_python(root.parent))
    (folder / "cpuinfo").write_text("".join(map(CORTEX_A72.format, range(os.cpu_count() or 1))))
    shell = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-ec", UNDER_QEMU, "sh"]
    return not subprocess.call([*shell, BINFMT_RULE, bundle, SAMPLE, QUESTIONS[0]], env=environment)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the bundles; those already there are kept")
    parser.add_argument("--platform", action="append", choices=UV_PLATFORMS)
    parser.add_argument("--python", help="by default this one, and 3.12 for windows-arm64")
    parser.add_argument("--extra", action="append", default=[])
    parser.add_argument("--qemu", action="store_true")
    arguments = parser.parse_args()
    folder, results = arguments.folder.absolute(), []
    for platform in arguments.platform or UV_PLATFORMS:
        python = arguments.python or ("3.12" if platform == "windows-arm64" else None)
        target, bundle = target_of(platform, python), folder / platform
        if not bundle.exists():
            build_bundle(bundle, target, pack_folder(), ignore, extras=arguments.extra)
        size = sum(file.stat().st_size for file in bundle.rglob("*") if file.is_file())
        results.append(is_complete(bundle, target, arguments.extra))
        count, verdict = len(list(bundle.glob("wheels/*"))), "complete" if results[-1] else "NOT COMPLETE"
        print(f"{target}: {size / 1e6:.0f} MB, {count} wheels, {verdict}", flush=True)
    if arguments.qemu:
        results.append(run_under_qemu(folder / "linux-aarch64", folder / "qemu"))
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
