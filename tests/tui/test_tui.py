"""The full-screen program, as a user meets it, with the real pack. The documents are invented."""

import json
import os
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from askance import Appliance, Progress, SetupError
from askance._cli.tui import host_for
from askance._models.embed import Embedder
from askance_tui._app.host import PackOffer
from conftest import FIXTURES
from driving import driven, outcomes_in_the_tui, running
from recorder import allow
from works import ALARM, PRESSURE, SALARY

ENGINEER = "Who is the lead engineer of the Halvex press?"
UNKNOWN = "What is the capital of Peru?"


@pytest.fixture
def fresh(loaded):
    """An empty library, whose models are already loaded."""
    with Appliance.open() as box:
        yield box


@pytest.fixture
def full(works):
    with Appliance.open() as box:
        yield box


@pytest.fixture
def held(monkeypatch):
    """Keeps a method waiting until the test sets the event that it is given."""
    free = threading.Event()

    def hold(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: free.wait(60) and real(*given))
        return free

    yield hold
    free.set()


@driven
async def test_a_newcomer_gets_from_nothing_to_a_cited_answer(standard, write, tmp_path, monkeypatch):
    write("papers/kiln.md", "# Kiln\n\nThe kiln is blue.\n\nThe kiln reaches 1280 degrees. Let it cool.")
    write("papers/broken.pdf", "no PDF")
    monkeypatch.setenv("ASKANCE_PACKS_DIR", str(packs := tmp_path / "packs"))
    may_finish = threading.Event()

    def build(_recipe, _precision, listener):  # test_packs.py has the real one
        listener(Progress(task="Downloading the models", done=1, total=4))
        may_finish.wait(60)
        shutil.copytree(standard, packs / "standard", copy_function=os.link)

    monkeypatch.setattr("askance_packs._build.build_pack", build)
    with Appliance.open() as box:
        async with running(box) as user:
            await user.until("Download and build the standard pack", "MB of downloads")
            await user.press("enter")
            await user.until("Pick a folder", "Downloading the models", "25%")
            await user.press("enter")
            await user.until("papers/")
            await user.press("p", "a", "p", "enter")
            await user.until("below it: papers", "kiln.md")
            await user.press("enter")
            await user.until("Type a question")
            await user.begin("What temperature does the kiln reach?")
            await user.until("waiting for the first document")
            may_finish.set()
            await user.until("1280 degrees", "[1]", "kiln.md", "% sure · local", "1 file could not be read")
            await user.press("tab")
            await user.until("The kiln is blue.", "Let it cool.")
            await user.press("f3")
            await user.until("Could not be read: 1", "broken.pdf: it is damaged")


@driven
async def test_nothing_is_downloaded_unasked_and_a_failed_build_can_be_tried_again(tmp_path):
    tries = []

    def build(_):
        tries.append(1)
        raise SetupError("Cannot download [it].\nCheck the connection.")

    offer = PackOffer(name="standard", megabytes=9, build=build)
    with Appliance.open(pack=tmp_path / "none") as box:
        async with running(box, host=replace(host_for(None), pack_offer=lambda: offer)) as user:
            await user.until("Not now")
            await user.press("escape")
            await user.until("Press Enter to add documents", "There is no model pack")
            assert not tries
            await user.press("enter")
            await user.until("Not now")
            await user.press("enter")
            await user.until("Cannot download [it]", "Pick a folder")
            await user.press("escape", "enter")
            await user.until("Download and build")


@driven
async def test_the_sample_comes_with_questions_to_try(fresh):
    async with running(fresh) as user:
        await user.until("Try a small sample")
        await user.press("down", "enter")
        await user.until("How much oil does the generator hold?")
        await user.press("enter")
        await user.until("4.7 litres", "generator-manual.pdf · page 2")


@driven
async def test_questions_work_during_indexing_which_can_be_stopped_and_finished(full, write_rows, held):
    rows = [{"id": f"valve-{n}", "text": f"Valve {n} is grey."} for n in range(40)]
    path, free = write_rows("valves.jsonl", rows), held(Embedder, "stream")
    async with running(full) as user:
        await user.press("f3")
        await user.until("8 documents, ")
        await user.press("a")
        await user.until("valves.jsonl")
        await user.press("v", "enter")
        await user.until("Embedding passages")
        await user.press("f2")
        assert "16 bar" in (await user.ask(PRESSURE)).answer
        await user.until("Indexing is not finished")
        assert not user.sees("askance add")
        await user.press("escape")
        await user.until("stop?")
        await user.press("down", "enter")
        await user.until(lambda: not user.sees("Embedding passages"))
        free.set()
        await user.until(lambda: full.status().pending == 8)  # it stopped after the batch that it had begun
        await user.press("f3")
        await user.until("Indexing is unfinished")
        await user.press("u")
        await user.until("Indexing is finished")
    assert (full.status().pending, full.status().graph_pending) == (0, 0)
    assert len(full.remove(path)) == 40


