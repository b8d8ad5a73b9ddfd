"""The library's documents and the journal's records, without guarded titles and headings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import msgspec

from askance._audit_values import Record
from askance._desk.access import Access
from askance._store.chain import documents_of
from askance._store.labels import REMOVED
from askance._store.library import Library, Store
from askance._store.seals import ERASED, Fields, reworded
from askance._values import Document, JournalEntry

WITHHELD = "[needs a purpose]"


def listed(store: Store, access: Access) -> Iterator[Document]:
    pairs, hides_any = store.editions.pairs(), access.hides_any(store)
    replaced = {pair.older for pair in pairs if pair.is_ordered}
    newest_last = sorted(pairs, key=lambda pair: pair.newer not in replaced)
    successors = {pair.older: pair.newer for pair in newest_last if pair.is_ordered}
    rivals = {
        a: b
        for older, newer, is_ordered in pairs
        if not is_ordered
        for a, b in ((older, newer), (newer, older))
    }
    for document in store.documents.all():
        is_closed = hides_any and access.closed(store.labels.of(document.id))
        yield replace(
            document,
            title=WITHHELD if is_closed else document.title,
            superseded_by=successors.get(document.id),
            rival_edition=rivals.get(document.id),
        )


class Blinds:
    """Takes out of a record what `remove` would: the headings, rewrites, prompts and bodies."""

    def __init__(self, library: Library, access: Access) -> None:
        self._library, self._access = library, access
        self._is_closed = cache(self._look_up)

    def entries(self, entries: Iterable[JournalEntry]) -> tuple[JournalEntry, ...]:
        plain = (msgspec.json.decode(msgspec.json.encode(entry)) for entry in entries)
        return tuple(msgspec.convert(self._drawn(fields), JournalEntry) for fields in plain)

    def records(self, records: Iterable[Record]) -> Iterator[Record]:
        return (replace(record, fields=self._drawn(dict(record.fields))) for record in records)

    def _drawn(self, fields: Fields) -> Fields:
        if self._access.purpose or not self._access.file.guards_any:
            return fields
        closed = set(filter(self._is_closed, documents_of(fields)))

        def whole(text: str | None, name: str, holder: Fields) -> str | None:
            if name == "body":
                is_closed = self._access.closed(set(fields["labels"])) or closed & set(fields["documents"])
            else:
                is_closed = closed & {holder["document"]} if name == "section" else closed
            return WITHHELD if is_closed and text not in (None, ERASED) else text

        return reworded(fields, lambda word: word, whole)

    def _look_up(self, document: str) -> bool:
        """One that has left the library goes by its last label. With none known, it might have had any."""
        with self._library.reading() as store:
            labels = store.labels.of(document)
            if labels == {REMOVED} and (last := store.places.last_label(document)):
                labels = {last}
        return labels == {REMOVED} or bool(self._access.closed(labels))
