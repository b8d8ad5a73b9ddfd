"""The appliance: one class, whose methods are kept in a module for each job."""

from typing import Self

from askance._engine.audit import Audit
from askance._engine.core import Core
from askance._engine.documents import Documents
from askance._engine.graph import Graph
from askance._engine.quality import Quality
from askance._engine.questions import Questions
from askance._places import StrPath


class Appliance(Documents, Questions, Graph, Audit, Quality):
    """A library of documents and the models that answer from it. Safe to share between threads.

    `on_event`, wherever it is taken, is called in the caller's thread with each `Event`.
    """

    def __init__(self, library: StrPath | None = None, *, pack: StrPath | None = None) -> None:
        self._core = Core(library, pack)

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
        self._core.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def core_of(box: Appliance) -> Core:
    """For a front end that needs more than the public API has."""
    return box._core


def appliance_over(core: Core) -> Appliance:
    box = Appliance.__new__(Appliance)
    box._core = core
    return box
