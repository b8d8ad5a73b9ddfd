"""What happens to one request: its steps for the listener, and its searches and passages for the journal."""

import textwrap
import time
from collections.abc import Iterable
from pathlib import PurePath
from typing import TYPE_CHECKING, Literal, get_args

from askance._chunk import StoredChunk
from askance._values import Listener, Opening, Step

if TYPE_CHECKING:
    from askance._qa.extract import Attempt

SHOWN = 4  # passages, in the details of a step

Use = Literal["ranked", "read", "cited"]  # each goes further than the last


class Trace:
    def __init__(self, question: str, listener: Listener) -> None:
        self.question = question  # as it was made to stand alone
        self.tokens_sent = 0
        self.searches: list[str] = []
        self.deciding: Attempt | None = None  # what the outcome rests on, unless it is put together
        self._listener = listener
        self.openings: dict[int, Opening] = {}
        self.restart()

    def restart(self) -> None:
        """The time taken so far, as to load the models, is not the question's."""
        self._began = self._stage_began = time.perf_counter()

    @property
    def ms(self) -> float:
        return _ms_since(self._began)

    def report(self, stage: str, summary: str, details: Iterable[str] = ()) -> None:
        self._listener(
            Step(stage=stage, summary=summary, details=tuple(details), ms=_ms_since(self._stage_began))
        )
        self._stage_began = time.perf_counter()

    def opened(self, chunks: Iterable[StoredChunk], use: Use) -> None:
        for chunk in chunks:
            known = self.openings.get(chunk.id)
            if not known or get_args(Use).index(known.use) < get_args(Use).index(use):
                self.openings[chunk.id] = Opening(
                    document=chunk.document, passage=chunk.id, page=chunk.page, section=chunk.section, use=use
                )


def _ms_since(moment: float) -> float:
    return round(1000 * (time.perf_counter() - moment), 1)


def brief(text: str) -> str:
    return textwrap.shorten(text, 60, placeholder="…")


def place(chunk: StoredChunk) -> str:
    return PurePath(chunk.document).name + (f" p. {chunk.page}" if chunk.page else "")
