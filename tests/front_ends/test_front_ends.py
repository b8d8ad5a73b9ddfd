"""The Python API, the command, the full screen, HTTP and MCP decide nothing of their own."""

import json
import subprocess

from conftest import SAMPLE
from driving import outcomes_in_the_tui
from serving import COMMAND, allow_mcp, daemon, mcp_session

QUESTIONS = {
    "How much oil does the generator hold?": "answer",
    "How do I start the generator by hand?": "answer",
    "What is its part number?": "clarify",
    "Who won the chess tournament?": "abstain",
}
SHARED = (
    "outcome",
    "question",
    "answer",
    "confidence",
    "by",
    "citations",
    "clarification",
    "reason",
    "excerpt",
)


def in_common(outcomes):
    common = [{key: outcome[key] for key in SHARED} for outcome in json.loads(json.dumps(outcomes))]
    for citation in (citation for outcome in common for citation in outcome["citations"]):
        citation.pop("span", None)  # MCP gives none, since it redacts the quote
    return common


def by_command(question):
    return json.loads(subprocess.check_output([*COMMAND, "ask", question, "--json"]))


def test_every_front_end_gives_the_same_outcomes(box, tmp_path):
    def forget_answers():
        """Or the later front ends would only repeat what the first had cached."""
        for file in (tmp_path / "library").glob("cache.db*"):
            file.unlink()

    box.add(SAMPLE, label="public")
    allow_mcp()
    expected = in_common([box.ask(question, cache=False).to_dict() for question in QUESTIONS])
    assert [outcome["outcome"] for outcome in expected] == list(QUESTIONS.values())

    assert in_common([outcome.to_dict() for outcome in outcomes_in_the_tui(box, QUESTIONS)]) == expected
    forget_answers()
    assert in_common([by_command(question) for question in QUESTIONS]) == expected
    forget_answers()
    with daemon() as running:
        assert in_common([running.http.ask(question) for question in QUESTIONS]) == expected
    with mcp_session() as mcp:
        assert in_common([mcp.ask(question) for question in QUESTIONS]) == expected
