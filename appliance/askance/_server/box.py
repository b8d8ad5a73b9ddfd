"""The appliance, with the little more that a daemon needs of it."""

import dataclasses
import shutil
from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import BinaryIO, Self

from starlette.exceptions import HTTPException

from askance._audit_values import Token
from askance._engine import Appliance
from askance._errors import InputError, SetupError
from askance._formats.jsonl import is_collection
from askance._ingest.content import Stamps
from askance._ingest.follow import Follower
from askance._ingest.survey import Survey
from askance._ingest.texts import UPLOADS, Wishes
from askance._label_rules import DEFAULT_LABEL
from askance._maintenance.changes import record_labels
from askance._store.documents import Entry
from askance._values import AddReport, Listener, Problem


class Served(Appliance):
    def require_pack(self) -> None:
        self._pack.load("embed")

    def require_sound(self) -> None:
        self._library.require_sound()

    def used_by(self, token: Token) -> Self:
        """It shares the models, sees only what the token may, and names it in the journal."""
        self._pack  # noqa: B018  (or each copy would load its own)
        box = copy(self)
        box._journal = self._journal.on_behalf_of(token.name)
        box._library = self._library.limited(frozenset(token.labels))
        box._library.on_relabel = partial(record_labels, self._library.folder, box._journal)
        return box

    def token_with(self, secret: str) -> Token | None:
        return self._tokens.with_secret(secret)

    def record_call(self, command: str, documents: Sequence[str], listener: Listener) -> None:
        """Who was given a whole document, or changed the library. A question has a record of its own."""
        self._record("call", listener, command=command, documents=documents)

    def has_pending(self) -> bool:
        """Whether there is indexing to finish. Another pack's library is left to `add`."""
        fingerprint = self._pack.manifest.models["embed"].fingerprint
        with self._library.reading() as store:
            if store.vectors.embedder() and not store.vectors.are_from(fingerprint):
                return False
            pending = store.graph_growth.missing() or store.vectors.missing(fingerprint)
        return bool(pending) and self._library.is_writable

    def holds(self, id_: str) -> bool:
        """By its very id, where `remove` would also take a folder."""
        with self._library.reading() as store:
            return store.documents.entry(id_) is not None

    def forget(self, id_: str) -> None:
        self._unlimited.remove(id_)

    def add_uploads(
        self, files: Mapping[str, BinaryIO], label: str | None, listener: Listener, *, replace: bool = False
    ) -> AddReport:
        """Only the text is kept, so that no copy outlives its document."""
        uploads = self._library.folder / UPLOADS
        # A limited token has a folder of its own, or a name that is taken would tell of a hidden document.
        folder = uploads / f"@{self._journal.caller}" if self._library.limited_to else uploads
        paths = [folder / name for name in files]
        if self._library.limited_to:
            label = self._within_limits(paths, label)
        try:
            for each in (self._library.folder, uploads, folder):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path, file in zip(paths, files.values(), strict=True):
                with path.open("wb") as kept:
                    shutil.copyfileobj(file, kept)
            self._make_way(paths, label, replace=replace)
            self.record_call("add", list(map(str, paths)), listener)
            report = self._unlimited.add(*paths, label=label, replace=replace, on_event=listener)
        except OSError as error:
            raise SetupError(
                f"Cannot write to {folder}: {error.strerror}.\nCheck its permissions and free space."
            ) from error
        finally:
            self.drop_uploads()
        return _only_about(paths, report) if self._library.limited_to else report

    @property
    def _unlimited(self) -> Self:
        """A change must reckon with every document."""
        (box := copy(self))._library = self._library.whole
        return box

    def _within_limits(self, paths: Sequence[Path], label: str | None) -> str:
        """The label for a limited token's files, which may take the place of nothing that it cannot see."""
        first, *others = labels = sorted(self._library.limited_to)
        if (label := (label or (DEFAULT_LABEL if others else first)).lower()) not in labels:
            raise HTTPException(
                403, f"This token sees only some labels. Give `label` as {' or '.join(labels)}."
            )
        for path in paths:
            if is_collection(path):  # whose rows have ids of their own choosing
                raise HTTPException(
                    403, "A token that is limited by label cannot add JSON Lines. Send files."
                )
            if self._unlimited.holds(str(path)) and not self.holds(str(path)):
                raise HTTPException(
                    403, f"This token may no longer replace {path.name}. Give it another name."
                )
        return label

    def _make_way(self, paths: Sequence[Path], label: str | None, *, replace: bool) -> None:
        """Another file of the same name is no edit of the first, and never gets its looser label."""
        with self._library.reading() as store:
            others = [each for path in paths for each in store.documents.entries(path) if self._differs(each)]
            rank = store.label_rules.rank
        if others and not replace:
            raise InputError(
                f"Another {Path(others[0].file).name} was uploaded before.\n"
                "Give this one another name, or send the field `replace` as true."
            )
        if not label and (loose := [each.id for each in others if rank(each.label) < rank(DEFAULT_LABEL)]):
            self.relabel(*loose, label=DEFAULT_LABEL)

    def _differs(self, known: Entry) -> bool:
        """Of a collection, any row may."""
        path = Path(known.file)
        return known.id != known.file or known.stamp != Stamps(self._pack).of_file(
            path, path.read_bytes(), known
        )

    def drop_uploads(self) -> None:
        shutil.rmtree(self._library.folder / UPLOADS, ignore_errors=True)

    def follower(self, folders: Sequence[Path], label: str | None, exclude: Sequence[str] = ()) -> Follower:
        """A folder may be missing if the library has documents from it: a share can be mounted late."""
        with self._library.reading() as store:
            for folder in folders:
                if folder.is_relative_to(self._library.folder):
                    raise InputError(f"{folder} is the library's own.\nWatch a folder of documents.")
                if not folder.is_dir() and (folder.exists() or not store.documents.under(folder)):
                    raise InputError(f"There is no folder {folder}.\nCheck the path.")
        survey, wishes = Survey(folders, self._library.folder), Wishes.checked(label, exclude, None)
        return Follower(
            self._library,
            self._pack,
            survey,
            wishes,
            lambda listener: self.add(on_event=listener),
        )


def _only_about(paths: Sequence[Path], report: AddReport) -> AddReport:
    def own(problems: Sequence[Problem]) -> tuple[Problem, ...]:
        return tuple(each for each in problems if Path(each.path) in paths)

    return dataclasses.replace(report, removed=0, skipped=own(report.skipped), warnings=own(report.warnings))
