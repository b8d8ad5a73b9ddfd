"""Files within a file, such as attachments and an archive's members, each under its name."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from askance._formats import pulse
from askance._formats.blocks import Block, Parsed, UnreadableError
from askance._formats.container import one_level_down


def enclosed(kind: str, name: str, read: Callable[[], Parsed]) -> Parsed:
    """One that cannot be read costs only a warning."""
    try:
        with one_level_down():
            parsed = read()
    except UnreadableError as error:
        return Parsed([], warnings=(f"{kind} {name} was not read: {error}",))
    finally:
        pulse.beat()
    # A document's title has level 0, and must stay below the name.
    blocks = [
        replace(block, level=block.level + 2) if block.kind == "heading" else block for block in parsed.blocks
    ]
    warnings = tuple(f"{kind} {name}: {warning}" for warning in parsed.warnings)
    return Parsed([Block("heading", name, 1), *blocks], warnings=warnings)


def joined(parts: Iterable[Parsed], title: str | None = None) -> Parsed:
    whole = list(parts)
    warnings = dict.fromkeys(warning for part in whole for warning in part.warnings)
    return Parsed([block for part in whole for block in part.blocks], title, tuple(warnings))
