import random
import re
import shutil
from contextlib import closing

import pytest

pytest.importorskip("optimum", reason="needs the forge extra")

import os
from pathlib import Path

import onnx
import transformers
from safetensors.numpy import load_file, save_file

from askance._chunk import Span
from askance._escalation.picks import picks_in
from askance._escalation.support import support_for
from askance._files import sha256_of
from askance._models.extract import Schema
from askance._models.manifest import MANIFEST, read_manifest, write_json
from askance._models.pack import Pack
from askance._values import ignore
from askance_packs._adapter import ROWS
from askance_packs._build import build_model
from askance_packs.forge._extractor.examples import Entity, Example
from askance_packs.forge._extractor.lessons import UNKNOWN, lessons_of
from askance_packs.forge._packed import packed_states
from documents import chunk
from tiny_models import ownership_examples, save_tiny_model, size_examples

ROLES = ("embed", "rerank", "read")


@pytest.fixture
def recipe(tiny, tmp_path, monkeypatch, cli, write):
    """What it inherits comes from the tiny pack, since the shipped models are slow to build."""

    def build(blueprint, precision, folder, *rest, **more):
        if blueprint.parent.name != "blueprints":
            return build_model(blueprint, precision, folder, *rest, **more)
        shutil.copytree(tiny / folder.name, folder)
        return read_manifest(tiny).models[folder.name]

    monkeypatch.setattr("askance_packs._build.build_model", build)
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    for role in ROLES:
        model = save_tiny_model(role, tmp_path / "models" / role)
        assert cli("forge", "export", model, role, "--role", role, "--json").json["fused"]
    return write("mine.toml", "".join(f'{role} = "{role}"\n' for role in ROLES))


def test_exported_folders_become_a_pack_that_matches_torch(recipe, cli, write, monkeypatch):
    monkeypatch.setattr("askance_packs._build.build_model", build_model)  # with the shipped models after all
    assert cli("pack", "build", recipe, "--fp32").status == 0
    assert max(cli("pack", "verify", "mine-fp32", "--json").json["probe_errors"].values()) < 0.01

    assert cli("pack", "build", recipe).status == 0
    assert cli("add", write("a.txt", "The kiln is hot."), "--pack", "mine").status == 0
    assert cli("ask", "What is hot?", "--pack", "mine", "--json").json["guess"] in "The kiln is hot."


def test_an_entailment_model_has_the_last_word_on_a_rewording(standard, tmp_path, cli, write):
    """Its weights are random, but for a bias that finds everything entailed, or nothing."""
    sent = picks_in(chunk("Drain the tank before you remove the filter."))
    for bias, claim in ((50, "Empty the tank ahead of taking that part out."), (-50, "Drain the tank.")):
        model = save_tiny_model("entail", tmp_path / f"model{bias}")
        weights = load_file(model / "model.safetensors")
        weights["classifier.bias"][1] = bias
        save_file(weights, model / "model.safetensors", {"format": "pt"})
        assert cli("forge", "export", model, f"entail{bias}", "--role", "entail").status == 0
        folder = shutil.copytree(standard, tmp_path / f"pack{bias}", copy_function=os.link)
        manifest = read_manifest(folder)
        manifest.models["entail"] = build_model(
            Path(f"entail{bias}"), "fp32", folder / "entail", ignore, static=False
        )
        (folder / MANIFEST).unlink()
        write_json(folder / MANIFEST, manifest)
        with closing(Pack(folder)) as pack, closing(Pack(standard)) as without:
            assert [bool(support_for(claim, sent, each)) for each in (pack, without)] == [bias > 0, bias < 0]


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


@pytest.fixture
def train(tmp_path, cli, write_rows):
    """The task: do both texts have the same letter?"""
    rng, rows = random.Random(0), []
    for number in range(600):
        one, other = rng.sample("abcd", 2)
        rows.append({"a": one, "b": f"{one if number % 2 else other} {number}", "label": bool(number % 2)})
    examples, base = write_rows("examples.jsonl", rows), save_tiny_model("rerank", tmp_path / "base")

    def train(folder, role, *flags):
        flags = ("--role", role, "--base", base, "--learning-rate", "0.01", "--rank", "4", "--json", *flags)
        return cli("forge", "train", examples, folder, *flags)

    return train


