"""What the ranker is told of a question's words, a table's columns, the filters and the plans."""

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from askance._runtime.session import Floats
from askance._tables.candidates import NONE, Candidates, View
from askance._tables.cells import Kind
from askance._tables.filters import Condition, Filter, Test
from askance._tables.links import Wording
from askance._tables.table import words_of
from askance._text.terms import STOP_WORDS

Features = dict[str, NDArray[np.generic]]

_KINDS, _TESTS = get_args(Kind), get_args(Test)
_SAMPLED = 24  # values that stand for a column


def features_of(candidates: Candidates, *, is_pointed_at: bool) -> Features:
    """A table `is_pointed_at` if the asker named its document, and so need not name its subject."""
    wording, columns = candidates.wording, candidates.columns
    places = {(id(view), at): number for number, (view, at) in enumerate(columns)}
    conditions = {id(c): (view, c) for view, each in candidates.filters for c in each.conditions}
    numbers = {key: number for number, key in enumerate(conditions)}
    header_links = np.stack([_header_links(wording, view, at) for view, at in columns])
    return {
        "words": np.array(wording.vocabulary.ids(wording.words)),
        "word_vectors": wording.vectors,
        "word_traits": _word_traits(candidates, header_links, is_pointed_at),
        "column_traits": _floats([_column_traits(wording, view, at) for view, at in columns]),
        "column_vectors": np.stack([_column_vectors(wording, view, at) for view, at in columns]),
        "column_links": header_links,
        "condition_traits": _floats([_condition_traits(wording, *each) for each in conditions.values()]),
        "condition_words": wording.flags(np.array([each.words for _, each in conditions.values()])),
        "condition_columns": np.array([places[id(view), each.column] for view, each in conditions.values()]),
        "filter_conditions": np.array(
            [[*(numbers[id(c)] for c in each.conditions), NONE][:2] for _, each in candidates.filters]
        ),
        "filter_traits": _floats([_filter_traits(*each) for each in candidates.filters]),
        "filter_words": wording.flags(np.array([_filter_words(*each) for each in candidates.filters])),
        "plans": candidates.rows,
        "plan_traits": _plan_traits(candidates, places),
    }


def _floats(rows: Sequence[Sequence[float]]) -> Floats:
    return np.array(rows, np.float32)


def _header_links(wording: Wording, view: View, at: int) -> Floats:
    """For each word: whether the header has it, how like the header it is, and whether the cells have it."""
    cosines = wording.vectors @ wording.vocabulary.of(view.headers[at]).T
    in_cells = view.in_cells[at] if at < len(view.in_cells) else 0
    likeness = cosines.max(axis=1, initial=0) * wording.flags(wording.content)
    return np.stack([wording.flags(view.header_bits[at]), likeness, wording.flags(in_cells)], axis=1)


def _word_traits(candidates: Candidates, header_links: Floats, is_pointed_at: bool) -> Floats:
    wording, down = candidates.wording, candidates.views[0]
    links = header_links[: len(down.table.columns)]
    shares = [wording.flags(each.words) * each.links[0].share for each in down.named]
    in_context = wording.among(list(dict.fromkeys(words_of(down.table.context)))).any(axis=1)
    content, words = wording.flags(wording.content), wording.words
    traits = [
        *links.max(axis=0).T,
        1 / links[:, :, 0].sum(axis=0).clip(1) * links[:, :, 0].max(axis=0),
        np.max([0 * content, *shares], axis=0),
        in_context,
        content,
        content * ~(in_context | links[:, :, ::2].any(axis=(0, 2))),
        [word[0].isdigit() for word in words],
        [word.isdigit() and 1500 < int(word[:5]) < 2100 for word in words],
        wording.flags(sum(bit for bit, _ in wording.numbers)),
        ~wording.vectors.any(axis=1),
        np.arange(len(words)) == 0,
        np.linspace(0, 1, len(words)),
        np.full(len(words), is_pointed_at),
    ]
    return np.array(traits, np.float32).T


def _column_vectors(wording: Wording, view: View, at: int) -> Floats:
    column = view.table.columns[at]
    words = [word for code in range(min(len(column.values), _SAMPLED)) for word in column.words(code)[:6]]
    return np.concatenate([wording.vocabulary.mean(view.headers[at]), wording.vocabulary.mean(words)])


def _column_traits(wording: Wording, view: View, at: int) -> list[float]:
    table, column, found = view.table, view.table.columns[at], view.in_headers[at]
    own = view.header_bits[at] & wording.content
    others = [bits & wording.content for other, bits in enumerate(view.header_bits) if other != at]
    steps = np.diff(column.numbers[table.body][:200])
    sample = column.values[:_SAMPLED]
    cosines = wording.vectors @ wording.vocabulary.of(view.headers[at]).T
    years = [max((int(w) for w in words if w.isdigit() and len(w) == 4), default=0) for words in view.headers]
    return [
        *(column.kind == kind for kind in _KINDS),
        view.is_across,
        at == 0,
        at == len(table.columns) - 1 - table.has_sections,
        at == len(table.columns) - 1 and table.has_sections,
        at == next((first for first, each in enumerate(table.columns) if each.kind == "text"), None),
        at / len(table.columns),
        1 / len(table.columns),
        len(column.values) / len(table),
        len(column.values) == len(table),
        float(np.mean(column.filled)),
        math.log1p(sum(map(len, sample)) / len(sample)) / 3,
        float((steps > 0).mean()) if len(steps) else 0,
        float((steps < 0).mean()) if len(steps) else 0,
        float((steps == 1).mean()) if len(steps) else 0,
        bool(column.unit),
        column.unit == "%",
        not column.header,
        math.log1p(found.shape[1]) / 2,
        found.any(axis=0).sum() / max(found.shape[1], 1),
        bool(found.size and found.any(axis=0).all()),
        float(cosines.max(axis=0).mean()) if cosines.size else 0,
        min(own.bit_count(), 4) / 2,
        bool(own) and all(own.bit_count() >= bits.bit_count() for bits in others),
        bool(own) and not any(own & bits == own for bits in others),
        any(own & bits == own != bits for bits in others) and bool(own),
        bool(years[at]),
        years[at] == max(years) > 0,
        bool(years[at]) and str(years[at]) not in wording.words,
        view.is_across and at > 0 and 1 / at,
    ]


