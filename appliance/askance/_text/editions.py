"""Whether two documents are editions of one, and which is in force, by what they say of themselves.

English heuristics. A file's own time is never used: a copy or a restore changes it.
"""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Literal, NamedTuple

from askance._text.dates import YEAR_DAYS, dates_in
from askance._text.identifiers import identifiers
from askance._text.measures import Measure
from askance._text.sketch import SAME_TEXT, resemblance, sketch_of
from askance._text.terms import STOP_WORDS, stem, words
from askance._text.word_classes import MONTHS, ORDINALS

Order = Literal["older", "newer", "unknown"]

HEAD = 600  # characters, in which a document says which edition it is

_COVER = 4  # lines
_SAME_SUBJECT = 0.4  # of the shorter text's vocabulary
# The sorts of document that a later one replaces, and those that come as a series.
KINDS = (
    "manual|handbook|guide|guidelines?|guidance|policy|procedures?|specification|standard|rules|regulations"
    "|terms|instructions|data ?sheet|reference|documentation|code of|price list|tariff|faq"
)
_REPLACEABLE = re.compile(rf"\b(?:{KINDS}|edition)\b", re.IGNORECASE)
_SERIES = re.compile(
    r"\b(?:minutes|agenda|meeting|reports?|accounts|newsletter|bulletin|journal|notes|invoice)\b",
    re.IGNORECASE,
)
REVISION = re.compile(
    r"(?i:\b(?:rev(?:ision)?|ver(?:sion)?|edition|issue|release)\b[.:]? ?(?:no\.? ?)?|\b(?:v|rev)(?=\d))"
    r"(?P<mark>\d{1,3}(?:\.\d+)*|[A-Z]|[b-hj-z]|a(?! \w))(?![\w-])"
    rf"|(?i:\b(?P<ordinal>\d+(?=st|nd|rd|th)|{'|'.join(ORDINALS)})(?:st|nd|rd|th)? (?:edition|revision)\b)"
)
_BARE_VERSION = re.compile(r"(?<=\w )\d+(?:\.\d+)+\b")
_DATE_IN_A_NAME = re.compile(
    rf"\b(?:\d\d?(?:st|nd|rd|th)? )?(?:(?:{'|'.join(month[:3] for month in MONTHS)})[a-z]* )?"
    r"(?<![a-z]-)(?:19|20)\d\d(?:[-/ ]\d\d){0,2}\b",
    re.IGNORECASE,
)
_OUT_OF_FORCE = r"(?:super[sc]eded|obsolete|withdrawn|replaced by|no longer (?:in force|valid|current))"
_STATUS = re.compile(
    rf"\b(?:{_OUT_OF_FORCE}|old|new|final|draft|copy|current|latest|updated|revised|edition)\b|\(\d\)",
    re.IGNORECASE,
)
_IN_A_NAME = re.compile(rf"\b{_OUT_OF_FORCE}\b\W*(?:$|by\b|\d)|^\W*{_OUT_OF_FORCE}\s*[^\w\s]", re.IGNORECASE)
_WITHDRAWN = re.compile(
    r"\b(?:SUPER[SC]EDED|OBSOLETE|WITHDRAWN)\b"
    rf"|(?im:(?:^\W*|[.:(–—|] *|- )(?:status\W+)?{_OUT_OF_FORCE}(?! +(?!by\b|on\b|in\b)[a-z]))"
    rf"|(?i:\bthis (?:\w+ ){{0,2}}(?:document|edition|revision|version|{KINDS}) "
    rf"(?:is|was|has been)(?: now)? {_OUT_OF_FORCE})"
)
_OF_ANOTHER = re.compile(
    r"\b(?:super[sc]ede[sd]|replace[sd])\b(?= \w).*?(?:\.\s|$)", re.IGNORECASE | re.MULTILINE
)
_REPLACES = re.compile(r"\b(?:super[sc]edes|replaces)\b", re.IGNORECASE)
_DRAFT = re.compile(r"\bDRAFT\b|(?im:(?:^\W*|\(|- |: )draft\W*$)")
_COPYRIGHT = re.compile(r"(?:©|\(c\)|\bcopyright\b)[\s\d,©–-]*((?:19|20)\d\d)\b", re.IGNORECASE)
_DATED = re.compile(
    r"\b(?:effective|in force|valid|issued?|revised|revision|rev|updated|published|dated?|edition|version)\b",
    re.IGNORECASE,
)


class Revision(NamedTuple):
    is_letter: bool
    number: tuple[int, ...]

    @classmethod
    def of(cls, said: re.Match[str]) -> "Revision":
        mark = (said["mark"] or said["ordinal"]).lower()
        if mark in ORDINALS:
            return cls(False, (ORDINALS.index(mark) + 1,))
        return cls(mark.isalpha(), (ord(mark),) if mark.isalpha() else tuple(map(int, mark.split("."))))


