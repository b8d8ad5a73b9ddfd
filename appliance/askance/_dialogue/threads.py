"""A conversation as threads: each a question, with the clarifications that followed it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice

import msgspec

from askance._dialogue.prompts import Prompt, parse_prompt
from askance._dialogue.replies import is_new_question
from askance._errors import InputError
from askance._text.clean import one_line
from askance._values import Turn

MOST_TURNS, LONGEST_TURN = 200, 20_000

_READ_OF_A_TURN = 2000  # characters

AnyTurn = Turn | Mapping[str, str]


@dataclass(frozen=True)
class Thread:
    question: str
    exchanges: tuple[tuple[Prompt, str], ...] = ()  # each clarifying question, and the reply to it
    answer: str = ""


def checked_history(history: Iterable[AnyTurn]) -> list[Turn]:
    if len(given := list(islice(history, MOST_TURNS + 1))) > MOST_TURNS:
        raise InputError(f"The history has more than {MOST_TURNS} turns.\nSend only the latest ones.")
    try:
        turns = msgspec.convert(
            [asdict(turn) if isinstance(turn, Turn) else turn for turn in given], list[Turn]
        )
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(
            f"The history is faulty: {error}.\nGive each turn a role, user or assistant, and a text."
        ) from error
    if any(len(turn.text) > LONGEST_TURN for turn in turns):
        raise InputError(f"A turn of the history has more than {LONGEST_TURN:,} characters.\nShorten it.")
    return [replace(turn, text=text) for turn in turns if (text := one_line(turn.text[:_READ_OF_A_TURN]))]


def threads_of(history: Sequence[Turn], question: str) -> list[Thread]:
    """The last is the one that `question` begins or goes on with."""
    threads: list[Thread] = []
    for turn in (*history, Turn(role="user", text=question)):
        if turn.role == "assistant":
            threads[-1:] = [replace(thread, answer=turn.text) for thread in threads[-1:]]
            continue
        prompt = parse_prompt(threads[-1].answer) if threads else None
        if prompt and not is_new_question(turn.text, prompt):
            threads[-1] = Thread(threads[-1].question, (*threads[-1].exchanges, (prompt, turn.text)))
        else:
            threads.append(Thread(turn.text))
    return threads
