"""Waits for changes in the watched folders. An event only says that it is time to look."""

import time
from collections.abc import Iterator
from pathlib import Path

import watchfiles

from askance._errors import SetupError, in_one_line
from askance._ingest.survey import Identity, identity
from askance._log import log, log_fault
from askance._runtime.cancellation import checking
from askance._server.lanes import StoppingError
from askance._server.service import Service

# In seconds.
_QUIET, _LONGEST_BURST = 0.3, 5  # before changes are taken up
_TICK = 1  # between checks that each folder is still the same one
_ROUND = 300  # between looks with no event, which a share does not send for another machine's changes
_RETRY = 15

_SHARE_OF_A_CORE = 0.002  # that looks which find nothing may take, however large the folders


def watch(service: Service) -> None:
    """Until the daemon stops, whatever goes wrong. It also finishes what a change has left undone."""
    due, is_waiting = 0.0, False
    with checking(service.stopping.check):
        for has_changed in _ticks(service):
            if has_changed or time.monotonic() > due or (service.has_unfinished and not is_waiting):
                wait = _look(service)
                due, is_waiting = time.monotonic() + wait, wait == _RETRY


def _look(service: Service) -> float:
    """Gives the time until the next look is due."""
    try:
        began = time.thread_time()
        has_news = service.follower.survey.roots and service.follow()
        wait = _ROUND if has_news else max(_ROUND, (time.thread_time() - began) / _SHARE_OF_A_CORE)
        if service.has_unfinished:
            service.finish_indexing()
        if not has_news:
            service.erase_when_idle()
        return wait
    except StoppingError:
        pass
    except SetupError as error:
        log.warning("Indexing must wait. %s", in_one_line(error))
    except Exception as error:  # noqa: BLE001  (nobody is there to start it again)
        log_fault(error)
    return _RETRY


def _ticks(service: Service) -> Iterator[bool]:
    """Whether something may have changed since the last."""
    while not service.stopping.is_set():
        if not service.follower.survey.roots:
            yield False
            service.stopping.wait(_TICK)
            continue
        try:
            yield from _ticks_while_the_same(service)
        except (OSError, RuntimeError) as error:
            log.warning("The system reports no changes (%s): looking by the clock.", type(error).__name__)
            yield True
            service.stopping.wait(_RETRY)


def _ticks_while_the_same(service: Service) -> Iterator[bool]:
    """A folder that has gone, come back or been mounted over must be watched anew."""
    survey = service.follower.survey

    def identities() -> dict[Path, Identity | None]:
        return {folder: identity(folder) for folder in (*survey.roots, *service.follower.missing)}

    before = identities()
    batches = watchfiles.watch(
        *(root for root in survey.roots if before[root]),
        watch_filter=lambda _, path: not Path(path).is_relative_to(survey.library),
        step=int(1000 * _QUIET),
        debounce=1000 * _LONGEST_BURST,
        rust_timeout=1000 * _TICK,
        yield_on_timeout=True,
        stop_event=service.stopping,
        ignore_permission_denied=True,
        debug=False,
    )
    for number, changes in enumerate(batches):
        yield bool(changes) or not number  # the first look comes once no event can be lost
        if identities() != before:
            return
