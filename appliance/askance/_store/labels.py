"""A label follows the content: text has the labels of every document that holds it.

`main.` names the whole library, so that this is also so for a reader who sees only a part of it.
"""

from collections.abc import Set
from functools import cached_property

from sqlite_utils import Database

from askance._store.keywords import quoted
from askance._store.sql import LISTED, listed
from askance._text.sentences import sentences
from askance._text.terms import words

REMOVED = "(removed)"  # no policy can name it

_FEWEST_WORDS = 3  # fewer are no copy of anything
_LONGEST_HEADING = (
    5  # words; so few with no full stop are a heading or a cell, which a question may well name
)


class Labels:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._holding: dict[str, set[str]] = {}

    @cached_property
    def in_use(self) -> set[str]:
        return self._found("SELECT DISTINCT label_of(file, label) FROM main.documents")

    def of(self, document: str, *texts: str) -> set[str]:
        """Those of a document and of its copies, and of any other that has one of these texts of its."""
        sql = """SELECT label_of(file, label) FROM main.documents
                 WHERE stamp = (SELECT stamp FROM main.documents WHERE id = ?)"""
        return (self._found(sql, document) or {REMOVED}).union(*map(self._of_text, texts))

    def quoted_in(self, question: str, usual: Set[str]) -> set[str]:
        """Those of any sentence that the question holds word for word, apart from the `usual` ones.

        Only among what the reader sees, or a guess at a hidden sentence would be confirmed.
        """
        typed = words(question)
        runs = {" ".join(typed[at : at + _FEWEST_WORDS]) for at in range(len(typed) - _FEWEST_WORDS + 1)}
        if not runs or self.in_use <= usual:
            return set()
        sql = f"""SELECT label_of(file, label), p.text FROM passages p JOIN documents d ON d.key = p.document
                  WHERE p.id IN (SELECT rowid FROM keywords(?)) AND label_of(file, label) NOT IN {LISTED}"""
        rows = self._db.execute(sql, [f"text : ({' OR '.join(map(quoted, runs))})", listed(usual)])
        return {label for label, text in rows if _has_a_sentence_of(f" {' '.join(typed)} ", text)}

    def _of_text(self, text: str) -> set[str]:
        """Word for word, whatever the case, the punctuation and the file's format."""
        if len(self.in_use) == 1 or (len(words(text)) < _FEWEST_WORDS and text.isascii()):
            return set()
        if text not in self._holding:
            sql = """SELECT DISTINCT label_of(file, label)
                     FROM main.passages p JOIN main.documents d ON d.key = p.document
                     WHERE p.id IN (SELECT rowid FROM keywords(?))"""
            self._holding[text] = self._found(sql, f"text : {quoted(text)}")
        return self._holding[text]

    def _found(self, sql: str, *parameters: str) -> set[str]:
        return {label for (label,) in self._db.execute(sql, parameters)}


def _has_a_sentence_of(question: str, passage: str) -> bool:
    for sentence in (span.of(passage) for span in sentences(passage)):
        own = words(sentence)
        fewest = _FEWEST_WORDS if sentence.endswith((".", "!")) else _LONGEST_HEADING + 1
        if len(own) >= fewest and f" {' '.join(own)} " in question:
            return True
    return False
