"""A file of training examples: pairs of texts, each with a true or false label."""

from pathlib import Path
from typing import TypeVar

import msgspec

from askance._errors import InputError

_FEWEST_OF_A_LABEL = 20

Line = TypeVar("Line")


class Example(msgspec.Struct, frozen=True):
    a: str
    b: str
    label: bool
    source: str = "unstated"


def read_examples(path: Path) -> list[Example]:
    examples = read_lines(path, Example, '{"a": "…", "b": "…", "label": true}')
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
