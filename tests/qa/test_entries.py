"""Options and settings of a reference. The documents are invented."""

import pytest

from askance import Appliance, Clarification
from askance._dialogue.entries import wanted_by
from cases import talk

PACK = """<h1>crate</h1><h2>Options</h2><dl>
<dt>-s, --silent</dt><dd>Print nothing but errors.</dd>
<dt>-S size</dt><dd>Split the crate into parts of this size.</dd>
<dt>-q</dt><dd>Leave out the question before overwriting.</dd></dl>
<h2>Settings</h2><dl>
<dt>read_timeout (integer)</dt><dd>How long to wait for a file. The default is 12 seconds.</dd>
<dt>lock_timeout (integer)</dt><dd>How long to wait for the lock. The default is 45 seconds.</dd>
<dt>port (integer)</dt><dd>Where it listens. The default is 7400.</dd>
<dt>admin_port (integer)</dt><dd>Where the console listens. The default is 7401.</dd></dl>"""
UNPACK = "# uncrate\n\n-s, --skip\n\nPass over files that exist.\n\n-t\n\nOnly test the crate."


@pytest.fixture
def tools(models, monkeypatch, write):
    monkeypatch.setattr(Appliance, "_pack", models)
    with Appliance.open() as box:
        box.add(write("crate.html", PACK), write("uncrate.md", UNPACK))
        yield box


def test_an_option_of_two_programs_is_asked_about_and_then_read_out(tools):
    asked, answer = talk(tools, "What does the -s option do?", "uncrate")
    assert asked.options == ("crate", "uncrate")
    assert answer.answer == "-s, --skip\n\nPass over files that exist."
    assert tools.ask("what is -S for").answer.endswith("parts of this size.")


def test_a_part_of_several_names_is_asked_about_but_a_whole_name_is_not(tools):
    asked, answer = talk(tools, "What is the default timeout?", "the lock one")
    assert asked.prompt == "Which setting: lock_timeout or read_timeout?"
    assert "45 seconds" in answer.answer
    assert not isinstance(tools.ask("What is the default port?"), Clarification)


def test_a_guarded_entry_is_neither_offered_nor_read_out(tools, write):
    write("library/policy.toml", '[access]\nask_purpose = ["restricted"]')
    tools.relabel("crate.html", label="restricted")
    for question in ("What does -q do?", "What is the default timeout?"):
        assert tools.ask(question).prompt == "What do you need this for?"


@pytest.mark.parametrize(
    "question", ["What is the timeout?", "How do I use -s?", "What do -s and -t do?", "What is the default?"]
)
def test_other_questions_are_searched_for(question):
    assert wanted_by(question) is None
