"""How labels compare, and which folders the policy itself labels."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from askance._errors import InputError

Value = TypeVar("Value")

DEFAULT_LABEL = "private"
LABEL = r"\A\w[\w.:-]{0,63}\Z"


@dataclass(frozen=True)
class LabelRules:
    """`leaving` are the labels that the policy lets leave, and `guarded` those that need a purpose."""

    folders: Mapping[Path, str] = field(default_factory=dict)
    leaving: Set[str] = frozenset()
    guarded: Set[str] = frozenset()
    are_in_doubt: bool = False  # the policy is faulty, and may mean to label some folders

    def rank(self, label: str) -> int:
        """Higher is stricter. A label that nothing speaks of was surely meant to protect."""
        if label in self.leaving or label == "public":
            return label in self.guarded
        return 4 if label in self.guarded else 2 if label == DEFAULT_LABEL else 3

    def strictest(self, *labels: str) -> str:
        """Of equals, the first."""
        return max(labels, key=self.rank)

    def in_effect(self, file: str, stored: str) -> str:
        """The policy tightens a label at once. It loosens one only at the next `add`."""
        place = nearest(Path(file), self.folders) if self.folders else None
        return self.strictest(stored, self.folders[place]) if place else stored


def nearest(path: Path, places: Mapping[Path, Value]) -> Path | None:
    """The path itself or the closest folder above it, among those that have a value."""
    return next((each for each in (path, *path.parents) if places.get(each)), None)


def checked_label(label: str) -> str:
    if not re.match(LABEL, label):
        raise InputError(
            f"{label!r} cannot be a label.\nUse one word of up to 64 characters, such as public."
        )
    return label.lower()
