"""Entity labels for a Wikipedia passage, from a larger model and from names known to be there."""

import re
from collections.abc import Iterable, Iterator

import transformers
from public_data import Row

from askance._chunk import Span

MODEL, REVISION = "dslim/bert-base-NER", "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"

_SURE = 0.9
_TYPES = {"PER": "person", "ORG": "organization", "LOC": "location", "MISC": "other"}
_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = re.compile(rf"\b(?:(?:\d\d? )?{_MONTH} (?:\d\d?, ?)?)?(?:1\d|20)\d\d\b")
_WORK = re.compile(  # but not "a film director"
    r".{0,150}?\b(?:is|was) (?:an?|the) (?:(?! who )[^.,]){0,60}?\b(?:film|song|album|single|novel|series)"
    r"(?:\.|, \w+(?:ed|en|ing)\b| (?:by|from|of|in|about|that|which|made|shot|set|[\w-]+(?:ed|en|ing))\b)"
)
_QUOTED_TITLE = re.compile(r'" ?([A-Z][\w\']*(?: (?:[A-Z][\w\']*|of|the|an?|in|and|to|for|on)){0,7})"')
_NATIONALITY = re.compile(r"[A-Z][a-z]+(?:an|ish|ese)|French|Dutch|Swiss|Greek|Czech|Soviet|Welsh|Argentine")
_MAY_BE_A_NAME = re.compile(
    r"(?<=[^.] )[A-Z]\w*|\b\w*\d\w*|\b(?:two|three|four|five|six|seven|eight|nine|ten|century|million)\b"
)


class Teacher:
    def __init__(self) -> None:
        self._tag = transformers.pipeline("ner", MODEL, revision=REVISION, aggregation_strategy="first")

    def label(self, title: str, text: str, known: Iterable[str]) -> Row:
        """The teacher knows no dates and few titles of works. What nothing vouches for is marked unsure."""
        tagged = {Span(each["start"], each["end"]): each for each in self._tag(text)}
        labels: dict[Span, str] = {}
        for span, kind in _proposals(title, text, known, tagged):
            if not any(span.overlaps(other) for other in labels):
                labels[span] = kind
        doubtful = [*tagged, *(Span(*found.span()) for found in _MAY_BE_A_NAME.finditer(text))]
        unsure = [span for span in doubtful if not any(span.overlaps(other) for other in labels)]
        names = {span.of(text): kind for span, kind in sorted(labels.items())}
        return {
            "text": text,
            "entities": [{"text": name, "type": kind} for name, kind in names.items()],
            "unsure": sorted({span.of(text) for span in unsure}),
        }


def _proposals(
    title: str, text: str, known: Iterable[str], tagged: dict[Span, Row]
) -> Iterator[tuple[Span, str]]:
    """The most trusted come first."""

    def places(name: str) -> list[Span]:
        return [Span(*found.span()) for found in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text)]

    def kind_of(span: Span) -> str:
        return "location" if _NATIONALITY.fullmatch(span.of(text)) else _TYPES[tagged[span]["entity_group"]]

    if (work := _WORK.match(text)) and title in work[0]:
        yield from ((span, "other") for span in places(title))
    yield from ((Span(*found.span()), "time") for found in _DATE.finditer(text))
    for span in (span for name in (title, *known) for span in places(name)):
        # A known name mends one that the teacher broke up, but must not cut a longer one short.
        parts = [other for other in tagged if other.overlaps(span)]
        if parts and span.start <= parts[0].start and parts[-1].end <= span.end and "," not in span.of(text):
            yield span, kind_of(parts[0])
    for found in _QUOTED_TITLE.finditer(text):
        if not re.match(r" [A-Z]", text[found.end() :]):  # as a nickname would be followed
            yield Span(*found.span(1)), "other"
    for span, each in tagged.items():
        if each["score"] >= _SURE and len(span.of(text)) > 1 and span in places(span.of(text)):
            yield span, kind_of(span)
