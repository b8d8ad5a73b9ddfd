"""Which of a question's words stand in a table's headers and cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from askance._runtime.session import Floats
from askance._tables.cells import CURRENCIES, date_in
from askance._tables.table import Column, Table, words_of
from askance._text.terms import STOP_WORDS
from askance._text.word_classes import CARDINALS, MONTHS, ORDINALS

MOST_WORDS = 60  # each is a bit of a 64-bit number

_SPELT = {word: str(at) for at, word in (*enumerate(CARDINALS), *enumerate(("-", *ORDINALS)))}
_SIGNS = CURRENCIES | {"%": "percent", "#": "number"} | {month[:3]: month for month in MONTHS if month[3:]}
# Not a stemmer: what is left must begin the word, since cells are searched for it as a prefix.
_ENDING = re.compile(
    r"(?<=\w{4})(?:ations?|ings?|ians?|ies|ied|ese|ish|ers?|e?[sd]|al|ly|[ey])$|(?<=\w{3})s$"
)
_SHORTEST_STEM = 4  # letters, for a word to stand for those that begin with it
_SYNONYM = 0.62  # a cosine
_MOST_COMPARED = 400  # values of a column, among whose words synonyms are looked for
_SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9}


class Vocabulary:
    """A fixed vector for each common word, distilled from the embedder."""

    def __init__(self, words: Sequence[str], vectors: NDArray[np.int8]) -> None:
        self._places = {word: at for at, word in enumerate(words, 1)}
        self._vectors = np.vstack([np.zeros_like(vectors[:1]), vectors])

    def ids(self, words: Sequence[str]) -> list[int]:
        """0 for one that it lacks."""
        places = self._places
        return [places.get(_SIGNS.get(word, word)) or places.get(word.removesuffix("s"), 0) for word in words]

    def of(self, words: Sequence[str]) -> Floats:
        vectors = self._vectors[self.ids(words)].astype(np.float32)
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1)
        return unit

    def mean(self, words: Sequence[str]) -> Floats:
        total: Floats = self.of([word for word in words if word not in STOP_WORDS]).sum(axis=0)
        return total / max(float(np.linalg.norm(total)), 1e-6)


@dataclass(frozen=True)
class Link:
    """Cells of a column that have some of the question's words. `words` has a bit for each."""

    words: int
    values: NDArray[np.bool_]
    is_one_value: bool
    shown: str
    share: float  # of the words of its shortest value, those that the question has
    rank: int  # among values with the same words of the question, by length
    by_synonym: bool
    rest: tuple[str, ...]  # that value's other words


