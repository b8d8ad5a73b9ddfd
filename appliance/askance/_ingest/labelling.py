"""Which label each document gets. It may tighten by itself, and never loosens: see docs/policy.md."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from askance._errors import InputError
from askance._ingest.freshness import state_of
from askance._ingest.walk import is_gone
from askance._label_rules import DEFAULT_LABEL, nearest
from askance._store.documents import Entry
from askance._store.library import Store
from askance._store.places import Departure
from askance._text.sketch import SAME_TEXT, is_close, resemblance, sketch_of
from askance._values import Problem

_MOST_NAMED = 10


class Labeller:
    """For one pass over files. `moves` gathers the new id of each document that has moved."""

    def __init__(self, store: Store) -> None:
        self._store, self._documents, self._rules = store, store.documents, store.label_rules
        self._places = store.places.labels()
        self._named: dict[Path, str] = {}
        self._notes: dict[tuple[str, str], list[str]] = {}
        self.relabelled: set[str] = set()
        self.moves: dict[str, str] = {}

    @property
    def warnings(self) -> list[Problem]:
        return [
            Problem(path=path, reason=said.format(_some(names)))
            for (path, said), names in self._notes.items()
        ]

    def name(self, path: Path, label: str | None, found: Collection[Path]) -> None:
        """A command names this file or folder. Only the documents of `found` files can be loosened."""
        ruling = nearest(path, self._rules.folders)
        if label and ruling and (ruled := self._rules.folders[ruling]) != label:
            self._note(path, f"the policy labels {{}} {ruled}, which wins over {label}", path)
        elif label:
            self._named[path] = label
            self._give(path, label, found)
        if path.is_dir() and path not in self._places:
            self._put(path, None)

    def watch(self, folder: Path, label: str | None) -> None:
        """The label is for new files alone, and loosens no folder."""
        place = nearest(folder, self._places)
        known = self._places[place] if place else None
        if label and (not known or self._rules.rank(label) > self._rules.rank(known)):
            self._put(folder, label)
        elif folder not in self._places:
            self._put(folder, None)

    def follow_the_policy(self, found: Collection[Path]) -> None:
        for entry in self._documents.entries() if self._rules.folders else ():
            ruling = nearest(file := Path(entry.file), self._rules.folders)
            if ruling and (label := self._rules.folders[ruling]) != entry.label and file in found:
                own = nearest(file, self._places)
                if own is None or ruling.is_relative_to(own):
                    self._relabel([entry], label, ruling)
        self._documents.keep_labels_in_effect()

    def follow_folders(self, found: Collection[Path]) -> None:
        """A labelled folder has been renamed if it is gone, and most of its files' names are in a new one."""
        for old, label in [
            (path, label) for path, label in self._places.items() if label and is_gone(str(path))
        ]:
            files = set(map(Path, self._documents.under(old).values())) - {old}
            names = {file.relative_to(old).parts for file in files}
            fresh = (file for file in found if not self._documents.under(file)) if names else ()
            counts = Counter(
                above for file in fresh for above in file.parents if file.relative_to(above).parts in names
            )
            for new, count in counts.items():
                is_stricter = self._rules.rank(label) > self._rules.rank(self._usual(new))
                if 2 * count >= len(names) and is_stricter and new not in self._named:
                    self._put(new, label)

    def label_for(self, entry: Entry, text: str, before: Entry | None) -> str:
        """Of a text that is about to be stored under this id, new or in the place of `before`."""
        file, rules = Path(entry.file), self._rules
        usual = before.label if before else self._usual(file, is_upload=not entry.seen)
        same_text, same_id = self._forerunners(entry, text, before)
        self.moves |= {each.id: entry.id for each in same_text if each.id != entry.id}
        if file in self._named:
            label = usual if before else self._named[file]
            if stricter := [e for e in same_text + same_id if rules.rank(e.label) > rules.rank(label)]:
                self._note(file, f"{{}} was {stricter[-1].label}, and is now {label}", file)
                self._store.places.forget(stricter)
            return label
        label = rules.strictest(usual, *(each.label for each in same_text + same_id))
        if not before and same_text and self._may_bring(same_text[-1], entry):
            label = rules.strictest(*(each.label for each in same_text + same_id))
        if label != usual:
            self._give_own(entry, label)
            if rules.rank(label) > rules.rank(usual):
                self._note(file, f"{{}} is {label}, as its text was before; {_to_change(usual)}", file)
        return label

    def has_moved(self, entry: Entry, text: str) -> bool:
        """Whether this text was another document's, and was not removed."""
        earlier, _ = self._forerunners(entry, text, None)
        return bool(earlier) and not any(each.removed_as for each in earlier)

    def depart(self, entries: Sequence[Entry]) -> None:
        """Before they are deleted because their files are gone. Their copies keep their labels."""
        self._store.places.depart([entry.id for entry in entries])
        for entry in entries:
            self._bequeath(entry)
        self._drop([Path(entry.file) for entry in entries if is_gone(entry.file)])

    def overwrite(self, before: Entry, text: str) -> None:
        """Before another text takes its place. The old one may turn up under another name."""
        old, kept = (
            sketch_of(self._documents.text(before.id)),
            self._store.places.sketches(before.id, before.label),
        )
        if resemblance(sketch_of(text), old) < 1 and not any(is_close(old, each) for each in kept):
            self._store.places.depart([before.id])
        self._bequeath(before)

    def _bequeath(self, entry: Entry) -> None:
        for copy in self._documents.copies_of(entry):
            if self._rules.rank(entry.label) > self._rules.rank(copy.label):
                self._documents.relabel([copy.id], entry.label)
                self._give_own(copy, entry.label)
                file = Path(copy.file)
                self._note(
                    file, f"{{}} is {entry.label}, as a copy of it was; {_to_change(copy.label)}", file
                )

    def _give(self, path: Path, label: str, found: Collection[Path]) -> None:
        rank, changing = self._rules.rank, []
        for entry in self._documents.entries(path):
            file = Path(entry.file)
            ruling = nearest(file, self._rules.folders)
            if entry.label == label or (ruling and self._rules.folders[ruling] != label):
                continue
            if rank(label) > rank(entry.label) or (file in found and self._is_its_own(path, file)):
                changing.append(entry)
                continue
            if file in found:
                self._note(path, f"{{}} stayed {entry.label}; {_to_change(label)}", file)
            if not self._is_below_a_place(path, file):
                self._give_own(entry, entry.label)
        below = [each for each in self._places if each != path and each.is_relative_to(path)]
        kept = {each: self._usual(each) for each in below if not self._places[each] and each.is_dir()}
        for folder, had in kept.items():  # one that was added by name keeps what it had
            if rank(had) > rank(label):
                self._put(folder, had)
        self._drop([each for each in below if (own := self._places[each]) and rank(own) < rank(label)])
        self._relabel(changing, label, path)
        self._put(path, label)

    def _is_its_own(self, named: Path, file: Path) -> bool:
        """The file, the folder that it is in, or the one by which it was added, unless a nearer has a say."""
        was_added_by_it = any(each in self._places for each in (named, *named.parents))
        return named == file or (
            not self._is_below_a_place(named, file) and (was_added_by_it or named == file.parent)
        )

    def _is_below_a_place(self, named: Path, file: Path) -> bool:
        return any(
            each in self._places for each in (file, *file.parents)[: len(file.parts) - len(named.parts)]
        )

    def _relabel(self, entries: Sequence[Entry], label: str, named: Path) -> None:
        loosened = [entry for entry in entries if self._rules.rank(label) <= self._rules.rank(entry.label)]
        for entry in loosened:
            self._note(named, f"{{}} was {entry.label}, and is now {label}", Path(entry.file))
        forget_labels([entry.id for entry in loosened], self._store)
        if entries:
            self.relabelled.update(entry.id for entry in entries)
            self._documents.relabel([entry.id for entry in entries], label)

    def _usual(self, path: Path, *, is_upload: bool = False) -> str:
        """What a new file gets there."""
        ruling, own = nearest(path, self._rules.folders), nearest(path, self._places)
        given = None if is_upload or not own else self._places[own]
        if ruling and own and given and not ruling.is_relative_to(own):
            return self._rules.strictest(self._rules.folders[ruling], given)
        return self._rules.folders[ruling] if ruling else given or DEFAULT_LABEL

    def _may_bring(self, old: Departure, entry: Entry) -> bool:
        """Whether a file brings a label that is looser than the usual one of its new place."""
        file = Path(entry.file)
        is_labelled = nearest(file, self._places) or nearest(file, self._rules.folders)
        is_renamed = Path(old.file).parent == file.parent and bool(entry.seen)
        return not nearest(file, self._rules.folders) and (
            (old.stamp == entry.stamp and (is_renamed or not is_labelled))
            or (old.id == entry.id and is_renamed)
        )

    def _forerunners(
        self, entry: Entry, text: str, before: Entry | None
    ) -> tuple[list[Departure], list[Departure]]:
        """The texts that this one may have been, and the last one under its id if that is gone."""
        by_stamp, by_id, by_hash = self._departed
        same_id = [] if before or entry.id not in by_id else [by_id[entry.id]]
        if entry.stamp in by_stamp or not by_hash:
            return by_stamp.get(entry.stamp, []), same_id
        sketch = sketch_of(text)
        own = resemblance(sketch, sketch_of(self._documents.text(before.id))) if before else 0
        alike = dict.fromkeys(each for hash_ in sorted(sketch) for each in by_hash.get(hash_, ()))
        shares = {each: resemblance(sketch, each.sketch) for each in alike}
        return [each for each, share in shares.items() if share >= SAME_TEXT and share > own], same_id

    @cached_property
    def _departed(
        self,
    ) -> tuple[dict[str, list[Departure]], dict[str, Departure], dict[int, list[Departure]]]:
        """By stamp, by id and by hash. Also those whose files have gone or changed unseen."""
        every = self._store.places.departures()
        for entry in self._documents.entries():
            if state_of(entry) != "current":
                sketch = sketch_of(self._documents.text(entry.id)) if entry.id == entry.file else frozenset()
                every.append(Departure(entry.id, entry.file, entry.label, entry.stamp, sketch))
        by_stamp, by_hash = dict[str, list[Departure]](), dict[int, list[Departure]]()
        for each in every:
            by_stamp.setdefault(each.stamp, []).append(each)
            for hash_ in each.sketch:
                by_hash.setdefault(hash_, []).append(each)
        return by_stamp, {each.id: each for each in every}, by_hash

    def _give_own(self, entry: Entry, label: str) -> None:
        """A row of a collection does not speak for the whole file."""
        if entry.id == entry.file:
            self._put(Path(entry.file), label)

    def _put(self, path: Path, label: str | None) -> None:
        self._places[path] = label
        self._store.places.put(path, label)

    def _drop(self, paths: Sequence[Path]) -> None:
        for path in paths:
            self._places.pop(path, None)
        self._store.places.drop(paths)

    def _note(self, path: Path, said: str, file: Path) -> None:
        self._notes.setdefault((str(path), said), []).append(file.name)


