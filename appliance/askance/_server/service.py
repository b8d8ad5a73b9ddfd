"""What the routes and the watcher share."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from starlette.exceptions import HTTPException

from askance._audit_values import Token
from askance._engine import Appliance
from askance._ingest.follow import Follower
from askance._ingest.survey import why_kept
from askance._log import log
from askance._runtime.cancellation import CancelledError, with_safe_points
from askance._server import library
from askance._server.lanes import Lane, Stopping
from askance._server.metrics import Metrics
from askance._values import AddReport, Event, Notice

MOST_QUESTIONS, MOST_CHANGES = 128, 8

_AT_ONCE = 4  # each spreads over the cores, so more would only take memory
_TO_FINISH = 2  # seconds that a running question has, once the daemon is told to stop
_FIRST_ERASURE, _BETWEEN_ERASURES = 3600, 24 * 3600  # seconds; each rewrites the database


class Service:
    """Changes take turns on `writing`, since one that waited for the library's own lock would time out.

    A removal need not, since indexing makes way for it.
    """

    def __init__(self, box: Appliance, follower: Follower) -> None:
        self.box, self.follower, self.metrics = box, follower, Metrics()
        self.stopping, self.writing = Stopping(), threading.Lock()
        self.has_unfinished = True  # an earlier run may have been stopped while it was indexing
        self._erasure_due = time.monotonic() + _FIRST_ERASURE
        self.questions = Lane(
            "questions", threads=_AT_ONCE, depth=MOST_QUESTIONS, stopping=self.stopping, grace=_TO_FINISH
        )
        self.changes = Lane("changes", threads=1, depth=MOST_CHANGES, stopping=self.stopping)
        self.removals = Lane("removals", threads=1, depth=MOST_CHANGES, stopping=self.stopping)
        self._lanes = self.questions, self.changes, self.removals
        for lane in self._lanes:
            self.metrics.queued.labels(lane.name).set_function(lane.__len__)
        self.metrics.missing.set_function(lambda: len(self.follower.missing))

    def follow(self, again: Collection[Path] = ()) -> AddReport | None:
        """Takes up what has changed in the watched folders."""
        with self.writing:
            was_missing = self.follower.missing
            report = self.follower.follow(with_safe_points(log_notice), again)
            for folder in self.follower.missing - was_missing:
                log.warning("%s", why_kept(folder))
        if report:
            counts = report.added, report.updated, report.removed, len(report.skipped)
            log.info("Watched folders: %d added, %d updated, %d removed, %d skipped", *counts)
        return report

    @contextmanager
    def changing(self) -> Iterator[None]:
        """If its client hangs up, the watcher indexes what has been stored by then."""
        try:
            yield
        except CancelledError:
            self.has_unfinished = True
            raise

    def finish_indexing(self) -> None:
        """Of what an interrupted change has stored."""
        with self.writing:
            if library.has_pending(self.box):
                self.box.add(on_event=log_notice)
            self.has_unfinished = False

    def erase_when_idle(self) -> None:
        """The text that edits have replaced."""
        if time.monotonic() >= self._erasure_due and not any(map(len, self._lanes)):
            self._erasure_due = time.monotonic() + _BETWEEN_ERASURES
            with self.writing:
                library.erase_old_text(self.box)

    def close(self) -> None:
        self.stopping.set()
        for lane in self._lanes:
            lane.close()


def log_notice(event: Event) -> None:
    if isinstance(event, Notice):
        log.warning("%s", event.text)


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _token_of(request: Request) -> Token:
    token: Token = request.state.token
    return token


TheService = Annotated[Service, Depends(_service_of)]
TheToken = Annotated[Token, Depends(_token_of)]


async def _box_of(service: TheService, token: TheToken) -> Appliance:
    return library.used_by(service.box, token)


async def _require_write(token: TheToken) -> None:
    if not token.write:
        raise HTTPException(403, "This token changes nothing. Use one that was created with --write.")


# A route reaches documents only through this, and never through the service's own.
CallersBox = Annotated[Appliance, Depends(_box_of)]
MAY_WRITE = Depends(_require_write)