@driven
async def test_an_answer_its_source_its_copy_its_stages_and_its_repeat(full):
    async with running(full) as user:
        await user.ask(PRESSURE)
        await user.press("tab")
        await user.until("The minimum pressure is 2 bar.")
        await user.press("ctrl+y")
        assert "16 bar" in user.app.clipboard
        assert user.app.clipboard.endswith("canaryname-press.md · Ratings")
        await user.press("ctrl+t")
        await user.until("The stages", "retrieve", "select")
        await user.press("escape", "escape")
        assert "940 kg" in (await user.ask("How much does it weigh?")).answer
        await user.until("Taken as: How much does the Halvex press weigh?")
        await user.ask(PRESSURE)
        await user.until("sure · cached")


@driven
async def test_an_abstention_shows_its_reason_and_steps_through_the_nearest_passages(full):
    async with running(full, (120, 40)) as user:
        outcome = await user.ask(UNKNOWN)
        await user.until("I don't know.", outcome.reason[:30], "The nearest passages")
        assert not user.sees("1 of 3")
        await user.press("tab")
        await user.until("1 of 3")
        await user.press("shift+tab")
        third = os.path.basename(outcome.passages[2].document)  # noqa: PTH119
        await user.until("3 of 3", f"╭─ {third}")
        assert not user.sees("Wrong")


@driven
async def test_an_abstention_shows_the_closest_text_and_its_place(full, monkeypatch):
    monkeypatch.setattr("askance._qa.state.threshold_for", lambda *_: 1.0)
    async with running(full, (120, 40)) as user:
        await user.ask(PRESSURE)
        await user.until("Not sure. The closest text:", "16 bar", "canaryname-press.md")


@driven
async def test_a_clarifying_question_takes_a_pick_or_free_text(fresh):
    fresh.add(*(FIXTURES / "cases/staff/documents").glob("handbook-*.md"))
    async with running(fresh) as user:
        await user.ask("How long is the probation period?")
        await user.until("All of them")
        await user.press("down", "enter")
        await user.until("120 days", "handbook-leeds.md")
        await user.press("ctrl+l")
        await user.ask("How long is the probation period?")
        assert "lisbon" in (await user.ask("I work in Lisbon")).citations[0].document


@driven
async def test_stages_show_live_and_escape_cancels(full, held, models):
    free = held(type(models.reader), "read")
    async with running(full) as user:
        await user.begin(PRESSURE)
        await user.until("retrieve › select", "Cancel")
        await user.press("escape")
        await user.until("Cancelled.")
        assert not user.sees("may have left")
        free.set()
        assert "91,400" in (await user.ask(SALARY)).answer
    assert [entry.original for entry in full.journal()] == [SALARY]


@driven
async def test_only_the_request_that_was_shown_and_approved_leaves(full, server):
    allow(server, mode="confirm", redact=["person", "email", "phone"])
    server.reply = "The lead engineer is [PERSON_1]."
    async with running(full) as user:
        await user.until("Sends if you approve")
        await user.ask(ENGINEER)
        for decline in (["y", "ctrl+s", "enter"], ["escape"]):
            await user.press("ctrl+s")
            await user.until("Let this leave the machine?")
            await user.press(*decline)
            await user.until("Nothing was sent: it needs an approval.")
        assert server.log == []

        await user.press("ctrl+s")
        await user.until("Let this leave the machine?", "[PERSON_1]", server.url, "Sends if you approve")
        shown = user.app.screen.query_one("#outgoing").content
        assert "[PERSON_1]" in [shown.plain[span.start : span.end] for span in shown.spans]
        await user.press("ctrl+t")
        body = user.app.screen.query_one("#outgoing").content.plain
        await user.press("ctrl+g")
        await user.until("The lead engineer is Margaret Thornbury. [1]", "remote")
        (sent,) = server.log
        assert sent.body.decode() == body
        assert shown.plain == "\n\n".join(message["content"] for message in json.loads(body)["messages"])

        await user.press("f5")
        await user.until("answer, remote", f"SENT {server.url}")
        await user.press("v")
        await user.until("The chain is sound")
        await user.press("escape", "p")
        await user.until("may leave once each request is approved")


