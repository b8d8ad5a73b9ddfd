"""Answers that were marked right or wrong. This is a stored format: see docs/risk.md."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

import msgspec
from filelock import FileLock

from askance._errors import InputError, SetupError
from askance._eval.labelled import Labelled
from askance._eval.stored import Versioned, read_stored
from askance._files import replacing
from askance._ingest.names import resolve
from askance._models.manifest import write_json
from askance._qa.marked import question_key, units_making
from askance._qa.question import as_question
from askance._store.library import Library, Store
from askance._text.terms import STOP_WORDS, words
from askance._values import Answer, Excerpt, Listener, Notice, Passage

FILE = "marks.json"
FORMAT = 2

_WAIT = 10  # seconds
_TOKEN = re.compile(r"\S+")
_LEAST_SHARED = 0.5  # of the quote's characters


class Mark(msgspec.Struct, frozen=True):
    """A question may have taken words from any document, so `known_words` are those that the library had."""

    question: str
    within: tuple[str, ...]
    answer: str
    is_right: bool
    quotes: tuple[tuple[str, str], ...]  # each after its document
    known_words: tuple[str, ...]
    is_given: bool = False  # to the next who asks, as an excerpt or a passage that was marked right is


class _Stored(Versioned):
    marks: list[Mark]


class Marks:
    """A file and a lock of their own, so that marking never waits for ingest."""

    def __init__(self, library: Library) -> None:
        self._library, self._path = library, library.folder / FILE

    def put(
        self,
        question: str,
        within: tuple[str, ...],
        text: Answer | Excerpt | Passage | None,
        is_right: bool | None,
    ) -> int:
        """In the place of any earlier mark of that question. Returns how many there are."""
        with self._locked(), self._library.reading() as store:
            key = question_key(question), within
            marks = [m for m in _read(self._path) if (question_key(m.question), m.within) != key]
            if text and is_right is not None:
                answer, quotes = _quoting(text, store)
                is_given = is_right and not isinstance(text, Answer)
                new = Mark(
                    question, within, answer, is_right, quotes, _known_words(question, store), is_given
                )
                marks += _standing([new], store)
            self._write(marks)
        return len(marks)

    def given(self, within: Sequence[str], listener: Listener) -> dict[str, tuple[str, str]]:
        """For `State.marked`. A damaged file must not stop questions."""
        try:
            marks = [mark for mark in _read(self._path) if mark.is_given and set(mark.within) == set(within)]
        except SetupError as error:
            listener(Notice(text=str(error)))
            return {}
        return {
            question_key(mark.question): (document, mark.answer)
            for mark in marks
            for document, _ in mark.quotes[:1]
        }

    def keep(self, questions: Sequence[Labelled]) -> None:
        """A file's questions, for a later refit: a mark with no quotes for each accepted answer."""
        asked = {each.question.text for each in questions}
        with self._locked(), self._library.reading() as store:
            marks = [mark for mark in _read(self._path) if mark.quotes or mark.question not in asked]
            for each in questions:
                text, within = each.question.text, resolve(store, each.within, to_read=True)
                marks += [
                    Mark(text, within, answer, bool(answer), (), _known_words(f"{text} {answer}", store))
                    for answer in each.answers or [""]
                ]
            self._write(marks)

    def forget_kept(self) -> None:
        if self.exist:
            with self._locked():
                self._write([mark for mark in _read(self._path) if mark.quotes])

    def labelled(self) -> list[Labelled]:
        """Nobody said what would have been right, so any answer to a wrongly answered question is wrong."""
        answers: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        with self._library.reading() as store:
            for mark in _standing(_read(self._path), store):
                answers.setdefault((mark.question, mark.within), []).extend([mark.answer] * mark.is_right)
        return [Labelled(as_question(text), tuple(each), within) for (text, within), each in answers.items()]

    def sweep(self) -> None:
        """Erases each mark whose text has left the library. If a file only reads otherwise, marks follow."""
        with self._locked(), self._library.reading() as store:
            for draft in self._path.parent.glob(f".{FILE}.*"):  # of a process that was killed
                draft.unlink()
            marks = _read(self._path)
            if (kept := _standing(marks, store)) != marks:
                self._write(kept)

    @property
    def exist(self) -> bool:
        return self._path.exists()

    def _write(self, marks: list[Mark]) -> None:
        with replacing(self._path) as draft:
            write_json(draft, _Stored(FORMAT, marks))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(self._path.with_suffix(".lock"), timeout=_WAIT):
                yield
        except OSError as error:
            raise SetupError(
                f"Cannot write {self._path}: {error}.\nCheck its permissions and the free disk space."
            ) from error