class Wording:
    """A question as the words, numbers and dates that a table may have."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self.vocabulary = text, vocabulary
        self.words = words_of(text)[:MOST_WORDS] or ["-"]
        self.vectors = vocabulary.of(self.words)
        names = names_in(text)
        letters = {
            letter.lower() for letter in re.findall(r"(?<=\w )(?:[A-HJ-Z]\b|I(?![\w'’]| [a-z]))", text)
        }
        self.content = self.bits([word not in STOP_WORDS or word in letters for word in self.words])
        self._common = self.content & ~self.bits([word in names for word in self.words])
        self._forms = [_forms_of(word) for word in self.words]

    @staticmethod
    def bits(flags: Sequence[object]) -> int:
        return sum(1 << at for at, flag in enumerate(flags) if flag)

    def flags(self, bits: int | NDArray[np.int64]) -> Floats:
        return np.array(np.asarray(bits)[..., None] >> np.arange(len(self.words)) & 1, np.float32)

    @cached_property
    def numbers(self) -> list[tuple[int, tuple[float, ...]]]:
        """Each with its bit. "5 million" is also 5, for a table that is kept in millions."""
        found: list[tuple[int, tuple[float, ...]]] = []
        for at, (word, following) in enumerate(zip(self.words, [*self.words[1:], ""], strict=True)):
            digits = _SPELT.get(word, word)
            if clock := re.fullmatch(r"(?:(\d{1,6}):)?(\d{1,6}):(\d\d(?:\.\d+)?)", digits):
                found.append((1 << at, (3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3]),)))
            elif re.fullmatch(r"\d+(?:\.\d+)?", digits):
                scale = _SCALES.get(following, 1)
                sizes = dict.fromkeys(float(digits) * max(scale / unit, 1) for unit in (1, 1e3, 1e6, 1e9))
                found.append((1 << at, tuple(sizes)))
        return found

    @cached_property
    def dates(self) -> list[tuple[int, float]]:
        """Days and months, with a year or without."""
        found, end = [], 0
        while date := date_in(self.text[end:]):
            first, stop = (len(words_of(self.text[: end + at])) for at in (date[1].start, date[1].stop))
            found += [((1 << stop) - (1 << first), date[0])] if stop <= MOST_WORDS else []
            end += date[1].stop
        months = [(at, _SIGNS.get(word, word)) for at, word in enumerate(self.words)]
        return found or [(1 << at, 100.0 * (MONTHS.index(word) + 1)) for at, word in months if word in MONTHS]

    def among(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """For each of the question's words, which of these it is a form of."""
        line = [f" {word} " for word in words]
        found = [[any(form in word for form in forms) for word in line] for forms in self._forms]
        return np.array(found, dtype=bool).reshape(len(self.words), len(words))

    def found_among(self, words: Sequence[str]) -> int:
        return self.bits([row.any() for row in self.among(words)])

    def standing_in(self, column: Column) -> NDArray[np.int64]:
        """For each value, the question's words that it has."""
        found = np.zeros(len(column.values), np.int64)
        for at, forms in enumerate(self._forms):
            for form in (form for form in forms if form in column.index):
                found[column.values_with(form)] |= 1 << at
        return found

    def links(self, column: Column, found: NDArray[np.int64], unfound: int) -> list[Link]:
        """The likeliest first. Words that are `unfound` in the whole table may stand for a synonym."""
        synonyms = self._synonyms_in(column, unfound & self._common)  # France is much like Germany
        found = found | synonyms
        kinds = sorted(
            np.unique(found[found > 0]).tolist(), key=lambda bits: -(bits & self.content).bit_count()
        )
        lengths = np.diff(column.line_ends, prepend=0)
        links = []
        for bits in kinds[:8]:
            codes = np.flatnonzero(found == bits)
            having = found & bits == bits
            for rank, code in enumerate(codes[np.argsort(lengths[codes], kind="stable")[:4]]):
                words = column.words(code)
                rest = tuple(w for w, has in zip(words, self.among(words).T, strict=True) if not has.any())
                if rest and not bits & self.content:
                    break
                share = 1 - sum(1 - 0.8 * (word in STOP_WORDS) for word in rest) / len(words)
                traits = (share, rank, bool(synonyms[code]), rest)
                if not rank and having.sum() > 1:
                    shared = " ".join(
                        self.words[at] for at in np.flatnonzero(self.flags(bits & self.content))
                    )
                    links.append(Link(bits, having, False, shared or column.values[code], *traits))
                if len(codes) <= 6 or share > 0.5:
                    alone = np.arange(len(found)) == code
                    links.append(Link(bits, alone, True, column.values[code], *traits))
        return links

    def _synonyms_in(self, column: Column, wanted: int) -> NDArray[np.int64]:
        found = np.zeros(len(column.values), np.int64)
        if column.kind != "text" or len(found) > _MOST_COMPARED or not wanted:
            return found
        words = [word for word in dict.fromkeys(column.index.split()) if word not in STOP_WORDS]
        cosines = self.vectors @ self.vocabulary.of(words).T * self.flags(wanted)[:, None]
        for at, synonym in zip(*np.nonzero(cosines > _SYNONYM), strict=True):
            found[column.values_with(f" {words[synonym]} ")] |= 1 << int(at)
        return found


def _forms_of(word: str) -> tuple[str, ...]:
    """As they would stand in a column's index. One with no space after it is the start of a word."""
    if word in STOP_WORDS:
        return (f" {word} ",)
    stem = _ENDING.sub("", word) if word.isalpha() else word
    names = (_SIGNS.get(word, word), _SIGNS.get(stem, stem))
    same = {word, stem, *names, _SPELT.get(word, word), *(sign for sign in _SIGNS if _SIGNS[sign] in names)}
    same |= {name for name, digits in _SPELT.items() if digits == word}
    if word.isdigit():
        same |= {word.lstrip("0") or word, f"0{word}", f"{word}.0", f"{word}.00"}
    elif word.isalpha():
        same |= {f"{word}s"}
    opening = [f" {stem}"] if stem.isalpha() and len(stem) >= _SHORTEST_STEM else []
    return (*opening, *(f" {each} " for each in sorted(same) if not (opening and each.startswith(stem))))


def names_in(question: str) -> set[str]:
    """The words that have a capital, but for the first."""
    return set(words_of(" ".join(re.findall(r"(?<=\s)[A-Z]\w*", question))))


def without_replaced(question: str, follow_up: str, table: Table) -> str:
    """A follow-up that names a row takes the place of another row's name in the same column."""
    new, old = (set(words_of(text)) - STOP_WORDS for text in (follow_up, question))
    for column in table.columns if new < old else ():
        having = [
            line.split() for line in column.index.splitlines() if any(f" {word} " in line for word in new)
        ]
        for word in old.difference(new, *having) if having else ():
            if f" {word} " in column.index:
                question = re.sub(rf"(?i) {re.escape(word)}(?![\w.]\w)\b", "", question)
    return question


def is_close(number: float, numbers: NDArray[np.float64]) -> bool:
    """Whether it is of a size to be compared with these."""
    sizes = np.abs(numbers[~np.isnan(numbers)])
    return bool(len(sizes)) and sizes.min() / 5 - 1 <= number <= 5 * sizes.max()
