"""A ZIP archive is one document, with a section for each file that adding its folder would read."""

import zlib
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from askance import _formats
from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.container import enclosed, joined, open_container, read_member
from askance._formats.file_types import DEPENDENCIES, holds_credentials, is_binary_name, is_clutter
from askance._text.clean import one_line

_MOST_WARNINGS = 20


def parse(data: bytes) -> Parsed:
    archive = open_container(data)
    names = sorted({member.filename for member in archive.infolist() if not member.is_dir()})
    wanted = [name for name in names if _is_wanted(Path(name.replace("\\", "/")))]
    whole = joined(enclosed("its file", one_line(name), partial(_member, archive, name)) for name in wanted)
    if not whole.blocks:
        raise UnreadableError(next(iter(whole.warnings), "it holds no document; add files that have text"))
    rest = len(whole.warnings) - _MOST_WARNINGS
    more = (f"it has {rest} more warnings; unpack it and add the folder to see them",) if rest > 0 else ()
    return Parsed(whole.blocks, warnings=whole.warnings[:_MOST_WARNINGS] + more)


def _is_wanted(path: Path) -> bool:
    is_passed_over = any(is_clutter(part) or part.lower() in DEPENDENCIES for part in path.parts)
    return bool(one_line(path.name)) and not is_passed_over and not is_binary_name(path)


def _member(archive: ZipFile, name: str) -> Parsed:
    try:
        data = read_member(archive, name)
    except (BadZipFile, EOFError, NotImplementedError, zlib.error) as error:
        raise UnreadableError(f"it cannot be unpacked ({error}); make the archive again") from error
    if holds_credentials(Path(name), lambda size: data[:size]):
        raise UnreadableError("it seems to hold credentials; unpack it and add it by name if you want it")
    return _formats.parse(Path(name), data)
