"""What the routes share."""

import threading
from typing import Annotated

from fastapi import Depends, Request

from askance._engine import Appliance
from askance._server.lanes import Lane
from askance._server.metrics import Metrics

MOST_QUESTIONS, MOST_CHANGES = 64, 8

_AT_ONCE = 4  # each spreads over the cores, so more would only take memory


class Service:
    def __init__(self, box: Appliance) -> None:
        self.box, self.metrics, self.stopping = box, Metrics(), threading.Event()
        self.questions = Lane("questions", threads=_AT_ONCE, depth=MOST_QUESTIONS, stopping=self.stopping)
        self.changes = Lane("changes", threads=1, depth=MOST_CHANGES, stopping=self.stopping)
        for lane in (self.questions, self.changes):
            self.metrics.queued.labels(lane.name).set_function(lane.__len__)

    def close(self) -> None:
        self.stopping.set()
        self.questions.close()
        self.changes.close()


async def _service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service_of)]
