"""A call of `ask`, checked."""

from collections.abc import Iterable
from dataclasses import dataclass

from askance._ask.question import Question, parse_question
from askance._desk.access import PURPOSE_PROMPT
from askance._dialogue.threads import AnyTurn, checked_history
from askance._values import Turn


@dataclass(frozen=True, kw_only=True)
class Request:
    """`escalate` is True to ask for a written answer, False to forbid one, and None to leave it open."""

    question: Question
    history: tuple[Turn, ...]
    purpose: str | None
    escalate: bool | None = None
    approve: str | None = None


def checked_request(
    question: str,
    history: Iterable[AnyTurn],
    purpose: str | None,
    *,
    escalate: bool | None = None,
    approve: str | None = None,
) -> Request:
    """A reply to the question of purpose is taken out of the conversation, and holds for the rest of it."""
    turns: list[Turn] = []
    for turn in (*checked_history(history), Turn(role="user", text=parse_question(question).text)):
        if turn.role == "user" and _ends_in_asking_why(turns):
            turns.pop()
            purpose = turn.text
        else:
            turns.append(turn)
    *earlier, last = turns
    return Request(
        question=parse_question(last.text),
        history=tuple(earlier),
        purpose=purpose,
        escalate=escalate,
        approve=approve,
    )


def _ends_in_asking_why(turns: list[Turn]) -> bool:
    return [turn.role for turn in turns[-2:]] == ["user", "assistant"] and PURPOSE_PROMPT in turns[-1].text
