"""Finds sensitive text by heuristics, each in linear time, and hides it behind `[EMAIL_1]` and the like."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from askance._chunk import Span
from askance._egress.policy import Escalation, Sensitive
from askance._text.terms import STOP_WORDS

Find = tuple[Span, str]  # and what kind of thing it is

_PLACEHOLDER = re.compile(r"\[?\b([A-Z]+_\d+)\b\]?")
_PART_OF_A_NAME = re.compile(r"[^\W\d_]{3,}")
_SHORTEST_REPEAT = 3  # characters

_GAP = r"[\s\u2010-\u2015.-]"
_UNSEEN = "[\u00ad\u200b-\u200d\u2060]*"

_EMAIL = re.compile(
    r"(?<![\w.%+'-])[\w.%+'-]++(?:@| ?[\[(]at[\])] ?)[\w-]++(?:(?:\.| ?[\[(]dot[\])] ?)[\w-]++)+"
)
_PHONE = re.compile(
    rf"(?<![\w+])(?<!\w[.-])(?:\+ ?|\()?\d(?:\)?(?:{_GAP}| ?/ ?| - )?\(?\d){{6,16}}"
    r"(?: ?(?:x|ext\.?) ?\d{1,5})?(?!\d)"
)
_NO_PHONE = re.compile(  # a date, a span of years, a decimal, or a number in thousands
    r"\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2\d{4}"
    r"|\(?[12]\d{3}\D[12]\d{3}|\d+\.\d+|[1-9]\d?(?:[ .]\d{3}){2}"
)
_DIGIT_GROUPS = re.compile(rf"\d++(?:{_GAP}\d++)*+")
_IBAN = re.compile(r"(?<![^\W_])(?=([A-Za-z]{2}\d\d(?:[\s-]?[A-Za-z0-9]){11,30}))", re.ASCII)
_CARD_DIGITS, _IBAN_LENGTHS = range(13, 20), range(15, 35)
_SECRETS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?s)(-----BEGIN [A-Z ]{0,40}PRIVATE KEY.*?(?:-----END [A-Z ]{0,60}-----|\Z))",
        r"(?<![\w-])((?:[sprw]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|AIza|AKIA|ASIA)[\w-]{16,}+)",
        r"(?<![\w-])(eyJ[\w-]{8,}+(?:\.[\w-]++){1,4})",
        r"://[^\s/:@]{1,100}:([^\s/@]{1,200})@",
        r"\b(?:Bearer|Basic) (?=[a-zA-Z]*+[\d_=+/-])([\w.~+/=-]{12,}+)",
        r"(?i)(?:pass(?:word|wd|phrase|code)|pwd|secret|token|(?:api|access|private|secret)[ _-]?key|\bpin)"
        r"""["']?(?: ?[:=]\s{0,3}| is (?=\S{0,40}[\d_@#$%&*"']))"""
        r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|\S*[^\s.,;])""",
    )
)
_LONG_TOKEN = re.compile(r"[A-Za-z0-9+/_=-]{24,}+")
_TURNS_OF_A_KEY = 6  # from a letter to a digit or back, or from lower case to upper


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
    for kind, find in FINDERS.items():
        yield from ((span, kind) for span in (find(text) if kind in rules.redact else ()))
    yield from ((span, "term") for span in _terms(text, rules.redact_terms))


def _merged(finds: Iterable[Find]) -> list[Find]:
    merged: list[Find] = []
    for span, kind in sorted(finds, key=lambda find: find[0].start):
        if merged and merged[-1][0].overlaps(span):
            earlier, kind = merged.pop()
            span = Span(earlier.start, max(earlier.end, span.end))
        merged.append((span, kind))
    return merged


def _terms(text: str, listed: Iterable[str]) -> Iterator[Span]:
    """In any case, with anything or nothing between their words, and inside longer words too."""
    for term in listed:
        for form in {unicodedata.normalize(each, term) for each in ("NFC", "NFD")}:
            parts = (_UNSEEN.join(map(re.escape, word)) for word in re.split(r"[\s_-]+", form) if word)
            yield from _spans(re.compile(r"[\W_]{0,8}".join(parts), re.IGNORECASE), text)


def _emails(text: str) -> Iterator[Span]:
    return _spans(_EMAIL, text)


def _phones(text: str) -> Iterator[Span]:
    """libphonenumber must be told the country, and misses more numbers or takes ordinary figures for them."""
    return (span for span in _spans(_PHONE, text) if not _NO_PHONE.fullmatch(span.of(text)))


def _cards(text: str) -> Iterator[Span]:
    """Any whole groups of a run, since a date or a code may stand right beside the number."""
    for run in _DIGIT_GROUPS.finditer(text):
        groups = list(re.finditer(r"\d+", run[0]))
        for at, first in enumerate(groups):
            digits = ""
            for last in groups[at : at + max(_CARD_DIGITS)]:
                if len(digits := digits + last[0]) in _CARD_DIGITS and _passes_luhn(digits):
                    yield Span(run.start() + first.start(), run.start() + last.end())


def _passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(digits[::-1])) % 10 == 0


def _ibans(text: str) -> Iterator[Span]:
    """The pattern may run on into the next word, so the checksum says where it ends."""
    for found in _IBAN.finditer(text):
        for word in re.finditer(r"\w+", found[1]):
            code = re.sub(r"\W", "", found[1][: word.end()])
            number = "".join(str(int(character, 36)) for character in code[4:] + code[:4])
            if len(code) in _IBAN_LENGTHS and int(number) % 97 == 1:
                yield Span(found.start(), found.start() + word.end())


def _secrets(text: str) -> Iterator[Span]:
    for pattern in _SECRETS:
        yield from (Span(*found.span(1)) for found in pattern.finditer(text))
    for span in _spans(_LONG_TOKEN, text):
        turns = re.findall(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])", span.of(text))
        if len(turns) >= _TURNS_OF_A_KEY:
            yield span


def _spans(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    return (Span(*found.span()) for found in pattern.finditer(text))


# Where two find the same text, the earlier names it.
FINDERS: dict[Sensitive, Callable[[str], Iterator[Span]]] = {
    "email": _emails,
    "iban": _ibans,
    "card": _cards,
    "secret": _secrets,
    "phone": _phones,
}
