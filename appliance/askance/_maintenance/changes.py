"""Puts on the record what is done to a library."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from askance._egress.policy_file import PolicyFile, in_words, read_policy
from askance._errors import SetupError, in_one_line
from askance._store.documents import Relabelling
from askance._store.journal import Journal
from askance._values import Listener, Notice


def recorded_policy(library: Path, journal: Journal) -> PolicyFile:
    """The policy is edited by hand, so a change is recorded by the first call that meets it."""
    file = read_policy(library)
    with suppress(SetupError):  # what must be on the record is refused by itself
        journal.note_policy(file.sha256, lambda: {"mode": file.mode, "rules": list(in_words(file))})
    return file


def record_labels(library: Path, journal: Journal, changes: Sequence[Relabelling]) -> None:
    """Before they are made. Only a stricter label may be given off the record."""
    rank = recorded_policy(library, journal).label_rules.rank
    for (old, new), alike in groupby(sorted(changes), lambda each: (each.old, each.new)):
        try:
            journal.commit("label", {"documents": [each.id for each in alike], "from": old, "to": new})
        except SetupError as error:
            if rank(new) <= rank(old):
                raise SetupError(f"No label is loosened off the record. {error}") from error


@contextmanager
def or_off_the_record(listener: Listener) -> Iterator[None]:
    """Around the record of what must work even on a read-only disk."""
    try:
        yield
    except SetupError as error:
        listener(Notice(text=f"This is not on the record. {in_one_line(error)}"))
