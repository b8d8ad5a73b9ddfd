"""One module for each file format: bytes in, blocks with their structure out."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from askance._formats.blocks import Parsed, UnreadableError
from askance._language.clean import one_line

# Imported on first use: a question should not wait for a PDF library to load.
_MODULES = {
    ".csv": "delimited",
    ".docx": "word",
    ".htm": "html",
    ".html": "html",
    ".log": "text",
    ".markdown": "markdown",
    ".md": "markdown",
    ".pdf": "pdf",
    ".text": "text",
    ".tsv": "delimited",
    ".txt": "text",
    ".xhtml": "html",
}


def check_type(path: Path) -> None:
    if path.suffix.lower() not in _MODULES:
        kind = f"{path.suffix} files" if path.suffix else "files without an extension"
        raise UnreadableError(f"{kind} are not read; save it as PDF, DOCX, HTML, Markdown, CSV or .txt")


def parse(path: Path, data: bytes, password: str | None = None) -> Parsed:
    """Raises `UnreadableError`, and nothing else, for a file that cannot be read."""
    check_type(path)
    if not data:
        raise UnreadableError("it is empty; add it again once it has text")
    module = import_module(f"{__name__}.{_MODULES[path.suffix.lower()]}")
    try:
        parsed: Parsed = module.parse(data, password) if path.suffix.lower() == ".pdf" else module.parse(data)
    except UnreadableError:
        raise
    except Exception as error:  # a parser fed a damaged file may raise anything, and the rest must go on
        raise UnreadableError(
            f"it is damaged or is no {path.suffix} file ({type(error).__name__}: {error}); save it again"
        ) from error
    if not parsed.blocks:
        raise UnreadableError("it holds no text; add it again once it does")
    return replace(parsed, title=parsed.title or one_line(path.stem))