def test_trained_adapters_are_merged_into_a_pack_that_matches_torch(recipe, train, cli, tmp_path):
    assert train("verifier", "verify", "--epochs", "4").json["accuracy"] > 0.9
    assert train("critic", "critique").status == 0
    assert "--epochs 4 --learning-rate 0.01 --rank 4 --seed 0" in (tmp_path / "verifier/card.md").read_text()

    recipe.write_text(recipe.read_text() + 'verify = "verifier"\ncritique = "critic"\n')
    assert cli("pack", "build", recipe, "--fp32").status == 0
    errors = cli("pack", "verify", "mine-fp32", "--json").json["probe_errors"]
    assert max(errors["verify"], errors["critique"]) < 0.02
    with closing(Pack(tmp_path / "packs/mine-fp32")) as pack:
        same, other = (pack.verifier.score("c", text) for text in ("c 7", "d 7"))
    assert same > 0 > other

    (tmp_path / "critic/adapter.safetensors").write_bytes(b"")
    assert "adapter.safetensors is missing or altered" in cli("pack", "build", recipe).err


def test_a_pruned_judge_is_smaller_and_judges_alike(recipe, train, cli, tmp_path):
    train("critic", "critique")
    assert (
        cli("forge", "prune", "critic", "examples.jsonl", "pruned", "--keep", "0.6", "--json").json[
            "correlation"
        ]
        > 0.9
    )
    kept = [
        len(each) for name, each in load_file("pruned/adapter.safetensors").items() if name.endswith(ROWS)
    ]
    assert sum(kept) < 0.7 * (3 * 16 + 32)

    recipe.write_text(recipe.read_text() + 'critique = "pruned"\n')
    assert cli("pack", "build", recipe, "--fp32").status == 0
    assert cli("pack", "verify", "mine-fp32", "--json").json["probe_errors"]["critique"] < 0.02
    for unfit in ("pruned", "read"):
        refused = cli("forge", "prune", unfit, "examples.jsonl", "again")
        assert (refused.status, "cannot be pruned" in refused.err) == (2, True)


def test_tuning_teaches_a_trained_model_more(recipe, train, cli, write_rows, tmp_path):
    """Also a pruned one, whose layers are narrower than its checkpoint's."""
    train("critic", "critique")
    cli("forge", "prune", "critic", "examples.jsonl", "pruned", "--keep", "0.6")
    rows = [{"a": "abcd"[n % 4], "b": f"a {n}", "label": n % 4 == 3} for n in range(300)]
    flags = ("--learning-rate", "0.01", "--epochs", "10", "--json")
    tuned = cli("forge", "tune", "pruned", write_rows("more.jsonl", rows), "tuned", *flags)
    assert tuned.json["accuracy"] > 0.9
    assert re.findall(r"askance forge (\w+)", Path("tuned/card.md").read_text()) == ["train", "prune", "tune"]

    recipe.write_text(recipe.read_text() + 'critique = "tuned"\n')
    assert cli("pack", "build", recipe, "--fp32").status == 0
    with closing(Pack(tmp_path / "packs/mine-fp32")) as pack:
        assert pack.verify()["critique"] < 0.02
        assert (
            pack.judge.select("d", [("a 7", ())])[0].answers
            > 0
            > pack.judge.select("a", [("a 7", ())])[0].answers
        )
    for blueprint, folder, cause in (("read", "x", "cannot be tuned"), ("tuned", "tuned", "would overwrite")):
        refused = cli("forge", "tune", blueprint, "more.jsonl", folder)
        assert (refused.status, cause in refused.err) == (2, True)


@pytest.fixture
def marked(write_rows):
    """The unit "a d" answers."""
    rows = [
        {
            "question": f"which {number}",
            "passages": [
                {
                    "text": "b c\na d" if number % 2 else "a d\nb c",
                    "units": [[0, 3, not number % 2], [4, 7, bool(number % 2)]],
                },
                {"text": f"b c {number}", "units": [[0, 3, False]]},
            ][:: 1 if number % 3 else -1],
        }
        for number in range(300)
    ]
    return write_rows("units.jsonl", rows)


