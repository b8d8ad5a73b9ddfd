"""The facts of a text that is in no library."""

from askance._chunk import StoredChunk
from askance._errors import InputError
from askance._graph_values import Extraction, Named, Triple
from askance._kg.extract.aliases import DocumentNames
from askance._kg.extract.passage import facts_of, read_passage
from askance._models.extract import Extractor
from askance._text.clean import clean

LONGEST_TEXT = 20_000  # characters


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