def _quoting(text: Answer | Excerpt | Passage, store: Store) -> tuple[str, tuple[tuple[str, str], ...]]:
    if isinstance(text, Answer):
        return text.answer, tuple((citation.document, citation.quote) for citation in text.citations)
    if not (units := units_making(text.text, text.document, store.documents)):
        raise InputError("The document no longer has this text.\nAsk again, and mark what is then shown.")
    return text.text, tuple((text.document, unit.text) for unit in units)


def _known_words(text: str, store: Store) -> tuple[str, ...]:
    telling = dict.fromkeys(word for word in words(text) if word not in STOP_WORDS)
    return tuple(filter(store.keywords.frequency, telling))


def _standing(marks: Sequence[Mark], store: Store) -> list[Mark]:
    @cache
    def text_of(document: str) -> str:
        return store.documents.text(document) if store.documents.entry(document) else ""

    letters_of = cache(lambda document: _unspaced(text_of(document)))

    def as_now_read(document: str, quote: str) -> str:
        if _unspaced(quote) in letters_of(document):
            return quote
        return counterpart(quote, text_of(document)) if store.places.was_reread(document) else ""

    standing = []
    for mark in marks:
        quotes = tuple((document, as_now_read(document, quote)) for document, quote in mark.quotes)
        quoted = "\n".join(quote for _, quote in quotes)
        answer = mark.answer if quotes == mark.quotes else counterpart(mark.answer, quoted)
        if (
            all(quote for _, quote in quotes)
            and (answer or not mark.answer)
            and all(map(store.documents.entry, mark.within))
            and all(map(store.keywords.frequency, mark.known_words))
        ):
            standing.append(msgspec.structs.replace(mark, answer=answer, quotes=quotes))
    return standing


def _unspaced(text: str) -> str:
    """Reading a file again may change its white space and punctuation."""
    return "".join(filter(str.isalnum, text.lower()))


def _read(path: Path) -> list[Mark]:
    remedy = "Mend the file or delete it, and then run `askance doctor`."
    stored = read_stored(path, _Stored, FORMAT, what="the marked answers in", remedy=remedy)
    return stored.marks if stored else []


def counterpart(quote: str, text: str) -> str:
    """The stretch of a text that was read anew which is most like the quote. Empty if none is."""
    if quote in text:
        return quote
    tokens, wanted = list(_TOKEN.finditer(text)), quote.split()
    if len(tokens) > 3 * len(wanted):
        at, before, size = SequenceMatcher(None, [t[0] for t in tokens], wanted, False).find_longest_match()
        if size:
            tokens = tokens[max(0, at - 2 * before - 1) : at + 2 * (len(wanted) - before)]
        elif len(wanted) > 1:
            return ""
    start, end = (tokens[0].start(), tokens[-1].end()) if tokens else (0, 0)
    blocks = SequenceMatcher(None, text[start:end], quote, False).get_matching_blocks()
    shared = [block for block in blocks if block.size > 1]
    if not shared or sum(block.size for block in shared) < _LEAST_SHARED * len(quote):
        return ""
    first, last = start + shared[0].a, start + shared[-1].a + shared[-1].size
    touched = [token for token in tokens if token.end() > first and token.start() < last]
    return text[touched[0].start() : touched[-1].end()] if touched else ""
