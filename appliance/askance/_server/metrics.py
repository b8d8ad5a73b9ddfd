"""What `/metrics` reports. No label's value comes from a client or a document."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from askance._values import Outcome, Status

_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
_OF_THE_LIBRARY = {
    "documents": "Documents in the library",
    "passages": "Passages in the library",
    "pending": "Passages that await a vector",
    "graph_pending": "Passages that are not yet in the graph",
    "tokens_sent": "Tokens that left the machine in the last 24 hours",
}


class Metrics:
    def __init__(self) -> None:
        self._registry = ours = CollectorRegistry()
        ProcessCollector(registry=ours)
        self._requests = Counter("askance_requests", "Requests", ["route", "status"], registry=ours)
        self._seconds = Histogram(
            "askance_request_seconds",
            "Time to reply, with any wait",
            ["route"],
            registry=ours,
            buckets=_SECONDS,
        )
        self._outcomes = Counter("askance_outcomes", "Outcomes", ["outcome", "by"], registry=ours)
        self._library = {
            field: Gauge(f"askance_library_{field}", meaning, registry=ours)
            for field, meaning in _OF_THE_LIBRARY.items()
        }
        self.queued = Gauge("askance_queued", "Calls that run or wait", ["queue"], registry=ours)
        self.missing = Gauge("askance_missing_folders", "Watched folders that are missing", registry=ours)

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def count_outcome(self, outcome: Outcome) -> None:
        self._outcomes.labels(outcome.outcome, outcome.by).inc()

    def text(self, status: Status) -> bytes:
        for field, gauge in self._library.items():
            gauge.set(getattr(status, field))
        return generate_latest(self._registry)
