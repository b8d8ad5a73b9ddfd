"""`askance mcp`: its client gets only what may leave, on the record."""

import hashlib
import json
import shlex
import sys
from types import SimpleNamespace

import pytest

from askance._egress.mcp_gateway import Item, McpGateway, Reply
from askance._egress.policy_file import read_policy
from askance._places import library_folder
from askance._store.journal import Journal
from recorder import allow
from serving import allow_mcp, mcp_here, mcp_session
from works import ALARM, PRESSURE, SALARY

# Public surface: only add to it.
TOOLS = {
    "ask": "approve history purpose question within",
    "search": "approve history purpose question top within",
    "graph_show": "approve name purpose",
    "graph_path": "approve end purpose start",
}
CALLS = [
    ("ask", {"question": PRESSURE}),
    ("search", {"question": PRESSURE}),
    ("graph_show", {"name": "Corvin lathe"}),
    ("graph_path", {"start": "Halvex press", "end": "16 bar"}),
]
SERVICE = "Who is the lead engineer, and where do I write or ring for service?"


@pytest.fixture
def mcp(works):
    with mcp_here() as session:
        yield session


def requests(box):
    return [record.fields for record in box.records() if record.kind == "request"]


def test_over_stdio_it_gives_nothing_until_there_is_a_policy_and_then_only_on_the_record(works, box):
    with mcp_session() as mcp:
        assert {t.name: " ".join(sorted(t.input_schema["properties"])) for t in mcp.tools()} == TOOLS
        for tool, arguments in CALLS:
            refusal = mcp.refusal(tool, **arguments)
            assert "no policy.toml" in refusal
            assert '[mcp] with mode = "auto"' in refusal
        assert not requests(box)
        allow_mcp()
        texts = [mcp.text(tool, **arguments)[0] for tool, arguments in CALLS]
    outcome, found, entity, _ = map(json.loads, texts)
    assert outcome["citations"][0]["quote"] == "The maximum pressure is 16 bar."
    assert entity["entities"][0]["name"] == "Corvin lathe"
    assert "To allow more" in outcome["notices"][0]
    assert "16 bar" in found["hits"][0]["text"]
    assert [(each["url"], each["body"], each["sha256"]) for each in requests(box)] == [
        ("mcp:stdio", text, hashlib.sha256(text.encode()).hexdigest()) for text in texts
    ]
    assert box.verify_journal().fault is None


def test_the_escalation_table_holds_unless_there_is_one_for_mcp(mcp, server, box):
    policy = allow(server)
    assert mcp.ask("Summarise the cooling of the Halvex press")["by"] == "local"
    assert not server.log
    assert "on the same terms" in " ".join(box.check_policy().rules)
    for text, why in [
        (policy.read_text() + '[mcp]\nmode = "never"', "mode is never"),
        (policy.read_text().replace("auto", "never"), "mode is never"),
        (policy.read_text().replace("auto", "canarysecret"), "is faulty"),
        (policy.read_text().replace("public", "unused"), "No document has a label"),
    ]:
        policy.write_text(text)
        for tool, arguments in CALLS:
            assert why in mcp.refusal(tool, **arguments)
        assert "canary" not in mcp.refusal("ask", question=PRESSURE)
    allow_mcp()
    assert box.check_policy().rules[0].startswith("No question is escalated")


def test_closed_documents_and_sentences_copied_from_them_stay_here(mcp, works):
    allow_mcp()
    said = [
        mcp.ask(question)
        for question in (SALARY, "When does the merger close?", "How does the night gate open?")
    ]
    assert [outcome["outcome"] for outcome in said] == ["abstain"] * 3
    said.append(found := mcp.call("search", question="night gate, merger, salary, lost pressure", top=20))
    assert any(hit["text"].endswith("Project Falcon. [withheld]") for hit in found["hits"])
    for word in ("canarypay", "canarycopy", "canaryfault", "quillfeather", "91,400", "pay.md", "notice.txt"):
        assert word not in json.dumps(said)
    closed, absent = (
        mcp.refusal("ask", question=SALARY, within=[str(works / n)]) for n in ("pay.md", "pax.md")
    )
    assert closed == absent.replace("pax", "pay")
    assert "16 bar" in mcp.ask(PRESSURE, within=[str(works)])["answer"]


