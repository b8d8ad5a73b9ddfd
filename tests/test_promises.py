"""What a release promises to later ones: its public surface, and what users have stored."""

import inspect
import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import typer

import askance
from askance._cli import app
from askance._files import sha256_of
from askance_packs._recipe import read_recipe
from askance_packs._upgrade import _SUPERSEDED
from conftest import FIXTURES

DOCS = Path(__file__).parent.parent / "docs"
TEACHER = DOCS.parent / "training" / "teacher.toml"


def signature(function):
    """Without annotations, whose spelling varies between versions of Python."""
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return inspect.Signature(parameters)


def python_surface():
    for name in askance.__all__:
        value = getattr(askance, name)
        if not inspect.isclass(value):
            yield name
        elif issubclass(value, Exception):
            yield f"{name}({value.__base__.__name__})"
        else:
            yield f"{name}{signature(value)}"
            for member, method in inspect.getmembers(value, inspect.isroutine):
                yield from [] if member.startswith("_") else [f"{name}.{member}{signature(method)}"]


def commands(command, name="askance"):
    yield name, [option for parameter in command.params for option in parameter.opts]
    for child_name, child in sorted(getattr(command, "commands", {}).items()):
        yield from commands(child, f"{name} {child_name}")


def test_the_public_surface_is_the_snapshot():
    """Add to the snapshot freely. Changing or dropping what it holds breaks somebody's program."""
    calls = [" ".join([name, *options]) for name, options in commands(typer.main.get_command(app))]
    assert [*python_surface(), *calls] == (FIXTURES / "public-surface.txt").read_text().splitlines()


def test_every_command_flag_and_name_is_documented():
    manual = (DOCS / "commands.md").read_text(encoding="utf-8")
    for name, options in commands(typer.main.get_command(app)):
        assert name in manual
        assert [option for option in options if option.startswith("-") and option not in manual] == []
    api = (DOCS / "python.md").read_text(encoding="utf-8")
    assert [name for name in askance.__all__ if not re.search(rf"\b{name}\b", api)] == []


@pytest.mark.parametrize(
    "fixture", [*(f"library-format-{n}" for n in (*range(1, 7), 8, 9, 10)), "export-format-1"]
)
def test_each_library_format_opens_whole(tiny, tmp_path, write, fixture):
    if fixture.startswith("library"):
        shutil.unpack_archive(FIXTURES / f"{fixture}.zip", tmp_path / "old")
    with askance.Appliance.open("old", pack=tiny) as box:
        if fixture.startswith("export"):
            box.import_library(FIXTURES / f"{fixture}.zip")
        assert [(d.id, d.title, d.label, d.passages) for d in box.documents()] == [
            ("/srv/manuals/kiln.md", "Kiln", "public", 2),
            ("note-1", "Glaze", "private", 1),
        ]
        # A later version of the heuristics rightly finds the stored graph stale.
        assert [problem for problem in box.status().problems if "another extractor" not in problem] == []
        assert box.show("note-1") == "Stir the glaze G-07 well."
        assert "note-1" in [hit.document for hit in box.search("g7")]
        assert [mention.document for mention in box.entities("g7")[0].mentions] == ["note-1"]
        assert box.ask("Heat of cone 6", within=["/srv/manuals/kiln.md"]).guess
        assert box.add(write("new.txt", "More.")).added == 1
        assert box.remove("note-1") == ("note-1",)


def test_a_pack_of_format_3_and_a_journal_of_format_1_open_whole(tmp_path, write):
    shutil.unpack_archive(FIXTURES / "pack-format-3.zip", "older")
    with askance.Appliance.open(pack=tmp_path / "older") as box:
        box.add(write("kiln.txt", "The kiln is hot."), write("glaze.txt", "The glaze is blue."))
        shutil.copyfile(FIXTURES / "journal-format-1.db", tmp_path / "library/journal.db")
        assert box.search("What is hot?")
        asked, replied, new = box.journal()
        assert (asked.id, replied.follows, new.id) == (1, 1, 3)
        assert replied.exchanges == (askance.Exchange(question="Which kiln: K-1 or K-2?", reply="2"),)
        assert [(p.document, p.use) for p in replied.passages if p.use == "cited"] == [("k-2", "cited")]
        assert box.journal(document="k-1") == (asked, replied)


def test_a_journal_of_format_2_still_verifies_and_goes_on(tiny, tmp_path, write):
    with askance.Appliance.open(pack=tiny) as box:
        box.add(write("kiln.txt", "The kiln is hot."))
        shutil.copyfile(FIXTURES / "journal-format-2.db", tmp_path / "library/journal.db")
        head = box.journal_head()
        box.search("kiln")
        assert box.verify_journal(head=head).fault is None
        kinds = {"entry", "access", "request", "result", "erasure", "expiry"}
        assert {record.kind for record in box.records()} == kinds
        bodies = [record.fields["body"] for record in box.records() if record.kind == "request"]
        assert ["1280" in body for body in bodies] == [False, True]


