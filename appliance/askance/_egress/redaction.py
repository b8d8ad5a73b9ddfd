"""Puts placeholders such as `[EMAIL_1]` in the place of sensitive text, and takes them out of the reply."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from askance._chunk import Span
from askance._egress import patterns
from askance._egress.policy import Escalation
from askance._text.terms import STOP_WORDS

Find = tuple[Span, str]  # and what kind of thing it is

_PLACEHOLDER = re.compile(r"\[?\b([A-Z]+_\d+)\b\]?")
_PART_OF_A_NAME = re.compile(r"[^\W\d_]{3,}")
_SHORTEST_REPEAT = 3  # characters


def finds_in(
    texts: Sequence[str], rules: Escalation, people: Sequence[Sequence[Span]]
) -> dict[str, list[Find]]:
    """`people` are where each text names one.

    What is found in one text is found in all: a surname alone, or a password without "password".
    """
    finds = {
        text: [*_by_pattern(text, rules), *((span, "person") for span in names)]
        for text, names in zip(texts, people, strict=True)
    }
    known = {span.of(text): kind for text in texts for span, kind in finds[text]}
    for name in [value for value, kind in known.items() if kind == "person"]:
        parts = (part for part in _PART_OF_A_NAME.findall(name) if part.lower() not in STOP_WORDS)
        known |= {part: "person" for part in parts if part[0].isupper()}
    for value, kind in known.items():
        if len(value) >= _SHORTEST_REPEAT:
            repeat = re.compile(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", re.IGNORECASE)
            for text in texts:
                finds[text] += [(Span(*found.span()), kind) for found in repeat.finditer(text)]
    return {text: _merged(found) for text, found in finds.items()}


@dataclass
class Redactor:
    """For one request. The same value gets the same placeholder wherever it stands."""

    finds: Mapping[str, list[Find]]
    _values: dict[str, str] = field(default_factory=dict)  # by the name in the placeholder

    @property
    def names(self) -> list[str]:
        """Those of the placeholders so far."""
        return list(self._values)

    def hidden(self, text: str, part: Span | None = None) -> str:
        """The whole text was searched, so a value that runs past the edge of `part` is still hidden."""
        at, end = part or (0, len(text))
        pieces = []
        for span, kind in self.finds[text]:
            if span.overlaps(Span(at, end)):
                pieces += [text[at : span.start], f"[{self._name(span.of(text), kind)}]"]
                at = span.end
        return "".join([*pieces, text[at:end]])

    def restored(self, reply: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._values.get(found[1], found[0]), reply)

    def _name(self, value: str, kind: str) -> str:
        for name, known in self._values.items():
            if known.casefold().split() == value.casefold().split():
                return name
        names = (f"{kind.upper()}_{number}" for number in count(1))
        # A document may have such a name of its own, which must not be restored to something else.
        name = next(n for n in names if n not in self._values and not any(n in text for text in self.finds))
        self._values[name] = value
        return name


def _by_pattern(text: str, rules: Escalation) -> Iterator[Find]:
    for kind, find in patterns.FINDERS.items():
        yield from ((span, kind) for span in (find(text) if kind in rules.redact else ()))
    yield from ((span, "term") for span in patterns.terms(text, rules.redact_terms))


def _merged(finds: Iterable[Find]) -> list[Find]:
    merged: list[Find] = []
    for span, kind in sorted(finds, key=lambda find: find[0].start):
        if merged and merged[-1][0].overlaps(span):
            earlier, kind = merged.pop()
            span = Span(earlier.start, max(earlier.end, span.end))
        merged.append((span, kind))
    return merged