@dataclass(frozen=True)
class Edition:
    """What a document says of itself. `file` is empty for a row of a collection."""

    title: str
    file: str
    head: str

    @property
    def work(self) -> str:
        """Its title without what tells editions apart. Empty if it cannot be one."""
        is_marked = self.file or self.revision or self.is_withdrawn
        return " ".join(sorted(self._naming(self.title))) if is_marked else ""

    @property
    def is_withdrawn(self) -> bool:
        return bool(_WITHDRAWN.search(self.head) or any(map(_IN_A_NAME.search, (self.title, self.name))))

    @property
    def name(self) -> str:
        return re.sub(r"[_-]+", " ", PurePath(self.file).stem)

    @property
    def revision(self) -> Revision | None:
        said = next(filter(None, map(REVISION.search, (self.title, self._own_head, self.name))), None)
        return said and Revision.of(said)

    @property
    def version(self) -> Revision | None:
        """Failing a revision, a dotted number in its title."""
        said = _BARE_VERSION.search(self.title)
        return self.revision or (said and Revision(False, tuple(map(int, said[0].split(".")))))

    @property
    def date(self) -> Measure | None:
        lines = self._own_head.splitlines()
        stated = (line for line in lines if _DATED.search(line))
        alone = (line for line in lines if len(line.split()) <= 4)
        places = (*stated, self.title, self.name, *alone)
        return next((dates[0] for place in places if (dates := dates_in(place))), None)

    @property
    def copyright(self) -> int | None:
        return max(map(int, _COPYRIGHT.findall(self.head)), default=None)

    @property
    def is_replaceable(self) -> bool:
        """A PDF with no title of its own has one on its cover."""
        lines = [line for line in self.head.splitlines() if line][:_COVER]
        cover = [line for line in lines if len(line.split()) <= 8 and self.title == PurePath(self.file).stem]
        return any(map(_REPLACEABLE.search, (self.title, self.name, *cover)))

    @property
    def is_provisional(self) -> bool:
        """A draft, or one whose day has not come."""
        (today,) = dates_in(datetime.now(UTC).date().isoformat())
        is_draft = _DRAFT.search(f"{self.title}\n{self.head}") or "draft" in words(self.name)
        return bool(is_draft or (self.date and self.date.low > today.high))

    @property
    def year(self) -> int | None:
        return int(self.date.low // YEAR_DAYS) if self.date else None

    @property
    def own_words(self) -> frozenset[str]:
        """Those of its file's name that its title lacks, such as the name of an office."""
        return self._naming(self.name) - self._naming(self.title)

    @property
    def _own_head(self) -> str:
        return _OF_ANOTHER.sub("", self.head)

    def _naming(self, text: str) -> frozenset[str]:
        """In a series, the date and the number are part of the name."""
        is_series = _SERIES.search(self.title) and not _REPLACEABLE.search(self.title)
        for pattern in (_STATUS,) if is_series else (REVISION, _BARE_VERSION, _DATE_IN_A_NAME, _STATUS):
            text = pattern.sub(" ", text)
        return frozenset(stem(word) for word in words(text) if word not in STOP_WORDS or len(word) == 1)


def may_be_editions(one: Edition, other: Edition) -> bool:
    """By their titles, of which a withdrawn one's may have been reworded since."""
    ours, theirs = set(one.work.split()), set(other.work.split())
    if ours == theirs or one.is_withdrawn == other.is_withdrawn:
        return ours == theirs
    has_other_number = any(not word.isalpha() for word in ours ^ theirs)
    return not has_other_number and 2 * len(ours & theirs) > len(ours | theirs)


def order_of(one: Edition, other: Edition, texts: tuple[str, str]) -> Order | None:
    """What the first is to the second. None if they are no editions of one document."""
    is_declared = one.is_withdrawn != other.is_withdrawn
    if _are_of_other_things(one, other, texts, is_declared=is_declared):
        return None
    is_verbatim = resemblance(*map(sketch_of, texts)) >= SAME_TEXT
    ours, theirs = (set(map(stem, set(words(text)) - STOP_WORDS)) for text in texts)
    if len(ours & theirs) < _SAME_SUBJECT * min(len(ours), len(theirs)) / (1 + is_declared):
        return None
    if is_declared:
        return "older" if one.is_withdrawn else "newer"

    by_version = _by_version(one, other) if is_verbatim or (one.revision and other.revision) else None
    by_date = _by_date(one, other)
    replacing = [bool(_REPLACES.search(each.head)) for each in (one, other)]
    is_replaceable = one.is_replaceable or other.is_replaceable or any(replacing)
    is_in_a_series = _SERIES.search(f"{one.title} {one.name}") and not is_replaceable
    if is_in_a_series and by_date:
        return None
    orders = {by_version, by_date if is_replaceable or by_version else None} - {None}
    if not orders and replacing[0] != replacing[1]:
        orders = {"newer" if replacing[0] else "older"}
    if not orders and is_replaceable and is_verbatim:
        orders = {_by_copyright(one, other)} - {None}
    if len(orders) == 1 and (order := orders.pop()):
        return "unknown" if (other if order == "older" else one).is_provisional else order
    is_one_text = is_verbatim and not by_date and one.own_words == other.own_words
    return "unknown" if orders or (is_one_text and is_replaceable) else None


def _are_of_other_things(one: Edition, other: Edition, texts: tuple[str, str], *, is_declared: bool) -> bool:
    """Each is about a code that the other never mentions, or each file is named for something else."""
    codes = [
        Counter(each.key for each in identifiers(REVISION.sub("", text)) if each.family) for text in texts
    ]
    own = [
        count > is_declared and key not in theirs
        for ours, theirs in (codes, codes[::-1])
        for key, count in ours.most_common(1)
    ]
    are_named_apart = one.own_words - other.own_words and other.own_words - one.own_words
    return own == [True, True] or bool(are_named_apart and not is_declared)


def _by_version(one: Edition, other: Edition) -> Order | None:
    ours, theirs = one.version, other.version
    if not (ours and theirs) or ours == theirs or ours.is_letter != theirs.is_letter:
        return None
    return "older" if ours < theirs else "newer"


def _by_copyright(one: Edition, other: Edition) -> Order | None:
    ours, theirs = one.copyright, other.copyright
    return None if not (ours and theirs) or ours == theirs else "older" if ours < theirs else "newer"


def _by_date(one: Edition, other: Edition) -> Order | None:
    if not ((ours := one.date) and (theirs := other.date)):
        return None
    return "older" if ours.high < theirs.low else "newer" if theirs.high < ours.low else None
