"""Named tokens: what each may see and do, on a real server on loopback."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from askance import Appliance
from conftest import FIXTURES
from recorder import allow
from serving import Http, daemon_here
from test_daemon import KILN, ROUTES, document
from works import ALARM, PRESSURE, SALARY


@pytest.fixture
def http(works):
    with daemon_here() as client:
        yield client


@pytest.fixture
def holder(http, box):
    """Gives a client with a new token."""
    clients = []

    def holder(name, *labels, write=False):
        clients.append(Http(http.url, box.create_token(name, labels=labels, write=write)))
        return clients[-1]

    yield holder
    for client in clients:
        client.close()


def test_a_token_is_shown_once_stored_hashed_named_on_the_record_and_revoked_at_once(
    http, cli, tmp_path, works
):
    made = cli("token", "create", "ana", "--label", "Public", "--json").json
    assert list(made) == ["name", "token"]
    with Http(http.url, made["token"]) as ana:
        assert "16 bar" in ana.ask(PRESSURE)["answer"]
        assert ana.get(document(works / "lathe.md")).status_code == 200
        http.search(PRESSURE)
        (listed,) = cli("token", "list", "--json").json["tokens"]
        assert (listed["name"], listed["labels"], listed["write"]) == ("ana", ["public"], False)
        assert cli("token", "revoke", "ana").status == 0
        assert ana.get("/v1/models").status_code == 401
    assert [
        (row["kind"], row["command"], row.get("name") or row["caller"]) for row in cli("audit", "export").rows
    ] == [
        ("token", "create", "ana"),
        ("entry", "ask", "ana"),
        ("call", "show", "ana"),
        ("entry", "search", "(main token)"),
        ("token", "revoke", "ana"),
    ]
    assert "Caller ana" in " ".join(cli("audit", "show").out.split())
    assert not any(made["token"].encode() in file.read_bytes() for file in (tmp_path / "library").iterdir())
    assert (tmp_path / "library/tokens.json").stat().st_mode & 0o777 == 0o600


def test_a_wrong_call_is_refused_and_makes_no_token(cli, tmp_path):
    assert cli("token", "create", "ana").status == 0
    for arguments, named in [
        (["create", "ANA"], "already"),
        (["create", "../up"], "cannot name"),
        (["create", "bo", "--label", ""], "cannot be a label"),
        (["revoke", "bo"], "no token"),
    ]:
        run = cli("token", *arguments)
        assert (run.status, named in run.err) == (2, True), run.err
    (tmp_path / "library/journal.db").write_bytes(b"not a database" * 100)
    assert cli("token", "create", "bo").status == 3
    revoked = cli("token", "revoke", "ana")
    assert (revoked.status, "not on the record" in revoked.err) == (0, True)
    assert cli("token", "list", "--json").json == {"tokens": []}


def test_tokens_of_format_1_open_whole_and_a_damaged_file_lets_none_in(http, tmp_path):
    shutil.copyfile(FIXTURES / "tokens-format-1.json", kept := tmp_path / "library/tokens.json")
    with Http(http.url, "askance_kept-from-format-1") as old:
        assert set(old.labels().values()) == {"public"}
        kept.write_text(kept.read_text().replace('"labels"', '"lables"'))
        assert old.get("/v1/documents").status_code == 503
    assert len(http.labels()) == 8


def test_without_write_a_token_changes_nothing(holder, http, works):
    reader, writer = holder("reader"), holder("writer", write=True)
    assert "91,400" in reader.ask(SALARY)["answer"]
    refused = [
        reader.upload({"kiln.md": KILN}),
        reader.post("/v1/documents", json={"paths": [str(works)]}),
        reader.delete(document(works / "pay.md")),
    ]
    assert [(each.status_code, "--write" in each.text) for each in refused] == [(403, True)] * 3
    assert len(http.labels()) == 8
    assert writer.delete(document(works / "pay.md")).status_code == 200
    assert len(http.labels()) == 7


def test_a_limited_writer_can_neither_learn_of_nor_touch_what_it_cannot_see(holder, http, works, box):
    http.upload({"kiln.md": b"The kiln is canarykiln."}, label="restricted")
    bo = holder("bo", "public", write=True)
    assert bo.upload({"kiln.md": KILN}, replace="true").json()["added"] == 1
    (own,) = (each.id for each in box.documents() if "@bo" in each.id)
    assert sorted(each.label for each in box.documents() if "kiln" in each.id) == ["public", "restricted"]
    box.relabel(own, label="restricted")
    refused = [
        bo.upload({"kiln.md": KILN}, replace="true"),
        bo.upload({"other.md": KILN}, label="private"),
        bo.upload({"rows.jsonl": json.dumps({"id": str(works / "vault.md"), "text": "x"})}, replace="true"),
        bo.post("/v1/documents", json={"paths": [str(works)]}),
    ]
    assert [each.status_code for each in refused] == [403] * 4
    assert bo.delete(document(works / "vault.md")).status_code == 404
    assert len(box.documents()) == 10


def test_no_answer_is_served_from_another_callers_cache(holder, http, box):
    assert "91,400" in http.ask(SALARY)["answer"]
    assert "91,400" in holder("cy", "private").ask(SALARY)["answer"]
    box.revoke_token("cy")
    again = holder("cy", "public")
    assert again.ask(SALARY)["outcome"] == "abstain"
    assert [again.ask(PRESSURE)["by"] for _ in range(2)] == ["local", "cache"]


def test_the_policy_still_reckons_with_what_a_token_cannot_see(holder, server, works):
    allow(server)
    di = holder("di", "public")
    di.ask("Summarise the service of the Halvex press")
    assert b"Thornbury" in server.log[0].body
    assert b"quillfeather" not in server.log[0].body  # which a private document has too

    policy = allow(server)
    policy.write_text(f'{policy.read_text()}[labels]\n"{works / "lathe.md"}" = "restricted"\n')
    assert "lathe.md" not in di.labels()
    policy.write_text(f"{policy.read_text()}a slip")
    refused = di.get("/v1/documents")
    assert (refused.status_code, "lathe" in refused.text) == (503, False)


def test_a_hidden_word_is_no_more_known_than_any_other(holder, box):
    """A slip in a word that the library has is corrected, and a word that it has is left alone."""
    asked = "What is the maximum pressure of the Halvex press in trial canaryfaul?"
    assert "canaryfault" in holder("all").ask(asked)["question"]
    assert "canaryfault" not in json.dumps(holder("some", "public").ask(asked))
    with box._library.limited({"public"}).reading() as store:
        assert [store.keywords.frequency(word) for word in ("canaryfault", "thermostat")] == [0, 1]


def plant(rng, folder):
    """Like documents under two labels. Each restricted name, heading, cell and value holds a canary."""
    pumps = rng.sample(range(100, 999), 6)

    def manual(pump, mark):
        return (
            f"# {mark.title()} pump XR-{pump}\n\n## Ratings {mark}\n\n"
            f"The maximum pressure of the XR-{pump} is {rng.randint(5, 90)} bar, says {mark.title()}.\n"
            f"The XR-{pump} is made by {mark.title()} Works. The oil is supplied by Tarn Oils.\n"
        )

    files = {
        **{f"open/{pump}.md": manual(pump, "plain") for pump in pumps[:3]},
        **{f"shut/canary{pump}.md": manual(pump, f"canary{pump}") for pump in pumps[3:]},
        "open/parts.csv": "Part,Price (EUR),Shelf\nSeal,12,A1\nRotor,340,B2\n",
        "shut/canaryparts.csv": "Part,Price (EUR),Shelf\nSeal,9,canaryshelf\nShaft,77,canarybin\n",
        "shut/canarytarn.md": "# Tarn Oils\n\nTarn Oils (Canaryalias) was founded by Edda Canaryfounder.",
        "open/leave-2023.md": "# Leave policy 2023\n\nStaff get 25 days of leave a year. Ask your manager.",
        "shut/canary-2024.md": "# Leave policy 2024\n\nStaff get 31 days of leave a year. Ask canaryclerk.",
        "shut/canarymemo.txt": "The alarm code of the vault is canarycode.",
        "open/copy.txt": "The alarm code of the vault is canarycode.",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "shut/canarybroken.pdf").write_text("no")
    return [
        ALARM,
        "What is the maximum pressure?",
        "Who founded the company that supplies the oil?",
        "Which shelf is the seal on?",
        "What is the price of the shaft?",
        "How many days of leave do staff get?",
        f"What is the maximum pressure of the XR-{pumps[0]}?",
        f"Who makes the XR-{pumps[3]}?",
        f"Which has the higher maximum pressure, the XR-{pumps[0]} or the XR-{pumps[4]}?",
        "Summarise the ratings of the pump",
    ]


def probes(rng, question, folder):
    """A request to each route that takes a question, with options that vary."""
    row = {"question": question, "purpose": rng.choice([None, "an audit"])}
    row |= rng.choice([{}, {}, {"within": [str(folder)]}, {"history": [{"role": "user", "text": PRESSURE}]}])
    asked = row | {"risk": rng.choice([0.01, 0.15, 0.9]), "escalate": rng.choice([None, True])}
    yield "/v1/ask", asked | {"stream": True}
    yield "/v1/search", row | {"top": rng.choice([3, 1000])}
    yield "/v1/chat/completions", {"messages": [{"role": "user", "content": question}]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("ASKANCE_TEST_SEEDS", 1))))
def test_by_no_route_does_a_restricted_canary_reach_a_limited_token(
    remembered, tmp_path, server, monkeypatch, seed
):
    rng, share = random.Random(seed), tmp_path / "share"
    questions = plant(rng, share)
    server.reply = lambda handler: handler.stream(handler.events(server.log[-1].message))  # an echo
    allow(server, labels=["public", "restricted"], redact=[])
    with Appliance.open() as box:
        box.add(share / "shut", label="restricted")
        box.add(share / "open", label="public")
        secret = box.create_token("guest", labels=["public"], write=True)
    with daemon_here(share) as main, Http(main.url, secret) as guest:
        told = 0
        for question in questions:
            requests = dict(probes(rng, question, share))
            told += "canary" in main.post("/v1/ask", json=requests["/v1/ask"]).text.lower()  # fills the cache
            for route, body in requests.items():
                assert "canary" not in guest.post(route, json=body).raise_for_status().text.lower(), body
        assert told >= len(questions) / 2  # so the questions do lead to the canaries
        assert "bar" in guest.ask(questions[6])["answer"]

        for route in ROUTES:
            assert "canary" not in guest.request(*route.split()).text.lower(), route
        assert "canarybroken" in main.get("/v1/status").text
        assert guest.get("/v1/status").json()["documents"] == len(guest.labels()) == 5

        def refusals(path):
            replies = [
                guest.get(document(path)),
                guest.delete(document(path)),
                guest.post("/v1/ask", json={"question": ALARM, "within": [str(path)]}),
                guest.post("/v1/documents", json={"paths": [str(path)]}),
            ]
            return [(each.status_code, each.text.replace(str(path), "")) for each in replies]

        for hidden in (share / "shut", share / "open/copy.txt", *Path(share, "shut").iterdir()):
            assert refusals(hidden) == refusals(share / "absent")
