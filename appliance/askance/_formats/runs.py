"""A paragraph's runs as plain text that still says what raised and lowered type did: 10⁶, never 106."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

RAISED, LOWERED = 1, -1
SHIFTS = {"superscript": RAISED, "subscript": LOWERED}  # as Office names them

_PLAIN = "0123456789+-−–=()"
_SCRIPTS = {
    RAISED: str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾"),
    LOWERED: str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"),
}
_SIGNS = {RAISED: "^", LOWERED: "_"}
_SLASHES = ("/", "⁄", "∕")
_ORDINAL = re.compile("st|nd|rd|th|[ie]?[eè](?:re?|me)?s?", re.IGNORECASE)
_PLAIN_MARK = re.compile(r"\[.*|\([a-z]\)|[^\w∞]+")  # that shows what it is, on any line
_ONE_TERM = re.compile(r"[-−+]?[\w.,∞]+|\([^()]*\)")
_MOST_WORDS = 3  # more are small print, not a script


class Run(NamedTuple):
    text: str
    shift: int = 0


def fraction(above: str, below: str) -> list[Run]:
    return [Run(above, RAISED), Run("/"), Run(below, LOWERED)]


def grouped(term: str) -> str:
    return term if _ONE_TERM.fullmatch(term) else f"({term})"


def typeset(runs: Iterable[Run]) -> str:
    merged = [
        Run("".join(run.text for run in alike), shift)
        for shift, alike in groupby((run for run in runs if run.text), lambda run: run.shift)
    ]
    if sum(not run.text.isspace() for run in merged) < 2:  # nothing to be raised above
        return "".join(run.text for run in merged)
    parts, at = [" "], 0
    while at < len(merged):
        text, shift = merged[at]
        if shift == RAISED and _is_denominator(merged[at + 1 : at + 3]):
            below = merged[at + 2].text
            gap = " " if parts[-1][-1].isdigit() or text[0].isspace() else ""
            after = " " if below[-1].isspace() else ""
            parts.append(f"{gap}{grouped(text.strip())}/{grouped(below.strip())}{after}")
            at += 3
        else:
            core = text.strip()
            text = (
                f" {text}"
                if not shift and text[0].isalnum() and _is_open_ended(parts[-1], merged[at - 1])
                else text
            )
            parts.append(text.replace(core, _script(core, shift, parts[-1][-1])) if shift and core else text)
            at += 1
    return "".join(parts[1:])


def _is_open_ended(written: str, run: Run) -> bool:
    """Whether a letter after it would seem to be in the script too."""
    return bool(run.shift) and written[0] == _SIGNS[run.shift] and written[-1].isalnum()


def _is_denominator(runs: list[Run]) -> bool:
    return len(runs) == 2 and runs[0].text in _SLASHES and runs[1].shift == LOWERED


def _script(text: str, shift: int, before: str) -> str:
    if all(character in _PLAIN for character in text):
        return text.translate(_SCRIPTS[shift])
    if shift == RAISED and before.isdigit() and (text == "o" or _ORDINAL.fullmatch(text)):
        return "°" if text == "o" else text
    if shift == RAISED and text == "TM":
        return "™"
    if _PLAIN_MARK.fullmatch(text):
        return text
    if before.isspace() or sum(word.isalpha() for word in text.split()) > _MOST_WORDS:
        return text if before.isspace() else f" {text}"
    return _SIGNS[shift] + grouped(text)
