"""What the routes and the watcher share."""

import threading
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from askance._ingest.follow import Follower
from askance._ingest.survey import why_kept
from askance._log import log
from askance._server.box import Served
from askance._server.lanes import Lane, StoppingError
from askance._server.metrics import Metrics
from askance._values import AddReport, Event, Notice

MOST_QUESTIONS, MOST_CHANGES = 64, 8

_AT_ONCE = 4  # each spreads over the cores, so more would only take memory


class Service:
    """Changes take turns on `writing`, since one that waited for the library's own lock would time out."""

    def __init__(self, box: Served, follower: Follower) -> None:
        self.box, self.follower, self.metrics = box, follower, Metrics()
        self.stopping, self.writing = threading.Event(), threading.Lock()
        self.questions = Lane("questions", threads=_AT_ONCE, depth=MOST_QUESTIONS, stopping=self.stopping)
        self.changes = Lane("changes", threads=1, depth=MOST_CHANGES, stopping=self.stopping)
        for lane in (self.questions, self.changes):
            self.metrics.queued.labels(lane.name).set_function(lane.__len__)
        self.metrics.missing.set_function(lambda: len(self.follower.missing))

    def follow(self, again: Collection[Path] = ()) -> AddReport | None:
        """Takes up what has changed in the watched folders."""
        with self.writing:
            was_missing = self.follower.missing
            report = self.follower.follow(self.on_indexing, again)
            for folder in self.follower.missing - was_missing:
                log.warning("%s", why_kept(folder))
        if report:
            counts = report.added, report.updated, report.removed, len(report.skipped)
            log.info("Watched folders: %d added, %d updated, %d removed, %d skipped", *counts)
        return report

    def on_indexing(self, event: Event) -> None:
        """Indexing can stop at any event, and the next pass takes it up from there."""
        if self.stopping.is_set():
            raise StoppingError
        if isinstance(event, Notice):
            log.warning("%s", event.text)

    def close(self) -> None:
        self.stopping.set()
        self.questions.close()
        self.changes.close()


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service_of)]