def relabel(ids: Sequence[str], label: str, store: Store) -> None:
    """By the user's own word for these very documents."""
    entries, rules = list(filter(None, map(store.documents.entry, ids))), store.label_rules
    for entry in entries:
        if (ruled := rules.in_effect(entry.file, label)) != label:
            raise InputError(f"The policy labels {entry.id} {ruled}.\nChange [labels] in policy.toml first.")
    forget_labels(ids, store)
    store.documents.relabel(ids, label)
    for entry in entries:
        if entry.id == entry.file:
            store.places.put(Path(entry.file), label)


def forget_labels(ids: Iterable[str], store: Store) -> None:
    """Of these documents' earlier texts and names, which would else bring the old label back."""
    if departures := [each for each in store.places.departures() if not each.removed_as]:
        for id_ in ids:
            sketch = sketch_of(store.documents.text(id_))
            store.places.forget(
                each for each in departures if each.id == id_ or resemblance(sketch, each.sketch) >= SAME_TEXT
            )


def _to_change(label: str) -> str:
    return f"to change that, name the file or its own folder with --label {label}"


def _some(names: Iterable[str]) -> str:
    every = list(dict.fromkeys(names))
    more = f" and {len(every) - _MOST_NAMED:,} more" if every[_MOST_NAMED:] else ""
    return ", ".join(every[:_MOST_NAMED]) + more
