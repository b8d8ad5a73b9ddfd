"""One passage's facts: the model's first, and then what the heuristics add."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from askance._chunk import Span, StoredChunk
from askance._errors import InputError
from askance._facts import Facts
from askance._graph_values import Extraction, Named, Triple
from askance._kg.extract import subjects
from askance._kg.extract.aliases import DocumentNames
from askance._kg.extract.capitals import guess_facts
from askance._kg.extract.definitions import synonyms, with_acronyms, with_terms
from askance._kg.extract.figures import with_figures
from askance._kg.extract.linking import linking_words, read_row
from askance._kg.extract.reading import Name, Reading, Statement, Synonym, in_order, overlaid
from askance._models.extract import Extractor
from askance._text.clean import clean
from askance._text.name_keys import name_key

# Raise this whenever the same model gives another graph. `add` then builds it anew.
VERSION = 2
LONGEST_TEXT = 20_000  # characters


def facts_of(texts: Sequence[str], extractor: Extractor | None) -> Iterator[Facts]:
    return extractor.extract(texts) if extractor else map(guess_facts, texts)


def read_passage(chunk: StoredChunk, facts: Facts, known: DocumentNames) -> Reading:
    """The spans of `facts`, and of the result, count from the chunk's `body`."""
    text = chunk.text[chunk.body :]
    found = {m: Name.at(text, m.span, m.type, m.confidence) for m in facts.mentions}
    links = [Statement(found[k.head], k.relation, found[k.tail], "model", k.confidence) for k in facts.links]
    if not known.is_general:
        return Reading(list(found.values()), links)
    names = with_figures(text, [name for name in found.values() if name.text])
    if chunk.cells:
        return read_row(text, chunk.cells, names, _subjects_above(chunk, names))
    names = with_terms(text, with_acronyms(text, names), known.terms)
    if defined := subjects.defined_name(text, names):
        names = overlaid(names, [defined])
    about, same = _subjects_above(chunk, names), list(synonyms(text, names))
    if defined and about and subjects.is_fuller_form(defined, about[-1]):
        about[-1] = replace(about[-1], type=defined.type) if not about[-1].span else about[-1]
        same.append(Synonym(defined, about[-1], "library"))
    if defined:
        same += [Synonym(other, defined, "library") for other in subjects.other_names(text, defined, names)]
    own = defined or (None if about else subjects.opening_name(text, names) or known.subject)
    about = list(dict.fromkeys([own, *about] if own else about))
    links = _moved(links, names)
    related = {_pair(link) for link in links}
    links += [
        each for each in linking_words(text, names, next(iter(about), None)) if _pair(each) not in related
    ]
    return Reading(in_order(dict.fromkeys([*about, *names])), links, about, same)


def _subjects_above(chunk: StoredChunk, names: Sequence[Name]) -> list[Name]:
    found = subjects.heading_subject(chunk, names), subjects.title_subject(chunk, names)
    return [name for name in dict.fromkeys(found) if name]


def _moved(links: Sequence[Statement], names: Sequence[Name]) -> list[Statement]:
    """The model's links, with each end on the name that has taken its place, if that is much the same."""
    holders = {at: name for name in names for at in range(*name.place)}

    def heir(old: Name) -> Name | None:
        new = holders.get(old.place.start) or holders.get(old.place.end - 1)
        return (
            new
            if new and (new.type in ("quantity", "code") or 2 * _size(old.place) > _size(new.place))
            else None
        )

    ends = ((link, heir(link.head), heir(link.tail)) for link in links)
    return [
        replace(link, head=head, tail=tail) for link, head, tail in ends if head and tail and head != tail
    ]


def _size(span: Span) -> int:
    return span.end - span.start


def _pair(statement: Statement) -> frozenset[str]:
    return frozenset((name_key(statement.head.text), name_key(statement.tail.text)))


def checked_text(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"The text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}.\n"
            "Split it, or add it to a library and use `askance graph`."
        )
    if not (cleaned := clean(text).strip()):
        raise InputError("The text is empty.\nGive a sentence or a few paragraphs.")
    return cleaned


def extract_text(text: str, extractor: Extractor | None) -> Extraction:
    """It is read as the one passage of a document with no title."""
    chunk = StoredChunk(
        text=text, context="", section=None, page=None, id=0, document="", title="", document_stamp=""
    )
    known = DocumentNames("", is_general=not extractor or extractor.is_general)
    reading = read_passage(chunk, next(facts_of([text], extractor)), known)
    triples = {(each.head.text, each.relation, each.tail.text): each for each in reading.statements}
    return Extraction(
        entities=tuple(dict.fromkeys(Named(text=name.text, type=name.type) for name in reading.names)),
        triples=tuple(
            Triple(head=head, relation=relation, tail=tail, by=each.by, confidence=round(each.confidence, 3))
            for (head, relation, tail), each in triples.items()
        ),
    )
