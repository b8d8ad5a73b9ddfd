"""A label follows the content: text has the labels of every document that holds it."""

from functools import cached_property

from sqlite_utils import Database

from askance._language.terms import words
from askance._store.keywords import quoted

REMOVED = "(removed)"  # no policy can name it

_FEWEST_WORDS = 3  # fewer are no copy of anything


class Labels:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._holding: dict[str, set[str]] = {}

    @cached_property
    def in_use(self) -> set[str]:
        return self._found("SELECT DISTINCT label FROM documents")

    def of(self, document: str, *texts: str) -> set[str]:
        """Those of a document and of its copies, and of any other that has one of these texts of its."""
        sql = "SELECT label FROM documents WHERE stamp = (SELECT stamp FROM documents WHERE id = ?)"
        return (self._found(sql, document) or {REMOVED}).union(*map(self._of_text, texts))

    def _of_text(self, text: str) -> set[str]:
        """Word for word, whatever the case, the punctuation and the file's format."""
        if len(self.in_use) == 1 or (len(words(text)) < _FEWEST_WORDS and text.isascii()):
            return set()
        if text not in self._holding:
            sql = """SELECT DISTINCT label FROM passages p JOIN documents d ON d.key = p.document
                     WHERE p.id IN (SELECT rowid FROM keywords(?))"""
            self._holding[text] = self._found(sql, f"text : {quoted(text)}")
        return self._holding[text]

    def _found(self, sql: str, *parameters: str) -> set[str]:
        return {label for (label,) in self._db.execute(sql, parameters)}
