"""Bytes to text."""

import re

from askance._formats.blocks import UnreadableError

_TERMINAL_CODE = re.compile(rb"\x1b(?=[][])|\x07")  # in a log, and no sign that it is binary
_REMEDY = "name its encoding with --encoding, or save it as UTF-8"


def decode(data: bytes, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """The text, and a warning if its encoding is a guess."""
    name = encoding or _detected(data)
    if name is None:
        raise UnreadableError(f"it is not text in any known encoding; {_REMEDY}")
    try:
        text = data.decode(name).removeprefix("\ufeff")
    except UnicodeError as error:
        raise UnreadableError(f"it is not valid {name}; {_REMEDY}") from error
    is_sure = encoding or text.isascii() or name.startswith("utf")
    return text, () if is_sure else (f"it was read as {name}; if characters look wrong, {_REMEDY}",)


def _detected(data: bytes) -> str | None:
    import chardet  # a question should not wait for it

    data, era = _TERMINAL_CODE.sub(b" ", data), chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(
        data, max_bytes=len(data), encoding_era=era, prefer_superset=True, compat_names=False
    )
    return guess["encoding"]
