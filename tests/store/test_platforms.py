"""What a library asks of the system under it."""

from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from askance import Appliance
from askance._store.shares import share_warning
from askance._store.sql import uri_of


def test_an_old_sqlite_is_named_before_anything_is_written(tiny, cli, write, monkeypatch, tmp_path):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 26, 0))
    refused = cli("add", write("a.txt", "One."), "--pack", tiny)
    assert (refused.status, "needs 3.33 or later" in refused.err) == (3, True)
    assert not (tmp_path / "library").exists()


@pytest.mark.parametrize(("folder", "is_shared"), [("nas/a", True), ("nas/disk/a", False), ("nasty", False)])
def test_a_library_on_a_share_is_warned_of(tiny, tmp_path, monkeypatch, caplog, folder, is_shared):
    mounts = {"/": "ext4", tmp_path / "nas": "nfs4", tmp_path / "nas/disk": "xfs"}
    table = [SimpleNamespace(mountpoint=str(place), fstype=kind) for place, kind in mounts.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda **_: table)
    with Appliance.open(folder, pack=tiny) as box:
        assert ("network share" in caplog.text, "network share" in str(box.status().problems)) == (
            is_shared,
        ) * 2


def test_a_unc_path_is_a_share_and_gives_sqlite_no_host():
    shared, local = PureWindowsPath(r"\\nas\team\a b"), PureWindowsPath(r"C:\team")
    assert (bool(share_warning(shared)), bool(share_warning(local))) == (True, False)
    assert (uri_of(shared), uri_of(local)) == ("file:////nas/team/a%20b", "file:///C:/team")


def test_a_library_may_have_any_name(tiny, write):
    with Appliance.open("Bücher 図書 #1?", pack=tiny) as box:
        box.add(write("a.txt", "The kiln is hot."))
        assert (len(box.search("kiln")), box.status().problems) == (1, ())
