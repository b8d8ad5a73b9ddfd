"""A call of `ask` or `search`, checked."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from askance._access import PURPOSE_PROMPT, is_a_purpose, is_a_question
from askance._dialogue.lookups import lookup_in
from askance._dialogue.threads import AnyTurn, Thread, checked_history, threads_of
from askance._places import StrPath
from askance._qa.question import Question, parse_question
from askance._qa.risk import DEFAULT_RISK
from askance._values import Turn


@dataclass(frozen=True)
class Request:
    """The fields but the last are the arguments of `Appliance.ask`."""

    question: Question
    within: Iterable[StrPath] = ()
    history: tuple[Turn, ...] = ()
    purpose: str | None = None
    risk: float = DEFAULT_RISK
    escalate: bool | None = None
    approve: str | None = None
    cache: bool = False
    is_declined: bool = False  # the user would not say what it is for

    @cached_property
    def threads(self) -> list[Thread]:
        """The last is the one that this request begins or goes on with."""
        *earlier, own = threads_of(self.history, self.question.text)
        asides = (lookup_in(thread.question) for thread in earlier)
        return [
            *(t for t, aside in zip(earlier, asides, strict=True) if not (aside and aside.keeps_the_topic)),
            own,
        ]

    @property
    def thread(self) -> Thread:
        return self.threads[-1]


def checked_request(
    question: str, within: Iterable[StrPath], history: Iterable[AnyTurn], purpose: str | None
) -> Request:
    """A reply to the question of purpose is taken out of the conversation, and holds for the rest of it.

    A new question or a refusal is no purpose, and the question that wanted one is dropped.
    """
    turns: list[Turn] = []
    declined = None
    for turn in (*checked_history(history), Turn(role="user", text=parse_question(question).text)):
        if turn.role != "user" or not _ends_in_asking_why(turns):
            turns += [] if declined and turn.role == "assistant" else [turn]
            declined = None
        elif is_a_purpose(turn.text):
            turns.pop()
            purpose = turn.text
        elif is_a_question(turn.text):
            turns[-2:] = [turn]
        else:
            declined, turns = turns[-2], turns[:-2]
    if declined:
        return Request(parse_question(declined.text), within, tuple(turns), None, is_declined=True)
    return Request(parse_question(turns[-1].text), within, tuple(turns[:-1]), purpose)


def _ends_in_asking_why(turns: list[Turn]) -> bool:
    return [turn.role for turn in turns[-2:]] == ["user", "assistant"] and PURPOSE_PROMPT in turns[-1].text
