"""Runs a case set: documents, and the outcome that a person would expect for each question."""

import json
import re

from askance import Answer, Clarification, Turn


def cases_in(folder):
    return [
        json.loads(line) for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    ]


def play(box, case):
    """The last outcome, and whether all was as expected. A case with a `reply` goes on to its `then`."""
    history = case.get("history", [])
    outcome = box.ask(case["question"], history=history)
    if not (is_met := meets(outcome, case)) or "reply" not in case or not isinstance(outcome, Clarification):
        return outcome, is_met
    asked = [{"role": "user", "text": case["question"]}, {"role": "assistant", "text": outcome.prompt}]
    return play(box, {**case["then"], "question": case["reply"], "history": history + asked})


def meets(outcome, case):
    if outcome.outcome not in case["expect"].split("|"):
        return False
    if isinstance(outcome, Clarification):
        return all(mentions(" | ".join(outcome.options), option) for option in case.get("options", []))
    return not isinstance(outcome, Answer) or (
        all(mentions(outcome.answer, phrase) for phrase in case.get("contains", []))
        and not any(mentions(outcome.answer, phrase) for phrase in case.get("excludes", []))
        and any(citation.document.endswith(case.get("cites", "")) for citation in outcome.citations)
    )


def mentions(text, phrase):
    return bool(re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", " ".join(text.split()), re.IGNORECASE))


def talk(box, *said, **options):
    """The outcome of each thing that the user says in turn."""
    history, outcomes = [], []
    for text in said:
        outcomes.append(outcome := box.ask(text, history=history, **options))
        told = outcome.prompt if isinstance(outcome, Clarification) else getattr(outcome, "answer", "")
        history += [Turn(role="user", text=text), Turn(role="assistant", text=told)]
    return outcomes
