"""Whatever the policy, the labels, the history and the front end: no forbidden word leaves, and the journal
has exactly what did."""

import hashlib
import random

import pytest

from askance import Appliance
from recorder import allow
from works import ALARM, PRESSURE, SALARY

ROUNDS = 10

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


def by_python(cli, write_rows, question, history, escalate, approve):
    with Appliance.open() as box:
        outcome = box.ask(
            question, history=history, escalate=escalate, approve=approve, purpose="canarypurpose"
        )
    return outcome.to_dict()


def flags(escalate, approve):
    wish = {True: ["--escalate"], False: ["--local"], None: []}[escalate]
    return [*wish, "--purpose", "canarypurpose", *(["--approve", approve] if approve else [])]


def by_batch(cli, write_rows, question, history, escalate, approve):
    rows = write_rows("rows.jsonl", [{"question": question, "history": history}])
    return cli("ask", "--batch", rows, *flags(escalate, approve)).json


def by_command(cli, write_rows, question, history, escalate, approve):
    assert cli("policy", "check", question).status in (0, 1)
    return cli("ask", question, "--json", *flags(escalate, approve)).json


@pytest.mark.parametrize("seed", range(6))
def test_nothing_forbidden_leaves_and_the_journal_is_the_servers_log(
    works, box, server, cli, write_rows, seed
):
    rng = random.Random(seed)
    for name in rng.sample(sorted({name for names in HOLDERS.values() for name in names}), 2):
        box.add(works / name, label=rng.choice(LABELS))
    label_of = {document.id: document.label for document in box.documents()}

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
        front_end = rng.choice([by_python, by_batch, *([] if history else [by_command])])
        escalate = rng.choice([True, True, True, None, False])

        outcome = front_end(cli, write_rows, question, history, escalate, None)
        if mode != "auto" or escalate is False:
            assert len(server.log) == before
        if proposal := outcome["proposal"]:
            front_end(cli, write_rows, question, history, escalate, proposal["approval"])
            assert {received.body.decode() for received in server.log[before:]} == {proposal["body"]}
        forbidden = [
            *NEVER,
            *(word for word, kind in REDACTED.items() if kind in redact),
            *(
                w
                for w, names in HOLDERS.items()
                if any(label_of[str(works / n)] not in labels for n in names)
            ),
        ]
        for received in server.log[before:]:
            assert [word for word in forbidden if word in repr(received).lower()] == []
            assert not budget or len(received.body) <= 4 * budget

    requests = [row for row in cli("audit", "export").rows if row["kind"] == "request"]
    assert [(row["url"], row["body"], row["sha256"]) for row in requests] == [
        (server.url.removesuffix("/v1") + got.path, got.body.decode(), hashlib.sha256(got.body).hexdigest())
        for got in server.log
    ]
    assert requests, "a run in which nothing leaves proves nothing"
    assert cli("audit", "verify").status == 0
