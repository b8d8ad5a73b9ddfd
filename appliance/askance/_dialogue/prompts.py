"""The wording of a clarifying question, and the way back from it: no state is kept but the history."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from askance._dialogue.references import PEOPLE, Reference
from askance._text.phrases import MARK

MOST_OPTIONS = 6

_LONGEST_PROMPT = 1000  # characters
_VAGUE = "What is your question about, and what do you need to know?"
_MORE = "another"
_CHOICE = re.compile(r"Which ([^:]{1,80}): (.+)\?")
_WHICH = re.compile(r"Which (.{1,120}) do you mean\?")
_PRONOUN = re.compile(r'Wh(?:at|o) do you mean by "(\w+)"\?')


@dataclass(frozen=True)
class Prompt:
    """It asks which `noun`, or what `pronoun` stands for, or with neither what the question is about."""

    noun: str | None = None
    pronoun: str | None = None
    options: tuple[str, ...] = ()
    has_more: bool = False

    @classmethod
    def among(cls, noun: str, options: Sequence[str], of: int = 0) -> "Prompt":
        """`options` come best first, and are some `of` more if others lead to no answer."""
        distinct = list(dict.fromkeys(options))
        offered = in_order(distinct[:MOST_OPTIONS])
        return cls(noun, None, tuple(offered), max(of, len(distinct)) > len(offered))

    @classmethod
    def about(cls, reference: Reference) -> "Prompt":
        return cls(noun=reference.noun) if reference.noun else cls(pronoun=reference.word)

    @property
    def text(self) -> str:
        if self.options:
            marked = [
                re.fullmatch(rf"(?i:{re.escape(self.noun or '')}) ({MARK})", each) for each in self.options
            ]
            shown = list(self.options)
            if all(marked):
                shown = [mark[1] for mark in marked if mark]
            *others, last = [*shown, *([_MORE] if self.has_more else [])]
            if any(re.search(r",|\bor\b", option) for option in self.options):
                return f"Which {self.noun}: {'; '.join(others)}; or {last}?"
            return f"Which {self.noun}: {', '.join(others)} or {last}?"
        if self.pronoun:
            return f'{"Who" if self.pronoun in PEOPLE else "What"} do you mean by "{self.pronoun}"?'
        return f"Which {self.noun} do you mean?" if self.noun else _VAGUE


def in_order(options: Sequence[str]) -> list[str]:
    """Siblings stand together, the largest family first, and 9 comes before 10."""
    families = Counter(re.sub(r"\d+", "", option) for option in set(options))

    def order(option: str) -> tuple[int, str]:
        return -families[re.sub(r"\d+", "", option)], re.sub(r"\d+", lambda n: n[0].zfill(9), option.lower())

    return sorted(dict.fromkeys(options), key=order)


def as_option(label: str) -> str:
    """A semicolon would part one option from the next."""
    return " ".join(label.replace(";", ",").split())


def parse_prompt(text: str) -> Prompt | None:
    if len(text) > _LONGEST_PROMPT:
        return None
    if choice := _CHOICE.fullmatch(text):
        options = re.split(r"; or |; " if "; " in choice[2] else r", | or ", choice[2])
        has_more = options[-1] == _MORE
        options = options[:-1] if has_more else options
        if all(re.fullmatch(MARK, option) for option in options):  # "Which revision: B or C?"
            options = [f"{choice[1]} {option}" for option in options]
        return Prompt(choice[1], None, tuple(options), has_more)
    if which := _WHICH.fullmatch(text):
        return Prompt(noun=which[1])
    if pronoun := _PRONOUN.fullmatch(text):
        return Prompt(pronoun=pronoun[1])
    return Prompt() if text == _VAGUE else None
