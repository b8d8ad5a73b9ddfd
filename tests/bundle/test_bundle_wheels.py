"""Choosing wheels for another machine, with the real pip and a folder as its only index."""

import os

import pytest
from packaging.markers import default_environment

from askance import SetupError
from askance._values import ignore
from askance_packs.bundle._targets import target_of
from askance_packs.bundle._wheels import Wheel, gather
from wheels import make_wheel


@pytest.fixture(autouse=True)
def index(tmp_path, monkeypatch):
    (folder := tmp_path / "index").mkdir()
    for name, value in {"NO_INDEX": "1", "FIND_LINKS": str(folder), "CONFIG_FILE": os.devnull}.items():
        monkeypatch.setenv(f"PIP_{name}", value)
    return folder


@pytest.fixture
def chosen(tmp_path):
    def chosen(needs, platform="linux-aarch64", python="3.11", extras=()):
        ours = Wheel.read(make_wheel(tmp_path / "held", "askance", "1", needs=needs))
        wheels = gather(ours, extras, target_of(platform, python), ignore)
        return {wheel.path.stem.removesuffix("-py3-none-any") for wheel in wheels if wheel != ours}

    return chosen


@pytest.mark.parametrize(
    ("platform", "python", "expected"),
    [
        ("linux-aarch64", "3.11", {"core-1-cp311-cp311-manylinux_2_24_aarch64", "unix-1", "old-1"}),
        ("macos-arm64", "3.13", {"core-1-cp39-abi3-macosx_11_0_universal2", "unix-1"}),
        ("windows-x64", "3.12", {"core-1-cp312-cp312-win_amd64", "console-1"}),
        ("windows-arm64", "3.12", {"core-1-cp312-cp312-win_arm64"}),
    ],
)
def test_tags_and_markers_are_those_of_the_target(index, chosen, platform, python, expected):
    needs = [
        "console; sys_platform == 'win32' and platform_machine == 'AMD64'",
        "unix; os_name == 'posix'",
        "old; python_version < '3.12'",
        "absent; platform_machine == 'x86_64'",
    ]
    for tag in (
        "cp311-cp311-manylinux_2_24_aarch64",
        "cp311-cp311-manylinux_2_39_aarch64",
        "cp311-cp311-manylinux_2_17_x86_64",
        "cp39-abi3-macosx_11_0_universal2",
        "cp311-cp311-win_amd64",
        "cp312-cp312-win_amd64",
        "cp312-cp312-win_arm64",
    ):
        make_wheel(index, "core", "1", tag=tag, needs=needs)
    for name in ("console", "unix", "old"):
        make_wheel(index, name, "1")
    assert chosen(["core"], platform, python) == expected


def test_no_marker_is_left_to_the_build_machine():
    assert set(target_of("windows-x64", "3.12").markers) == set(default_environment())


def test_extras_are_followed_only_where_asked_for(index, chosen):
    make_wheel(index, "server", "1", needs=["tls; extra == 'Safe_Mode'", "absent; extra == 'test'"])
    make_wheel(index, "tls", "1")
    needs = ["server[safe-mode]; extra == 'mcp'", "absent; extra == 'ocr'"]
    assert chosen(needs, extras=["mcp"]) == {"server-1", "tls-1"}


def test_a_conflict_is_solved_with_an_older_version(index, chosen):
    make_wheel(index, "plugin", "2", needs=["base>=2", "unwanted"])
    make_wheel(index, "plugin", "1", needs=["base"])
    for name, version in (("base", "1"), ("base", "2"), ("unwanted", "1")):
        make_wheel(index, name, version)
    assert chosen(["base<2", "plugin"]) == {"base-1", "plugin-1"}


def test_a_dependency_with_no_wheel_for_the_target_is_named(index, chosen):
    make_wheel(index, "native", "1", tag="cp311-cp311-win_amd64")
    with pytest.raises(SetupError, match=r"linux-aarch64 with Python 3\.11: askance needs native>=1"):
        chosen(["native>=1"])


@pytest.mark.parametrize(
    ("spelling", "name"),
    [("Linux-arm64", "linux-aarch64"), ("linux_x86_64", "linux-x86_64"), ("win_amd64", "windows-x64")],
)
def test_a_platform_may_be_spelt_in_the_usual_ways(spelling, name):
    assert target_of(spelling, "3.12.4") == target_of(name, "3.12")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--platform", "amiga"], "one of linux-x86_64, linux-aarch64"),
        (["--python", "3.10"], "--python 3.11"),
        (["--python", "--index-url"], "--python 3.11"),
        (["--extra", "forge"], "Choose from mcp, ocr"),
        (["--sign", ""], "no key"),
        (["--with-library", "absent.zip"], "askance export"),
    ],
)
def test_a_wrong_call_is_explained_and_leaves_nothing(cli, tiny, tmp_path, options, cause):
    run = cli("bundle", "build", "bundle", "--pack", tiny, *options)
    assert (run.status, cause in run.err) == (2, True)
    assert not (tmp_path / "bundle").exists()


def test_a_folder_with_something_in_it_is_left_alone(cli, tiny, write):
    notes = write("stick/notes.txt", "Mine.")
    assert cli("bundle", "build", "stick", "--pack", tiny).status == 2
    assert list(notes.parent.iterdir()) == [notes]


def test_a_failed_build_leaves_an_empty_folder_empty(cli, tiny, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    run = cli("bundle", "build", stick, "--pack", tiny)  # the index has no build backend
    assert (run.status, "pip cannot build" in run.err) == (3, True)
    assert list(stick.iterdir()) == []


def test_a_bundle_for_another_machine_holds_its_pack_library_and_extras(cli, tiny, index, write, monkeypatch):
    def build_wheel(_, folder):
        return make_wheel(folder, "askance", "1", needs=["protocol; extra == 'mcp'"])

    monkeypatch.setattr("askance_packs.bundle._build.build_wheel", build_wheel)
    make_wheel(index, "protocol", "1", files={"protocol-1.dist-info/licenses/LICENSE": "Use it freely."})
    cli("add", write("kiln.txt", "The kiln is hot."), "--pack", tiny)
    cli("export", "ready.zip", "--pack", tiny)
    options = ["--platform", "windows-x64", "--extra", "mcp", "--with-library", "ready.zip", "--pack", tiny]
    built = cli("bundle", "build", "bundle", *options, "--json").json
    assert (built["platform"], built["pack"], built["extras"]) == ("windows-x64", "tiny", ["mcp"])
    assert "Use it freely." in (index.parent / "bundle/licences/protocol.txt").read_text()
    assert cli("bundle", "verify", "bundle", "--json").json["sha256"] == built["sha256"]
    assert cli("pack", "verify", "bundle/packs/tiny").status == 0
    assert cli("import", "bundle/library.zip", "--library", "new", "--json").json["documents"] == 1
    assert cli("bundle", "build", "again", *options, "--json").json["sha256"] == built["sha256"]
