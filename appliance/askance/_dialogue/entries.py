"""Questions for an entry of a reference, such as an option or a setting, and the names that they fit.

English heuristics. A search ignores the dash and the case of `-s`, and ranks five timeouts much alike.
"""

import re
from dataclasses import dataclass

from askance._text.identifiers import OPTION
from askance._text.terms import STOP_WORDS, stem, words

KINDS = frozenset(words("option flag switch setting parameter directive variable command mode"))

_FRAME = KINDS - {"mode"} | frozenset(words("default value number mean means specify control used use"))

_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_ASKS_WHAT = re.compile(r"what\b", re.IGNORECASE)
_SHORTEST_ABBREVIATION = 3


@dataclass(frozen=True)
class Wanted:
    """With an `option`, the `words` say whose it is. Without, they are of the entry's name."""

    option: str | None
    words: tuple[str, ...]
    is_whole: bool  # the question is what the entry says, and not some detail of it

    def fits(self, name: str) -> bool:
        if self.option or name.startswith("-"):
            return name == self.option
        said = [any(_are_one(word, part) for part in _parts(name)) for word in self.words]
        return all(said) or "".join(self.words) == name.lower()

    def spells(self, name: str) -> bool:
        """Whether a name that fits has nothing more."""
        said = [any(_are_one(word, part) for word in self.words) for part in _parts(name)]
        return all(said) or "".join(self.words) == name.lower()


def wanted_by(question: str) -> Wanted | None:
    options, every = OPTION.findall(question), words(OPTION.sub(" ", question))
    rest = tuple(dict.fromkeys(word for word in every if word not in _FRAME | STOP_WORDS))
    is_for_a_setting = rest and not (KINDS - {"mode", "command"} | {"default"}).isdisjoint(every)
    if not _ASKS_WHAT.match(question) or options[1:] or not (options or is_for_a_setting):
        return None
    return Wanted(options[0] if options else None, rest, is_whole={"default", "value"}.isdisjoint(every))


def names_in(head: str) -> list[str]:
    """`-t` and `--timeout` of "-t seconds, --timeout=seconds", and the `port` of "port (integer)"."""
    if head.startswith("-"):
        return OPTION.findall(head.partition(": ")[0])
    return re.findall(r"\A[A-Za-z][\w.-]*(?![\w.-]| [a-z]+ [a-z])", head)


def _parts(name: str) -> list[str]:
    return [part.lower() for part in _PART.findall(name)]


def _are_one(word: str, part: str) -> bool:
    return stem(word) == stem(part) or (len(part) == _SHORTEST_ABBREVIATION and word.startswith(part))
