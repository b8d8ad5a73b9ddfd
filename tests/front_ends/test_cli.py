import io
import json

import pytest
from rich.console import Console

from askance import Answer, Citation, Clarification, Progress
from askance_tui._outcomes import outcome_view
from askance_tui._progress import EventDisplay
from conftest import SAMPLE

OIL = "How much oil does the generator hold?"
OUTCOME_KEYS = {
    *("outcome", "question", "answer", "guess", "confidence", "by"),
    *("citations", "clarification", "reason", "passages", "ms", "proposal", "excerpt", "working", "rows"),
}


@pytest.fixture
def sample(loaded, cli):
    assert cli("add", SAMPLE).status == 0


def test_the_answer_comes_first_then_its_marked_sentence_file_and_page(sample, cli):
    answer, _, quote, source, _ = cli("ask", *OIL.split()).out.splitlines()
    assert answer == "4.7 litres"
    assert quote.strip() == "The engine holds »4.7 litres« of oil."
    assert source.endswith("generator-manual.pdf · page 2 · Servicing")


def test_every_outcome_has_every_key(sample, cli):
    answer, abstention = (cli("ask", question, "--json").json for question in (OIL, "Who wrote Hamlet?"))
    common = {"question": "q", "guess": None, "confidence": None, "passages": (), "ms": 1}
    asked = Clarification(
        stage="after", prompt="Which?", options=("A",), reason="Two fit.", **common
    ).to_dict()
    assert set(answer) == set(abstention) == set(asked) == OUTCOME_KEYS
    assert (answer["outcome"], answer["by"], answer["reason"]) == ("answer", "local", None)
    assert (abstention["outcome"], abstention["answer"], abstention["citations"]) == ("abstain", None, [])
    assert asked["clarification"] == {
        "stage": "after",
        "question": "Which?",
        "options": ("A",),
        "answers": (),
    }


def test_explain(sample, cli):
    assert "relevance +" in cli("ask", OIL, "--explain").out
    assert cli("ask", OIL, "--explain", "--json").json["explain"][-1]["stage"] == "gate"


def test_a_batch_keeps_its_order_and_goes_past_bad_rows(sample, cli, write):
    rows = [
        json.dumps({"id": "a", "question": OIL, "history": [{"role": "user", "text": "Hello"}]}),
        "not json",
        json.dumps({"id": 3, "question": 7}),
        json.dumps({"id": "d", "question": OIL, "within": ["absent"]}),
        json.dumps({"id": "e", "question": OIL, "within": [str(SAMPLE / "bird-survey.html")]}),
    ]
    done = cli("ask", "--batch", write("rows.jsonl", "\n".join(rows) + "\n\n"))
    assert done.status == 1
    assert [row["id"] for row in done.rows] == ["a", None, 3, "d", "e"]
    assert [row.get("outcome") for row in done.rows] == ["answer", None, None, None, "abstain"]


def test_search_reads_a_batch_from_standard_input(sample, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b'{"id": "1", "question": "puffins"}\n')))
    (reply,) = cli("search", "--batch", "-", "--top", "2").rows
    assert (reply["id"], len(reply["hits"])) == ("1", 2)
    assert set(reply["hits"][0]) == {"document", "title", "page", "section", "text", "score", "page_label"}
    assert "Puffin" in reply["hits"][0]["text"]


def test_add_list_show_remove(loaded, cli, write, tmp_path):
    write("docs/a.md", "# Ants\n\nThey dig.")
    bad = write("docs/b.pdf", "no")
    added = cli("add", "docs", "--label", "public", "--json")
    assert (added.status, added.json["added"], added.json["skipped"][0]["path"]) == (1, 1, str(bad))
    assert "docs/b.pdf: it is damaged" in added.err

    listed = {"id": str(tmp_path / "docs/a.md"), "title": "Ants", "label": "public", "passages": 1}
    listed |= {"superseded_by": None, "rival_edition": None}
    assert cli("list", "--json").json == {"documents": [listed]}
    assert cli("show", "docs/../docs/a.md").out == "Ants\n\nThey dig.\n"
    assert cli("remove", "docs/a.md").out == "Removed 1 document.\n"
    assert cli("status", "--json").json["documents"] == 0


def test_a_flag_beats_the_variable_before_or_after_the_command(cli, tmp_path):
    assert cli("status", "--json", "--library", "one").json["library"] == str(tmp_path / "one")
    assert cli("--library", "two", "status", "--json").json["library"] == str(tmp_path / "two")


@pytest.mark.parametrize(
    ("arguments", "status", "remedy"),
    [
        (["ask"], 2, "--batch"),
        (["ask", "a", "--batch", "-"], 2, "--batch"),
        (["ask", "--batch", "absent"], 2, "JSON Lines"),
        (["ask", "--frobnicate"], 2, "askance ask --help"),
        (["search", "a", "--top", "0"], 2, "--help"),
        (["add"], 2, "file or folder"),
        (["add", "absent"], 2, "Check the path"),
        (["add", ".", "--label", "two words"], 2, "one word"),
        (["show", "absent"], 2, "askance list"),
        (["remove", ""], 2, "askance list"),
        (["pack", "build", "absent"], 2, "standard"),
        (["ask", "a", "--pack", "large"], 3, "askance pack build large"),
        (["ask", "a", "--pack", "./absent"], 3, "askance pack list"),
        (["pack", "verify", "absent"], 3, "pack import"),
    ],
)
def test_an_error_is_two_lines_with_a_remedy(cli, arguments, status, remedy):
    failed = cli(*arguments)
    assert (failed.status, failed.out) == (status, "")
    assert len(failed.err.splitlines()) == 2
    assert remedy in failed.err


def test_markup_and_escape_codes_stay_text(loaded, cli, write):
    added = cli("add", write("[red]\x1b[2J.txt", "The [bold]gate[/] :smile: code is \x1b]0;x\a4471."))
    shown = (
        added.out
        + cli("list").out
        + cli("search", "gate code").out
        + cli("ask", "What is the gate code?").out
    )
    assert "[bold]gate[/] :smile:" in shown
    assert "[red]" in shown
    assert not {"\x1b", "\a"} & set(shown)


def terminal():
    return Console(
        file=io.StringIO(),
        force_terminal=True,
        color_system="standard",
        width=60,
        no_color=False,
        _environ={},
    )


def test_a_terminal_gets_the_span_in_colour():
    citation = Citation(document="/a.md", title="A", page=None, section=None, quote="It is 4 m.", span=(6, 9))
    answer = Answer(
        question="q", answer="4 m", citations=(citation,), guess="4", confidence=0.9, passages=(), ms=1
    )
    (console := terminal()).print(outcome_view(answer))
    assert "It is \x1b[1;33m»4 m«\x1b[0m." in console.file.getvalue()


def test_a_terminal_gets_progress_bars():
    with EventDisplay(console := terminal()) as display:
        display(Progress(task="Reading [red].md", done=1, total=2))
    assert all(part in console.file.getvalue() for part in ("Reading [red].md", "━", "50%"))