@pytest.fixture
def selections(recipe, cli, tmp_path):
    """What a blueprint makes of a passage that answers and one that does not, once it is in a pack."""

    def selections(role, blueprint):
        (mine := recipe.with_name("marked.toml")).write_text(recipe.read_text() + f'{role} = "{blueprint}"\n')
        assert cli("pack", "build", mine, "--fp32").status == 0
        with closing(Pack(tmp_path / "packs/marked-fp32")) as pack:
            assert pack.verify()[role] < 0.02
            passages = [("b c\na d", [Span(0, 3), Span(4, 7)]), ("b c 7", [Span(0, 3)])]
            return (pack.selector if role == "select" else pack.judge).select("which 7", passages)

    return selections


@pytest.mark.parametrize(("role", "more"), [("select", ()), ("critique", ("--bfloat16",))])
def test_marked_passages_teach_which_unit_answers(marked, selections, cli, tmp_path, role, more):
    flags = ("--role", role, "--base", tmp_path / "models/rerank", "--learning-rate", "0.01", "--batch", "8")
    assert cli("forge", "train", marked, "units", *flags, *more).status == 0
    answering, other = selections(role, "units")
    assert answering.answers > 0 > other.answers
    assert answering.units[1] > 0 > answering.units[0]
    assert ("--bfloat16" in Path("units/card.md").read_text()) == bool(more)


def test_a_judge_of_pairs_learns_to_choose_units_and_keeps_that_when_pruned(train, marked, selections, cli):
    train("critic", "critique")
    assert selections("critique", "critic")[0].units == ()

    flags = ("--learning-rate", "0.01", "--batch", "8", "--epochs", "3")
    assert cli("forge", "tune", "critic", marked, "tuned", *flags).status == 0
    assert cli("forge", "prune", "tuned", marked, "pruned", "--keep", "0.8").status == 0
    answering, other = selections("critique", "pruned")
    assert answering.answers > other.answers
    assert answering.units[1] > 0 > answering.units[0]

    refused = cli("forge", "tune", "tuned", "examples.jsonl", "again")
    assert (refused.status, '"passages"' in refused.err) == (2, True)


