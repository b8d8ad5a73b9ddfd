from types import SimpleNamespace

import pytest

from askance import Appliance
from askance._models.pack import Pack
from recorder import allow
from works import PRESSURE

pytestmark = pytest.mark.usefixtures("works")


def test_a_repeat_is_served_without_a_model_and_the_savings_are_counted(box, server, cli, standard, write):
    allow(server)
    server.reply = "The maximum pressure is 16 bar."
    first = box.ask(PRESSURE, escalate=True)
    with Appliance.open(
        pack=write("bare/manifest.json", (standard / "manifest.json").read_bytes()).parent
    ) as bare:
        again = bare.ask(PRESSURE, escalate=True)
    assert (again.by, again.answer, again.citations, len(server.log)) == (
        "cache",
        first.answer,
        first.citations,
        1,
    )
    asked, served = box.journal()
    assert (served.by, served.passages) == ("cache", asked.passages)
    status = cli("status", "--json").json
    assert (status["cache_hits"], status["tokens_saved"]) == (1, status["tokens_sent"])
    assert status["tokens_sent"] > 0


@pytest.mark.parametrize(
    ("question", "by"),
    [
        ("what's the maximum pressure of the Halvex press", "cache"),
        ("What is the maximum pressure for a Halvex press, exactly?", "cache"),
        ("What is the minimum pressure of the Halvex press?", "local"),
        ("What is the pressure of the Halvex press?", "local"),
        ("What is not the maximum pressure of the Halvex press?", "local"),
        ("What is the maximum pressure of the Halvex 2 press?", "local"),
        ("Why is the maximum pressure of the Halvex press?", "local"),
    ],
)
def test_a_paraphrase_is_served_and_a_near_miss_is_not(box, question, by):
    box.ask(PRESSURE)
    assert box.ask(question).by == by


def test_a_paraphrase_needs_the_verifier(box, monkeypatch):
    box.ask(PRESSURE)
    monkeypatch.setattr(Pack, "verifier", SimpleNamespace(score=lambda *_: -0.1))
    assert box.ask(PRESSURE.lower()).by == "local"


def test_any_change_makes_it_ask_afresh(box, server, works, write, tiny):
    changes = [
        lambda: box.add(write("new.txt", "The yard is swept daily.")),
        lambda: box.add("new.txt", label="public"),
        lambda: box.remove("new.txt"),
        lambda: allow(server),
    ]
    box.ask(PRESSURE)
    for change in changes:
        box.add(works / "lathe.md")  # which is no change
        assert box.ask(PRESSURE).by == "cache"
        change()
        assert box.ask(PRESSURE).by == "local"
    with Appliance.open(pack=tiny) as other:
        assert other.ask(PRESSURE).by == "local"


def test_it_is_only_for_the_same_call(box, cli, works, write_rows):
    box.ask(PRESSURE)
    others = [
        {"risk": 0.2},
        {"within": [works / "lathe.md"]},
        {"history": [{"role": "user", "text": "Hello"}]},
        {"escalate": False},
        {"cache": False},
    ]
    assert {box.ask(PRESSURE, **terms).by for terms in others} == {"local"}
    assert cli("ask", "--batch", write_rows("rows.jsonl", [{"question": PRESSURE}])).json["by"] == "local"


def test_a_damaged_cache_is_begun_anew(box, tmp_path):
    (tmp_path / "library/cache.db").write_bytes(b"not a database" * 100)
    assert [box.ask(PRESSURE).by for _ in range(3)] == ["local", "local", "cache"]
