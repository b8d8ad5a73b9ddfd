"""The JSON files that a library keeps beside its database, each with the number of its format."""

from pathlib import Path
from typing import TypeVar

import msgspec

from askance._errors import SetupError


class Versioned(msgspec.Struct):
    format: int


Stored = TypeVar("Stored", bound=Versioned)


def read_stored(path: Path, shape: type[Stored], newest: int, *, what: str, remedy: str) -> Stored | None:
    """None if there is no such file."""
    try:
        data = path.read_bytes()
        if msgspec.json.decode(data, type=Versioned).format > newest:
            raise SetupError(f"{path} was written by a newer askance.\nUpgrade askance to use it.")
        return msgspec.json.decode(data, type=shape)
    except FileNotFoundError:
        return None
    except (OSError, msgspec.MsgspecError, UnicodeDecodeError) as error:
        raise SetupError(f"Cannot read {what} {path}: {error}.\n{remedy}") from error