def test_texts_laid_end_to_end_have_the_states_that_each_has_alone(tmp_path):
    folder = save_tiny_model("rerank", tmp_path / "base")
    encoder, tokenizer = (
        transformers.AutoModel.from_pretrained(folder).eval(),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    pairs = [("a", "b c d"), ("d a b", "c"), ("a", "b " * 40)]
    texts = [{key: tokenizer(*pair)[key] for key in ("input_ids", "token_type_ids")} for pair in pairs]
    for pair, states in zip(pairs, packed_states(encoder, texts), strict=True):
        alone = encoder(**tokenizer(*pair, return_tensors="pt")).last_hidden_state
        assert states.allclose(alone, atol=1e-5)


def test_more_layers_than_the_encoder_has_are_refused(train):
    refused = train("critic", "critique", "--layers", "2")
    assert (refused.status, "fewer than 2 layers" in refused.err) == (2, True)


def test_the_seed_decides_the_adapter(train, tmp_path):
    for folder, seed in (("one", "1"), ("again", "1"), ("other", "2")):
        train(folder, "critique", "--epochs", "1", "--seed", seed)
    one, again, other = (sha256_of(tmp_path / f / "adapter.safetensors") for f in ("one", "again", "other"))
    assert one == again != other


@pytest.mark.parametrize(
    ("content", "cause"), [('{"a": "x", "b": "y", "label": true}', "at least 20"), ('{"a": "x"}', "Line 1")]
)
def test_faulty_examples_are_refused(cli, write, content, cause):
    refused = cli(
        "forge", "train", write("examples.jsonl", content), "out", "--role", "verify", "--base", "."
    )
    assert refused.status == 2
    assert cause in refused.err


def test_an_extractor_learns_the_schema_of_its_examples(recipe, cli, write_rows, tmp_path):
    examples = write_rows("owners.jsonl", ownership_examples(300))
    base = ("--base", save_tiny_model("embed", tmp_path / "deep", layers=2), "--layers", "1")
    flags = (*base, "--epochs", "10", "--learning-rate", "0.003", "--rank", "4", "--json")
    assert cli("forge", "train", examples, "owners", "--role", "extract", *flags).json["triple_f1"] > 0.9
    assert "| unstated | 282 | 18 |" in (tmp_path / "owners/card.md").read_text()
    graph = onnx.load(tmp_path / "owners/int8.onnx", load_external_data=False).graph
    assert sum(node.op_type == "QAttention" for node in graph.node) == 1

    recipe.write_text(recipe.read_text() + 'extract = "owners"\n')
    assert cli("pack", "build", recipe, "--fp32").status == 0
    assert cli("pack", "verify", "mine-fp32", "--json").json["probe_errors"]["extract"] < 0.02
    texts = ["so Ab owns Cd no", "so Ab of Cd no", "so Ab visited Cd no", "so ab owns cd no"]
    with closing(Pack(tmp_path / "packs/mine-fp32")) as pack:
        found = list(pack.extractor.extract(texts))
    owners = [
        [link.head.span.of(text) for link in facts.links] for text, facts in zip(texts, found, strict=True)
    ]
    assert owners == [["Ab"], ["Cd"], [], []]


def test_an_extractor_learns_claims_with_their_conditions(recipe, cli, write_rows, tmp_path):
    examples = write_rows("sizes.jsonl", [*ownership_examples(40), *size_examples(200)])
    base = ("--base", save_tiny_model("embed", tmp_path / "base"))
    flags = (*base, "--epochs", "5", "--learning-rate", "0.003", "--rank", "0", "--json")
    assert cli("forge", "train", examples, "sizes", "--role", "extract", *flags).json["claim_recall"] > 0.9
    recipe.write_text(recipe.read_text() + 'extract = "sizes"\n')
    assert cli("pack", "build", recipe, "--fp32").status == 0
    (found,) = cli("extract", "Ab = 42, if no", "--pack", "mine-fp32", "--json").json["relations"]
    assert [found[key] for key in ("head", "relation", "tail", "condition")] == ["Ab", "size", "42", "if no"]


def test_what_an_example_leaves_open_is_not_taught_as_absent(tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(save_tiny_model("embed", tmp_path / "base"))
    schema = Schema(
        entity_types=("t",), relations=("r",), general=False, mention_threshold=0, link_threshold=0
    )
    labels = {"entities": tuple(Entity(name, "t") for name in "ABC"), "triples": (("B", "r", "A"),)}

    def lesson(**unknown):
        return next(lessons_of(Example(text="A B x C", **labels, **unknown), tokenizer, 128, schema))

    whole, partial = lesson(), lesson(unsure=("x",), all_triples=False)
    assert whole.tags[1:-1, 0].tolist() == [1, 1, 0, 1]
    assert partial.tags[1:-1, 0].tolist() == [1, 1, UNKNOWN, 1]
    assert whole.pairs.known.nonzero().tolist() == [[0, 1], [0, 2], [1, 2]]
    assert partial.pairs.known.nonzero().tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": "Ann", "entities": [{"text": "Ann", "type": "person"}]}, "at least 20"),
        ({"text": "Ann", "entities": [{"text": "ann", "type": "person"}]}, "'ann' is not in its text"),
        ({"text": "Ann", "entities": [], "triples": [["Ann", "knows", "Bo"]]}, "not among its entities"),
        ({"text": "Ann", "entities": [{"text": "Ann", "type": " "}]}, "entities[0].type"),
        ({"a": "x", "b": "y", "label": True}, "Line 1"),
    ],
)
def test_faulty_examples_for_an_extractor_are_refused(cli, write_rows, row, cause):
    refused = cli("forge", "train", write_rows("e.jsonl", [row]), "out", "--role", "extract", "--base", ".")
    assert refused.status == 2
    assert cause in " ".join(refused.err.split())
