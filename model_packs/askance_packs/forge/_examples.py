"""A file of training examples: pairs of texts, each with a true or false label."""

from pathlib import Path

import msgspec

from askance._errors import InputError

_FEWEST_OF_A_LABEL = 20


class Example(msgspec.Struct, frozen=True):
    a: str
    b: str
    label: bool
    source: str = "unstated"


def read_examples(path: Path) -> list[Example]:
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.\nName a JSON Lines file.") from error
    examples = [
        _example(line, f"Line {number} of {path}") for number, line in enumerate(lines, 1) if line.strip()
    ]
    true = sum(example.label for example in examples)
    if min(true, len(examples) - true) < _FEWEST_OF_A_LABEL:
        raise InputError(
            f"{path} has {true} true and {len(examples) - true} false examples.\n"
            f"Give at least {_FEWEST_OF_A_LABEL} of each; a useful model takes thousands."
        )
    return examples


def _example(line: bytes, place: str) -> Example:
    try:
        return msgspec.json.decode(line, type=Example)
    except (msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise InputError(
            f'{place} is not an example: {error}.\nWrite {{"a": "…", "b": "…", "label": true}} in UTF-8.'
        ) from error
