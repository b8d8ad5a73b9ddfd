"""Relations that a document's form states: cells, defined terms, references and versions. Heuristics."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from askance._chunk import Cell, Span, StoredChunk
from askance._kg.extract.figures import options
from askance._kg.extract.reading import HAS_VALUE, NOT_THINGS, REFERS_TO, Name, Reading, Statement, in_order
from askance._text.name_keys import without_parenthesis
from askance._text.quantities import unit_of_column
from askance._text.references import references
from askance._text.sentences import sentences

_LONGEST_VALUE, _LONGEST_TERM, _LONGEST_TEXT = 8, 5, 50  # words
_LONGEST_HEADER = 60  # characters
_VERSION = re.compile(r" (?:(?:version |release |v)\d+(?:\.\d+)*|\d+(?:\.\d+)+)(?![\w%]|\.\w)")


def read_row(text: str, cells: Sequence[Cell], names: Sequence[Name], above: Sequence[Name]) -> Reading:
    """`above` are the subjects of the title and the headings."""
    held = [(cell.header[:_LONGEST_HEADER], _held(text, cell, names)) for cell in cells]
    found = [name for _, values in held for name in values]
    # A row number or a date is no key while the row has something better.
    keys = [
        (header, values[0]) for header, values in held[:2] if len(values) == 1 and values[0].type != "text"
    ]
    keys.sort(key=lambda pair: pair[1].type in NOT_THINGS - {"value"})
    if not keys or not any(map(str.isalnum, keys[0][1].text)):
        return Reading(in_order(dict.fromkeys([*above, *found])), (), above)
    key_header, first = keys[0]
    key = Name(first.text, "item", first.span) if first.type == "value" else first
    statements = [
        Statement(key, "means" if header == key.text else header, value, "table", kind=HAS_VALUE)
        for header, values in held
        for value in values
        if header and value != first
    ]
    if above and key_header:
        statements.append(Statement(above[0], key_header, key, "table"))
    rest = [name for name in found if name != first]
    return Reading(in_order(dict.fromkeys([*above, key, *rest])), statements, [key, *above])


def _held(text: str, cell: Cell, names: Sequence[Name]) -> list[Name]:
    """A cell is one value, unless it is a list of names. Codes in it are values of their own too."""
    span = Span(cell.value.start, cell.value.start + len(cell.value.of(text).rstrip(". ")))
    inside = [name for name in names if span.start <= name.place.start and name.place.end <= cell.value.end]
    value = span.of(text)
    if value.lstrip("-−").replace(".", "").replace(",", "").isdigit():
        if unit := unit_of_column(cell.header):
            return [Name(f"{value} {unit}", "quantity", span)]
        return [name for name in inside if name.span == span] or [Name(value, "number", span)]
    if sum(len(name.text) for name in inside) >= 0.7 * len(value) or len(value.split()) > _LONGEST_TEXT:
        return inside
    coded = [name for name in inside if name.type == "code"]
    is_long = len(value.split()) > _LONGEST_VALUE or len(value) > 15 * _LONGEST_VALUE
    return [*coded, Name.at(text, span, "text")] if is_long else coded or [Name.at(text, span, "value")]


def defined_terms(chunk: StoredChunk) -> Iterator[tuple[list[Name], Name]]:
    """The names that open each entry of a list of terms, and the first sentence of what it says."""
    text = chunk.text[chunk.body :]
    nodes = [n._replace(span=Span(n.span.start - chunk.body, n.span.end - chunk.body)) for n in chunk.nodes]
    for term, entry in pairwise(nodes):
        if term.kind != "term" or term.span.start < 0 or (entry.kind, entry.parent) != ("prose", term.number):
            continue
        written = without_parenthesis(term.span.of(text).split("\n")[0]).rstrip(": ")
        flags = [Name.at(text, span, "setting") for span in options(text) if span.overlaps(term.span)]
        name = Name.at(text, Span(term.span.start, term.span.start + len(written)), "concept")
        start, end = sentences(entry.span.of(text))[0]
        said = Name.at(text, Span(entry.span.start + start, entry.span.start + end), "text")
        is_a_name = any(map(str.isalpha, written)) and len(written.split()) <= _LONGEST_TERM
        if (flags or is_a_name) and not written.endswith("?") and len(said.text.split()) <= _LONGEST_TEXT:
            yield flags or [name], Name(said.text.rstrip(".:"), "text", said.span)


def referrals(chunk: StoredChunk, subject: Name | None) -> Iterator[Statement]:
    """From what the passage is about, or else from its section."""
    text = chunk.text[chunk.body :]
    source = subject or Name(chunk.section or chunk.title, "section", None)
    for reference in references(text) if source.text else ():
        if reference.document.casefold() != chunk.title.casefold():
            yield Statement(source, REFERS_TO, Name.at(text, reference.span, "section"), "structure")


def versions(text: str, names: Sequence[Name]) -> Iterator[Statement]:
    """Each "Velm 2.4" is a thing of its own, and a version of Velm."""
    for name in names:
        if name.span and name.type in ("product", "organization"):
            number = _VERSION.search(text, name.span.start, name.span.end + 24)
            if number and number.start() <= name.span.end <= number.end():
                product = Name.at(text, Span(name.span.start, number.start()), "product")
                version = Name.at(text, Span(name.span.start, number.end()), "product")
                yield Statement(version, "version of", product, "structure")
