"""`askance serve` and `askance mcp`."""


def serve() -> None:
    raise NotImplementedError


def mcp() -> None:
    raise NotImplementedError
