"""Files of training examples: labelled pairs of texts, or questions with passages whose units are marked."""

from pathlib import Path
from typing import TypeVar

import msgspec

from askance._errors import InputError

_FEWEST_OF_A_LABEL = 20
_PAIR = '{"a": "…", "b": "…", "label": true}'
_QUESTION = '{"question": "…", "passages": [{"text": "…", "units": [[0, 12, true], [13, 40, false]]}]}'

Line = TypeVar("Line")


class Example(msgspec.Struct, frozen=True):
    a: str
    b: str
    label: bool
    source: str = "unstated"


class Passage(msgspec.Struct, frozen=True):
    """It answers if any unit is true. `relevance` is a reranker's logit, for the selector to keep."""

    text: str
    units: list[tuple[int, int, bool]]
    relevance: float | None = None

    @property
    def answers(self) -> bool:
        return any(is_true for *_, is_true in self.units)


class Question(msgspec.Struct, frozen=True):
    """Without `is_labelled`, it teaches only relevance."""

    question: str
    passages: list[Passage]
    source: str = "unstated"
    is_labelled: bool = True


def has_passages(path: Path) -> bool:
    """A judge learns from either kind of file."""
    return any(
        "passages" in line for line in read_lines(path, dict[str, msgspec.Raw], f"{_QUESTION} or {_PAIR}")
    )


def read_passages(path: Path) -> list[Question]:
    questions = [each for each in read_lines(path, Question, _QUESTION) if each.passages]
    answered = sum(any(passage.answers for passage in each.passages) for each in questions)
    if answered < _FEWEST_OF_A_LABEL:
        raise InputError(
            f"{path} has {answered} questions with a true unit.\n"
            f"Give at least {_FEWEST_OF_A_LABEL}; a useful model takes thousands."
        )
    return questions


def read_as_pairs(path: Path) -> list[Example]:
    if not has_passages(path):
        return read_examples(path)
    return [Example(q.question, p.text, p.answers, q.source) for q in read_passages(path) for p in q.passages]


def read_examples(path: Path) -> list[Example]:
    examples = read_lines(path, Example, _PAIR)
    true = sum(example.label for example in examples)
    if min(true, len(examples) - true) < _FEWEST_OF_A_LABEL:
        raise InputError(
            f"{path} has {true} true and {len(examples) - true} false examples.\n"
            f"Give at least {_FEWEST_OF_A_LABEL} of each; a useful model takes thousands."
        )
    return examples


def read_lines(path: Path, kind: type[Line], shape: str) -> list[Line]:
    """`shape` shows a good line to whoever wrote a bad one."""
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.\nName a JSON Lines file.") from error

    def decoded(number: int, line: bytes) -> Line:
        try:
            return msgspec.json.decode(line, type=kind)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise InputError(
                f"Line {number} of {path} is not an example: {error}.\nWrite {shape} in UTF-8."
            ) from error

    return [decoded(number, line) for number, line in enumerate(lines, 1) if line.strip()]