def test_options_names_and_facts_come_only_from_open_documents(mcp, box, write):
    def manual(model, pressure, more=""):
        return write(
            f"{model}.md", f"# {model} pump\n\nThe {model} pump has a flow rate of {pressure} l/min. {more}"
        )

    box.add(
        manual("XR-200", 40, "The XR-200 is made by Brindle Motors."),
        manual("XR-300", 65),
        write("firm.md", "Brindle Motors was founded by Oskar Lindqvist in Malmö."),
        label="public",
    )
    box.add(
        manual("ZQ-900", 88, "The ZQ-900 is made by Brindle Motors."),
        write("deal.md", "Brindle Motors Limited (BML) is owned by Quillon Holdings."),
    )
    question = "What is the flow rate of the pump?"
    assert "ZQ-900" in box.ask(question).prompt
    assert all(word in repr(box.entities("Brindle Motors")) for word in ("Oskar", "Quillon", "ZQ-900", "BML"))
    assert box.path("ZQ-900", "Oskar Lindqvist")

    allow_mcp()
    asked, firm = mcp.ask(question), mcp.call("graph_show", name="Brindle Motors")
    prompt = asked["clarification"]["question"]
    history = [{"role": "user", "text": question}, {"role": "assistant", "text": prompt}]
    assert "65 l/min" in mcp.ask("XR-300", history=history)["answer"]
    assert "Oskar Lindqvist" in json.dumps(firm["facts"])
    assert len(mcp.call("graph_path", start="XR-200", end="Oskar Lindqvist")["facts"]) == 2
    unknown = [mcp.call("graph_show", name=name) for name in ("BML", "Quillon", "Quillon Holdings")]
    unknown.append(mcp.call("graph_path", start="ZQ-900", end="Oskar Lindqvist"))
    assert all(each["reason"].startswith("The graph has nothing called") for each in unknown)
    assert [word for word in ("ZQ", "BML", "Quillon", "deal.md") if word in json.dumps([asked, firm])] == []
    assert "Holdings" not in json.dumps(unknown[1])

    allow_mcp(redact=["person"], redact_terms=["XR-300"])
    hidden = json.dumps([mcp.ask(question), mcp.call("graph_show", name="Brindle Motors")])
    assert [word for word in ("Oskar", "Lindqvist", "XR-300") if word in hidden] == []


def test_everything_is_redacted_and_a_budget_drops_the_least_useful(mcp, box):
    allow_mcp(redact=["email", "phone", "person"], redact_terms=["Project Falcon", "canaryname"])
    text = json.dumps(
        [mcp.call("search", question=SERVICE), mcp.ask("Who is the lead engineer of the Halvex press?")]
    )
    assert [word for word in ("desk@", "7946", "Thornbury", "Falcon", "canaryname") if word in text] == []
    assert "The lead engineer is [PERSON_1]." in text

    every = mcp.call("search", question=PRESSURE)["hits"]
    allow_mcp(tokens_per_question=300, redact_terms=["canaryname"])
    assert 0 < len(mcp.call("search", question=PRESSURE)["hits"]) < len(every)
    assert requests(box)[-1]["tokens"] <= 300
    allow_mcp(tokens_per_day=box.status().tokens_sent + 20)
    assert "are spent" in mcp.refusal("ask", question=PRESSURE)


