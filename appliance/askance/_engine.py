"""The appliance: wires a library and a pack to ingest and to questions."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Self

from askance._ask.conversation import Conversation
from askance._ask.pipeline import Inquiry
from askance._ask.question import parse_question
from askance._ask.risk import DEFAULT_RISK, checked_risk, threshold_for
from askance._ask.trace import Trace
from askance._dialogue.threads import AnyTurn, checked_history
from askance._errors import InputError, SetupError
from askance._ingest.texts import TextPass, existing_paths
from askance._ingest.vectors import embed_pending
from askance._ingest.walk import file_path
from askance._models.calibration import Calibration
from askance._models.manifest import Role
from askance._models.pack import Pack
from askance._places import StrPath, absolute, library_folder, pack_folder
from askance._quality.calibrate import calibrate, require_enough
from askance._quality.evaluate import evaluate
from askance._quality.in_force import forget_calibration, in_force, store_calibration
from askance._quality.labelled import Labelled, read_labelled
from askance._quality.trials import Rated, Trial, run_trial
from askance._store.journal import Journal
from askance._store.library import Library, Store
from askance._values import (
    AddReport,
    Document,
    Evaluation,
    JournalEntry,
    Listener,
    Notice,
    Outcome,
    Passage,
    Progress,
    Status,
    ignore,
)

MOST_HITS = 1000

_LABEL = re.compile(r"\w[\w.:-]{0,63}")
_LONGEST_CATCH_UP = 500  # passages that a question will wait to have embedded


class Appliance:
    """A library of documents and the models that answer from it. Safe to share between threads.

    `on_event`, wherever it is taken, is called in the caller's thread with each `Event`.
    """

    def __init__(self, library: StrPath | None = None, *, pack: StrPath | None = None) -> None:
        self._library = Library(library_folder(library))
        self._journal = Journal(self._library.folder)
        self._pack_folder = pack_folder(pack)
        self._loaded_pack: Pack | None = None
        self._lock = threading.Lock()

    @classmethod
    def open(cls, library: StrPath | None = None, *, pack: StrPath | None = None) -> Self:
        """Opens a library folder, which the first `add` creates. Models load when first needed.

        The defaults are `ASKANCE_LIBRARY` and `ASKANCE_PACK`, then the user's library and `standard`.
        """
        box = cls(library, pack=pack)
        with box._library.reading():  # so that a damaged or newer library is refused here
            return box

    def close(self) -> None:
        """Frees the models and the index."""
        with self._lock:
            if self._loaded_pack:
                self._loaded_pack.close()
            self._loaded_pack = None
        self._library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(self, *paths: StrPath, label: str | None = None, on_event: Listener | None = None) -> AddReport:
        """Adds or refreshes files and folders, and returns when the whole library is indexed.

        Without a `label`, a new document is `private` and a known one keeps its label.
        """
        if label is not None and not _LABEL.fullmatch(label):
            raise InputError(
                f"{label!r} cannot be a label.\nUse one word of up to 64 characters, such as public."
            )
        found, pack, listener = existing_paths(paths), self._pack, on_event or ignore
        pack.load("embed")  # a bad pack is refused before anything is written
        with self._library.writing() as store:
            texts = TextPass(store.documents, pack, label, listener)
            report = texts.run(found, self._library.folder)
            self._journal.forget(texts.removed)
            embed_pending(store, pack, listener)
        return report

    def remove(self, *ids: StrPath) -> tuple[str, ...]:
        """Forgets documents and returns their ids. If one is unknown, none is removed."""
        with self._library.reading() as store:
            found = _resolve(store, ids)
        if found:
            with self._library.writing() as store:
                self._journal.forget(found)
                store.documents.delete(found)
                store.sweep()
        return found

    def documents(self) -> tuple[Document, ...]:
        with self._library.reading() as store:
            return tuple(store.documents.all())

    def show(self, document: StrPath) -> str:
        """The text extracted from a document. Every quote is verbatim in it."""
        with self._library.reading() as store:
            found = _resolve(store, [document])
            if len(found) > 1:
                raise InputError(f"{document} holds {len(found)} documents.\nName one, such as {found[0]}.")
            return store.documents.text(found[0])

    def search(
        self,
        question: str,
        *,
        top: int = 10,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        on_event: Listener | None = None,
    ) -> tuple[Passage, ...]:
        """The passages that `ask` would consider, best first."""
        if not 1 <= top <= MOST_HITS:
            raise InputError(f"Cannot give the top {top} passages.\nAsk for 1 to {MOST_HITS}.")
        parsed, turns, listener = parse_question(question), checked_history(history), on_event or ignore
        with self._inquiry(within, listener, "embed", "rerank") as inquiry:
            conversation = Conversation(parsed, turns, inquiry)
            hits = conversation.search(top)
        self._record(conversation.entry(None), listener)
        return hits

    def ask(
        self,
        question: str,
        *,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        risk: float = DEFAULT_RISK,
        on_event: Listener | None = None,
    ) -> Outcome:
        """Answers with a citation, asks back, or abstains. `within` limits the search to some documents.

        `history` is the conversation so far. A reply is a `question` whose history ends with the prompt.
        `risk` is the share of answers that may be wrong, on questions like those of the calibration.
        """
        parsed, turns, listener = parse_question(question), checked_history(history), on_event or ignore
        calibration = self._calibration(checked_risk(risk), listener)
        with self._inquiry(within, listener, *self._pack.manifest.models) as inquiry:
            conversation = Conversation(parsed, turns, inquiry)
            outcome = conversation.ask(calibration, risk)
        self._record(conversation.entry(outcome), listener)
        return outcome

    def journal(self, *, last: int = 20, document: StrPath | None = None) -> tuple[JournalEntry, ...]:
        """The latest entries, oldest first. With a `document`, only those that opened it."""
        if last < 1:
            raise InputError(f"Cannot give the last {last} entries.\nAsk for 1 or more.")
        names = [] if document is None else [os.fspath(document)]
        with self._library.reading() as store:  # a document that has been removed keeps its entries
            ids = [
                id_ for name in names for id_ in _documents_named(store, name) or [name, str(absolute(name))]
            ]
        return tuple(self._journal.entries(last, ids))

    def evaluate(
        self, questions: StrPath, *, risk: float = DEFAULT_RISK, on_event: Listener | None = None
    ) -> Evaluation:
        """Asks the questions of a CSV or JSON Lines file, and scores the outcomes against its answers."""
        labelled, listener = read_labelled(absolute(questions)), on_event or ignore
        calibration = self._calibration(checked_risk(risk), listener)
        rated = [Rated.by(calibration, trial) for trial in self._trials(labelled, listener)]
        return evaluate(rated, risk, threshold_for(risk, calibration))

    def calibrate(
        self, questions: StrPath, *, risk: float = DEFAULT_RISK, on_event: Listener | None = None
    ) -> Evaluation:
        """Fits this library's gate to such a file. One that cannot show `risk` is refused."""
        labelled = read_labelled(absolute(questions))
        require_enough(sum(bool(each.answers) for each in labelled), checked_risk(risk))
        calibration, evaluation = calibrate(
            self._trials(labelled, on_event or ignore), self._pack.manifest, risk
        )
        store_calibration(self._library.folder, calibration)
        return evaluation

    def reset_calibration(self) -> None:
        """Goes back to the pack's calibration."""
        forget_calibration(self._library.folder)

    def status(self) -> Status:
        problems: list[str] = []
        fingerprint = calibration = None
        try:
            fingerprint = self._pack.manifest.models["embed"].fingerprint
            deciding = in_force(self._library.folder, self._pack.manifest)
            calibration, problems = deciding.description, list(deciding.problems)
        except SetupError as error:
            problems.append(str(error).replace("\n", " "))
        with self._library.reading() as store:
            maker = store.vectors.embedder()
            pending = store.vectors.missing(fingerprint or (maker.fingerprint if maker else ""))
            if pending:
                problems.append(_unfinished(pending))
            elif not store.index.is_sound():
                problems.append("The vector index is missing or damaged. Run `askance add` to rebuild it.")
            return Status(
                library=str(self._library.folder),
                pack=str(self._pack_folder),
                documents=store.documents.count(),
                passages=store.documents.passage_count(),
                pending=pending,
                embedder=maker.name if maker else None,
                problems=tuple(problems),
                calibration=calibration,
            )

    @property
    def _pack(self) -> Pack:
        with self._lock:
            self._loaded_pack = self._loaded_pack or Pack(self._pack_folder)
            return self._loaded_pack

    def _calibration(self, risk: float, listener: Listener) -> Calibration:
        deciding = in_force(self._library.folder, self._pack.manifest)
        if risk != DEFAULT_RISK and not deciding.calibration.tallies:
            raise SetupError(
                f"The pack's calibration states no risk, so it cannot keep to {risk:g}.\n"
                "Build the pack again with `askance pack build`, or run `askance calibrate`."
            )
        for problem in deciding.problems:
            listener(Notice(text=problem))
        return deciding.calibration

    def _trials(self, labelled: Sequence[Labelled], listener: Listener) -> list[Trial]:
        with self._library.reading() as store:  # a fault is found now, and not minutes into the run
            if not store.documents.count():
                raise InputError(
                    "The library is empty.\nAdd the questions' documents with `askance add PATH`."
                )
            _resolve(store, {name for each in labelled for name in each.within})
        self._catch_up(listener)
        trials = []
        for each in labelled:
            with self._inquiry(each.within, ignore) as inquiry:
                trials.append(
                    run_trial(inquiry, each.question, each.answers, self._pack.manifest.calibration)
                )
            listener(Progress(task="Asking the questions", done=len(trials), total=len(labelled)))
        return trials

    @contextmanager
    def _inquiry(self, within: Iterable[StrPath], listener: Listener, *roles: Role) -> Iterator[Inquiry]:
        self._pack.load(*roles)
        self._catch_up(listener)
        with self._library.reading() as store:
            scope = _resolve(store, [within] if isinstance(within, str | os.PathLike) else within)
            yield Inquiry(scope, store, self._pack, Trace(listener))

    def _record(self, entry: JournalEntry, listener: Listener) -> None:
        """A library on a read-only disk must still answer."""
        try:
            if self._library.exists:
                self._journal.record(entry)
        except SetupError as error:
            listener(Notice(text=f"This is not on the record. {' '.join(str(error).split())}"))

    def _catch_up(self, listener: Listener) -> None:
        """After an interrupted `add` or a change of embedder: does a little work now, and names a lot."""
        fingerprint = self._pack.manifest.models["embed"].fingerprint
        with self._library.reading() as store:
            if store.vectors.are_complete(fingerprint) or not (pending := store.vectors.missing(fingerprint)):
                return
        if pending <= _LONGEST_CATCH_UP:
            # Busy or read-only: the question must not wait for it.
            with suppress(SetupError), self._library.writing(wait=False) as store:
                embed_pending(store, self._pack, listener)
                return
        listener(Notice(text=_unfinished(pending)))


def _unfinished(pending: int) -> str:
    return (
        f"{pending:,} passages have no vector from this pack, so only keywords find them. "
        "Run `askance add` with this pack to embed them."
    )


def _resolve(store: Store, names: Iterable[StrPath]) -> tuple[str, ...]:
    ids: list[str] = []
    for name in (os.fspath(given) for given in names):
        if not (found := _documents_named(store, name)):
            raise InputError(
                f"There is no document {name!r} in the library.\nSee the ids with `askance list`."
            )
        ids += found
    return tuple(dict.fromkeys(ids))


def _documents_named(store: Store, name: str) -> list[str]:
    """A name is an id, or else a path that stands for the documents from that file or folder."""
    try:
        if store.documents.entry(name):
            return [name]
        return sorted(store.documents.under(file_path(name))) if name else []
    except ValueError:  # a NUL or half a surrogate pair, which no id holds
        return []
