"""One passage's facts: the model's first, and then what the heuristics add."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from askance._chunk import Span, StoredChunk
from askance._errors import InputError
from askance._facts import Facts
from askance._graph_values import Extraction, Named, Triple
from askance._kg.extract import structure, subjects
from askance._kg.extract.aliases import DocumentNames
from askance._kg.extract.claims import in_own_words, name_of, stated, typed_as
from askance._kg.extract.definitions import synonyms, with_acronyms, with_terms
from askance._kg.extract.figures import with_figures
from askance._kg.extract.reading import Name, Reading, Statement, Synonym, in_order, overlaid
from askance._models.extract import Extractor
from askance._text.clean import clean

# Raise this whenever the same model gives another graph. `add` then builds it anew.
VERSION = 3
LONGEST_TEXT = 20_000  # characters


def facts_of(texts: Sequence[str], extractor: Extractor | None) -> Iterator[Facts]:
    """With a pack that is older than the extractor, the graph has only what the heuristics find."""
    return extractor.extract(texts) if extractor else (Facts((), ()) for _ in texts)


def shown_to_model(chunk: StoredChunk) -> str:
    """Code states nothing, and a row is read by its cells, for which its names are enough."""
    if chunk.nodes and all(node.kind in ("code", "heading") for node in chunk.nodes):
        return ""
    return chunk.text if chunk.cells else chunk.with_context


def read_passage(chunk: StoredChunk, facts: Facts, known: DocumentNames) -> Reading:
    """The spans of `facts` count in what the model was shown, and those of the result from the `body`."""
    text, shown = chunk.text[chunk.body :], shown_to_model(chunk)
    found = {mention: name_of(mention, shown, text) for mention in facts.mentions}
    links = [Statement(found[k.head], k.relation, found[k.tail], "model", k.confidence) for k in facts.links]
    links = [link for link in links if link.head.span and link.tail.span]
    claims = list(stated(facts.claims, shown, text))
    names = [name for name in found.values() if name.text and name.span]
    if not known.is_general:
        return _with_ends(Reading(names, [*links, *claims]))
    names = with_figures(text, names)
    if chunk.cells:
        return structure.read_row(text, chunk.cells, names, _subjects_above(chunk, names))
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
    claims = typed_as(names, [*claims, *in_own_words(facts, shown, text, names, claims)])
    links, terms = _moved(links, names), list[Name]()
    for (*others, term), meaning in structure.defined_terms(chunk):
        term = next((each.head for each in claims if each.head.text == term.text), term)
        terms += [term, *others]
        same += [Synonym(other, term, "document") for other in others]
        if not any(each.tail.place.overlaps(meaning.place) for each in claims):
            links.append(Statement(term, "defined as", meaning, "structure", kind="is a"))
    links += [*claims, *structure.versions(text, [*names, *(each.head for each in claims)])]
    links += structure.referrals(chunk, next(iter(terms), None))
    return _with_ends(Reading([*terms, *about, *names], links, [*terms, *about], same))


def _with_ends(reading: Reading) -> Reading:
    """The ends of its statements are among a reading's names, and stand for others in the same place."""
    ends = [end for each in reading.statements for end in (each.head, each.tail)]
    kept = {*reading.subjects, *ends, *(n for each in reading.synonyms for n in (each.name, each.other))}
    taken = {end.span for end in ends}
    names = [name for name in reading.names if name in kept or name.span not in taken]
    return replace(reading, names=in_order(dict.fromkeys([*names, *ends])))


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
        entities=tuple(
            dict.fromkeys(Named(text=n.text, type=n.type) for n in reading.names if n.type != "text")
        ),
        triples=tuple(
            Triple(
                head=head,
                relation=relation,
                tail=tail,
                by=each.by,
                confidence=round(each.confidence, 3),
                condition=each.condition or None,
            )
            for (head, relation, tail), each in triples.items()
        ),
    )
