"""What tells rival passages apart, and which difference is best to ask about. Heuristics."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import takewhile
from pathlib import PurePath

from askance._chunk import SECTION_SEPARATOR, StoredChunk
from askance._dialogue.labels import Facet, Labels
from askance._dialogue.prompts import MOST_OPTIONS, as_option
from askance._text.phrases import YEAR, phrases
from askance._text.sentences import sentences
from askance._text.word_classes import VERBS

_LONGEST_OPTION = 60
_OPENING = 1500  # characters of a document in which it says what it is about
_KEY_COLUMNS = 3


def facets_of(chunks: Sequence[StoredChunk], text_of: Callable[[str], str]) -> list[Facet]:
    """The plainest first."""
    openings = {id_: text_of(id_)[:_OPENING] for id_ in {chunk.document for chunk in chunks}}
    paths = [(chunk.section or "").split(SECTION_SEPARATOR) for chunk in chunks]
    titles = [_title(chunk, openings[chunk.document]) for chunk in chunks]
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
