"""What tells rival passages apart, and which difference is best to ask about. Heuristics."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath

from askance._chunk import SECTION_SEPARATOR, StoredChunk
from askance._dialogue.prompts import MOST_OPTIONS, as_option
from askance._text.identifiers import identifiers
from askance._text.phrases import MARK, YEAR, Token, phrases, tokens_of
from askance._text.sentences import sentences
from askance._text.word_classes import FUNCTION_WORDS, PAPERWORK, VERBS

_DEFINED = re.compile(r"\b(?:The|This) ([a-z]+) is an? ")
_SITE = re.compile(r" [—|] .*")
_LONGEST_OPTION = 60
_OPENING = 1500  # characters of a document in which it says what it is about
_KEY_COLUMNS = 3


@dataclass(frozen=True)
class Facet:
    """One of `values` for each thing to be told apart. `noun` says what they are: "pump", "year"."""

    noun: str
    values: tuple[str, ...]


class Labels:
    """`openings` are the first lines of the labelled documents, which may say what kind of thing each is."""

    def __init__(self, texts: Sequence[str], openings: Sequence[str]) -> None:
        self._texts, self._openings = texts, openings
        self._tokens = [[token for token in tokens_of(text) if token.text[0].isalnum()] for text in texts]
        self._shared = set.intersection(*({token.word for token in each} for each in self._tokens))
        self._own = [[token for token in each if token.word not in self._shared] for each in self._tokens]

    def facets(self) -> Iterator[Facet]:
        """Each model, year or revision by which they differ; then the other words; then all together."""
        years = self._first_that(YEAR.fullmatch)
        marks = self._first_that(re.compile(MARK).fullmatch)
        models = self._first_that(identifiers)
        if models:
            yield Facet(self._kind(models[0]) or "model", tuple(model.text for model in models))
        if years:
            yield Facet("year", tuple(year.text for year in years))
        if marks and self._shared - FUNCTION_WORDS:  # unrelated things are not versions of each other
            yield self._marked(marks)
        typed = [{each[at] for each in (years, marks, models) if each} for at in range(len(self._texts))]
        telling = [
            [t for t in own if t in known or (t.is_content and t.word not in PAPERWORK)]
            for own, known in zip(self._own, typed, strict=True)
        ]
        others = [[t for t in each if t not in known] for each, known in zip(telling, typed, strict=True)]
        for words in (others, telling):
            if all(words) and self._shared - FUNCTION_WORDS:  # labels with nothing in common stay whole
                yield Facet(self._kind(words[0][-1]) or "one", self._spanning(words))
        yield Facet("one", tuple(self._texts))

    def _first_that(self, test: Callable[[str], object]) -> list[Token]:
        """One word of each label, or none at all."""
        found = [token for own in self._own for token in [t for t in own if test(t.text)][:1]]
        return found if len(found) == len(self._own) else []

    def _marked(self, marks: list[Token]) -> Facet:
        pairs = [
            each[max(each.index(m) - 1, 0) : each.index(m) + 1]
            for each, m in zip(self._tokens, marks, strict=True)
        ]
        leads = {pair[0].word for pair in pairs}
        if len(leads) == 1 and min(leads).isalpha():
            return Facet(min(leads), self._spanning(pairs))
        return Facet("version", tuple(mark.text for mark in marks))

    def _spanning(self, words: Sequence[Sequence[Token]]) -> tuple[str, ...]:
        parts = (text[w[0].span.start : w[-1].span.end] for text, w in zip(self._texts, words, strict=True))
        return tuple(part + ")" * (part.count("(") > part.count(")")) for part in parts)

    def _kind(self, name: Token) -> str | None:
        """The `oven` of "DK-40 oven manual" or "Oven DK-40", or of documents that begin "The oven is a"."""
        label = self._tokens[0]
        at, run = label.index(name), [name]
        for token in label[at + 1 :]:
            if not self._is_common_noun(token) or token.span.start - run[-1].span.end > 1:
                break
            run.append(token)
        before = [t for t in label[max(at - 1, 0) : at] if self._is_common_noun(t) and identifiers(name.text)]
        if nouns := run[1:][-2:] or before:
            return " ".join(token.word for token in nouns)
        return min(set.intersection(*(set(_DEFINED.findall(text)) for text in self._openings)), default=None)

    def _is_common_noun(self, token: Token) -> bool:
        in_lower_case = re.compile(rf"\b{re.escape(token.word)}\b")
        is_plain = token.word in self._shared - PAPERWORK and token.is_content and token.text.isalpha()
        return is_plain and any(map(in_lower_case.search, (token.text, *self._openings)))


def facets_of(chunks: Sequence[StoredChunk], text_of: Callable[[str], str]) -> list[Facet]:
    """The plainest first."""
    openings = {id_: text_of(id_)[:_OPENING] for id_ in {chunk.document for chunk in chunks}}
    paths = [(chunk.section or "").split(SECTION_SEPARATOR) for chunk in chunks]
    titles = _without_sites([_title(chunk, openings[chunk.document]) for chunk in chunks])
    columns = [chunk.cells[-1].header if chunk.part == "column" else "" for chunk in chunks]
    subjects = _subjects([chunk.text if chunk.part == "sentence" else "" for chunk in chunks])
    labelled = (titles, *zip(*paths, strict=False), columns, subjects)
    found = [
        *(facet for texts in labelled for facet in Labels(texts, list(openings.values())).facets()),
        *_key_columns(chunks),
        Facet("section", tuple(path[-1] or chunk.title for path, chunk in zip(paths, chunks, strict=True))),
        *(Facet("file", tuple(_path_end(chunk.document, parts) for chunk in chunks)) for parts in (1, 2)),
    ]
    short = [Facet(_short(facet.noun).replace(":", ""), tuple(map(_short, facet.values))) for facet in found]
    return [facet for facet in short if all(facet.values) and len(set(facet.values)) > 1]


def best_split(facets: Sequence[Facet], answers: Sequence[Hashable]) -> Facet | None:
    """The facet after which the fewest different answers are expected to be left."""

    def left(facet: Facet) -> float:
        groups = defaultdict(list)
        for value, answer in zip(facet.values, answers, strict=True):
            groups[value].append(answer)
        offered, unlisted = list(groups.values())[:MOST_OPTIONS], list(groups.values())[MOST_OPTIONS:]
        rest = [answer for group in unlisted for answer in group]
        return sum(len(group) * len(set(group)) for group in (*offered, rest)) / len(answers)

    return min((facet for facet in facets if left(facet) < len(set(answers))), key=left, default=None)


def _title(chunk: StoredChunk, opening: str) -> str:
    """What a note begins with says more than the name of its file, if it is the same name."""
    first = [noun for span in sentences(opening)[:1] for noun in _nouns(span.of(opening))[:1]]
    is_file_name = chunk.title == PurePath(chunk.document).stem
    return first[0] if is_file_name and first and chunk.title.lower() in first[0].lower() else chunk.title


def _without_sites(titles: list[str]) -> list[str]:
    """A web page's title ends in its site's name and version, which count only if nothing else differs."""
    short = [_SITE.sub("", title) for title in titles]
    return short if len(set(short)) == len(set(titles)) else titles


def _subjects(texts: Sequence[str]) -> list[str]:
    """The first thing that each sentence speaks of and not all of them do."""
    nouns = [_nouns(text) for text in texts]
    shared = set.intersection(*({noun.lower() for noun in each} for each in nouns))
    return [next((noun for noun in each if noun.lower() not in shared), "") for each in nouns]


def _nouns(sentence: str) -> list[str]:
    def without_verb(words: list[str]) -> str:
        return " ".join([words[0], *takewhile(lambda word: word.removesuffix("s") not in VERBS, words[1:])])

    found = (phrase.noun for phrase in phrases(sentence))
    return [without_verb(noun.split()) for noun in found if noun[0].isalpha() or YEAR.match(noun)]


def _key_columns(rows: Sequence[StoredChunk]) -> Iterator[Facet]:
    """The first column of a table, and the next few unless they hold quantities."""
    keys: list[tuple[str, ...]] = []
    for cells in list(zip(*(row.cells for row in rows), strict=False))[:_KEY_COLUMNS]:
        values = tuple(cell.value.of(row.text) for cell, row in zip(cells, rows, strict=True))
        if keys and any(value[:1].isdigit() and not YEAR.fullmatch(value) for value in values):
            return
        keys.append(values)
        headers = {cell.header.lower() for cell in cells}
        yield Facet(min(headers) if len(headers) == 1 and min(headers) else "one", values)
        if keys[1:]:
            yield Facet("one", tuple(map(" ".join, zip(*keys, strict=True))))


def _path_end(document: str, parts: int) -> str:
    """The id of a row of JSON Lines would tell the user nothing."""
    return "/".join(PurePath(document).parts[-parts:]) if PurePath(document).is_absolute() else ""


def _short(label: str) -> str:
    text = as_option(label)
    return text if len(text) <= _LONGEST_OPTION else textwrap.shorten(text, _LONGEST_OPTION, placeholder="…")
