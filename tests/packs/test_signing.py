import shutil
import stat
import subprocess
import zipfile
from pathlib import Path

import pytest

from askance_packs._signing import signer_from
from askance_packs.bundle._build import seal


@pytest.fixture
def packs(tiny, monkeypatch, tmp_path, cli):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    cli("bundle", "keygen", "key")
    cli("pack", "export", "signed.zip", "--pack", tiny, "--sign", "key")
    return tmp_path / "packs"


def rewritten(change):
    with zipfile.ZipFile("signed.zip") as source, zipfile.ZipFile("changed.zip", "w") as output:
        members = {name: source.read(name) for name in source.namelist()}
        for name, content in (members | change(members)).items():
            output.writestr(name, content)
    return "changed.zip"


def test_a_private_key_is_its_owners_and_is_never_overwritten(cli):
    private = Path(cli("bundle", "keygen", "key", "--json").json["private"])
    before = private.read_bytes()
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    assert (cli("bundle", "keygen", "key").status, private.read_bytes()) == (2, before)


def test_a_key_may_have_a_passphrase(cli, tiny, monkeypatch):
    monkeypatch.setenv("ASKANCE_KEY_PASSPHRASE", "right")
    cli("bundle", "keygen", "key")
    export = ("pack", "export", "signed.zip", "--pack", tiny, "--sign", "key")
    assert cli(*export).status == 0
    for passphrase in ("wrong", ""):
        monkeypatch.setenv("ASKANCE_KEY_PASSPHRASE", passphrase)
        assert "Cannot unlock" in cli(*export).err


def test_a_signed_pack_is_imported_with_its_key_or_with_a_warning(packs, cli):
    checked, unchecked = (
        cli("pack", "import", "signed.zip", "--key", "key.pub"),
        cli("pack", "import", "signed.zip"),
    )
    assert (checked.status, "not checked" in checked.err) == (0, False)
    assert (unchecked.status, "not checked" in unchecked.err) == (0, True)


def test_with_a_key_any_other_pack_is_refused(packs, tiny, cli):
    def refusal(archive, key="key.pub"):
        return cli("pack", "import", archive, "--key", key).err

    cli("bundle", "keygen", "other")
    cli("pack", "export", "unsigned.zip", "--pack", tiny)
    assert "is not signed" in refusal("unsigned.zip")
    assert "was not signed with" in refusal("signed.zip", "other.pub")
    assert "no Ed25519 public key" in refusal("signed.zip", "key")
    assert "no key" in refusal("signed.zip", "")
    assert "has changed" in refusal(rewritten(lambda files: {"manifest.json": files["manifest.json"] + b" "}))
    assert "read/weights.bin is missing or altered" in refusal(rewritten(lambda _: {"read/weights.bin": "x"}))
    assert not (packs / "tiny").exists()


@pytest.mark.parametrize("name", ["../out", "../out/", "/out/", "embed/../../out", "..\\out"])
def test_a_path_that_leads_outside_is_refused_by_name(packs, cli, tmp_path, name):
    run = cli("pack", "import", rewritten(lambda _: {name: ""}))
    assert (run.status, repr(name) in run.err) == (2, True)
    assert not list(tmp_path.rglob("*out"))


@pytest.mark.skipif(not (shutil.which("openssl") and shutil.which("sha256sum")), reason="needs both programs")
def test_openssl_and_sha256sum_check_a_bundle_as_the_manual_says(write, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/air-gap.md").read_text(encoding="utf-8")
    lines = [line[2:] for line in manual.splitlines() if line.startswith(("$ openssl", "$ sha256sum"))]
    assert len(lines) == 2

    def statuses():
        options = {"shell": True, "cwd": tmp_path / "bundle", "capture_output": True}
        return [subprocess.run(line.replace("~/", "../"), **options).returncode for line in lines]

    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", "release.key"], check=True)
    subprocess.run(
        ["openssl", "pkey", "-in", "release.key", "-pubout", "-out", "release.key.pub"], check=True
    )
    seal(write("bundle/install.py", "True.").parent, signer_from(tmp_path / "release.key"))
    assert statuses() == [0, 0]
    write("bundle/install.py", "Forged.")
    assert statuses() == [0, 1]
    seal(tmp_path / "bundle", None)
    assert statuses() == [1, 0]
