"""The real installer, on small bundles whose askance only prints its version. See also test_air_gap."""

import ast
import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import pytest

from askance._places import pack_folder
from askance_packs._signing import make_keys, signer_from
from askance_packs.bundle import install
from askance_packs.bundle._build import seal
from askance_packs.bundle._targets import target_of
from wheels import make_wheel

SOURCE = Path(install.__file__).parent


@pytest.fixture
def make_bundle(tmp_path, write):
    def make_bundle(version="1", self_test="", **changes):
        folder = tmp_path / f"bundle-{version}"
        main = f"import sys; print({version}, sys.argv[1:])"
        modules = {
            **{f"askance_packs/bundle/{file.name}": file.read_bytes() for file in SOURCE.glob("*.py")},
            "askance_packs/__init__.py": "",
            "askance_packs/bundle/_self_test.py": self_test,
            f"askance-{version}.data/platlib/askance/__main__.py": main,
        }
        wheel = make_wheel(folder / "wheels", "askance", version, files=modules)
        description = {"format": 1, "version": version, "wheel": wheel.name, "pack": "own", "extras": []}
        write(folder / "bundle.json", json.dumps(description | target_of(None, None).description | changes))
        write(folder / "packs/own/manifest.json", "{}")
        write(folder / "library.zip", "Private.")
        shutil.copyfile(SOURCE / "install.py", folder / "install.py")
        seal(folder, None)
        return folder

    return make_bundle


@pytest.fixture
def prefix(tmp_path):
    return tmp_path / "it's mine"


def python(script, *arguments, **options):
    return subprocess.run(
        [sys.executable, "-S", script, *arguments], capture_output=True, text=True, **options
    )


def running(prefix):
    return subprocess.check_output([prefix / "bin/askance", "a b"], text=True).removesuffix(" ['a b']\n")


def test_it_installs_for_all_to_read_and_says_what_was_not_proved(make_bundle, prefix, write):
    bundle = make_bundle()
    done = python(bundle / "install.py", prefix, umask=0o077)
    assert "not forgery" in done.stderr
    assert f"import {bundle / 'library.zip'}" in done.stdout
    install.check_files(bundle)  # it left nothing there
    shutil.rmtree(bundle)
    write("askance/__main__.py", "print('the working folder')")
    assert running(prefix) == "1"
    assert [path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004] == []
    assert not list(prefix.rglob("library.zip"))


def test_the_bundled_pack_is_the_default_until_the_user_has_their_own(
    make_bundle, prefix, monkeypatch, write
):
    python(make_bundle() / "install.py", prefix)
    (release,) = (prefix / "releases").iterdir()
    monkeypatch.setattr(sys, "prefix", str(release))
    monkeypatch.delenv("ASKANCE_PACK")
    monkeypatch.setenv("ASKANCE_PACKS_DIR", "packs")
    assert pack_folder() == pack_folder("own") == release / "share/askance/packs/own"
    assert write("packs/own/manifest.json", "{}").parent == pack_folder()


def test_each_altered_missing_or_extra_file_is_named_and_none_is_run(make_bundle, prefix, write, cli):
    bundle = make_bundle()
    write(bundle / "wheels/askance-1-py3-none-any.whl", "Cut short.")
    (bundle / "packs/own/manifest.json").unlink()
    write(bundle / "json.py", "raise SystemExit('it ran')")
    write(bundle / "packs/.\x1b[2J", "")
    (bundle / "link").symlink_to(bundle / "wheels")
    done, verified = python(bundle / "install.py", prefix), cli("bundle", "verify", bundle, "--json")
    assert (done.returncode, verified.status, prefix.exists()) == (2, 1, False)
    for said in (done.stderr, verified.json["reason"]):
        assert [line.strip() for line in said.splitlines()[1:-1]] == [
            "'json.py' is extra",
            "'link' is extra",
            r"'packs/.\x1b[2J' is extra",
            "'packs/own/manifest.json' is missing",
            "'wheels/askance-1-py3-none-any.whl' is altered",
        ]


