"""The appliance, with the little more that a daemon needs of it."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from askance._engine import Appliance
from askance._errors import InputError, SetupError
from askance._ingest.content import Stamps
from askance._ingest.follow import Follower
from askance._ingest.survey import Survey
from askance._ingest.texts import UPLOADS, Wishes
from askance._label_rules import DEFAULT_LABEL
from askance._store.documents import Entry
from askance._values import AddReport, Listener


class Served(Appliance):
    def require_pack(self) -> None:
        self._pack.load("embed")

    def holds(self, id_: str) -> bool:
        """By its very id, where `remove` would also take a folder."""
        with self._library.reading() as store:
            return store.documents.entry(id_) is not None

    def add_uploads(
        self, files: Mapping[str, BinaryIO], label: str | None, listener: Listener, *, replace: bool = False
    ) -> AddReport:
        """Only the text is kept, so that no copy outlives its document."""
        folder = self._library.folder / UPLOADS
        try:
            self._library.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            for name, file in files.items():
                with (folder / name).open("wb") as copy:
                    shutil.copyfileobj(file, copy)
            paths = [folder / name for name in files]
            self._make_way(paths, label, replace=replace)
            return self.add(*paths, label=label, replace=replace, on_event=listener)
        except OSError as error:
            raise SetupError(
                f"Cannot write to {folder}: {error.strerror}.\nCheck its permissions and free space."
            ) from error
        finally:
            self.drop_uploads()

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
