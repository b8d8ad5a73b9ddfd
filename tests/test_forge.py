import shutil

import pytest

pytest.importorskip("optimum", reason="needs the forge extra")

from askance._models.manifest import ROLES
from tiny_models import save_tiny_model


@pytest.fixture
def recipe(tmp_path, monkeypatch, cli, write):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    for role in ROLES:
        model = save_tiny_model(role, tmp_path / "models" / role)
        assert cli("forge", "export", model, role, "--role", role, "--json").json["fused"]
    return write("mine.toml", "".join(f'{role} = "{role}"\n' for role in ROLES))


def test_exported_folders_become_a_pack_that_matches_torch(recipe, cli, write):
    assert cli("pack", "build", recipe, "--fp32").status == 0
    assert max(cli("pack", "verify", "mine-fp32", "--json").json["probe_errors"].values()) < 0.01

    assert cli("pack", "build", recipe).status == 0
    assert cli("add", write("a.txt", "The kiln is hot."), "--pack", "mine").status == 0
    assert cli("ask", "What is hot?", "--pack", "mine", "--json").json["guess"] in "The kiln is hot."


def test_weights_that_changed_after_the_export_are_refused(recipe, tmp_path, cli):
    shutil.copy(tmp_path / "models/read/model.safetensors", tmp_path / "models/embed")
    refused = cli("pack", "build", recipe)
    assert refused.status == 3
    assert "has changed since its export" in refused.err


def test_a_model_without_the_head_for_its_role_is_refused(tmp_path, cli):
    refused = cli("forge", "export", save_tiny_model("embed", tmp_path / "model"), "out", "--role", "read")
    assert refused.status == 2
    assert "no head to read with" in refused.err
    assert not (tmp_path / "out").exists()
