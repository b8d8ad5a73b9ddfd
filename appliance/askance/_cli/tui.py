"""`askance tui`."""


def tui() -> None:
    raise NotImplementedError