def _condition_traits(wording: Wording, view: View, condition: Condition) -> list[float]:
    links, words = condition.links, condition.words & wording.content
    rivals = [each.words & wording.content for each in view.named if each.links[0] is not (*links, None)[0]]
    rest = [word for link in links for word in link.rest[:12] if word not in STOP_WORDS]
    unused = wording.vectors * wording.flags(wording.content & ~words)[:, None]
    likeness = (unused @ wording.vocabulary.of(rest).T).max(axis=0)
    lowest = condition.words // (condition.words & -condition.words) if condition.words else 0
    return [
        *(condition.test == test for test in _TESTS),
        min((link.share for link in links), default=0),
        bool(links) and not rest,
        max((link.rank for link in links), default=0) / 2,
        any(link.by_synonym for link in links),
        len(links) / 2,
        min(words.bit_count(), 6) / 2,
        bool(words) and any(words & bits == words != bits for bits in rivals),
        bool(words) and words in rivals,
        bool(words) and all(words.bit_count() >= bits.bit_count() for bits in rivals),
        bool(words) and not words & ~int(np.bitwise_or.reduce(view.header_bits)),
        lowest & (lowest + 1) == 0,  # its words stand together
        math.log1p(len(rest)) / 2,
        any(word[0].isdigit() for word in rest),
        float(likeness.max(initial=0)),
        float(likeness.mean()) if rest else 0,
    ]


def _filter_traits(view: View, each: Filter) -> list[float]:
    body = view.table.body
    ordered = [column.numbers[:200] for column in view.table.columns if column.kind in ("year", "date")]
    steps = np.diff(ordered[0]) if ordered else np.zeros(0)
    return [
        *(min(each.count, 4) == count for count in range(5)),
        min(math.log1p(each.count), 4) / 2,
        each.count / len(body),
        each.count == np.count_nonzero(body),
        bool((each.rows & ~body).any()),
        bool(each.rows[0]),
        bool(each.rows[-1]),
        bool(view.table.totals),
        min(math.log(len(body)), 4) / 2,
        view.is_across,
        len(each.conditions) > 1,
        (steps < 0).sum() > (steps > 0).sum(),  # the latest row comes first
    ]


def _filter_words(view: View, each: Filter) -> tuple[int, int]:
    """The words that it uses, and those that are true of all its rows."""
    true = [named.words for named in view.named if each.count and not (each.rows > named.rows).any()]
    return int(np.bitwise_or.reduce([c.words for c in each.conditions])), int(
        np.bitwise_or.reduce([0, *true])
    )


def _plan_traits(candidates: Candidates, places: dict[tuple[int, int], int]) -> NDArray[np.int8]:
    _, one, other, column, key = candidates.rows.T
    tested = np.array(
        [
            [NONE - 1 if c.test == "any" else places[id(view), c.column] for c in (each.conditions * 2)[:2]]
            for view, each in candidates.filters
        ]
    )
    firsts = np.array([each.rows.argmax() for _, each in candidates.filters])
    words = [each.conditions[0].words & candidates.wording.content for _, each in candidates.filters]
    bits = np.array(words)
    labels = np.array(
        [_label(view, int(row)) for (view, _), row in zip(candidates.filters, firsts, strict=True)]
    )
    values = np.array(
        [view.table.columns[at].numbers[firsts % len(view.table)] for view, at in candidates.columns]
    )
    has_two = other != NONE
    own, others = bits[one] & ~bits[other], bits[other] & ~bits[one]
    traits = [
        (tested[one] == column[:, None]).any(axis=1),
        (tested[one] == key[:, None]).any(axis=1),
        (column == key) & (key != NONE),
        has_two & (tested[one, 0] == tested[other, 0]),
        has_two & (firsts[one] < firsts[other]),
        has_two & (abs(firsts[one] - firsts[other]) == 1),
        has_two & (own & -own < others & -others),
        has_two & (own > 0) & (others > 0),
        has_two & (labels[one] > labels[other]),
        has_two & (labels[one] < labels[other]),
        has_two & (values[column, one] > values[column, other]),
    ]
    return np.array(traits, np.int8).T


def _label(view: View, row: int) -> float:
    """The latest year in a row's name."""
    words = words_of(view.table.name_of(row))
    return max((int(word) for word in words if word.isdigit() and len(word) == 4), default=math.nan)
