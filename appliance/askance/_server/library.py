"""What the daemon does with a library beyond the public API: uploads, and watched folders."""

import dataclasses
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from starlette.exceptions import HTTPException

from askance._audit_values import Token
from askance._engine import Appliance, appliance_over, core_of
from askance._errors import InputError, SetupError
from askance._formats.jsonl import is_collection
from askance._ingest.content import Stamps
from askance._ingest.follow import Follower
from askance._ingest.survey import Survey
from askance._ingest.texts import UPLOADS, Wishes
from askance._label_rules import DEFAULT_LABEL
from askance._store.documents import Entry
from askance._values import AddReport, Listener, Problem


def used_by(box: Appliance, token: Token) -> Appliance:
    return appliance_over(core_of(box).used_by(token))


def unlimited(box: Appliance) -> Appliance:
    return appliance_over(core_of(box).unlimited())


def record_call(box: Appliance, command: str, documents: Sequence[str], listener: Listener) -> None:
    """Who was given a whole document, or changed the library. A question has a record of its own."""
    core_of(box).record("call", listener, command=command, documents=documents)


def has_pending(box: Appliance) -> bool:
    """Whether there is indexing to finish. Another pack's library is left to `add`."""
    core = core_of(box)
    fingerprint = core.pack.manifest.models["embed"].fingerprint
    with core.library.reading() as store:
        if store.vectors.embedder() and not store.vectors.are_from(fingerprint):
            return False
        pending = store.graph_growth.missing() or store.vectors.missing(fingerprint)
    return bool(pending) and core.library.is_writable


def erase_old_text(box: Appliance) -> None:
    core_of(box).library.erase_old_text()


def holds(box: Appliance, id_: str) -> bool:
    """By its very id, where `remove` would also take a folder."""
    with core_of(box).library.reading() as store:
        return store.documents.entry(id_) is not None


def add_uploads(
    box: Appliance,
    files: Mapping[str, BinaryIO],
    label: str | None,
    listener: Listener,
    *,
    replace: bool = False,
) -> AddReport:
    """Only the text is kept, so that no copy outlives its document."""
    library = core_of(box).library
    uploads = library.folder / UPLOADS
    # A limited token has a folder of its own, or a name that is taken would tell of a hidden document.
    folder = uploads / f"@{core_of(box).journal.caller}" if library.limited_to else uploads
    paths = [folder / name for name in files]
    if library.limited_to:
        label = _within_limits(box, paths, label)
    try:
        for each in (library.folder, uploads, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path, file in zip(paths, files.values(), strict=True):
            with path.open("wb") as kept:
                shutil.copyfileobj(file, kept)
        _make_way(box, paths, label, replace=replace)
        record_call(box, "add", list(map(str, paths)), listener)
        report = unlimited(box).add(*paths, label=label, replace=replace, on_event=listener)
    except OSError as error:
        raise SetupError(
            f"Cannot write to {folder}: {error.strerror}.\nCheck its permissions and free space."
        ) from error
    finally:
        drop_uploads(box)
    return _only_about(paths, report) if library.limited_to else report


def _within_limits(box: Appliance, paths: Sequence[Path], label: str | None) -> str:
    """The label for a limited token's files, which may take the place of nothing that it cannot see."""
    first, *others = labels = sorted(core_of(box).library.limited_to)
    if (label := (label or (DEFAULT_LABEL if others else first)).lower()) not in labels:
        raise HTTPException(403, f"This token sees only some labels. Give `label` as {' or '.join(labels)}.")
    for path in paths:
        if is_collection(path):  # whose rows have ids of their own choosing
            raise HTTPException(403, "A token that is limited by label cannot add JSON Lines. Send files.")
        if holds(unlimited(box), str(path)) and not holds(box, str(path)):
            raise HTTPException(403, f"This token may no longer replace {path.name}. Give it another name.")
    return label


def _make_way(box: Appliance, paths: Sequence[Path], label: str | None, *, replace: bool) -> None:
    """Another file of the same name is no edit of the first, and never gets its looser label."""
    with core_of(box).library.reading() as store:
        others = [each for path in paths for each in store.documents.entries(path) if _differs(box, each)]
        rank = store.label_rules.rank
    if others and not replace:
        raise InputError(
            f"Another {Path(others[0].file).name} was uploaded before.\n"
            "Give this one another name, or send the field `replace` as true."
        )
    if not label and (loose := [each.id for each in others if rank(each.label) < rank(DEFAULT_LABEL)]):
        box.relabel(*loose, label=DEFAULT_LABEL)


def _differs(box: Appliance, known: Entry) -> bool:
    """Of a collection, any row may."""
    path = Path(known.file)
    return known.id != known.file or known.stamp != Stamps(core_of(box).pack).of_file(
        path, path.read_bytes(), known
    )


def drop_uploads(box: Appliance) -> None:
    shutil.rmtree(core_of(box).library.folder / UPLOADS, ignore_errors=True)


def follower_of(
    box: Appliance, folders: Sequence[Path], label: str | None, exclude: Sequence[str] = ()
) -> Follower:
    """A folder may be missing if the library has documents from it: a share can be mounted late."""
    core = core_of(box)
    with core.library.reading() as store:
        for folder in folders:
            if folder.is_relative_to(core.library.folder):
                raise InputError(f"{folder} is the library's own.\nWatch a folder of documents.")
            if not folder.is_dir() and (folder.exists() or not store.documents.under(folder)):
                raise InputError(f"There is no folder {folder}.\nCheck the path.")
    survey, wishes = Survey(folders, core.library.folder), Wishes.checked(label, exclude, None)
    return Follower(core.library, core.pack, survey, wishes, lambda listener: box.add(on_event=listener))


def _only_about(paths: Sequence[Path], report: AddReport) -> AddReport:
    def own(problems: Sequence[Problem]) -> tuple[Problem, ...]:
        return tuple(each for each in problems if Path(each.path) in paths)

    return dataclasses.replace(report, removed=0, skipped=own(report.skipped), warnings=own(report.warnings))
