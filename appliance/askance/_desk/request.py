"""A call of `ask` or `search`, checked."""

from collections.abc import Iterable
from dataclasses import dataclass

from askance._ask.question import Question, parse_question
from askance._ask.risk import DEFAULT_RISK
from askance._desk.access import PURPOSE_PROMPT
from askance._dialogue.threads import AnyTurn, checked_history
from askance._places import StrPath
from askance._values import Turn


@dataclass(frozen=True)
class Request:
    """The fields are the arguments of `Appliance.ask`."""

    question: Question
    within: Iterable[StrPath]
    history: tuple[Turn, ...]
    purpose: str | None
    risk: float = DEFAULT_RISK
    escalate: bool | None = None
    approve: str | None = None
    cache: bool = False


def checked_request(
    question: str, within: Iterable[StrPath], history: Iterable[AnyTurn], purpose: str | None
) -> Request:
    """A reply to the question of purpose is taken out of the conversation, and holds for the rest of it."""
    turns: list[Turn] = []
    for turn in (*checked_history(history), Turn(role="user", text=parse_question(question).text)):
        if turn.role == "user" and _ends_in_asking_why(turns):
            turns.pop()
            purpose = turn.text
        else:
            turns.append(turn)
    return Request(parse_question(turns[-1].text), within, tuple(turns[:-1]), purpose)


def _ends_in_asking_why(turns: list[Turn]) -> bool:
    return [turn.role for turn in turns[-2:]] == ["user", "assistant"] and PURPOSE_PROMPT in turns[-1].text