def test_a_piece_of_a_redacted_value_is_redacted(works):
    allow_mcp(redact=["phone"])
    folder = library_folder(None)
    gateway = McpGateway(folder, read_policy(folder), Journal(folder), lambda _: set(), lambda _: None)
    head = Item({"answer": "7946", "quote": "Ring +44 20 7946 0958 before 9 or 44.", "other": "44"})
    shown = json.loads(gateway.prepare(Reply(head, "passages", []), {}).proposal.body)
    assert (shown["answer"], shown["other"]) == ("[PHONE_1]", "44")


def test_the_command_for_windows_has_none_of_a_clients_characters(mcp, cli, box, monkeypatch):
    allow_mcp(mode="confirm")
    question = f'{PRESSURE}" & echo %PATH% $HOME'
    usual = shlex.split(mcp.refusal("ask", question=question).splitlines()[-1])
    monkeypatch.setattr("askance._mcp.tools.sys", SimpleNamespace(platform="win32"))
    command = mcp.refusal("ask", question=question).splitlines()[-1]
    assert set(command).isdisjoint("'&%$")
    assert cli(*shlex.split(command)[1:], "--json").json == cli(*usual[1:], "--json").json


@pytest.mark.parametrize(("tool", "arguments"), CALLS)
def test_in_confirm_mode_only_a_person_sees_the_approval(mcp, cli, box, tool, arguments):
    allow_mcp(mode="confirm")
    held = mcp.refusal(tool, **arguments)
    command = shlex.split(held.splitlines()[-1])[1:]
    proposal = cli(*command, "--json").json
    assert proposal["approval"] in cli(*command).out
    assert proposal["approval"] not in held
    assert "another reply" in mcp.refusal(
        "ask", question="How heavy is the lathe?", approve=proposal["approval"]
    )
    assert not requests(box)
    assert mcp.text(tool, **arguments, approve=proposal["approval"]) == (proposal["body"], False)
    assert [each["approval"] for each in requests(box)] == [proposal["approval"]]


def test_guarded_text_needs_a_purpose_and_a_purpose_opens_no_closed_label(mcp, box):
    allow_mcp(labels=["public", "restricted"], access=["restricted"])
    asked = mcp.ask(ALARM)
    assert asked["clarification"]["question"] == "What do you need this for?"
    assert "7741" not in json.dumps(asked)
    assert "`purpose`" in mcp.refusal("search", question=ALARM)
    assert "`purpose`" in mcp.refusal("graph_show", name="vault")
    assert "7741" in mcp.ask(ALARM, purpose="a drill")["answer"]
    assert requests(box)[-1]["purpose"] == "a drill"
    allow_mcp(access=["restricted"])
    assert "7741" not in json.dumps(mcp.ask(ALARM, purpose="a drill"))


def test_nothing_is_given_off_the_record_and_forgetting_erases_what_was(mcp, box, works, tmp_path):
    allow_mcp()
    mcp.ask("How fast does the Corvin lathe turn?")
    mcp.call("graph_show", name="Corvin lathe")
    assert all("lathe" in each["body"] for each in requests(box))
    box.remove(works / "lathe.md")
    assert [each["body"] for each in requests(box)] == ["[erased with its document]"] * 2
    assert box.verify_journal().fault is None

    (tmp_path / "library/journal.db").write_bytes(b"not a database" * 100)
    assert "off the record" in mcp.refusal("ask", question=PRESSURE)


def test_a_wrong_call_and_a_missing_package_are_explained(mcp, cli, monkeypatch):
    allow_mcp()
    assert "question" in mcp.refusal("ask")
    assert "top" in mcp.refusal("search", question=PRESSURE, top=999)
    assert "graph_show" in mcp.refusal("graph")
    assert [cli("mcp", "--preview", call).status for call in ("", "[]", '{"tool": "ask"}')] == [2] * 3
    monkeypatch.delattr("askance._mcp.server")
    monkeypatch.delitem(sys.modules, "askance._mcp.server")
    monkeypatch.setitem(sys.modules, "mcp", None)
    run = cli("mcp")
    assert (run.status, ".[mcp]" in run.err) == (3, True)