@pytest.mark.parametrize("hashes", [None, b"", b"\xff\x00 nonsense"])
def test_a_missing_or_damaged_list_of_hashes_is_named(make_bundle, prefix, hashes):
    bundle = make_bundle()
    (bundle / "SHA256SUMS").unlink()
    if hashes is not None:
        (bundle / "SHA256SUMS").write_bytes(hashes)
    done = python(bundle / "install.py", prefix)
    assert (done.returncode, done.stderr.startswith("Error: SHA256SUMS")) == (2, True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (target_of("windows-x64", None).description, "This bundle is for windows-x64, and this is"),
        ({"machine": "riscv64", "platform": "linux-riscv64"}, "is for linux-riscv64"),
        ({"python": "3.99"}, "Run it with python3.99"),
        ({"oldest": [99, 0]}, "99.0 or later"),
        ({"format": 2}, "newer askance"),
        ({"format": "one"}, "bundle.json in"),
    ],
)
def test_a_bundle_for_another_machine_is_refused_in_plain_words(make_bundle, prefix, changes, cause):
    done = python(make_bundle(**changes) / "install.py", prefix)
    assert (done.returncode, cause in done.stderr, prefix.exists()) == (2, True, False)


def test_an_old_python_can_read_the_installer_and_so_say_that_it_is_too_old():
    assert ast.parse((SOURCE / "install.py").read_text(), feature_version=(3, 6)).body


def test_an_upgrade_goes_in_beside_the_old_version_and_can_be_rolled_back(make_bundle, prefix, write):
    library = write(prefix / "library/documents.db", "Mine.")
    python(make_bundle("1") / "install.py", prefix)
    assert "no earlier version" in python(prefix / "rollback.py").stderr
    newer = make_bundle("2")
    assert "rollback.py" in python(newer / "install.py", prefix).stdout
    assert (
        "No longer needed" in python(newer / "install.py", prefix).stdout
    )  # a repair, which keeps the way back
    assert running(prefix) == "2"
    for version in "12":
        assert python(prefix / "rollback.py").returncode == 0
        assert running(prefix) == version
    assert library.read_text() == "Mine."


def test_an_upgrade_that_fails_its_self_test_or_is_killed_changes_nothing(make_bundle, prefix):
    python(make_bundle("1") / "install.py", prefix)
    done = python(make_bundle("2", "raise SystemExit('The reader fails its probes.')") / "install.py", prefix)
    assert (done.returncode, "fails its probes" in done.stderr) == (3, True)
    assert len(list((prefix / "releases").iterdir())) == 1
    killed = python(make_bundle("3", "import os; os.kill(os.getppid(), 9)") / "install.py", prefix)
    assert (killed.returncode, running(prefix)) == (-9, "1")


def test_a_prefix_that_cannot_be_used_is_explained(make_bundle, prefix, write):
    bundle, theirs = make_bundle(), write(prefix / "bin/askance", "Installed by pip.")
    assert "not put there by a bundle" in python(bundle / "install.py", prefix).stderr
    assert theirs.read_text() == "Installed by pip."
    assert "inside the bundle" in python(bundle / "install.py", bundle / "here").stderr
    assert python(bundle / "install.py", theirs).stderr.splitlines()[-1].startswith("Check the path")


def test_with_a_key_only_what_its_owner_signed_is_installed(make_bundle, prefix, tmp_path, write, cli):
    bundle, key, other = make_bundle(), make_keys(tmp_path / "key"), make_keys(tmp_path / "other")
    for name in ("cryptography", "cffi"):
        modules = {
            os.fspath(file): file.read_binary() for file in files(name) if file.suffix in (".py", ".so")
        }
        make_wheel(bundle / "wheels", name, "1", files=modules)

    def statuses(key):
        done = python(bundle / "install.py", prefix, "--key", key)
        return done.returncode, cli("bundle", "verify", bundle, "--key", key).status

    seal(bundle, None)
    assert statuses(key) == (2, 1)
    seal(bundle, signer_from(tmp_path / "key"))
    assert statuses(other) == (2, 1)
    assert statuses(tmp_path / "key") == statuses("") == (2, 2)
    write(bundle / "library.zip", "Forged.")
    seal(bundle, None)  # the hashes are right again, and the old signature stays
    assert statuses(key) == (2, 1)
    assert not prefix.exists()

    seal(bundle, signer_from(tmp_path / "key"))
    assert cli("bundle", "verify", bundle, "--key", key).status == 0
    assert "a forger could have replaced" in python(bundle / "install.py", prefix, "--key", key).stderr
    assert running(prefix) == "1"
    assert "proves nothing" in cli("bundle", "verify", bundle, "--key", shutil.copy(key, bundle)).err