@driven
async def test_cancelling_a_request_that_has_left_says_so(full, server):
    allow(server)
    may_reply = threading.Event()
    server.script = [lambda _: may_reply.wait(60)]
    async with running(full) as user:
        await user.until("May send without asking")
        await user.ask(ENGINEER)
        await user.press("ctrl+s")
        await user.until(lambda: server.log)
        await user.press("escape")
        await user.until("Cancelled. A request may have left already")
        may_reply.set()


@driven
async def test_guarded_text_waits_for_a_purpose_which_ends_with_the_conversation(full, server):
    allow(server, mode="never", access=["restricted"])
    async with running(full, (120, 40)) as user:
        await user.begin(ALARM)
        await user.until("What do you need this for?")
        await user.press("escape")
        await user.until("not shown without a purpose")
        assert not user.sees("7741")
        await user.begin(ALARM)
        await user.until("What do you need this for?")
        await user.paste("Night audit")
        await user.press("enter")
        await user.until("7741-canaryvault", "╭─ vault.md", "for: Night audit")
        assert full.journal()[-1].purpose == "Night audit"

        await user.press("ctrl+l", "f4")
        await user.until("What do you need this for?")
        await user.press("escape")
        await user.until("The policy wants a purpose")
        await user.press("f3")
        await user.until("vault.md")
        await user.press("ctrl+end", "enter")
        await user.until("What do you need this for?")
        assert not user.sees("7741")


@driven
async def test_documents_are_labelled_read_and_removed(full):
    async with running(full) as user:
        await user.ask(SALARY)
        await user.press("f3")
        await user.until("8 documents", "vault.md restricted")
        await user.press("slash")
        await user.paste("private")
        await user.until("3 fit")
        await user.press("enter", "asterisk", "down", "down", "space", "l")
        await user.until("Label 2 documents")
        await user.press("h", "enter")
        await user.until("1 fit")
        await user.press("escape")
        await user.until("merger.txt h", "pay.md h", "press-faults.md private")
        await user.press("up", "enter")
        await user.until("in grade canarypay")
        await user.press("escape", "d")
        await user.until("Remove pay.md?")
        await user.press("down", "enter")
        await user.until("7 documents, ")
        await user.press("f2")
        await user.until("Type a question")
        assert not user.sees("91,400")


@driven
async def test_the_graph_leads_from_a_name_to_a_neighbour_with_evidence(fresh, write):
    fresh.add(
        write("motor.txt", "The XR-200 uses the MT-9."), write("belt.txt", "The MT-9 needs the DB-900.")
    )
    async with running(fresh) as user:
        await user.press("f4")
        await user.until("DB-900", "MT-9 · component in 2 passages")
        await user.paste("xr")
        await user.until("XR-200 · product in 1 passage", "MT-9", "The XR-200 uses the MT-9.")
        await user.press("enter", "enter")
        await user.until("XR-200 › MT-9", "DB-900", "MT-9 · component in 2 passages")
        await user.press("backspace")
        await user.until("╭─ XR-200 · product")
        await user.press("tab", "q")
        await user.until("No name has those letters.")


@driven
async def test_a_mark_is_stored_changed_and_taken_back(full, tmp_path):
    def stored():
        path = tmp_path / "library/marks.json"
        return [mark["is_right"] for mark in json.loads(path.read_text())["marks"]] if path.exists() else None

    async with running(full) as user:
        await user.ask(PRESSURE)
        await user.press("ctrl+r")
        await user.until("marked right", lambda: stored() == [True])
        await user.press("ctrl+x")
        await user.until("marked wrong", lambda: stored() == [False])
        await user.press("ctrl+x")
        await user.until("0 marked answers", lambda: stored() == [])


@driven
async def test_a_passage_is_marked_as_the_answer_and_its_steps_are_ticked_off(fresh, write):
    fresh.add(write("boat.md", "# Launching\n\nWear a vest.\n\n1. Check the flag.\n2. Carry the boat down."))
    async with running(fresh) as user:
        await user.ask("Who pays for the tea?")
        await user.press("ctrl+r")
        await user.until("[1] ✓ marked right", "Whoever asks this next")
        await user.press("ctrl+l")
        await user.ask("Who pays for the tea?")
        await user.until("Someone marked this")
        await user.press("ctrl+n")
        await user.until("Wear a vest.", "[ ] 1. Check the flag.", "0 of 2 done")
        await user.press("space", "escape", "ctrl+n")
        await user.until("[x] 1. Check the flag.", "[ ] 2. Carry", "1 of 2 done")


