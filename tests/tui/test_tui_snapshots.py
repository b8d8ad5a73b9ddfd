"""Each screen as plain text. The outcomes are fixed here, so no model or processor has a say in them.

To renew the snapshots, run this with ASKANCE_NEW_SNAPSHOTS=1, and read what has changed.
"""

import os
import re
from dataclasses import replace

from askance import Abstention, Answer, Appliance, Citation, Clarification, Entity, Fact, Passage, Proposal
from conftest import FIXTURES
from driving import driven, running

TEXT = "It is blue. The kiln reaches 1280 degrees. Let it cool."
PLACE = {"document": "kiln-1", "title": "Kiln", "page": 3, "section": "Firing"}
CITATION = Citation(**PLACE, quote="The kiln reaches 1280 degrees.", span=(17, 29))
SHARED = {"guess": None, "confidence": 0.87, "passages": (Passage(**PLACE, text=TEXT, score=0.5),), "ms": 1}
ANSWER = Answer(question="How hot?", answer="1280 degrees", citations=(CITATION,), **SHARED)
PROPOSAL = Proposal(
    url="https://models.example/v1/messages",
    body="{}",
    text="> Ask [PERSON_1] about [ITEM_2].\n\nWhy?",
    tokens=12,
    documents=("kiln-1",),
    labels=("public",),
    approval="0" * 64,
)
OUTCOMES = [
    ANSWER,
    Abstention(question="How old?", reason="Nothing seems to be about this.", **SHARED),
    Clarification(
        question="How big?",
        stage="after",
        prompt="Which kiln: K-1 or K-2?",
        options=("K-1", "K-2"),
        reason="They differ.",
        **SHARED,
    ),
    replace(ANSWER, question="Why?", proposal=PROPOSAL),
]
FACT = Fact(head="Kiln", relation="reaches", tail="1280 degrees", by="words", confidence=1, source=CITATION)
KILN = Entity(name="Kiln", type="name", aliases=("Oven",), passages=1, facts=(FACT,), mentions=(CITATION,))


async def matches(user, name):
    """Only the words and their order count: no frame, spacing, footer or figure that varies."""
    path = FIXTURES / "screens" / f"{name}.txt"

    def snapshot():
        rows = user.screen.splitlines()[:-1]
        for dialog in user.app.screen.query(".dialog"):
            left, top, right, bottom = dialog.region.corners
            rows = [row[left:right] for row in user.screen.splitlines()[top:bottom]]
        text = re.sub(
            r"[\d,]+ MB|(?<=CPU )\d+%|(?<=models on ).*|\d\d \w+ \d\d:\d\d|\S+\+00:00", "#", "\n".join(rows)
        )
        words = (re.sub("[\u2500-\u259f]", " ", row).split() for row in text.splitlines())
        return "".join(f"{' '.join(row)}\n" for row in words if row)

    if os.environ.get("ASKANCE_NEW_SNAPSHOTS"):
        await user.pilot.pause(5)
        path.write_text(snapshot(), encoding="utf-8")
    await user.until(lambda: snapshot().split() == path.read_text(encoding="utf-8").split())


@driven
async def test_each_screen_is_its_snapshot(tiny, write_rows, monkeypatch):
    with Appliance.open(pack=tiny) as box:
        box.add(write_rows("rows.jsonl", [{"id": "kiln-1", "title": "Kiln", "text": TEXT}]))
        box.search("kiln")
        monkeypatch.setattr(box, "ask", lambda typed, **_: next(o for o in OUTCOMES if o.question == typed))
        monkeypatch.setattr(box, "entity_names", lambda *_, **__: ("Kiln",))
        monkeypatch.setattr(box, "entities", lambda *_, **__: (KILN,))
        monkeypatch.setenv("ASKANCE_PACK", str(tiny))
        async with running(box) as user:
            await user.ask("How hot?")
            await user.press("tab")
            await matches(user, "answer")
            await user.press("ctrl+l")
            await user.ask("How old?")
            await user.ask("How big?")
            await matches(user, "abstention-and-clarification")
            await user.ask("Why?")
            await matches(user, "approval")
            await user.press("escape")
            for key, name in (("f3", "documents"), ("f4", "graph"), ("f5", "audit")):
                await user.press(key)
                await matches(user, name)
