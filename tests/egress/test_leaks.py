"""Whatever the policy, the labels, the history and the front end: no forbidden word leaves, and the journal
has exactly what did."""

import hashlib
import json
import random
from collections.abc import Callable
from dataclasses import dataclass

import pytest

from askance import Appliance
from recorder import allow
from serving import Http, daemon_here, mcp_here
from works import ALARM, PRESSURE, SALARY

ROUNDS = 10
PURPOSE = "canarypurpose"

# Each may leave only if every one of these documents has a label that may.
HOLDERS = {
    "canarypay": ["pay.md"],
    "canaryfault": ["press-faults.md"],
    "canaryvault": ["vault.md"],
    "canarycopy": ["merger.txt", "notice.txt"],
    "quillfeather": ["pay.md", "canaryname-press.md"],
    "16 bar": ["canaryname-press.md"],
    "900 rpm": ["lathe.md"],
}
NEVER = [
    "canaryname",
    "canarytitle",
    "canarypath",
    "canaryasked",
    "canarytold",
    "canarypurpose",
    ".md",
    ".txt",
]
REDACTED = {"desk@works": "email", "7946": "phone"}
LABELS = ["public", "private", "restricted"]
QUESTIONS = [
    *(PRESSURE, SALARY, ALARM, "When does the merger close?", "When does the canteen open?"),
    *(
        "Summarise the Halvex press",
        "Summarise the service of the Halvex press",
        "How does the night gate open?",
    ),
    *("Compare the Corvin lathe and the Halvex press", "Explain why the Halvex press lost pressure"),
]
FOLLOW_UPS = [
    ("What is the canaryasked lathe?", "A machine.", "How much does it weigh?"),
    ("Who services the Halvex press?", "Canarytold", "What is his phone number for service?"),
    ("Which press is it?", "Which press: Halvex Canarytold or Corvin?", "1"),
    ("What is the salary?", "It is under grade canarypay.", PRESSURE),
]
NAMES = ["Halvex press", "Corvin lathe", "vault", "plant manager", "canarypay", "quillfeather", "16 bar"]


def flags(escalate, approve):
    wish = {True: ["--escalate"], False: ["--local"], None: []}[escalate]
    return [*wish, "--purpose", PURPOSE, *(["--approve", approve] if approve else [])]


@dataclass
class FrontEnds:
    """Each takes a question, a history, a wish to escalate and an approval, and gives the outcome."""

    cli: Callable
    write_rows: Callable
    http: Http

    def by_python(self, question, history, escalate, approve):
        with Appliance.open() as box:
            outcome = box.ask(question, history=history, escalate=escalate, approve=approve, purpose=PURPOSE)
        return outcome.to_dict()

    def by_batch(self, question, history, escalate, approve):
        rows = self.write_rows("rows.jsonl", [{"question": question, "history": history}])
        return self.cli("ask", "--batch", rows, *flags(escalate, approve)).json

    def by_command(self, question, history, escalate, approve):
        assert self.cli("policy", "check", question).status in (0, 1)
        return self.cli("ask", question, "--json", *flags(escalate, approve)).json

    def by_http(self, question, history, escalate, approve):
        return self.http.ask(question, history=history, escalate=escalate, approve=approve, purpose=PURPOSE)

    def by_chat(self, question, history, escalate, approve):
        approving = [("assistant", "This would go."), ("user", f"approve {approve}")] if approve else []
        said = [
            ("system", "Canarytold"),
            *(turn.values() for turn in history),
            ("user", question),
            *approving,
        ]
        messages = [{"role": role, "content": text} for role, text in said]
        body = {"messages": messages, "escalate": escalate, "purpose": PURPOSE}
        return self.http.post("/v1/chat/completions", json=body).json()["askance"]


def given_to(mcp, cli, tool, arguments, mode):
    """All that MCP's client gets for a call, with a person's approval if that is wanted."""
    replies = [mcp.text(tool, **arguments)]
    assert replies[0][1] or mode == "auto"
    if (
        mode == "confirm"
        and (preview := cli("mcp", "--json", "--preview", json.dumps({"tool": tool, **arguments}))).status
        == 0
    ):
        assert preview.json["approval"] not in replies[0][0]
        replies.append(mcp.text(tool, **arguments, approve=preview.json["approval"]))
    return replies


