"""What has been said. The engine keeps no conversation, so each question is sent with it."""

from askance import Answer, Clarification, Outcome, Turn

_TURNS_SENT, _SENT_OF_A_TURN = 100, 2000


class Conversation:
    def __init__(self) -> None:
        self._said: list[tuple[str, Outcome]] = []

    def record(self, typed: str, outcome: Outcome) -> None:
        self._said.append((typed, outcome))

    def history_for(self, typed: str) -> tuple[Turn, ...]:
        """None for a repeat of a question that stood alone, so that the cache can serve it."""
        answered = (outcome.question for _, outcome in self._said if isinstance(outcome, Answer))
        if typed.split() in (question.split() for question in answered):
            return ()
        turns: list[Turn] = []
        for question, outcome in self._said:
            turns += [
                Turn(role="user", text=question),
                Turn(role="assistant", text=_reply(outcome)[:_SENT_OF_A_TURN]),
            ]
        return tuple(turns[-_TURNS_SENT:])


def _reply(outcome: Outcome) -> str:
    if isinstance(outcome, Answer):
        return outcome.answer
    return outcome.prompt if isinstance(outcome, Clarification) else ""
