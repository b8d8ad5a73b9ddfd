"""Where the journal last ended, kept beside it, so that one which was deleted or replaced is noticed.

This is a stored format: see docs/upkeep.md before changing it.
"""

from contextlib import suppress
from pathlib import Path

import msgspec

from askance._errors import SetupError
from askance._files import replacing
from askance._store.chain import Head, moment

FILE, FORMAT = "anchor.json", 1


class _AnyAnchor(msgspec.Struct):
    format: int


class Anchor(_AnyAnchor):
    """`tokens` had been sent in the 24 hours up to `counted`. With no `head`, it fits no journal."""

    head: Head | None = None
    tokens: int = 0
    counted: str = ""

    @property
    def spent(self) -> int:
        """The most that can have been sent in the last 24 hours."""
        return self.tokens if self.counted >= moment(days_ago=1) else 0


def read_anchor(folder: Path) -> Anchor | None:
    try:
        if msgspec.json.decode(data := (folder / FILE).read_bytes(), type=_AnyAnchor).format > FORMAT:
            raise SetupError(f"{folder / FILE} was written by a newer askance.\nUpgrade askance to use it.")
        return msgspec.json.decode(data, type=Anchor)
    except FileNotFoundError:
        return None
    except (ValueError, msgspec.MsgspecError):
        return Anchor(FORMAT)


def write_anchor(folder: Path, head: Head, tokens: int, counted: str) -> None:
    # The record is written by now, and an anchor that lags behind it still holds.
    with suppress(OSError), replacing(folder / FILE) as draft:
        draft.write_bytes(msgspec.json.encode(Anchor(FORMAT, head, tokens, counted)))