def models_of(pack):
    return json.loads((pack / "manifest.json").read_bytes())["models"]


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_an_older_pack_adds_and_searches_and_answers_once_it_is_upgraded(
    standard, tmp_path, monkeypatch, write, cli, number
):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    folder = Path(cli("pack", "import", FIXTURES / f"pack-format-{number}.zip", "--json").json["path"])
    monkeypatch.setenv("ASKANCE_PACK", folder.name)
    own = models_of(folder)
    assert cli("add", write("kiln.txt", "The kiln is hot.")).status == 0
    assert cli("search", "kiln", "--json").json["hits"]
    refused = cli("ask", "What is hot?")
    assert (refused.status, f"askance pack build {folder.name}" in refused.err) == (3, True)

    shutil.copytree(standard, tmp_path / "packs/standard", copy_function=os.link)
    monkeypatch.setattr("askance_packs._build.fetch_sources", None)  # the pack at hand spares the download
    assert cli("pack", "build", folder.name).status == 0
    upgraded = models_of(folder)
    assert upgraded == models_of(standard) | own
    assert cli("ask", "What is hot?", "--json").json["passages"]


def test_an_upgrade_drops_the_reranker_that_the_selector_replaces():
    probes = read_recipe(str(TEACHER)).blueprints["rerank"] / "probes.json"
    assert sha256_of(probes) in _SUPERSEDED


@pytest.mark.parametrize(("number", "is_used"), [(1, False), (2, True)])
def test_a_calibration_is_used_only_with_its_own_features(tiny, tmp_path, write, number, is_used):
    with askance.Appliance.open(pack=tiny) as box:
        box.add(write("kiln.txt", "The kiln is hot."))
        shutil.copyfile(FIXTURES / f"calibration-format-{number}.json", tmp_path / "library/calibration.json")
        assert box.status().calibration.startswith("this library's own") == is_used
        assert any("stale" in problem for problem in box.status().problems) != is_used
        assert box.ask("What is hot?").passages


def test_an_older_library_reads_its_files_again_or_derives_their_trees(standard, loaded, tmp_path):
    """Its two files say the same, but for one word. Only the first is still there."""
    shutil.unpack_archive(FIXTURES / "library-format-3-rules.zip", tmp_path / "old")
    with closing(sqlite3.connect(tmp_path / "old/documents.db")) as db, db:
        db.execute(
            "UPDATE documents SET file = ? WHERE id = '/srv/hall.html'", [str(tmp_path / "old/hall.html")]
        )
    with askance.Appliance.open("old", pack=standard) as box:
        for name, place in (("/srv/hall.html", "hall"), ("/srv/yard.html", "yard")):
            answer = box.ask(f"May I bring candles into the {place}?", within=[name], risk=0.9).answer
            assert ("Never bring" in answer, "Candles" in answer) == (True, True)
        assert [each.label for each in box.documents()] == ["public", "public"]
        sections = [box.search("hire fee", within=[each.id])[0].section for each in box.documents()]
        assert sections == ["Hire fee", None]
        assert "Never bring" in (tmp_path / "old/marks.json").read_text()


@pytest.mark.parametrize("is_named", [True, False])
def test_what_an_older_reader_misread_is_read_again_and_its_mark_follows(tiny, tmp_path, is_named):
    shutil.unpack_archive(FIXTURES / "library-format-5-misread.zip", tmp_path / "old")
    page, marks = (tmp_path / "old/relay.html").rename(tmp_path / "relay.html"), tmp_path / "old/marks.json"
    with closing(sqlite3.connect(tmp_path / "old/documents.db")) as db, db:
        db.execute("UPDATE documents SET id = ?1, file = ?1", [str(page)])
    marks.write_text(marks.read_text().replace("/srv/relay.html", page.as_posix()))
    with askance.Appliance.open("old", pack=tiny) as box:
        assert "106 or 80 cycles" in box.show(page)
        assert box.add(*[page] * is_named).updated == is_named
        assert box.show(page) == "The relay lasts 10⁶ cycles."
        assert [each.label for each in box.documents()] == ["public"]
        (mark,) = json.loads(marks.read_text())["marks"]
        assert (mark["answer"], mark["quotes"][0][1]) == ("10⁶", "The relay lasts 10⁶ cycles.")

        page.write_text("The relay lasts 10<sup>5</sup> cycles.")
        box.add(page)
        assert json.loads(marks.read_text())["marks"] == []