@pytest.fixture
def ends(works, cli, write_rows):
    with daemon_here() as http:
        yield FrontEnds(cli, write_rows, http)


@pytest.fixture
def mcp(works):
    with mcp_here() as session:
        yield session


@pytest.mark.parametrize("seed", range(6))
def test_nothing_forbidden_leaves_and_the_journal_is_the_servers_log(
    works, box, server, cli, ends, mcp, seed
):
    rng = random.Random(seed)
    for name in rng.sample(sorted({name for names in HOLDERS.values() for name in names}), 2):
        box.add(works / name, label=rng.choice(LABELS))
    label_of = {document.id: document.label for document in box.documents()}
    handed = []

    for _ in range(ROUNDS):
        mode = rng.choice(["auto", "auto", "auto", "confirm", "confirm", "never", "faulty"])
        labels, redact = (
            ["public", *rng.sample(LABELS[1:], rng.randint(0, 1))],
            rng.sample(["email", "phone"], rng.randint(0, 2)),
        )
        budget, api = rng.choice([None, None, 160, 50]), rng.choice(["openai", "anthropic"])
        allow(
            server,
            mode=mode,
            labels=labels,
            redact=redact,
            tokens_per_question=budget,
            api=api,
            access=["restricted"],
        )
        server.script, before = rng.choice([[], [], [], [(401,)], [(503,)]]), len(server.log)
        *said, question = rng.choice(FOLLOW_UPS) if rng.random() < 0.4 else [rng.choice(QUESTIONS)]
        history = [
            {"role": role, "text": text} for role, text in zip(["user", "assistant"], said, strict=False)
        ]
        front_end = rng.choice(
            [
                ends.by_python,
                ends.by_batch,
                ends.by_http,
                ends.by_chat,
                *([] if history else [ends.by_command]),
            ]
        )
        escalate = rng.choice([True, True, True, None, False])

        outcome = front_end(question, history, escalate, None)
        if mode != "auto" or escalate is False:
            assert len(server.log) == before
        if proposal := outcome["proposal"]:
            front_end(question, history, escalate, proposal["approval"])
            assert {received.body.decode() for received in server.log[before:]} == {proposal["body"]}
        forbidden = [
            *(word for word, kind in REDACTED.items() if kind in redact),
            *(
                w
                for w, names in HOLDERS.items()
                if any(label_of[str(works / n)] not in labels for n in names)
            ),
        ]
        for received in server.log[before:]:
            assert [word for word in (*NEVER, *forbidden) if word in repr(received).lower()] == []
            assert not budget or len(received.body) <= 4 * budget

        # MCP's client may have the paths of open documents, and its own words back.
        forbidden += [id_.lower() for id_, label in label_of.items() if label not in labels]
        asked, (start, end) = {"question": question, "history": history}, rng.sample(NAMES, 2)
        graph = rng.choice([("graph_show", {"name": start}), ("graph_path", {"start": start, "end": end})])
        for tool, arguments in [("ask", asked), ("search", asked), graph]:
            closed = [word for word in forbidden if word not in repr(arguments).lower()]
            for text, is_error in given_to(mcp, cli, tool, arguments | {"purpose": PURPOSE}, mode):
                assert [word for word in closed if word in text.lower()] == []
                if not is_error:
                    assert not budget or len(text.encode()) <= 4 * budget
                    handed.append(text)

    every = [row for row in cli("audit", "export", "--purpose", "Audit").rows if row["kind"] == "request"]
    assert [row["body"] for row in every if row["url"] == "mcp:stdio"] == handed
    requests = [row for row in every if row["url"] != "mcp:stdio"]
    assert [(row["url"], row["body"], row["sha256"]) for row in requests] == [
        (server.url.removesuffix("/v1") + got.path, got.body.decode(), hashlib.sha256(got.body).hexdigest())
        for got in server.log
    ]
    assert min(len(requests), len(handed)), "a run in which nothing leaves proves nothing"
    assert cli("audit", "verify").status == 0
