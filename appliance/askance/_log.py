"""For what no caller is listening to. The log holds no text from a document or a question."""

import logging
import traceback

log = logging.getLogger("askance")


def log_only_our_lines() -> None:
    """To standard error. A dependency's lines might quote a request."""
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.getLogger().addHandler(logging.NullHandler())
    log.addHandler(handler)
    log.setLevel(logging.INFO)


def log_fault(error: BaseException) -> None:
    """Without its message, which may quote anything."""
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())
