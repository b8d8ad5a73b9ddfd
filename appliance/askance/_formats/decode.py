"""Bytes to text. Certain evidence comes first, since a guesser misreads short files."""

import codecs
import re
from contextlib import suppress

from askance._formats.blocks import UnreadableError
from askance._language.clean import clean

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# As in a browser, text that claims one of these gets the superset that Windows really wrote.
_SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")


def decode(data: bytes, declared: str | None = None) -> tuple[str, tuple[str, ...]]:
    """The cleaned text, and a warning if its encoding had to be assumed."""
    text, warnings = decode_verbatim(data, declared)
    return clean(text), warnings


def decode_verbatim(data: bytes, declared: str | None = None) -> tuple[str, tuple[str, ...]]:
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    is_binary = len(_BINARY.findall(data[:4096])) > len(data[:4096]) / 20
    for encoding in (marked, *(() if is_binary else _candidates(declared))):
        with suppress(UnicodeError, LookupError):
            if encoding:
                return data.decode(encoding), ()
    guess = _guess(data, is_binary)
    if guess is None:
        raise UnreadableError("it is not text in any known encoding; save it as UTF-8")
    warning = f"it is not valid UTF-8, and was read as {guess}; save it as UTF-8 if characters look wrong"
    return data.decode(guess, errors="replace"), (warning,)


def _candidates(declared: str | None) -> tuple[str, ...]:
    try:
        name = codecs.lookup(declared or "utf-8").name
    except (LookupError, ValueError):
        return ("utf-8",)
    if name.startswith("iso2022"):  # it has seven bits, so it is valid UTF-8 as well
        return name, "utf-8"
    # A declaration that could be read byte by byte is not in a wide encoding, whatever it says.
    return ("utf-8",) if name.startswith(("utf-16", "utf-32")) else ("utf-8", _SUPERSETS.get(name, name))


def _guess(data: bytes, is_binary: bool) -> str | None:
    from charset_normalizer import from_bytes  # slow to import, and seldom needed

    if is_binary:
        wide = from_bytes(data, cp_isolation=["utf_16_le", "utf_16_be"]).best() if b" \0" in data else None
        return wide.encoding if wide else None
    foreign = [character for character in data.decode(errors="replace") if not character.isascii()]
    if foreign.count("\ufffd") < len(foreign) / 4:
        return "utf-8"  # with a few damaged bytes
    # Western text has an accent or a symbol here and there; other scripts have runs of high bytes.
    runs = _HIGH_RUN.findall(data)
    if sum(map(len, runs)) < 1.5 * len(runs):
        return "windows-1252"
    best = from_bytes(data).best()
    return best.encoding if best else None
