"""One module for each file format: bytes in, blocks with their structure out."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from askance._formats.blocks import Parsed, UnreadableError
from askance._formats.container import sharing_limits
from askance._formats.decode import decode
from askance._formats.file_types import TEXT_MODULES, module_for
from askance._text.clean import clean, one_line

__all__ = ["check_type", "is_text_type", "parse", "parse_as"]


def check_type(path: Path) -> None:
    """Raises `UnreadableError` for a type of file that is not read."""
    module_for(path)


def is_text_type(path: Path) -> bool:
    """Whether an encoding has a bearing on it."""
    return module_for(path) in TEXT_MODULES


def parse(path: Path, data: bytes, password: str | None = None, encoding: str | None = None) -> Parsed:
    """Raises `UnreadableError`, and nothing else, for a file that cannot be read."""
    name = module_for(path)
    if not data:
        raise UnreadableError("it is empty; add it again once it has text")
    try:
        with sharing_limits():
            parsed = parse_as(name, data, password, encoding)
    except UnreadableError:
        raise
    except MemoryError as error:
        raise UnreadableError("it needs more memory than a parser may use; split it") from error
    except Exception as error:  # a parser fed a damaged file may raise anything, and the rest must go on
        cause = one_line(f"{type(error).__name__}: {error}")[:200]
        raise UnreadableError(
            f"it is damaged or is no {path.suffix or path.name} file ({cause}); save it again"
        ) from error
    if not parsed.blocks:
        raise UnreadableError("it holds no text; add it again once it does")
    return replace(
        parsed, title=parsed.title or one_line(path.name if name in ("source", "data_files") else path.stem)
    )


def parse_as(name: str, data: bytes, password: str | None = None, encoding: str | None = None) -> Parsed:
    """By the module of that name, which may raise anything."""
    # Imported on first use: a question should not wait for a PDF library to load.
    read: Callable[..., Parsed] = import_module(f"{__name__}.{name}").parse
    if name in TEXT_MODULES:
        text, warnings = decode(data, encoding)
        parsed = read(clean(text))
        return replace(parsed, warnings=warnings + parsed.warnings)
    return read(data, password) if name == "pdf.document" else read(data)