@driven
async def test_brackets_and_escape_codes_stay_text_on_every_screen(fresh, write):
    odd = "[/b][@click=app.quit]x[/] \x1b[2J$y"
    fresh.add(write("notes/[i]\x1b[1m.txt", f"The BX-4 boiler {odd} runs at 4 bar."))
    write("[u]\x1b[3m.pdf", "no PDF")
    async with running(fresh, (140, 40)) as user:

        async def check(*words):
            await user.until(*words)
            assert "\x1b" not in user.app.export_screenshot()

        await user.ask("What pressure does the [/b] \x1b[2J boiler run at?")
        await check("does the [/b] \ufffd[2J boiler", "╭─ [i]\ufffd[1m", "[@click=app.quit]x[/]")
        await user.press("ctrl+t")
        await check("The stages", "[i]")
        await user.press("escape", "f4")
        await check("╭─ [i]", "4 bar")
        await user.press("f5")
        await check("Question What pressure does the [/b]")
        await user.press("f3")
        await check("[i]\ufffd[1m.txt private")
        await user.press("d")
        await check("Remove [i]\ufffd[1m.txt?")
        await user.press("escape", "a")
        await check("[u]\ufffd[3m.pdf")
        await user.press("left_square_bracket", "enter")
        await check("✗ [u]\ufffd[3m.pdf")


@driven
async def test_it_works_beside_another_writer_and_sees_what_that_does(full, works, write, monkeypatch):
    monkeypatch.setattr("askance._store.library._WAIT_FOR_WRITER", 0.1)
    monkeypatch.setattr("askance_tui._app.app._TICK", 0.05)
    async with running(full) as user:
        with FileLock("library/write.lock"):
            assert "16 bar" in (await user.ask(PRESSURE)).answer
            await user.press("ctrl+r")
            await user.until("1 marked answer")
            await user.press("f3")
            await user.until("vault.md")
            await user.press("l")
            await user.until("A label is one word")
            await user.press("x", "enter")
            await user.until("Another askance is writing")
        with Appliance.open() as other:
            other.remove(works / "vault.md")
        write("library/policy.toml", "[")
        await user.until("7 documents, ", "Faulty policy: nothing leaves")


@driven
async def test_help_the_palette_and_a_refused_question(full):
    async with running(full) as user:
        assert await user.ask("x" * 2001) is None
        await user.until("Shorten it to 2,000")
        await user.press("f1")
        await user.until("Keys", "step through the citations")
        await user.press("escape", "ctrl+p")
        await user.paste("new conv")
        await user.until("Forget the topic")
        await user.press("enter")
        await user.until("Type a question")


def test_it_shows_the_outcomes_of_the_api(full):
    questions = [PRESSURE, "How much does it weigh?", UNKNOWN]
    shown = [replace(each, ms=0) for each in outcomes_in_the_tui(full, questions)]
    assert shown == [replace(full.ask(each, cache=False), ms=0) for each in questions]
    assert [each.outcome for each in shown] == ["answer", "clarify", "abstain"]


@driven
async def test_the_palette_narrows_the_search_and_sets_the_risk(fresh, write):
    fresh.add(
        write("a.txt", "The red kiln reaches 900 degrees."),
        write("b.txt", "The blue kiln reaches 1280 degrees."),
    )
    async with running(fresh, (120, 40)) as user:
        commands = {each.title: each.callback for each in user.app.get_system_commands(user.app.screen)}
        for command, title, chosen in (
            ("Narrow", "Look only in", "in: b.txt"),
            ("Risk", "The risk", "risk 25%"),
        ):
            commands[command]()
            await user.until(title)
            await user.press("down", "down", "enter")
            await user.until(chosen)
        outcome = await user.ask("How hot does the kiln get?")
        assert {Path(each.document).name for each in outcome.passages} == {"b.txt"}


@driven
async def test_a_section_is_read_from_the_outline(fresh, write):
    fresh.add(write("kiln.md", "# Kiln\n\n## Loading\n\nStack the shelves.\n\n## Firing\n\nShut the lid."))
    async with running(fresh) as user:
        await user.press("f3")
        await user.until("kiln.md")
        await user.press("s")
        await user.until("Read which section?")
        await user.press("down", "enter")
        await user.until("Shut the lid.")
        assert not user.sees("Stack the shelves.")
