"""Whether a library is on a network share. SQLite's log needs memory that all its users can see."""

from contextlib import suppress
from pathlib import PurePath

import psutil

_NETWORKED = """afpfs afs ceph cifs fuse.glusterfs fuse.rclone fuse.sshfs lustre nfs nfs4 smb3 smbfs webdav"""


def share_warning(folder: PurePath) -> str | None:
    """`folder` has been resolved, which on Windows turns a mapped drive into its UNC path."""
    if folder.drive.startswith("\\\\") or _file_system_of(folder) in _NETWORKED.split():
        return (
            f"The library {folder} is on a network share, where it can be damaged, above all if two machines "
            "open it. Move it to a local disk, and share it with `askance serve`."
        )
    return None


def _file_system_of(folder: PurePath) -> str | None:
    with suppress(OSError):  # a sandbox may have no table of mounts
        mounts = {PurePath(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
        return next((mounts[each] for each in (folder, *folder.parents) if each in mounts), None)
    return None
