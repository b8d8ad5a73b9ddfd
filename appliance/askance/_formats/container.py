"""Files within a file, within limits: ZIP files and the XML in them, attachments and archives' members."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any
from zipfile import ZipFile

from lxml import etree

from askance._formats import pulse
from askance._formats.blocks import Block, Parsed, UnreadableError

Element = Any  # an lxml element

LARGEST_UNPACKED = 512 * 2**20
MOST_MEMBERS = 50_000
DEEPEST_FILE = 10
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
HAS_PASSWORD = "it has a password; save a copy without one"

_MEMBER_SIGNATURE = b"PK\x01\x02"
_ENCRYPTED_FLAG = 1


@dataclass
class _Spent:
    """By one file with all those inside it, so that archives within archives cannot multiply the limits."""

    depth: int = 0
    size: int = 0
    members: int = 0


_spent: ContextVar[_Spent | None] = ContextVar("spent", default=None)


@contextmanager
def sharing_limits() -> Iterator[_Spent]:
    token = _spent.set(spent := _spent.get() or _Spent())
    try:
        yield spent
    finally:
        _spent.reset(token)


@contextmanager
def _one_level_down() -> Iterator[None]:
    with sharing_limits() as spent:
        if spent.depth >= DEEPEST_FILE:
            raise UnreadableError(f"it lies more than {DEEPEST_FILE} files deep; save it and add it alone")
        spent.depth += 1
        try:
            yield
        finally:
            spent.depth -= 1


def open_container(data: bytes) -> ZipFile:
    """Refuses from the table of contents alone, before anything is unpacked."""
    if is_locked_office_file(data):
        raise UnreadableError(HAS_PASSWORD)
    if data.startswith(OLE_SIGNATURE):
        raise UnreadableError(
            "it has a password or is in the format of Office 97-2003; save a plain copy in today's format"
        )
    spent = _spent.get() or _Spent()
    # Counted in the bytes, since listing millions is slow.
    if spent.members + data.count(_MEMBER_SIGNATURE) > MOST_MEMBERS:
        raise UnreadableError(f"it holds more than {MOST_MEMBERS:,} parts; split it")
    archive = ZipFile(io.BytesIO(data))
    size = sum(member.file_size for member in archive.infolist())
    if spent.size + size > LARGEST_UNPACKED:
        raise UnreadableError(f"it unpacks to more than {LARGEST_UNPACKED // 2**20} MB; split it")
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in archive.infolist()):
        raise UnreadableError(HAS_PASSWORD)
    spent.size, spent.members = spent.size + size, spent.members + len(archive.infolist())
    return archive


def is_locked_office_file(data: bytes) -> bool:
    """Office wraps an encrypted ZIP file in its older container."""
    return data.startswith(OLE_SIGNATURE) and "EncryptedPackage".encode("utf-16-le") in data


def read_member(archive: ZipFile, name: str) -> bytes:
    with archive.open(name) as member:  # without a size, a member that understates its own is unpacked whole
        return member.read(archive.getinfo(name).file_size)


def read_xml(archive: ZipFile, name: str) -> Element:
    return xml_root(read_member(archive, name))


def xml_root(markup: bytes, *, with_comments: bool = False) -> Element:
    """No entity is expanded and nothing is fetched. libxml2 refuses elements nested more than 256 deep."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=not with_comments
    )
    return etree.fromstring(markup, parser)


def name_of(element: Element) -> str:
    """Without its namespace. An entity or a processing instruction has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Element, name: str, default: str = "") -> str:
    """In whichever namespace."""
    return next((str(value) for key, value in element.items() if key.rpartition("}")[2] == name), default)


def enclosed(kind: str, name: str, read: Callable[[], Parsed]) -> Parsed:
    """Under its name. One that cannot be read costs only a warning."""
    try:
        with _one_level_down():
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
