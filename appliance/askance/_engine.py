"""The appliance: wires a library and a pack to ingest and to questions."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self, TextIO

from askance._audit_values import PolicyCheck, ReaderComparison, Record, Token, Verification
from askance._desk.access import Access
from askance._desk.desk import Desk, scope
from askance._desk.listing import Blinds, listed
from askance._desk.readers import compare_readers
from askance._desk.request import checked_request
from askance._dialogue.threads import AnyTurn
from askance._egress.policy_file import PolicyFile, check_policy, read_policy
from askance._errors import InputError, SetupError
from askance._eval.calibrate import calibrate, require_enough
from askance._eval.evaluate import evaluate
from askance._eval.in_force import forget_calibration, in_force, shipped_calibration, store_calibration
from askance._eval.labelled import Labelled, read_labelled
from askance._eval.marks import Marks
from askance._eval.trials import Rated, Trial, run_trial
from askance._files import sha256_of
from askance._graph_values import Entity, Extraction, Fact
from askance._ingest.labelling import relabel
from askance._ingest.names import documents_named, resolve, the_document
from askance._ingest.removed import removable, remove
from askance._ingest.texts import TextPass, Wishes, existing_paths
from askance._kg.browse import names_holding
from askance._kg.export import write_graph, writer_for
from askance._kg.extract.text import checked_text, extract_text
from askance._kg.path import find_path
from askance._kg.show import USUAL_PASSAGES, describe
from askance._kg.whole import WholeGraph
from askance._label_rules import checked_label
from askance._maintenance.catch_up import catch_up, catch_up_graph
from askance._maintenance.changes import or_off_the_record, record_labels, recorded_policy
from askance._maintenance.doctor import Doctor
from askance._maintenance.indexing import index_pending
from askance._maintenance.status import status_of
from askance._maintenance.transfer import export_library, import_library
from askance._models.calibration import Calibration
from askance._models.pack import Pack
from askance._places import StrPath, absolute, library_folder, pack_folder
from askance._qa.pipeline import Inquiry
from askance._qa.question import parse_question
from askance._qa.risk import DEFAULT_RISK, checked_risk, threshold_for
from askance._qa.sections import Sections
from askance._runtime.cancellation import with_safe_points
from askance._store.chain import Kind
from askance._store.journal import Journal
from askance._store.library import Library, Store
from askance._store.tokens import Tokens
from askance._text.clean import clean, one_line
from askance._values import (
    AddReport,
    Answer,
    Check,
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


class Appliance:
    """A library of documents and the models that answer from it. Safe to share between threads.

    `on_event`, wherever it is taken, is called in the caller's thread with each `Event`.
    """

    def __init__(self, library: StrPath | None = None, *, pack: StrPath | None = None) -> None:
        self._journal = Journal(folder := library_folder(library))
        self._library = Library(
            folder, lambda: read_policy(folder).label_rules, partial(record_labels, folder, self._journal)
        )
        self._tokens = Tokens(folder, self._journal)
        self._marks = Marks(self._library)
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

    def add(
        self,
        *paths: StrPath,
        label: str | None = None,
        exclude: Iterable[str] = (),
        password: str | None = None,
        encoding: str | None = None,
        replace: bool = False,
        on_event: Listener | None = None,
    ) -> AddReport:
        """Adds or refreshes files and folders, and returns when the whole library is indexed.

        Without a `label`, a new document has its folder's or is `private`, and a known one keeps its own.
        `exclude` has patterns such as `*.log`. The `password` opens encrypted PDFs, and is not stored.
        An `encoding` such as `cp1252` takes the place of a guess for text files, which are read again.
        With `replace`, a row of a JSON Lines file may take the id of a document from another file.
        """
        wishes = Wishes.checked(label, exclude, password, encoding=encoding, replace=replace)
        found, pack, listener = existing_paths(paths), self._pack, with_safe_points(on_event or ignore)
        pack.load("embed")  # a bad pack is refused before anything is written
        self._policy()  # which labels what is added
        with pack.indexing(listener), self._library.writing() as store:
            report = TextPass(store, self._library.folder, pack, wishes, listener).run(found)
            index_pending(store, pack, self._marks, listener)
        return report

    def remove(self, *ids: StrPath) -> tuple[str, ...]:
        """Forgets documents and returns their ids. If one is unknown, none is removed."""
        with self._library.reading() as store:
            named = removable(store, self._journal, ids)
        if found := tuple(dict.fromkeys(id_ for each in named.values() for id_ in each)):
            with self._library.writing(is_urgent=True) as store:
                remove(named, store, self._journal)
                self._marks.sweep()
                store.sweep()
        return found

    def relabel(self, *ids: StrPath, label: str) -> tuple[str, ...]:
        """Gives documents a label, without reading their files, and returns their ids."""
        label = checked_label(label)
        with self._library.reading() as store:
            found = resolve(store, ids)
        if found:
            with self._library.writing() as store:
                relabel(found, label, store)
        return found

    def supersede(self, document: StrPath, *, by: StrPath | None) -> None:
        """Says that another edition replaces this one or, with None, that it is an edition of no other."""
        with self._library.reading() as store:
            older, newer = the_document(store, document), None if by is None else the_document(store, by)
        if older == newer:
            raise InputError("A document cannot supersede itself.\nName two.")
        with self._library.writing() as store:
            store.editions.rule(older, newer)

    def export_library(
        self, archive: StrPath, *, purpose: str | None = None, on_event: Listener | None = None
    ) -> int:
        """Writes a consistent copy, without the journal or the policy, and counts its documents."""
        with self._library.reading() as store:
            (access := self._access("export", purpose)).require(labels := store.labels.in_use)
        count = export_library(self._library, path := absolute(archive), access.file.guarded(labels))
        self._record("export", on_event, command="export", **_copy(path, count), labels=sorted(labels))
        return count

    def import_library(
        self, archive: StrPath, *, replace: bool = False, on_event: Listener | None = None
    ) -> int:
        """Takes in such a copy. A library that has documents gives them up only with `replace`."""
        count = import_library(self._library, self._policy(), path := absolute(archive), replace=replace)
        self._record("import", on_event, **_copy(path, count), replace=replace)
        self._marks.sweep()
        return count

    def doctor(self, *, on_event: Listener | None = None) -> tuple[Check, ...]:
        """Checks the pack, the library and the journal, and mends what is derived from the documents."""
        if self._marks.exist:  # a `remove` may have been cut short
            with suppress(SetupError):  # the checks must still run
                self._marks.sweep()
        return tuple(Doctor(self._library, self._journal, lambda: self._pack, on_event or ignore).checks())

    def documents(self, *, purpose: str | None = None) -> tuple[Document, ...]:
        """Without a `purpose`, a guarded document's title is withheld."""
        with self._library.reading() as store:
            return tuple(listed(store, self._access("list", purpose)))

    def show(self, document: StrPath, *, section: str | None = None, purpose: str | None = None) -> str:
        """The text extracted from a document, or from one `section`, by its number or its heading.

        Every quote is verbatim in it.
        """
        with self._opened(document, purpose) as (store, found):
            return (
                store.documents.text(found)
                if section is None
                else Sections(store.documents.chunks_of(found)).text(section)
            )

    def outline(self, document: StrPath, *, purpose: str | None = None) -> tuple[tuple[str, ...], ...]:
        """A document's headings in order, each after those above it."""
        with self._opened(document, purpose) as (store, found):
            return tuple(Sections(store.documents.chunks_of(found)).outline())

    def search(
        self,
        question: str,
        *,
        top: int = 10,
        phrase: bool = False,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> tuple[Passage, ...]:
        """The passages that `ask` would consider, best first, or those that have this very `phrase`."""
        if not 1 <= top <= MOST_HITS:
            raise InputError(f"Cannot give the top {top} passages.\nAsk for 1 to {MOST_HITS}.")
        request = checked_request(question, within, history, purpose)
        return self._desk("search", request.purpose, on_event).search(request, top, phrase=phrase)

    def ask(
        self,
        question: str,
        *,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        risk: float = DEFAULT_RISK,
        escalate: bool | None = None,
        approve: str | None = None,
        purpose: str | None = None,
        cache: bool = True,
        on_event: Listener | None = None,
    ) -> Outcome:
        """Answers with a citation, asks back, or abstains. `within` limits the search to some documents.

        `history` is the conversation so far. A reply is a `question` whose history ends with the prompt.
        `risk` is the share of answers that may be wrong, on questions like those of the calibration.
        `escalate` asks for a written answer, or forbids one; the library's policy has the last word.
        `approve` is the `approval` of an earlier outcome's `proposal`.
        """
        request = checked_request(question, within, history, purpose)
        request = replace(request, risk=checked_risk(risk), escalate=escalate, approve=approve, cache=cache)
        calibration = self._calibration(on_event or ignore)
        return self._desk("ask", request.purpose, on_event).ask(request, calibration)

    def check_policy(
        self,
        question: str | None = None,
        *,
        within: Iterable[StrPath] = (),
        history: Iterable[AnyTurn] = (),
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> PolicyCheck:
        """The policy in words and, for a question, what `ask` would send if told to escalate."""
        check = check_policy(self._library.folder, self._policy())
        if question is None:
            return check
        request = replace(checked_request(question, within, history, purpose), escalate=True)
        calibration = self._calibration(on_event or ignore)
        proposal, reason = self._desk("preview", request.purpose, on_event).preview(request, calibration)
        return replace(check, proposal=proposal, reason=reason)

    def extract(self, text: str) -> Extraction:
        """The entities and relations of a text. The library plays no part."""
        return extract_text(checked_text(text), self._pack.extractor)

    def entities(
        self,
        name: str,
        *,
        top: int = USUAL_PASSAGES,
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> tuple[Entity, ...]:
        """What the graph holds on each entity that has this name, from its `top` passages."""
        with self._graph(purpose, on_event) as store:
            return describe(store, name, top)

    def entity_names(
        self,
        holding: str = "",
        *,
        top: int = 50,
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> tuple[str, ...]:
        """Names for `entities` that hold these words or parts of words, the most mentioned first."""
        with self._graph(purpose, on_event) as store:
            return names_holding(store, holding, top)

    def path(
        self, start: str, end: str, *, purpose: str | None = None, on_event: Listener | None = None
    ) -> tuple[Fact, ...]:
        """A chain of facts from one entity to another. Empty if none is found."""
        with self._graph(purpose, on_event) as store:
            return find_path(store, start, end)

    def export_graph(
        self,
        output: StrPath | TextIO,
        *,
        form: str | None = None,
        within: Iterable[StrPath] = (),
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> int:
        """Writes `json`, `graphml` or `html`, by default as the file's name ends. Counts the entities."""
        writer = writer_for(output, form)
        with self._graph(purpose, on_event) as store:
            graph = WholeGraph(store, ids := scope(store, within))
            write_graph(writer(graph), output)
        file = clean(str(absolute(output))) if isinstance(output, str | os.PathLike) else None
        self._record(
            "export", on_event, command="graph export", file=file, count=len(graph.nodes), documents=ids
        )
        return len(graph.nodes)

    def journal(
        self, *, last: int = 20, document: StrPath | None = None, purpose: str | None = None
    ) -> tuple[JournalEntry, ...]:
        """The latest entries, oldest first. With a `document`, only those that opened it."""
        entries = self._journal.entries(_counted(last, "entries"), self._journalled(document))
        return Blinds(self._library, self._access("audit", purpose)).entries(entries)

    def records(
        self, *, last: int | None = None, document: StrPath | None = None, purpose: str | None = None
    ) -> Iterator[Record]:
        """Records of every kind, oldest first: all, or those that go with the `last` entries."""
        count = None if last is None else _counted(last, "entries")
        blinds = Blinds(self._library, self._access("audit", purpose))
        return blinds.records(self._journal.records(count, self._journalled(document)))

    def journal_head(self) -> str:
        """Kept somewhere else, it lets `verify_journal` show that nothing up to now has changed or gone."""
        return self._journal.head()

    def verify_journal(self, *, head: str | None = None) -> Verification:
        return self._journal.verify(head)

    def acknowledge_loss(self, reason: str) -> None:
        """Records why the journal was deleted or replaced, after which the new one verifies."""
        if not (reason := one_line(reason)):
            raise InputError("That is no reason.\nSay what became of the journal.")
        self._journal.acknowledge(reason)

    def create_token(self, name: str, *, labels: Iterable[str] = (), write: bool = False) -> str:
        """A token for the daemon, which cannot be shown again. With `labels`, it sees only such documents."""
        return self._tokens.create(name, labels, write=write)

    def tokens(self) -> tuple[Token, ...]:
        return tuple(self._tokens.all())

    def revoke_token(self, name: str, *, on_event: Listener | None = None) -> None:
        self._tokens.revoke(name)
        self._record("token", on_event, command="revoke", name=name)

    def evaluate(
        self, questions: StrPath, *, risk: float = DEFAULT_RISK, on_event: Listener | None = None
    ) -> Evaluation:
        """Asks the questions of a CSV or JSON Lines file, and scores the outcomes against its answers."""
        labelled, listener = read_labelled(absolute(questions)), on_event or ignore
        calibration = self._calibration(listener)
        trials = self._trials(labelled, calibration, checked_risk(risk), listener)
        rated = [Rated.by(calibration, trial) for trial in trials]
        return evaluate(rated, risk, threshold_for(risk, calibration))

    def mark(self, answer: Answer, *, right: bool | None, within: Iterable[StrPath] = ()) -> int:
        """Keeps an answer as an example for `calibrate`, and counts the examples. None takes a mark back.

        `within` is that of the `ask` which gave the answer.
        """
        with self._library.reading() as store:
            ids = scope(store, within)
        if right is not None and not self._is_of_the_gate(answer, ids):
            raise InputError(
                "This answer cannot teach the gate: it was written or put together from several, "
                "or its document has changed.\nMark answers that are quoted."
            )
        return self._marks.put(answer, ids, right) if self._library.exists else 0

    def calibrate(
        self,
        questions: StrPath | None = None,
        *,
        risk: float = DEFAULT_RISK,
        on_event: Listener | None = None,
    ) -> Evaluation:
        """Moves this library's gate towards such a file, earlier ones, and the marked answers."""
        listener, manifest = on_event or ignore, self._pack.manifest
        labelled = [] if questions is None else read_labelled(absolute(questions))
        in_file = {each.question for each in labelled}
        if marked := [each for each in self._marks.labelled() if each.question not in in_file]:
            listener(Notice(text=f"Marked answers and earlier questions that are used: {len(marked):,}."))
        elif not labelled:
            raise InputError(
                "No answer has been marked.\n"
                "Name a file of labelled questions, or mark answers right or wrong in `askance tui`."
            )
        require_enough(labelled + marked, checked_risk(risk))
        trials = self._trials(labelled + marked, shipped_calibration(manifest), risk, listener)
        calibration, evaluation = calibrate(trials, manifest, risk, listener)
        self._marks.keep(labelled)
        store_calibration(self._library.folder, calibration)
        return evaluation

    def compare_readers(
        self,
        questions: StrPath,
        *,
        limit: int = 100,
        purpose: str | None = None,
        on_event: Listener | None = None,
    ) -> ReaderComparison:
        """Puts the first of such a file's answerable questions to our reader and to the policy's endpoint."""
        labelled = [each for each in read_labelled(absolute(questions)) if each.answers]
        first = labelled[: _counted(limit, "questions")]
        return compare_readers(first, self._desk("eval", purpose, on_event))

    def reset_calibration(self) -> None:
        """Goes back to the pack's calibration, and forgets the files of questions. Marks stay."""
        self._marks.forget_kept()
        forget_calibration(self._library.folder)

    def status(self) -> Status:
        return status_of(self._library, self._journal, self._pack_folder, lambda: self._pack)

    @property
    def _pack(self) -> Pack:
        with self._lock:
            self._loaded_pack = self._loaded_pack or Pack(self._pack_folder)
            return self._loaded_pack

    def _calibration(self, listener: Listener) -> Calibration:
        deciding = in_force(self._library.folder, self._pack.manifest)
        for problem in deciding.problems:
            listener(Notice(text=problem))
        return deciding.calibration

    def _trials(
        self, labelled: Sequence[Labelled], calibration: Calibration, risk: float, listener: Listener
    ) -> list[Trial]:
        with self._library.reading() as store:  # a fault is found now, and not minutes into the run
            if not store.documents.count():
                raise InputError(
                    "The library is empty.\nAdd the questions' documents with `askance add PATH`."
                )
            resolve(store, {name for each in labelled for name in each.within}, to_read=True)
        catch_up(self._library, self._pack, listener)
        trials = []
        for each in labelled:
            with self._inquiry(each.within, ignore) as inquiry:
                trials.append(run_trial(each, inquiry, calibration, risk))
            listener(Progress(task="Asking the questions", done=len(trials), total=len(labelled)))
        return trials

    def _is_of_the_gate(self, answer: Answer, within: tuple[str, ...]) -> bool:
        """Whether the gate would be offered this answer again, as `calibrate` needs it to be."""
        if not isinstance(answer, Answer) or answer.confidence is None or not answer.citations:
            return False
        example = Labelled(parse_question(answer.question), (answer.answer,), within)
        (trial,) = self._trials([example], self._calibration(ignore), DEFAULT_RISK, ignore)
        return bool(trial.options) and any(trial.are_right)

    def _inquiry(self, within: Iterable[StrPath], listener: Listener) -> AbstractContextManager[Inquiry]:
        return self._desk("eval", None, listener).inquiry(within)

    @contextmanager
    def _graph(self, purpose: str | None, listener: Listener | None) -> Iterator[Store]:
        """An entity's names and facts are merged from all the documents, so it has all their labels."""
        catch_up_graph(self._library, lambda: self._pack, listener or ignore)
        with self._library.reading() as store:
            self._access("graph", purpose).require(store.labels.in_use)
            yield store

    @contextmanager
    def _opened(self, document: StrPath, purpose: str | None) -> Iterator[tuple[Store, str]]:
        with self._library.reading() as store:
            found = the_document(store, document, to_read=True)
            self._access("show", purpose, [found]).require(store.labels.of(found))
            yield store, found

    def _desk(self, command: str, purpose: str | None, listener: Listener | None) -> Desk:
        pack, access = self._pack, self._access(command, purpose)
        return Desk(self._library, self._journal, pack, access, with_safe_points(listener or ignore))

    def _access(self, command: str, purpose: str | None, documents: Sequence[str] = ()) -> Access:
        return Access.recorded(self._policy(), self._journal, command, purpose, documents)

    def _policy(self) -> PolicyFile:
        return recorded_policy(self._library.folder, self._journal)

    def _record(self, kind: Kind, listener: Listener | None, **fields: object) -> None:
        """Of what has been done, and stands even if this cannot be written."""
        with or_off_the_record(listener or ignore):
            if self._library.folder.exists():
                self._journal.commit(kind, fields)

    def _journalled(self, document: StrPath | None) -> list[str]:
        """A document that has been removed keeps its records."""
        if document is None:
            return []
        with self._library.reading() as store:
            return documents_named(store, name := os.fspath(document)) or [name, str(absolute(name))]


def _copy(archive: Path, count: int) -> dict[str, object]:
    return {"file": clean(str(archive)), "file_sha256": sha256_of(archive), "count": count}


def _counted(number: int, things: str) -> int:
    if number < 1:
        raise InputError(f"Cannot take {number} {things}.\nAsk for 1 or more.")
    return number
