"""What a release promises to later ones: its public surface, and what users have stored."""

import inspect
import re
import shutil
from pathlib import Path

import pytest
import typer

import askance
from askance._cli import app
from askance._values import ignore
from askance_packs._archive import import_pack
from conftest import FIXTURES

DOCS = Path(__file__).parent.parent / "docs"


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


@pytest.mark.parametrize("fixture", [*(f"library-format-{n}" for n in (1, 2, 3)), "export-format-1"])
def test_each_library_format_opens_whole_with_a_pack_of_format_1(tiny, tmp_path, write, fixture):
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


def test_a_pack_of_format_3_and_a_journal_of_format_1_open_whole(tmp_path, monkeypatch, write):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    with askance.Appliance.open(pack=import_pack(FIXTURES / "pack-format-3.zip", ignore)) as box:
        box.add(write("kiln.txt", "The kiln is hot."), write("glaze.txt", "The glaze is blue."))
        shutil.copyfile(FIXTURES / "journal-format-1.db", tmp_path / "library/journal.db")
        events = []
        box.ask("What is hot?", on_event=events.append)
        assert "clarifier" in events[0].summary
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


def test_a_pack_of_format_2_and_a_calibration_of_format_1_open_whole(tmp_path, monkeypatch, write):
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(tmp_path / "packs"))
    for part in ("_ingest.chunk", "_ask.signals"):  # as they were then, or it would rightly be stale
        monkeypatch.setattr(f"askance.{part}.VERSION", 1)
    with askance.Appliance.open(pack=import_pack(FIXTURES / "pack-format-2.zip", ignore)) as box:
        box.add(write("kiln.txt", "The kiln is hot."))
        shutil.copyfile(FIXTURES / "calibration-format-1.json", tmp_path / "library/calibration.json")
        assert box.status().calibration == "this library's own, from 120 questions"
        events = []
        assert box.ask("What is hot?", risk=0.2, on_event=events.append).outcome == "answer"
        assert "verifier" in next(event.summary for event in events if event.stage == "verify")
        assert box.ask("What is hot?", risk=0.1).outcome == "abstain"
