"""Finds a wheel for everything that askance needs on the target: resolvelib chooses, and pip fetches."""

import email
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from email.message import Message
from functools import partial
from pathlib import Path

import resolvelib
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from askance._errors import SetupError
from askance._values import Listener, Progress
from askance_packs.bundle._pip import download
from askance_packs.bundle._targets import Target

_MOST_VERSIONS = 8  # of one project, before a conflict is given up
_MOST_ROUNDS = 5_000

_Key = tuple[str, str]  # a project, and one of its extras or ""


@dataclass(frozen=True)
class Wheel:
    path: Path
    name: str
    version: Version
    metadata: Message = field(compare=False)

    @classmethod
    def read(cls, path: Path) -> "Wheel":
        name, version, _, _ = parse_wheel_filename(path.name)
        with zipfile.ZipFile(path) as archive:
            (member,) = (
                n for n in archive.namelist() if n.endswith(".dist-info/METADATA") and n.count("/") == 1
            )
            return cls(
                path, name, version, email.message_from_string(archive.read(member).decode(errors="replace"))
            )

    def requirements(self, target: Target, extra: str) -> list[Requirement]:
        listed = (Requirement(line) for line in self.metadata.get_all("Requires-Dist", []))
        markers = {**target.markers, "extra": extra}
        return [wanted for wanted in listed if not wanted.marker or wanted.marker.evaluate(markers)]


@dataclass(frozen=True)
class _Need:
    key: _Key
    versions: SpecifierSet


@dataclass(frozen=True)
class _Choice:
    key: _Key
    wheel: Wheel


def gather(ours: Wheel, extras: Iterable[str], target: Target, listener: Listener) -> dict[Wheel, set[str]]:
    """Each wheel, with the names of those that it needs. They are fetched into the folder of `ours`."""
    provider = _Provider(ours, target, listener)
    needs = [_Need((ours.name, extra), SpecifierSet(f"=={ours.version}")) for extra in ("", *extras)]
    try:
        result = resolvelib.Resolver(provider, resolvelib.BaseReporter()).resolve(needs, _MOST_ROUNDS)
    except resolvelib.ResolutionImpossible as error:
        causes = {
            f"{(parent.wheel if parent else ours).name} needs {need.key[0]}{need.versions}"
            for need, parent in error.causes
        }
        raise SetupError(
            f"No set of wheels fits {target}: {'; '.join(sorted(causes))}. pip says: {provider.complaint}\n"
            "Check pip's connection and settings, or choose another --python."
        ) from None
    wheels: dict[Wheel, set[str]] = {choice.wheel: set() for choice in result.mapping.values()}
    for key, choice in result.mapping.items():
        wheels[choice.wheel] |= {child[0] for child in result.graph.iter_children(key) if child} - {key[0]}
    return wheels


class _Provider(resolvelib.AbstractProvider[_Need, _Choice, _Key]):
    def __init__(self, ours: Wheel, target: Target, listener: Listener) -> None:
        self.complaint = ""
        self._ours, self._target, self._listener = ours, target, listener
        self._held = {ours.path: ours}
        self._asked: set[tuple[str, ...]] = set()

    def identify(self, requirement_or_candidate: _Need | _Choice) -> _Key:
        return requirement_or_candidate.key

    def get_preference(self, identifier: _Key, *_: object, **__: object) -> _Key:
        return identifier

    def is_satisfied_by(self, requirement: _Need, candidate: _Choice) -> bool:
        return requirement.versions.contains(candidate.wheel.version, prereleases=True)

    def find_matches(
        self,
        identifier: _Key,
        requirements: Mapping[_Key, Iterator[_Need]],
        incompatibilities: Mapping[_Key, Iterator[_Choice]],
    ) -> partial[Iterator[_Choice]]:
        versions = SpecifierSet()
        for need in requirements[identifier]:
            versions &= need.versions
        for choice in incompatibilities[identifier]:
            versions &= f"!={choice.wheel.version}"
        return partial(self._choices, identifier, versions)

    def get_dependencies(self, candidate: _Choice) -> list[_Need]:
        (name, extra), wheel = candidate.key, candidate.wheel
        needs = [
            _Need((canonicalize_name(wanted.name), canonicalize_name(its_extra)), wanted.specifier)
            for wanted in wheel.requirements(self._target, extra)
            for its_extra in ("", *sorted(wanted.extras))
        ]
        # Only for speed: one run of pip for all that are new.
        self._fetch([f"{need.key[0]}{need.versions}" for need in needs if not self._of(need.key[0])])
        return [*needs, _Need((name, ""), SpecifierSet(f"=={wheel.version}"))] if extra else needs

    def _choices(self, key: _Key, versions: SpecifierSet) -> Iterator[_Choice]:
        """Newest first, and an older one is fetched only when the resolver has turned down the rest."""

        def fitting() -> list[Wheel]:
            return [wheel for wheel in self._of(key[0]) if versions.contains(wheel.version, prereleases=True)]

        while True:
            # The name askance on an index is not ours.
            if not fitting() and key[0] != self._ours.name and len(self._of(key[0])) < _MOST_VERSIONS:
                self._fetch([f"{key[0]}{versions}"])
            if not fitting():
                return
            newest = max(fitting(), key=lambda wheel: wheel.version)
            yield _Choice(key, newest)
            versions &= f"!={newest.version}"

    def _of(self, name: str) -> list[Wheel]:
        return [wheel for wheel in self._held.values() if wheel.name == name]

    def _fetch(self, requirements: Sequence[str]) -> None:
        if not requirements or tuple(requirements) in self._asked:
            return
        self._asked.add(tuple(requirements))
        folder, task = self._ours.path.parent, f"Fetching wheels for {self._target}"
        self._listener(Progress(task=task, done=len(self._held), total=len(self._held) + len(requirements)))
        self.complaint = download(requirements, self._target, folder) or self.complaint
        self._held |= {path: Wheel.read(path) for path in folder.glob("*.whl") if path not in self._held}
