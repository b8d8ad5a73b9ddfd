"""Reads the model-written examples in clarifier/, whose files explain their own marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from askance._values import Turn

_FOLDER = Path(__file__).with_name("clarifier")
_SLOT = re.compile(r"\[([^]|]*)\|([^]]*)]")


@dataclass(frozen=True)
class Wording:
    vague: str
    named: str
    slot: str  # the words that stand in for the name

    @classmethod
    def of(cls, line: str) -> "Wording":
        return cls(_SLOT.sub(r"\1", line), _SLOT.sub(r"\2", line), _SLOT.findall(line)[0][0])


@dataclass(frozen=True)
class Conversation:
    turns: list[Turn]
    leaning: list[Wording]
    unsettled: list[Wording]
    standing_alone: list[str]


@dataclass(frozen=True)
class Rivalry:
    """Each quote comes after its place."""

    question: Wording
    answer: tuple[str, str]
    rival: tuple[str, str]
    bystander: tuple[str, str]


def conversations() -> Iterator[Conversation]:
    for lines in _blocks("conversations.txt"):
        yield Conversation(
            turns=[
                Turn(role="user" if mark == "U:" else "assistant", text=text)
                for mark, text in lines
                if mark in ("U:", "A:")
            ],
            leaning=[Wording.of(text) for mark, text in lines if mark == "~"],
            unsettled=[Wording.of(text) for mark, text in lines if mark == "?"],
            standing_alone=[text for mark, text in lines if mark == "="],
        )


def rivalries() -> Iterator[Rivalry]:
    for (_, question), *quotes in _blocks("rivals.txt"):
        yield Rivalry(Wording.of(question), *(text.partition(": ")[::2] for _, text in quotes))


def _blocks(name: str) -> Iterator[list[tuple[str, str]]]:
    """Each line as its mark and its text. The first block is the file's explanation."""
    for block in (_FOLDER / name).read_text(encoding="utf-8").strip().split("\n\n")[1:]:
        yield [line.partition(" ")[::2] for line in block.splitlines()]
